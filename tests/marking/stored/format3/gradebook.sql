BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('e43177bfe90b');
CREATE TABLE assignment (
	id VARCHAR(32) NOT NULL, 
	name VARCHAR(128) NOT NULL, 
	duedate DATETIME, 
	course_id VARCHAR(128) NOT NULL, 
	PRIMARY KEY (id), 
	UNIQUE (name), 
	FOREIGN KEY(course_id) REFERENCES course (id)
);
INSERT INTO "assignment" VALUES('f7c03f02f57a4446b098e21e8a748718','lab_tiny',NULL,'least-squares');
CREATE TABLE base_cell (
	id VARCHAR(32) NOT NULL, 
	name VARCHAR(128) NOT NULL, 
	notebook_id VARCHAR(32) NOT NULL, 
	type VARCHAR(50), 
	PRIMARY KEY (id), 
	UNIQUE (name, notebook_id, type), 
	FOREIGN KEY(notebook_id) REFERENCES notebook (id)
);
INSERT INTO "base_cell" VALUES('56c8b0ee13174763a8a0782cf15e71e6','centre-solution','aa30a99b98c24b2f8980b5418c65ae2d','SolutionCell');
INSERT INTO "base_cell" VALUES('74af5ba61eef4d1a83bda94eb58b30a5','centre-check','aa30a99b98c24b2f8980b5418c65ae2d','GradeCell');
INSERT INTO "base_cell" VALUES('bf81ce8486854104b3621ef66d47f0f3','spread-solution','aa30a99b98c24b2f8980b5418c65ae2d','SolutionCell');
INSERT INTO "base_cell" VALUES('f1ad44de584d44e1b84892de57fbc2e5','spread-check','aa30a99b98c24b2f8980b5418c65ae2d','GradeCell');
INSERT INTO "base_cell" VALUES('6459b97246934d25bcd777de7ce2528e','total-solution','aa30a99b98c24b2f8980b5418c65ae2d','SolutionCell');
INSERT INTO "base_cell" VALUES('3a14a9fcadc740d09349fc8069218faf','total-check','aa30a99b98c24b2f8980b5418c65ae2d','GradeCell');
INSERT INTO "base_cell" VALUES('21f753da3223475abdd3cd3ac323a0be','why','aa30a99b98c24b2f8980b5418c65ae2d','GradeCell');
INSERT INTO "base_cell" VALUES('3779d7cca15448b0992d5f2244b1de95','why','aa30a99b98c24b2f8980b5418c65ae2d','SolutionCell');
INSERT INTO "base_cell" VALUES('e4a96b7261894d9a9094a4d7aebf02c0','more','aa30a99b98c24b2f8980b5418c65ae2d','GradeCell');
INSERT INTO "base_cell" VALUES('af3d85bfd0f64dc39982c6cf4b193ece','more','aa30a99b98c24b2f8980b5418c65ae2d','SolutionCell');
CREATE TABLE comment (
	id VARCHAR(32) NOT NULL, 
	notebook_id VARCHAR(32), 
	cell_id VARCHAR(32), 
	auto_comment TEXT, 
	manual_comment TEXT, 
	PRIMARY KEY (id), 
	UNIQUE (cell_id, notebook_id), 
	FOREIGN KEY(notebook_id) REFERENCES submitted_notebook (id), 
	FOREIGN KEY(cell_id) REFERENCES base_cell (id)
);
INSERT INTO "comment" VALUES('7f2829f48176455e9ecd2378484cb6f6','bb7c26e56117488eb343ef2a1ff15c2d','56c8b0ee13174763a8a0782cf15e71e6',NULL,NULL);
INSERT INTO "comment" VALUES('f37739daae584c57bb14bff054fc9a99','bb7c26e56117488eb343ef2a1ff15c2d','bf81ce8486854104b3621ef66d47f0f3',NULL,NULL);
INSERT INTO "comment" VALUES('07638dd3c7274da0b7d079c62209b577','bb7c26e56117488eb343ef2a1ff15c2d','6459b97246934d25bcd777de7ce2528e',NULL,NULL);
INSERT INTO "comment" VALUES('cff51ccf0a75483c93ddb66fc18709c4','bb7c26e56117488eb343ef2a1ff15c2d','3779d7cca15448b0992d5f2244b1de95',NULL,NULL);
INSERT INTO "comment" VALUES('288cc0f148134f98ac4e2daae4bf4490','bb7c26e56117488eb343ef2a1ff15c2d','af3d85bfd0f64dc39982c6cf4b193ece',NULL,NULL);
INSERT INTO "comment" VALUES('7ee8193cb0b2415e8301cf0f8e1a0326','2a838bc5be7e459e8c1440ef36167ffa','56c8b0ee13174763a8a0782cf15e71e6',NULL,NULL);
INSERT INTO "comment" VALUES('e3d942cb972c4cb188b977fcf1ea6af0','2a838bc5be7e459e8c1440ef36167ffa','bf81ce8486854104b3621ef66d47f0f3',NULL,NULL);
INSERT INTO "comment" VALUES('dcf530b917574ddba6e795aa7588e3c3','2a838bc5be7e459e8c1440ef36167ffa','6459b97246934d25bcd777de7ce2528e',NULL,NULL);
INSERT INTO "comment" VALUES('e4a90982ca4b42529ecfbea5a399df4f','2a838bc5be7e459e8c1440ef36167ffa','3779d7cca15448b0992d5f2244b1de95',NULL,NULL);
INSERT INTO "comment" VALUES('47ac9387e77548bd8a1bbc8b54c75cf9','2a838bc5be7e459e8c1440ef36167ffa','af3d85bfd0f64dc39982c6cf4b193ece',NULL,NULL);
CREATE TABLE course (
	id VARCHAR(128) NOT NULL, 
	PRIMARY KEY (id), 
	UNIQUE (id)
);
INSERT INTO "course" VALUES('least-squares');
INSERT INTO "course" VALUES('default_course');
CREATE TABLE grade (
	id VARCHAR(32) NOT NULL, 
	notebook_id VARCHAR(32), 
	cell_id VARCHAR(32), 
	auto_score FLOAT, 
	manual_score FLOAT, 
	extra_credit FLOAT, 
	needs_manual_grade BOOLEAN NOT NULL, 
	PRIMARY KEY (id), 
	UNIQUE (cell_id, notebook_id), 
	FOREIGN KEY(notebook_id) REFERENCES submitted_notebook (id), 
	FOREIGN KEY(cell_id) REFERENCES base_cell (id)
);
INSERT INTO "grade" VALUES('52c7b12bdb6d40e1bf0f648d211252c1','bb7c26e56117488eb343ef2a1ff15c2d','74af5ba61eef4d1a83bda94eb58b30a5',2.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('0fd1941d8f084a22908ca5db57552799','bb7c26e56117488eb343ef2a1ff15c2d','f1ad44de584d44e1b84892de57fbc2e5',3.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('625f9d4bad13413dbf433143ab84e177','bb7c26e56117488eb343ef2a1ff15c2d','3a14a9fcadc740d09349fc8069218faf',1.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('1154982d3e0d4386b417d2c8d2dfd799','bb7c26e56117488eb343ef2a1ff15c2d','21f753da3223475abdd3cd3ac323a0be',NULL,NULL,NULL,1);
INSERT INTO "grade" VALUES('f55fcc6f20df4acd8a265a30e2c9bd82','bb7c26e56117488eb343ef2a1ff15c2d','e4a96b7261894d9a9094a4d7aebf02c0',NULL,NULL,NULL,1);
INSERT INTO "grade" VALUES('8e2a5dd7cc694d529aeb4393ad442128','2a838bc5be7e459e8c1440ef36167ffa','74af5ba61eef4d1a83bda94eb58b30a5',2.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('38edf9ce520b4e3ea605a58912832b2f','2a838bc5be7e459e8c1440ef36167ffa','f1ad44de584d44e1b84892de57fbc2e5',3.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('17acee3de271487e8d6f4d1b18504bc4','2a838bc5be7e459e8c1440ef36167ffa','3a14a9fcadc740d09349fc8069218faf',1.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('223b8374323d45cc85a62f4085e7a2fd','2a838bc5be7e459e8c1440ef36167ffa','21f753da3223475abdd3cd3ac323a0be',NULL,NULL,NULL,1);
INSERT INTO "grade" VALUES('47870470a5024c8dbb70c3921325d651','2a838bc5be7e459e8c1440ef36167ffa','e4a96b7261894d9a9094a4d7aebf02c0',NULL,NULL,NULL,1);
CREATE TABLE grade_cells (
	id VARCHAR(32) NOT NULL, 
	max_score FLOAT NOT NULL, 
	cell_type VARCHAR(8) NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(id) REFERENCES base_cell (id)
);
INSERT INTO "grade_cells" VALUES('74af5ba61eef4d1a83bda94eb58b30a5',2.0,'code');
INSERT INTO "grade_cells" VALUES('f1ad44de584d44e1b84892de57fbc2e5',3.0,'code');
INSERT INTO "grade_cells" VALUES('3a14a9fcadc740d09349fc8069218faf',1.0,'code');
INSERT INTO "grade_cells" VALUES('21f753da3223475abdd3cd3ac323a0be',2.0,'markdown');
INSERT INTO "grade_cells" VALUES('e4a96b7261894d9a9094a4d7aebf02c0',3.0,'markdown');
CREATE TABLE lsq_claim (
	assignment VARCHAR(128) NOT NULL, 
	question VARCHAR(300) NOT NULL, 
	answer VARCHAR(64) NOT NULL, 
	owner VARCHAR(64) NOT NULL, 
	name VARCHAR(128) NOT NULL, 
	until FLOAT, 
	PRIMARY KEY (assignment, question, answer)
);
INSERT INTO "lsq_claim" VALUES('lab_tiny','lab_tiny/why','1bd48dacc2a45b58','packet-1-of-1-221e','packet-1-of-1-221e',NULL);
INSERT INTO "lsq_claim" VALUES('lab_tiny','lab_tiny/more','0835c8f85798642e','packet-1-of-1-221e','packet-1-of-1-221e',NULL);
CREATE TABLE lsq_mark (
	number INTEGER NOT NULL, 
	assignment VARCHAR(128) NOT NULL, 
	notebook VARCHAR(128) NOT NULL, 
	grade_id VARCHAR(128) NOT NULL, 
	student VARCHAR(128) NOT NULL, 
	id VARCHAR(64) NOT NULL, 
	answer VARCHAR(64) NOT NULL, 
	award TEXT, 
	comment TEXT NOT NULL, 
	marker VARCHAR(128) NOT NULL, 
	time DATETIME NOT NULL, 
	packet VARCHAR(64) NOT NULL, 
	PRIMARY KEY (number)
);
INSERT INTO "lsq_mark" VALUES(1,'lab_tiny','lab_tiny','why','first','69c962d5-8104-48cb-b147-380cd66c12af','b21412c47d8883266292859045b35ca9','{"points":1.75,"out_of":2.0,"rubric":[{"points":0.5,"text":"(a) Says that squares are smooth."},{"points":0.5,"text":"(a) Says that the minimum is unique."},{"points":1.0,"text":"(b) States $\\bar x$."}],"ticks":[0,2]}','A simulated comment.','Simulated marker','2027-01-02 15:28:41.832000','');
INSERT INTO "lsq_mark" VALUES(2,'lab_tiny','lab_tiny','why','first','69c962d5-8104-48cb-b147-380cd66c12af','b21412c47d8883266292859045b35ca9','{"points":1.75,"out_of":2.0,"rubric":[{"points":0.5,"text":"(a) Says that squares are smooth."},{"points":0.5,"text":"(a) Says that the minimum is unique."},{"points":1.0,"text":"(b) Gives the closed form $\\bar x$."}],"ticks":[0,2]}','A simulated comment.','Simulated marker','2027-01-02 15:28:41.832000','');
INSERT INTO "lsq_mark" VALUES(3,'lab_tiny','lab_tiny','why','first','f62e17c56c1f425fa0b9ae543260d59a','',NULL,'','','0001-01-01 00:00:00.000000','');
INSERT INTO "lsq_mark" VALUES(4,'lab_tiny','lab_tiny','more','first','a2d4255f06ce4e06836f8cd62537e774','',NULL,'','','0001-01-01 00:00:00.000000','');
CREATE TABLE lsq_mark_aside (
	number INTEGER NOT NULL, 
	assignment VARCHAR(128) NOT NULL, 
	student VARCHAR(128) NOT NULL, 
	notebook VARCHAR(128) NOT NULL, 
	grade_id VARCHAR(128) NOT NULL, 
	why VARCHAR(16) NOT NULL, 
	given TEXT NOT NULL, 
	extra_credit FLOAT, 
	answer VARCHAR(64), 
	work VARCHAR(64), 
	PRIMARY KEY (number)
);
INSERT INTO "lsq_mark_aside" VALUES(1,'lab_tiny','first','lab_tiny','centre-solution','replaced','{"id":"","award":null,"comment":"","digest":"","marker":"","time":"0001-01-01T00:00:00","packet":""}',NULL,'4e29cf9aaf8260f474126229ee0c83c6','9bf774fab9762644edd8eb7b049a0d68');
INSERT INTO "lsq_mark_aside" VALUES(2,'lab_tiny','first','lab_tiny','centre-check','replaced','{"id":"0b6ad065d500d580dba0a2b22c2e567a","award":null,"comment":"","digest":"","marker":"","time":"0001-01-01T00:00:00","packet":""}',NULL,'4e29cf9aaf8260f474126229ee0c83c6 2.0','9bf774fab9762644edd8eb7b049a0d68');
INSERT INTO "lsq_mark_aside" VALUES(3,'lab_tiny','first','lab_tiny','spread-solution','replaced','{"id":"","award":null,"comment":"","digest":"","marker":"","time":"0001-01-01T00:00:00","packet":""}',NULL,'6bcfc1389024edbd4f29d29b2927ceff','9bf774fab9762644edd8eb7b049a0d68');
INSERT INTO "lsq_mark_aside" VALUES(4,'lab_tiny','first','lab_tiny','spread-check','replaced','{"id":"0b6ad065d500d580dba0a2b22c2e567a","award":null,"comment":"","digest":"","marker":"","time":"0001-01-01T00:00:00","packet":""}',NULL,'6bcfc1389024edbd4f29d29b2927ceff 3.0','9bf774fab9762644edd8eb7b049a0d68');
INSERT INTO "lsq_mark_aside" VALUES(5,'lab_tiny','first','lab_tiny','total-solution','replaced','{"id":"","award":null,"comment":"","digest":"","marker":"","time":"0001-01-01T00:00:00","packet":""}',NULL,'210ca4d30b530f79a00c451e78ffebca','9bf774fab9762644edd8eb7b049a0d68');
INSERT INTO "lsq_mark_aside" VALUES(6,'lab_tiny','first','lab_tiny','total-check','replaced','{"id":"0b6ad065d500d580dba0a2b22c2e567a","award":null,"comment":"","digest":"","marker":"","time":"0001-01-01T00:00:00","packet":""}',NULL,'210ca4d30b530f79a00c451e78ffebca 1.0','9bf774fab9762644edd8eb7b049a0d68');
INSERT INTO "lsq_mark_aside" VALUES(7,'lab_tiny','first','lab_tiny','why','replaced','{"id":"69c962d5-8104-48cb-b147-380cd66c12af","award":{"points":1.75,"out_of":2.0,"rubric":[{"points":0.5,"text":"(a) Says that squares are smooth."},{"points":0.5,"text":"(a) Says that the minimum is unique."},{"points":1.0,"text":"(b) Gives the closed form $\\bar x$."}],"ticks":[0,2]},"comment":"A simulated comment.","digest":"b21412c47d8883266292859045b35ca9","marker":"Simulated marker","time":"2027-01-02T15:28:41.832000","packet":""}',NULL,'b21412c47d8883266292859045b35ca9','9bf774fab9762644edd8eb7b049a0d68');
INSERT INTO "lsq_mark_aside" VALUES(8,'lab_tiny','first','lab_tiny','more','replaced','{"id":"0ebb10a702f9362576e3645585a5f6d0","award":{"points":2.0,"out_of":3.0,"rubric":[],"ticks":[]},"comment":"From Formgrader.","digest":"","marker":"","time":"0001-01-01T00:00:00","packet":""}',0.5,'7e04028d15e4d43d8ab7332f5a97443e','9bf774fab9762644edd8eb7b049a0d68');
CREATE TABLE lsq_result (
	assignment VARCHAR(128) NOT NULL, 
	student VARCHAR(128) NOT NULL, 
	result TEXT NOT NULL, 
	PRIMARY KEY (assignment, student)
);
INSERT INTO "lsq_result" VALUES('lab_tiny','other','{"format": 3, "content": "33f52acdd262544c1c144d4e3753ce49", "work": "220331b58dd9f882d90b4ca062059b45", "checks": "0476b6039e28c64d96d503ccf26e5b50", "grader": "e8df19df7b784c146fd9500405c34356", "notebooks": {"lab_tiny": {"scores": {"centre-check": {"name": "centre", "max_points": 2.0, "points": 2.0, "cases": [{"name": "three numbers"}, {"name": "two"}, {"name": "far out"}, {"name": "one"}], "revisit": "Lecture 01: Means"}, "spread-check": {"name": "spread", "max_points": 3.0, "points": 3.0, "cases": [{"name": "three numbers"}, {"name": "two"}, {"name": "far out"}, {"name": "one"}], "revisit": "Lecture 01: Means"}, "total-check": {"name": "total", "max_points": 1.0, "points": 1.0, "cases": [{"name": "three numbers"}, {"name": "two"}, {"name": "far out"}, {"name": "one"}], "revisit": "Lecture 01: Means"}, "why": {"name": "why", "max_points": 2.0, "points": null, "automatic": false}, "more": {"name": "more", "max_points": 3.0, "points": null, "automatic": false}}, "answers": {"centre-solution": "4e29cf9aaf8260f474126229ee0c83c6", "centre-check": "4e29cf9aaf8260f474126229ee0c83c6", "spread-solution": "6bcfc1389024edbd4f29d29b2927ceff", "spread-check": "6bcfc1389024edbd4f29d29b2927ceff", "total-solution": "210ca4d30b530f79a00c451e78ffebca", "total-check": "210ca4d30b530f79a00c451e78ffebca", "why": "2d9baaea279ebe3b8999c49f34d2d896", "more": "bcd4cc34cda8045f9c9f923a874697d5"}}}}');
INSERT INTO "lsq_result" VALUES('lab_tiny','first','{"format": 3, "content": "f2376fff6c731f8cc127d055d503fd28", "work": "b6c979d7ab7ad314f8711232dfcc3252", "checks": "0476b6039e28c64d96d503ccf26e5b50", "grader": "e8df19df7b784c146fd9500405c34356", "notebooks": {"lab_tiny": {"scores": {"centre-check": {"name": "centre", "max_points": 2.0, "points": 2.0, "cases": [{"name": "three numbers"}, {"name": "two"}, {"name": "far out"}, {"name": "one"}], "revisit": "Lecture 01: Means"}, "spread-check": {"name": "spread", "max_points": 3.0, "points": 3.0, "cases": [{"name": "three numbers"}, {"name": "two"}, {"name": "far out"}, {"name": "one"}], "revisit": "Lecture 01: Means"}, "total-check": {"name": "total", "max_points": 1.0, "points": 1.0, "cases": [{"name": "three numbers"}, {"name": "two"}, {"name": "far out"}, {"name": "one"}], "revisit": "Lecture 01: Means"}, "why": {"name": "why", "max_points": 2.0, "points": null, "automatic": false}, "more": {"name": "more", "max_points": 3.0, "points": null, "automatic": false}}, "answers": {"centre-solution": "4e29cf9aaf8260f474126229ee0c83c6", "centre-check": "4e29cf9aaf8260f474126229ee0c83c6", "spread-solution": "6bcfc1389024edbd4f29d29b2927ceff", "spread-check": "6bcfc1389024edbd4f29d29b2927ceff", "total-solution": "210ca4d30b530f79a00c451e78ffebca", "total-check": "210ca4d30b530f79a00c451e78ffebca", "why": "a712f7ca49d81e6c35639e4c07ffe222", "more": "024aec7eae38bf909fad365073071bfe"}}}}');
CREATE TABLE lsq_wording (
	number INTEGER NOT NULL, 
	assignment VARCHAR(128) NOT NULL, 
	notebook VARCHAR(128) NOT NULL, 
	grade_id VARCHAR(128) NOT NULL, 
	wording TEXT NOT NULL, 
	identity TEXT NOT NULL, 
	PRIMARY KEY (number)
);
INSERT INTO "lsq_wording" VALUES(1,'lab_tiny','lab_tiny','why','(b) Gives the closed form $\bar x$.','(b) States $\bar x$.');
CREATE TABLE notebook (
	id VARCHAR(32) NOT NULL, 
	name VARCHAR(128) NOT NULL, 
	assignment_id VARCHAR(32), 
	kernelspec VARCHAR(1024), 
	PRIMARY KEY (id), 
	UNIQUE (name, assignment_id), 
	FOREIGN KEY(assignment_id) REFERENCES assignment (id)
);
INSERT INTO "notebook" VALUES('aa30a99b98c24b2f8980b5418c65ae2d','lab_tiny','f7c03f02f57a4446b098e21e8a748718','{"display_name": "Python 3", "language": "python", "name": "python3"}');
CREATE TABLE solution_cells (
	id VARCHAR(32) NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(id) REFERENCES base_cell (id)
);
INSERT INTO "solution_cells" VALUES('56c8b0ee13174763a8a0782cf15e71e6');
INSERT INTO "solution_cells" VALUES('bf81ce8486854104b3621ef66d47f0f3');
INSERT INTO "solution_cells" VALUES('6459b97246934d25bcd777de7ce2528e');
INSERT INTO "solution_cells" VALUES('3779d7cca15448b0992d5f2244b1de95');
INSERT INTO "solution_cells" VALUES('af3d85bfd0f64dc39982c6cf4b193ece');
CREATE TABLE source_cell (
	id VARCHAR(32) NOT NULL, 
	name VARCHAR(128) NOT NULL, 
	cell_type VARCHAR(8) NOT NULL, 
	locked BOOLEAN NOT NULL, 
	source TEXT, 
	checksum VARCHAR(128), 
	notebook_id VARCHAR(32), 
	PRIMARY KEY (id), 
	UNIQUE (name, notebook_id), 
	FOREIGN KEY(notebook_id) REFERENCES notebook (id)
);
INSERT INTO "source_cell" VALUES('ee9d93ec7e8648c38461bd70dd3323b9','setup','code',1,'import matplotlib.pyplot as plt
import numpy as np

from lsq_kit import check, ready, show

data = np.array([1.0, 4.0, 2.0])','d496a8c3de10113c1cd01aa7fc985248','aa30a99b98c24b2f8980b5418c65ae2d');
INSERT INTO "source_cell" VALUES('8fbf823a70244da7a13f72ab3f4a2dec','centre-solution','code',0,'def centre(x: np.ndarray) -> np.ndarray:
    """Return x with its mean taken away."""
    # YOUR CODE HERE
    raise NotImplementedError()','ee773d55119430f922fbaf1dba0b1283','aa30a99b98c24b2f8980b5418c65ae2d');
INSERT INTO "source_cell" VALUES('aa46a15ee90c42219b6e9c1351badf83','centre-check','code',1,'check(centre)','f68ceb9a808d5abe4024b68025a9738f','aa30a99b98c24b2f8980b5418c65ae2d');
INSERT INTO "source_cell" VALUES('6154e425e6394484af7cf4208bbd2f43','spread-solution','code',0,'def spread(x: np.ndarray) -> float:
    """Return the sum of squared distances from the mean."""
    # YOUR CODE HERE
    raise NotImplementedError()','0118881b588246f3ca7697e950bd44f8','aa30a99b98c24b2f8980b5418c65ae2d');
INSERT INTO "source_cell" VALUES('535956878a404337b9ef8850ce6d819b','spread-check','code',1,'check(spread)','5a55588a897bd1a8ec2a73adeea2fc92','aa30a99b98c24b2f8980b5418c65ae2d');
INSERT INTO "source_cell" VALUES('b9b635e666c947719536678e1f24c826','result','code',1,'if ready(spread):
    print(''spread'', spread(data))','76c1d491ebcc1395dfa01882d85a958f','aa30a99b98c24b2f8980b5418c65ae2d');
INSERT INTO "source_cell" VALUES('4fd672c38e2942179a3495a3e1ab9c8c','total-solution','code',0,'def total(x: np.ndarray) -> float:
    """Return the sum of x."""
    # YOUR CODE HERE
    raise NotImplementedError()','6516d299df3f4cd2dfc6e442bd7bc761','aa30a99b98c24b2f8980b5418c65ae2d');
INSERT INTO "source_cell" VALUES('2fcc5080bdfa44bc84a17efa38045ca9','total-check','code',1,'check(total)','4f58d547e2b412698405bc3a706db536','aa30a99b98c24b2f8980b5418c65ae2d');
INSERT INTO "source_cell" VALUES('1cdda3acbc23449f9f3509c90b70fc4f','table','code',1,'print(''the mean is'', data.mean())','661d66730ffd54e1812a309df84f5efc','aa30a99b98c24b2f8980b5418c65ae2d');
INSERT INTO "source_cell" VALUES('3ff3f3b5000c4f7c9c265d3b41bbdd1f','why','markdown',0,'YOUR ANSWER HERE','91ce647a1fea1c5e62da5f8372244719','aa30a99b98c24b2f8980b5418c65ae2d');
INSERT INTO "source_cell" VALUES('fb9f7bf4f7074fc1be5ae08297ac74f3','more','markdown',0,'YOUR ANSWER HERE','a2383b2128931a90de2870da7c50e6e4','aa30a99b98c24b2f8980b5418c65ae2d');
CREATE TABLE student (
	id VARCHAR(128) NOT NULL, 
	first_name VARCHAR(128), 
	last_name VARCHAR(128), 
	email VARCHAR(128), 
	lms_user_id VARCHAR(128), 
	PRIMARY KEY (id)
);
INSERT INTO "student" VALUES('first',NULL,NULL,NULL,NULL);
INSERT INTO "student" VALUES('other',NULL,NULL,NULL,NULL);
CREATE TABLE submitted_assignment (
	id VARCHAR(32) NOT NULL, 
	assignment_id VARCHAR(32), 
	student_id VARCHAR(128), 
	timestamp DATETIME, 
	extension DATETIME, 
	PRIMARY KEY (id), 
	UNIQUE (assignment_id, student_id), 
	FOREIGN KEY(assignment_id) REFERENCES assignment (id), 
	FOREIGN KEY(student_id) REFERENCES student (id)
);
INSERT INTO "submitted_assignment" VALUES('0422b9d345694222b69cd3ae299c249d','f7c03f02f57a4446b098e21e8a748718','first',NULL,NULL);
INSERT INTO "submitted_assignment" VALUES('1ecb39273b2e409e8345672da73b081d','f7c03f02f57a4446b098e21e8a748718','other',NULL,NULL);
CREATE TABLE submitted_notebook (
	id VARCHAR(32) NOT NULL, 
	assignment_id VARCHAR(32), 
	notebook_id VARCHAR(32), 
	flagged BOOLEAN, 
	late_submission_penalty FLOAT, 
	PRIMARY KEY (id), 
	UNIQUE (notebook_id, assignment_id), 
	FOREIGN KEY(assignment_id) REFERENCES submitted_assignment (id), 
	FOREIGN KEY(notebook_id) REFERENCES notebook (id)
);
INSERT INTO "submitted_notebook" VALUES('bb7c26e56117488eb343ef2a1ff15c2d','0422b9d345694222b69cd3ae299c249d','aa30a99b98c24b2f8980b5418c65ae2d',0,NULL);
INSERT INTO "submitted_notebook" VALUES('2a838bc5be7e459e8c1440ef36167ffa','1ecb39273b2e409e8345672da73b081d','aa30a99b98c24b2f8980b5418c65ae2d',0,NULL);
CREATE TABLE task_cells (
	id VARCHAR(32) NOT NULL, 
	max_score FLOAT NOT NULL, 
	cell_type VARCHAR(8) NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(id) REFERENCES base_cell (id)
);
CREATE INDEX lsq_mark_by_student ON lsq_mark (assignment, student);
CREATE INDEX ix_lsq_mark_aside_student ON lsq_mark_aside (student);
CREATE INDEX ix_lsq_mark_aside_work ON lsq_mark_aside (work);
COMMIT;
