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
INSERT INTO "assignment" VALUES('44079d4cd7a54c78bb8c8dc7744210a3','lab_tiny',NULL,'least-squares');
CREATE TABLE base_cell (
	id VARCHAR(32) NOT NULL, 
	name VARCHAR(128) NOT NULL, 
	notebook_id VARCHAR(32) NOT NULL, 
	type VARCHAR(50), 
	PRIMARY KEY (id), 
	UNIQUE (name, notebook_id, type), 
	FOREIGN KEY(notebook_id) REFERENCES notebook (id)
);
INSERT INTO "base_cell" VALUES('3e05e6d151b64b4caebb0a4b4231247c','centre-solution','1406f8b34f004289a393347c79bdd679','SolutionCell');
INSERT INTO "base_cell" VALUES('92b5471318b24d95962b41653ed920d0','centre-check','1406f8b34f004289a393347c79bdd679','GradeCell');
INSERT INTO "base_cell" VALUES('40f90fa83e834b85930d75144252100e','spread-solution','1406f8b34f004289a393347c79bdd679','SolutionCell');
INSERT INTO "base_cell" VALUES('dca8cdb0849d445bb5c28390f1b498d4','spread-check','1406f8b34f004289a393347c79bdd679','GradeCell');
INSERT INTO "base_cell" VALUES('c5ea9b01c6e041b4b1219f02a42172fb','total-solution','1406f8b34f004289a393347c79bdd679','SolutionCell');
INSERT INTO "base_cell" VALUES('99fe7c50f57e4660a076a6f371f7c379','total-check','1406f8b34f004289a393347c79bdd679','GradeCell');
INSERT INTO "base_cell" VALUES('d2eb6711bfb645d4976af1a545eaca37','why','1406f8b34f004289a393347c79bdd679','GradeCell');
INSERT INTO "base_cell" VALUES('9ced9c3723e5493b9f350652d5bc00d9','why','1406f8b34f004289a393347c79bdd679','SolutionCell');
INSERT INTO "base_cell" VALUES('e085e89de96e481e97ea1c61a37b48fa','more','1406f8b34f004289a393347c79bdd679','GradeCell');
INSERT INTO "base_cell" VALUES('adcb5bf199484b10a03aec71d7111547','more','1406f8b34f004289a393347c79bdd679','SolutionCell');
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
INSERT INTO "comment" VALUES('b2e7542a2f3b49a7885ff66192619fa4','ffdb55c54bc4404c9e902960563feafe','3e05e6d151b64b4caebb0a4b4231247c',NULL,NULL);
INSERT INTO "comment" VALUES('114388926f6d443d81979081b1f6ba77','ffdb55c54bc4404c9e902960563feafe','40f90fa83e834b85930d75144252100e',NULL,NULL);
INSERT INTO "comment" VALUES('3d68ed37c2454668bb3e69aa9b2c965e','ffdb55c54bc4404c9e902960563feafe','c5ea9b01c6e041b4b1219f02a42172fb',NULL,NULL);
INSERT INTO "comment" VALUES('ee4f7b7fa46141d5a2a8000cb32f3e75','ffdb55c54bc4404c9e902960563feafe','9ced9c3723e5493b9f350652d5bc00d9',NULL,NULL);
INSERT INTO "comment" VALUES('8a679b099bd24bb89251828316e339f8','ffdb55c54bc4404c9e902960563feafe','adcb5bf199484b10a03aec71d7111547',NULL,NULL);
INSERT INTO "comment" VALUES('8f43849eadac4838bd1c8a252d53db87','8dbbf939cd484c11bae67085f88365d4','3e05e6d151b64b4caebb0a4b4231247c',NULL,NULL);
INSERT INTO "comment" VALUES('46dc2140dc92451a89753985f5f847b5','8dbbf939cd484c11bae67085f88365d4','40f90fa83e834b85930d75144252100e',NULL,NULL);
INSERT INTO "comment" VALUES('3c52baf65d844d35b72e959dc35cb056','8dbbf939cd484c11bae67085f88365d4','c5ea9b01c6e041b4b1219f02a42172fb',NULL,NULL);
INSERT INTO "comment" VALUES('6a21edc5f76c48d28159768a7fdb47e7','8dbbf939cd484c11bae67085f88365d4','9ced9c3723e5493b9f350652d5bc00d9',NULL,'A simulated comment.');
INSERT INTO "comment" VALUES('d6a82ff46c7b48b495d853c142a40f33','8dbbf939cd484c11bae67085f88365d4','adcb5bf199484b10a03aec71d7111547',NULL,'From Formgrader.');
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
INSERT INTO "grade" VALUES('71d02d878bde4f22bc0162b0a7bfee00','ffdb55c54bc4404c9e902960563feafe','92b5471318b24d95962b41653ed920d0',2.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('da768141a8b94f90b13f7be4ddd19e6c','ffdb55c54bc4404c9e902960563feafe','dca8cdb0849d445bb5c28390f1b498d4',3.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('4732762d8f924cb5be83c4d947ad6e06','ffdb55c54bc4404c9e902960563feafe','99fe7c50f57e4660a076a6f371f7c379',1.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('0e31c91e4b1142d9b9be964e65215244','ffdb55c54bc4404c9e902960563feafe','d2eb6711bfb645d4976af1a545eaca37',NULL,NULL,NULL,1);
INSERT INTO "grade" VALUES('236cbfd33d01431ab78172dcfc9dad63','ffdb55c54bc4404c9e902960563feafe','e085e89de96e481e97ea1c61a37b48fa',NULL,NULL,NULL,1);
INSERT INTO "grade" VALUES('97a94df945424eb69acecd14836d3451','8dbbf939cd484c11bae67085f88365d4','92b5471318b24d95962b41653ed920d0',2.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('663ddf9e0710429194d9b1b349aaefd4','8dbbf939cd484c11bae67085f88365d4','dca8cdb0849d445bb5c28390f1b498d4',3.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('f245ca77ac7d45778e9009dcc8a721bf','8dbbf939cd484c11bae67085f88365d4','99fe7c50f57e4660a076a6f371f7c379',1.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('6fcae5082e40482a8ffb4eb3492aa9f8','8dbbf939cd484c11bae67085f88365d4','d2eb6711bfb645d4976af1a545eaca37',NULL,1.75,NULL,0);
INSERT INTO "grade" VALUES('681c24f9807348d0b4173a268dd1b530','8dbbf939cd484c11bae67085f88365d4','e085e89de96e481e97ea1c61a37b48fa',NULL,2.0,0.5,0);
CREATE TABLE grade_cells (
	id VARCHAR(32) NOT NULL, 
	max_score FLOAT NOT NULL, 
	cell_type VARCHAR(8) NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(id) REFERENCES base_cell (id)
);
INSERT INTO "grade_cells" VALUES('92b5471318b24d95962b41653ed920d0',2.0,'code');
INSERT INTO "grade_cells" VALUES('dca8cdb0849d445bb5c28390f1b498d4',3.0,'code');
INSERT INTO "grade_cells" VALUES('99fe7c50f57e4660a076a6f371f7c379',1.0,'code');
INSERT INTO "grade_cells" VALUES('d2eb6711bfb645d4976af1a545eaca37',2.0,'markdown');
INSERT INTO "grade_cells" VALUES('e085e89de96e481e97ea1c61a37b48fa',3.0,'markdown');
CREATE TABLE lsq_claim (
	assignment VARCHAR(128) NOT NULL, 
	question VARCHAR(300) NOT NULL, 
	answer VARCHAR(64) NOT NULL, 
	owner VARCHAR(64) NOT NULL, 
	name VARCHAR(128) NOT NULL, 
	until FLOAT, 
	PRIMARY KEY (assignment, question, answer)
);
INSERT INTO "lsq_claim" VALUES('lab_tiny','lab_tiny/why','1bd48dacc2a45b58','packet-1-of-1-b044','packet-1-of-1-b044',NULL);
INSERT INTO "lsq_claim" VALUES('lab_tiny','lab_tiny/more','0835c8f85798642e','packet-1-of-1-b044','packet-1-of-1-b044',NULL);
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
INSERT INTO "lsq_mark" VALUES(1,'lab_tiny','lab_tiny','why','first','f96a31f1-a8a6-4b4e-a6e0-17a05bbaa740','b21412c47d8883266292859045b35ca9','{"points":1.75,"out_of":2.0,"rubric":[{"points":0.5,"text":"(a) Says that squares are smooth."},{"points":0.5,"text":"(a) Says that the minimum is unique."},{"points":1.0,"text":"(b) Gives the closed form $\\bar x$."}],"ticks":[0,2]}','A simulated comment.','Simulated marker','2027-01-02 15:09:01.645000','');
CREATE TABLE lsq_result (
	assignment VARCHAR(128) NOT NULL, 
	student VARCHAR(128) NOT NULL, 
	result TEXT NOT NULL, 
	PRIMARY KEY (assignment, student)
);
INSERT INTO "lsq_result" VALUES('lab_tiny','other','{"format": 2, "content": "22cb1b7e41b437f8db0aa25c840b6780", "checks": "ef238d4c2a81a973a82c6ed19bb5d03f", "grader": "9d87ab9d3afd3edb9b67bace2038101e", "notebooks": {"lab_tiny": {"scores": {"centre-check": {"name": "centre", "max_points": 2.0, "points": 2.0, "cases": [{"name": "three numbers"}, {"name": "two"}, {"name": "far out"}, {"name": "one"}], "revisit": "Lecture 01: Means"}, "spread-check": {"name": "spread", "max_points": 3.0, "points": 3.0, "cases": [{"name": "three numbers"}, {"name": "two"}, {"name": "far out"}, {"name": "one"}], "revisit": "Lecture 01: Means"}, "total-check": {"name": "total", "max_points": 1.0, "points": 1.0, "cases": [{"name": "three numbers"}, {"name": "two"}, {"name": "far out"}, {"name": "one"}], "revisit": "Lecture 01: Means"}, "why": {"name": "why", "max_points": 2.0, "points": null, "automatic": false}, "more": {"name": "more", "max_points": 3.0, "points": null, "automatic": false}}, "answers": {"centre-solution": "4e29cf9aaf8260f474126229ee0c83c6", "centre-check": "4e29cf9aaf8260f474126229ee0c83c6", "spread-solution": "6bcfc1389024edbd4f29d29b2927ceff", "spread-check": "6bcfc1389024edbd4f29d29b2927ceff", "total-solution": "210ca4d30b530f79a00c451e78ffebca", "total-check": "210ca4d30b530f79a00c451e78ffebca", "why": "2d9baaea279ebe3b8999c49f34d2d896", "more": "bcd4cc34cda8045f9c9f923a874697d5"}}}}');
INSERT INTO "lsq_result" VALUES('lab_tiny','first','{"format": 2, "content": "6344dd9a9ca1a1e0c3d2a6e8849684c9", "checks": "ef238d4c2a81a973a82c6ed19bb5d03f", "grader": "9d87ab9d3afd3edb9b67bace2038101e", "notebooks": {"lab_tiny": {"scores": {"centre-check": {"name": "centre", "max_points": 2.0, "points": 2.0, "cases": [{"name": "three numbers"}, {"name": "two"}, {"name": "far out"}, {"name": "one"}], "revisit": "Lecture 01: Means"}, "spread-check": {"name": "spread", "max_points": 3.0, "points": 3.0, "cases": [{"name": "three numbers"}, {"name": "two"}, {"name": "far out"}, {"name": "one"}], "revisit": "Lecture 01: Means"}, "total-check": {"name": "total", "max_points": 1.0, "points": 1.0, "cases": [{"name": "three numbers"}, {"name": "two"}, {"name": "far out"}, {"name": "one"}], "revisit": "Lecture 01: Means"}, "why": {"name": "why", "max_points": 2.0, "points": null, "automatic": false}, "more": {"name": "more", "max_points": 3.0, "points": null, "automatic": false}}, "answers": {"centre-solution": "4e29cf9aaf8260f474126229ee0c83c6", "centre-check": "4e29cf9aaf8260f474126229ee0c83c6", "spread-solution": "6bcfc1389024edbd4f29d29b2927ceff", "spread-check": "6bcfc1389024edbd4f29d29b2927ceff", "total-solution": "210ca4d30b530f79a00c451e78ffebca", "total-check": "210ca4d30b530f79a00c451e78ffebca", "why": "b21412c47d8883266292859045b35ca9", "more": "7e04028d15e4d43d8ab7332f5a97443e"}}}}');
CREATE TABLE notebook (
	id VARCHAR(32) NOT NULL, 
	name VARCHAR(128) NOT NULL, 
	assignment_id VARCHAR(32), 
	kernelspec VARCHAR(1024), 
	PRIMARY KEY (id), 
	UNIQUE (name, assignment_id), 
	FOREIGN KEY(assignment_id) REFERENCES assignment (id)
);
INSERT INTO "notebook" VALUES('1406f8b34f004289a393347c79bdd679','lab_tiny','44079d4cd7a54c78bb8c8dc7744210a3','{"display_name": "Python 3", "language": "python", "name": "python3"}');
CREATE TABLE solution_cells (
	id VARCHAR(32) NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(id) REFERENCES base_cell (id)
);
INSERT INTO "solution_cells" VALUES('3e05e6d151b64b4caebb0a4b4231247c');
INSERT INTO "solution_cells" VALUES('40f90fa83e834b85930d75144252100e');
INSERT INTO "solution_cells" VALUES('c5ea9b01c6e041b4b1219f02a42172fb');
INSERT INTO "solution_cells" VALUES('9ced9c3723e5493b9f350652d5bc00d9');
INSERT INTO "solution_cells" VALUES('adcb5bf199484b10a03aec71d7111547');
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
INSERT INTO "source_cell" VALUES('89720da1dd6047cfb287c36706f459bc','setup','code',1,'import matplotlib.pyplot as plt
import numpy as np

from lsq_kit import check, ready, show

data = np.array([1.0, 4.0, 2.0])','d496a8c3de10113c1cd01aa7fc985248','1406f8b34f004289a393347c79bdd679');
INSERT INTO "source_cell" VALUES('32970423c21148d38b7773b73a325812','centre-solution','code',0,'def centre(x: np.ndarray) -> np.ndarray:
    """Return x with its mean taken away."""
    # YOUR CODE HERE
    raise NotImplementedError()','ee773d55119430f922fbaf1dba0b1283','1406f8b34f004289a393347c79bdd679');
INSERT INTO "source_cell" VALUES('12da8b291ed64e778226edc334437797','centre-check','code',1,'check(centre)','f68ceb9a808d5abe4024b68025a9738f','1406f8b34f004289a393347c79bdd679');
INSERT INTO "source_cell" VALUES('5676904c1a964fcaa5a49b2e7ac826af','spread-solution','code',0,'def spread(x: np.ndarray) -> float:
    """Return the sum of squared distances from the mean."""
    # YOUR CODE HERE
    raise NotImplementedError()','0118881b588246f3ca7697e950bd44f8','1406f8b34f004289a393347c79bdd679');
INSERT INTO "source_cell" VALUES('f0399676dd024f22b7d05b37a8670c34','spread-check','code',1,'check(spread)','5a55588a897bd1a8ec2a73adeea2fc92','1406f8b34f004289a393347c79bdd679');
INSERT INTO "source_cell" VALUES('273a53741ad64244aaefdb629ff87935','result','code',1,'if ready(spread):
    print(''spread'', spread(data))','76c1d491ebcc1395dfa01882d85a958f','1406f8b34f004289a393347c79bdd679');
INSERT INTO "source_cell" VALUES('1743cd545acc4fd58292e5ba5613fe0b','total-solution','code',0,'def total(x: np.ndarray) -> float:
    """Return the sum of x."""
    # YOUR CODE HERE
    raise NotImplementedError()','6516d299df3f4cd2dfc6e442bd7bc761','1406f8b34f004289a393347c79bdd679');
INSERT INTO "source_cell" VALUES('2972b4f7bf6d4765b25899419d38165b','total-check','code',1,'check(total)','4f58d547e2b412698405bc3a706db536','1406f8b34f004289a393347c79bdd679');
INSERT INTO "source_cell" VALUES('c76153b0f79d4f8ab0458329c9663a69','table','code',1,'print(''the mean is'', data.mean())','661d66730ffd54e1812a309df84f5efc','1406f8b34f004289a393347c79bdd679');
INSERT INTO "source_cell" VALUES('32fc2fdf84bc4be8bc597cbebb2ea0b0','why','markdown',0,'YOUR ANSWER HERE','91ce647a1fea1c5e62da5f8372244719','1406f8b34f004289a393347c79bdd679');
INSERT INTO "source_cell" VALUES('c779810c640a417ab46abe194220c905','more','markdown',0,'YOUR ANSWER HERE','a2383b2128931a90de2870da7c50e6e4','1406f8b34f004289a393347c79bdd679');
CREATE TABLE student (
	id VARCHAR(128) NOT NULL, 
	first_name VARCHAR(128), 
	last_name VARCHAR(128), 
	email VARCHAR(128), 
	lms_user_id VARCHAR(128), 
	PRIMARY KEY (id)
);
INSERT INTO "student" VALUES('other',NULL,NULL,NULL,NULL);
INSERT INTO "student" VALUES('first',NULL,NULL,NULL,NULL);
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
INSERT INTO "submitted_assignment" VALUES('be9b4eb3414d40a3981af68764dc8fe0','44079d4cd7a54c78bb8c8dc7744210a3','other',NULL,NULL);
INSERT INTO "submitted_assignment" VALUES('da248199981f4a66b593f132de55aa4a','44079d4cd7a54c78bb8c8dc7744210a3','first',NULL,NULL);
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
INSERT INTO "submitted_notebook" VALUES('ffdb55c54bc4404c9e902960563feafe','be9b4eb3414d40a3981af68764dc8fe0','1406f8b34f004289a393347c79bdd679',0,NULL);
INSERT INTO "submitted_notebook" VALUES('8dbbf939cd484c11bae67085f88365d4','da248199981f4a66b593f132de55aa4a','1406f8b34f004289a393347c79bdd679',0,NULL);
CREATE TABLE task_cells (
	id VARCHAR(32) NOT NULL, 
	max_score FLOAT NOT NULL, 
	cell_type VARCHAR(8) NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(id) REFERENCES base_cell (id)
);
CREATE INDEX lsq_mark_by_student ON lsq_mark (assignment, student);
COMMIT;
