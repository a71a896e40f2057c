"""A quiz question is declared once, and its cells follow from that."""

import pytest
from classroom import grade, make_course, solved, submit, write_source
from nbformat.v4 import new_code_cell, new_markdown_cell

from lsq_grader.authoring.assignment import Assignment
from lsq_grader.authoring.questions import Right, multiple_choice
from lsq_grader.core.errors import CourseError
from lsq_grader.release.handout import write_release

IMPORTS = "from lsq_grader.authoring.questions import *\n"
CHOICE = "A = multiple_choice(1, 'Which?', [Wrong('No.', 'Think.'), Right('Yes.')], revisit='')\n"
NUMBER = "B = numeric(2, 'How many?', answer=3, mistakes={4: 'One too many.'}, revisit='')\n"
ADDED = "C = numeric(3, 'And now?', answer=5, revisit='')\n"
WORDED_IN_THE_NOTEBOOK = '''
from lsq_grader.authoring.records import question

def question_01() -> str:
    """Return one letter, from a to b, in quotes."""
    return "b"

A = question(question_01, choices="ab", revisit="")
'''


def quiz_course(root, *cells):
    course = make_course(root)
    write_source(root, "quiz", [new_code_cell("from lsq_kit import check", id="setup"), *cells])
    return course


def declare(course, records):
    (course.root / "tiny_reference" / "quiz.py").write_text(records)
    assignment = Assignment(course, "quiz")
    write_release(assignment)
    return {cell.id: cell.source for cell in assignment.masters[0].released.cells}


def test_questions_are_added_and_dropped_in_their_file_alone(tmp_path):
    course = quiz_course(tmp_path)
    cells = declare(course, IMPORTS + CHOICE + NUMBER)
    assert cells["q01"].endswith("`question_01`\n\nWhich?\n\n- **(a)** No.\n- **(b)** Yes.")
    cells = declare(course, IMPORTS + ADDED + NUMBER)
    assert [name for name in cells if "-" not in name] == ["setup", "q03", "q02"]
    assert "question_01" not in str(cells)


def test_a_quiz_that_was_worded_in_its_notebook_grades_before_and_after_the_move(tmp_path):
    course = quiz_course(tmp_path, new_markdown_cell("## `question_01`\n\nWhich?", id="q01"))
    declare(course, WORDED_IN_THE_NOTEBOOK)
    submit(course, "right", solved(course, "quiz"), "quiz")
    wrong = solved(course, "quiz", question_01="def question_01():\n    return 'a'")
    submit(course, "wrong", wrong, "quiz")
    assert [each.score for each in grade(course, "quiz").standings.values()] == [1, 0]

    declare(course, IMPORTS + CHOICE)
    right, wrong = grade(course, "quiz").standings.values()
    assert (right.score, right.result.repairs, wrong.score) == (1, [], 0)
    assert [score.diagnosis for score in wrong.result.scores] == ["Think."]


def test_exactly_one_option_is_right():
    with pytest.raises(CourseError, match="one is Right"):
        multiple_choice(1, "Which?", [Right("This."), Right("That.")], revisit="")
