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
INSERT INTO "assignment" VALUES('332015921d1a46be8ce57224906c6502','lab_tiny',NULL,'least-squares');
CREATE TABLE base_cell (
	id VARCHAR(32) NOT NULL, 
	name VARCHAR(128) NOT NULL, 
	notebook_id VARCHAR(32) NOT NULL, 
	type VARCHAR(50), 
	PRIMARY KEY (id), 
	UNIQUE (name, notebook_id, type), 
	FOREIGN KEY(notebook_id) REFERENCES notebook (id)
);
INSERT INTO "base_cell" VALUES('b47c0a8e19ae417dbffccc2b96eb6eed','centre-solution','64ddf2160ed544d6a920e697b2ec5e2b','SolutionCell');
INSERT INTO "base_cell" VALUES('6f1fdbaf3c4c4ebcbff8156bc3a14ea6','centre-check','64ddf2160ed544d6a920e697b2ec5e2b','GradeCell');
INSERT INTO "base_cell" VALUES('f6aa348d3ccc4077ad63f056f633634f','spread-solution','64ddf2160ed544d6a920e697b2ec5e2b','SolutionCell');
INSERT INTO "base_cell" VALUES('7f0fee2fdb7546ceacba1b6742a11843','spread-check','64ddf2160ed544d6a920e697b2ec5e2b','GradeCell');
INSERT INTO "base_cell" VALUES('1188e80f113042c7afe699040ebaa78c','total-solution','64ddf2160ed544d6a920e697b2ec5e2b','SolutionCell');
INSERT INTO "base_cell" VALUES('7e559e2bdda24212a7ffb3e77d5561dc','total-check','64ddf2160ed544d6a920e697b2ec5e2b','GradeCell');
INSERT INTO "base_cell" VALUES('9b5d180cb05845b3907e179889b47beb','why','64ddf2160ed544d6a920e697b2ec5e2b','GradeCell');
INSERT INTO "base_cell" VALUES('8406c64c3a174729a4d8e747b58b34d7','why','64ddf2160ed544d6a920e697b2ec5e2b','SolutionCell');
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
INSERT INTO "comment" VALUES('001abba106ed4f219d390f56a695b735','d15ddf6b8e514317a070af7aba98e856','b47c0a8e19ae417dbffccc2b96eb6eed',NULL,NULL);
INSERT INTO "comment" VALUES('8b7d3a98b4da44769457279e75da358a','d15ddf6b8e514317a070af7aba98e856','f6aa348d3ccc4077ad63f056f633634f',NULL,NULL);
INSERT INTO "comment" VALUES('bcf9b6d596cc49b28ce749122dac237d','d15ddf6b8e514317a070af7aba98e856','1188e80f113042c7afe699040ebaa78c',NULL,NULL);
INSERT INTO "comment" VALUES('2ec33d80a9e54201a1926e1ef85f8b4f','d15ddf6b8e514317a070af7aba98e856','8406c64c3a174729a4d8e747b58b34d7',NULL,'A simulated comment.');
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
INSERT INTO "grade" VALUES('088329155405459db752dce55895d9fc','d15ddf6b8e514317a070af7aba98e856','6f1fdbaf3c4c4ebcbff8156bc3a14ea6',1.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('9a7af523473b448c8565fb3d02da6eac','d15ddf6b8e514317a070af7aba98e856','7f0fee2fdb7546ceacba1b6742a11843',3.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('2e5acf06845644bcb1ada40aa0ec5304','d15ddf6b8e514317a070af7aba98e856','7e559e2bdda24212a7ffb3e77d5561dc',1.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('74db49ae8b2e489584d5ef1a5a054e4c','d15ddf6b8e514317a070af7aba98e856','9b5d180cb05845b3907e179889b47beb',NULL,1.5,NULL,0);
CREATE TABLE grade_cells (
	id VARCHAR(32) NOT NULL, 
	max_score FLOAT NOT NULL, 
	cell_type VARCHAR(8) NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(id) REFERENCES base_cell (id)
);
INSERT INTO "grade_cells" VALUES('6f1fdbaf3c4c4ebcbff8156bc3a14ea6',2.0,'code');
INSERT INTO "grade_cells" VALUES('7f0fee2fdb7546ceacba1b6742a11843',3.0,'code');
INSERT INTO "grade_cells" VALUES('7e559e2bdda24212a7ffb3e77d5561dc',1.0,'code');
INSERT INTO "grade_cells" VALUES('9b5d180cb05845b3907e179889b47beb',2.0,'markdown');
CREATE TABLE lsq_result (
	assignment VARCHAR(128) NOT NULL, 
	student VARCHAR(128) NOT NULL, 
	result TEXT NOT NULL, 
	PRIMARY KEY (assignment, student)
);
INSERT INTO "lsq_result" VALUES('lab_tiny','2','{"content":"076e3dbbbf5150c1980df8328fd375ae","checks":"1db073e7f8a43e854a64d548e50a22dc","grader":"bbf012adfec7d035d17595c59ca42835","attention":"lab.pdf is a PDF. Ask the student for the .ipynb file."}');
INSERT INTO "lsq_result" VALUES('lab_tiny','1','{"content":"67bb2a70d664f7197289eda0e6b110a7","checks":"1db073e7f8a43e854a64d548e50a22dc","grader":"bbf012adfec7d035d17595c59ca42835","notebooks":{"lab_tiny":{"scores":{"centre-check":{"name":"centre","max_points":2.0,"points":1.0,"cases":[{"name":"three numbers","problem":"the values are wrong"},{"name":"two"},{"name":"far out","problem":"the values are wrong"},{"name":"one"}],"diagnosis":"That takes away the median.","detail":"✗ centre: on the example “three numbers”, the values are wrong.\n\nThat takes away the median.\n\nx = array([1., 2., 6.])\n\nExpected:\narray([-2., -1.,  3.])\nIt returned:\narray([-1.,  0.,  4.])","revisit":"Lecture 01: Means"},"spread-check":{"name":"spread","max_points":3.0,"points":3.0,"cases":[{"name":"three numbers"},{"name":"two"},{"name":"far out"},{"name":"one"}],"note":" It was tried with the course''s centre in place of yours.","revisit":"Lecture 01: Means"},"total-check":{"name":"total","max_points":1.0,"points":1.0,"cases":[{"name":"three numbers"},{"name":"two"},{"name":"far out"},{"name":"one"}],"revisit":"Lecture 01: Means"},"why":{"name":"why","max_points":2.0,"points":null,"automatic":false}},"answers":{"centre-solution":"c73e3fee841bc74f78ad144660eaad4a","centre-check":"c73e3fee841bc74f78ad144660eaad4a","spread-solution":"6bcfc1389024edbd4f29d29b2927ceff","spread-check":"6bcfc1389024edbd4f29d29b2927ceff","total-solution":"210ca4d30b530f79a00c451e78ffebca","total-check":"210ca4d30b530f79a00c451e78ffebca","why":"94467844f6741019c963c31f08a8dcb1"},"repairs":["The file lab.ipynb was graded as lab_tiny.ipynb."]}}}');
CREATE TABLE notebook (
	id VARCHAR(32) NOT NULL, 
	name VARCHAR(128) NOT NULL, 
	assignment_id VARCHAR(32), 
	kernelspec VARCHAR(1024), 
	PRIMARY KEY (id), 
	UNIQUE (name, assignment_id), 
	FOREIGN KEY(assignment_id) REFERENCES assignment (id)
);
INSERT INTO "notebook" VALUES('64ddf2160ed544d6a920e697b2ec5e2b','lab_tiny','332015921d1a46be8ce57224906c6502','{"display_name": "Python 3", "language": "python", "name": "python3"}');
CREATE TABLE solution_cells (
	id VARCHAR(32) NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(id) REFERENCES base_cell (id)
);
INSERT INTO "solution_cells" VALUES('b47c0a8e19ae417dbffccc2b96eb6eed');
INSERT INTO "solution_cells" VALUES('f6aa348d3ccc4077ad63f056f633634f');
INSERT INTO "solution_cells" VALUES('1188e80f113042c7afe699040ebaa78c');
INSERT INTO "solution_cells" VALUES('8406c64c3a174729a4d8e747b58b34d7');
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
INSERT INTO "source_cell" VALUES('7914aa0e68b5424a8250c1f461e4ea47','setup','code',1,'import matplotlib.pyplot as plt
import numpy as np

from lsq_kit import check, ready, show

data = np.array([1.0, 4.0, 2.0])','d496a8c3de10113c1cd01aa7fc985248','64ddf2160ed544d6a920e697b2ec5e2b');
INSERT INTO "source_cell" VALUES('e64d72876d2646abb777a21a12738974','centre-solution','code',0,'def centre(x: np.ndarray) -> np.ndarray:
    """Return x with its mean taken away."""
    # YOUR CODE HERE
    raise NotImplementedError()','ee773d55119430f922fbaf1dba0b1283','64ddf2160ed544d6a920e697b2ec5e2b');
INSERT INTO "source_cell" VALUES('67d4406fe2f9400b98f815e32ee1b1dc','centre-check','code',1,'check(centre)','f68ceb9a808d5abe4024b68025a9738f','64ddf2160ed544d6a920e697b2ec5e2b');
INSERT INTO "source_cell" VALUES('1e245885dbd74524800c7dd46add8551','spread-solution','code',0,'def spread(x: np.ndarray) -> float:
    """Return the sum of squared distances from the mean."""
    # YOUR CODE HERE
    raise NotImplementedError()','0118881b588246f3ca7697e950bd44f8','64ddf2160ed544d6a920e697b2ec5e2b');
INSERT INTO "source_cell" VALUES('a57e55b6bd284a3da1d26d3dd250885d','spread-check','code',1,'check(spread)','5a55588a897bd1a8ec2a73adeea2fc92','64ddf2160ed544d6a920e697b2ec5e2b');
INSERT INTO "source_cell" VALUES('548743bdea934c3fb4f35a75e84bb813','result','code',1,'if ready(spread):
    print(''spread'', spread(data))','76c1d491ebcc1395dfa01882d85a958f','64ddf2160ed544d6a920e697b2ec5e2b');
INSERT INTO "source_cell" VALUES('0e20ac4c7b36468f96a2876ad714097d','total-solution','code',0,'def total(x: np.ndarray) -> float:
    """Return the sum of x."""
    # YOUR CODE HERE
    raise NotImplementedError()','6516d299df3f4cd2dfc6e442bd7bc761','64ddf2160ed544d6a920e697b2ec5e2b');
INSERT INTO "source_cell" VALUES('ccfc185ee4174c47b3897b1b95c6f36e','total-check','code',1,'check(total)','4f58d547e2b412698405bc3a706db536','64ddf2160ed544d6a920e697b2ec5e2b');
INSERT INTO "source_cell" VALUES('e90d8ff1febe4b4a926175f530089e3b','why','markdown',0,'YOUR ANSWER HERE','91ce647a1fea1c5e62da5f8372244719','64ddf2160ed544d6a920e697b2ec5e2b');
CREATE TABLE student (
	id VARCHAR(128) NOT NULL, 
	first_name VARCHAR(128), 
	last_name VARCHAR(128), 
	email VARCHAR(128), 
	lms_user_id VARCHAR(128), 
	PRIMARY KEY (id)
);
INSERT INTO "student" VALUES('1','Simulated','01',NULL,NULL);
INSERT INTO "student" VALUES('2','Simulated','02',NULL,NULL);
INSERT INTO "student" VALUES('3','Simulated','03',NULL,NULL);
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
INSERT INTO "submitted_assignment" VALUES('e2d28fd945304fb387b58153ea5c0d58','332015921d1a46be8ce57224906c6502','1',NULL,NULL);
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
INSERT INTO "submitted_notebook" VALUES('d15ddf6b8e514317a070af7aba98e856','e2d28fd945304fb387b58153ea5c0d58','64ddf2160ed544d6a920e697b2ec5e2b',0,NULL);
CREATE TABLE task_cells (
	id VARCHAR(32) NOT NULL, 
	max_score FLOAT NOT NULL, 
	cell_type VARCHAR(8) NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(id) REFERENCES base_cell (id)
);
COMMIT;
