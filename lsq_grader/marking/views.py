"""What the marking page is sent: inert HTML with its formulas drawn, and marks as plain data."""

import json
import secrets
from pathlib import Path
from typing import Any

from lsq_grader.authoring.schemes import Scheme, cell_source
from lsq_grader.core.course import Course
from lsq_grader.core.standing import Mark
from lsq_grader.core.submission import EXCHANGE_FILES, read_submission
from lsq_grader.marking.questions import Answer, Excerpt, QuestionToMark
from lsq_grader.reports.feedback.view import shown_cells
from lsq_grader.reports.html.formulas import definitions_in, with_drawings
from lsq_grader.reports.html.images import image_urls
from lsq_grader.reports.html.markup import code_html, line_html, markdown_html
from lsq_grader.reports.html.pages import with_templates_of

Data = dict[str, Any]

_TEMPLATES = with_templates_of("lsq_grader.marking")
_STATIC = Path(__file__).with_name("static")


def page(lab: str, backend: str, data: Data) -> str:
    """`backend` names the script that fetches answers and keeps marks: server or packet."""
    names = [backend, "screen", "marking", "comments", "rubric", "keys"]
    return _TEMPLATES.get_template("marking.html").render(
        lab=lab,
        is_packet=backend == "packet",
        nonce=secrets.token_urlsafe(),
        data=json.dumps(data).replace("<", "\\u003c"),
        style=(_STATIC / "marking.css").read_text(encoding="utf-8"),
        script="\n".join((_STATIC / f"{name}.js").read_text(encoding="utf-8") for name in names),
    )


def question_view(
    course: Course, lab: str, question: QuestionToMark, scheme: Scheme | None
) -> Data:
    excerpt = _excerpt(course, lab, question, next(iter(question.answers.values())))
    scheme = scheme or Scheme("")

    def as_html(text: str) -> str:
        return markdown_html(text, image_urls(text, scheme.attachments, {}))

    # A scheme that is no rubric is shown where the rubric would be.
    prose_scheme = scheme.source[max(scheme.source.rfind("**Marking"), 0) :]
    parts = {
        "question": "".join(cell.html for cell in excerpt.question),
        "model": as_html(scheme.model_answer),
        "advice": as_html(scheme.advice if scheme.rubric else prose_scheme),
    }
    if excerpt.own.is_code:
        solution = code_html(cell_source(course, lab, question.notebook, excerpt.own.grade_id))
        parts["model"] = f'<pre class="code">{solution}</pre>'
        parts["advice"] = f"<p>The course’s solution:</p>{parts['model']}"
    parts |= {f"item{at}": line_html(item.text) for at, item in enumerate(scheme.rubric)}
    return _drawn(parts, definitions_in(scheme.source)) | {
        "rubric": [item.model_dump() for item in scheme.rubric],
        "problem": scheme.problem,
    }


def answer_view(course: Course, lab: str, question: QuestionToMark, answer: Answer) -> Data:
    excerpt = _excerpt(course, lab, question, answer)
    macros: Any = _TEMPLATES.get_template("answer.html").module
    files = other_files(course, lab, answer)
    mark = Mark(answer.score, answer.score.points)
    shown = {
        "answer": macros.answer(excerpt, answer, mark, len(files)),
        "evidence": macros.evidence(excerpt),
        "work": macros.work(excerpt, {n: c for n, c in files.items() if n.endswith(".py")}),
    }
    typed = (cell.source for cell in excerpt.cells if not cell.is_code and cell is not excerpt.own)
    definitions = tuple(each for text in typed for each in definitions_in(text))
    return _drawn({name: str(html) for name, html in shown.items()}, definitions)


def other_files(course: Course, lab: str, answer: Answer) -> dict[str, bytes]:
    """What the student handed in, apart from notebooks and our own files."""
    files = read_submission(course, lab, answer.student).files
    ours = course.source(lab)
    return {
        name: content
        for name, content in files.items()
        if not name.endswith(".ipynb") and name not in EXCHANGE_FILES
        if not ((ours / name).is_file() and (ours / name).read_bytes() == content)
    }


def answer_row(answer: Answer, mark: Data) -> Data:
    """With nothing that names the student."""
    names = ("handle", "digest", "same", "outputs", "is_blank")
    automatic = None if answer.needs_marker else answer.score.points
    return {name: getattr(answer, name) for name in names} | {"automatic": automatic, "mark": mark}


def mark_view(mark: Mark) -> Data:
    given, today = mark.given, mark.award
    view: Data = {"version": given.id, "comment": given.comment, "points": None, "ticks": None}
    if today:
        view |= {"points": today.points, "ticks": today.ticks if today.rubric else None}
    elif old := given.award:
        view |= {"outdated": old.model_dump(), "adjustment": old.adjustment}
        view["ticks"] = old.ticks_among(mark.origins) or None
    if given.award and given.marker:
        view |= {"marker": given.marker, "time": f"{given.time.isoformat()}Z"}
    if mark.extra_credit:
        view["extra_credit"] = mark.extra_credit
    return view


def _excerpt(course: Course, lab: str, question: QuestionToMark, answer: Answer) -> Excerpt:
    return Excerpt(shown_cells(course, lab, answer.student, question.notebook), question.grade_id)


def _drawn(parts: dict[str, str], definitions: tuple[str, ...]) -> Data:
    html: dict[str, str] = {}
    glyphs: dict[str, str] = {}
    for name, part in parts.items():
        html[name], used = with_drawings(part, definitions)
        glyphs |= used
    return {"html": html, "glyphs": glyphs}
