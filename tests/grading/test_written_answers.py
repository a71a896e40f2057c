"""All that a student wrote reaches the marker, and a mark is for what the marker saw."""

import base64

import pytest
from classroom import LAB, cell, feedback, grade, make_course, mark, solved, submit
from nbformat.v4 import new_code_cell, new_markdown_cell

from lsq_grader.reports.html.markup import markdown_html


@pytest.mark.parametrize(
    ("source", "kept"),
    [
        ("$$x = 1$$ (because of the rank)", "(because of the rank)"),
        ("| a | b |\n|---|---|\n| $||r||^2$ and $\\|e\\|$ | 42 |", "<td>42</td>"),
        ("| a | b |\n|---|---|\n| $5 | $6 |", "<td>$6</td>"),
        ("| RMSE ($) | MAE ($) |\n|---|---|\n| $$c$$ | 7 |", "<th>MAE ($)</th>"),
        ("$\\text{if N<p there are many}$", "many"),
        ("![](https://example.org/proof.png)", "cannot be shown: https://example.org/proof.png"),
    ],
)
def test_no_part_of_a_text_is_lost(source, kept):
    assert kept in markdown_html(source)


def with_answer(course, text, *below):
    notebook = solved(course)
    cell(notebook, "why").source = text
    notebook.cells += below
    return notebook


def test_every_picture_is_shown(tmp_path):
    course = make_course(tmp_path)
    first, second, inline = (base64.b64encode(bytes([n]) * 900_000).decode() for n in (1, 2, 3))
    pasted = "![image.png](attachment:image.png)"
    notebook = with_answer(
        course,
        pasted,
        new_markdown_cell(pasted, attachments={"image.png": {"image/png": second}}),
        new_markdown_cell(f"![From Colab](data:image/png;base64,{inline})"),
    )
    cell(notebook, "why").attachments = {"image.png": {"image/png": first}}
    submit(course, "student", notebook)
    grade(course)
    page = feedback(course, "student")
    assert [page.count(f'base64,{each}"') for each in (first, second, inline)] == [1, 1, 1]


def test_a_blank_answer_goes_to_the_marker_if_it_may_be_elsewhere(tmp_path):
    course = make_course(tmp_path)
    in_code = with_answer(course, "YOUR ANSWER HERE")
    in_code.cells.insert(3, new_code_cell("answer = 'Squares are smooth.'"))
    submit(course, "in_code", in_code)
    submit(course, "blank", with_answer(course, "YOUR ANSWER HERE"))
    submit(course, "in_a_pdf", with_answer(course, "YOUR ANSWER HERE"))
    submit(course, "in_a_pdf", b"%PDF-1.7", name="answers.pdf")
    standings = grade(course).standings
    assert [name for name, each in standings.items() if each.status == "graded"] == ["blank"]
    assert {each.score for each in standings.values()} == {6}
    assert "may be in answers.pdf" in standings["in_a_pdf"].result.repairs[0]


def test_a_mark_is_cleared_when_what_the_answer_points_to_changes(tmp_path):
    course = make_course(tmp_path)

    def hand_in(version):
        submit(course, "photo", with_answer(course, "![](my%20proof.png)"))
        submit(course, "photo", version.encode(), name="my proof.png")
        submit(course, "code", with_answer(course, "See below.", new_code_cell(repr(version))))
        unrelated = with_answer(course, "Squares are smooth.")
        unrelated.cells.insert(3, new_code_cell(repr(version)))
        submit(course, "unrelated", unrelated)
        return grade(course).standings

    for student in hand_in("first"):
        mark(course, student, "why", 2)
    points = {name: each.marks[LAB]["why"].points for name, each in hand_in("second").items()}
    assert points == {"photo": None, "code": None, "unrelated": 2}
