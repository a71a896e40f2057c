"""The questions that end each lecture's page. `practice.js` asks and marks them."""

import copy
import json
from dataclasses import replace
from typing import Any

from docutils.nodes import make_id
from nbformat.v4 import new_markdown_cell

from lsq_grader.authoring.bank import BankQuestion, Use, load_bank
from lsq_grader.core.course import Course
from lsq_grader.reports.html.markup import message_html
from lsq_grader.site.assets import render
from lsq_grader.site.contents import Contents
from lsq_grader.site.prose import inline_html, prose_html

VARIANTS = 12  # of each question


def with_practice(course: Course, contents: Contents) -> tuple[Contents, dict[str, bytes]]:
    """The contents for the pages, and by address the files that their questions need."""
    bank = [question for question in load_bank(course) if not question.exam_only]
    lectures = copy.deepcopy(contents.lectures)
    files: dict[str, bytes] = {}
    for lecture in lectures:
        if questions := [each for each in bank if lecture.name.startswith(f"{each.unit:02}_")]:
            text = render("practice.md", lecture=lecture)
            lecture.notebook.cells.append(new_markdown_cell(text))
            files |= _files(questions, lecture.name)
    return replace(contents, lectures=lectures), files


def _files(questions: list[BankQuestion], lecture: str) -> dict[str, bytes]:
    """The questions are a script, since a page that is opened from disk can load no other data."""
    files, pools = {}, []
    for question in questions:
        variants: list[dict[str, Any]] = []
        for variant in question.draw(Use.PRACTICE, VARIANTS):
            address = f"practice/{question.name}-{len(variants)}.png"
            if variant.figure:
                files[address] = variant.figure.png()
            shown = {
                "text": prose_html(variant.text),
                "figure": variant.figure and [f"../{address}", variant.figure.description],
                "options": {key: inline_html(text) for key, text in variant.lettered.items()},
                "mistakes": [(value, message_html(text)) for value, text in variant.mistakes],
                "solution": prose_html(variant.solution),
            }
            as_they_are = ("instruction", "answer", "rtol")
            variants.append(shown | {name: getattr(variant, name) for name in as_they_are})
        section = {"title": question.section, "id": make_id(question.section)}
        pools.append({"section": section, "variants": variants})
    script = f"const PRACTICE = {json.dumps(pools, default=float)};\n"
    return files | {f"practice/{lecture}.js": script.encode()}
