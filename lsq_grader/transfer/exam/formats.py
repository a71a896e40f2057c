"""An exam as files: papers and keys, Moodle's question bank, and a Canvas quiz."""

import base64
import html
import re
import tempfile
from pathlib import Path
from string import ascii_uppercase as VERSIONS
from typing import Any

from text2qti.config import Config
from text2qti.err import Text2qtiError
from text2qti.qti import QTI
from text2qti.quiz import Quiz

from lsq_grader.core.errors import CourseError
from lsq_grader.core.files import digest_of, working_in
from lsq_grader.reports.html.formulas import glyph_sheet, with_drawings, with_tex
from lsq_grader.reports.html.markup import markdown_html
from lsq_grader.reports.html.pages import with_templates_of
from lsq_grader.transfer.exam.drawing import Pool

_TEMPLATES = with_templates_of("lsq_grader.transfer.exam")
_TEMPLATES.filters = _TEMPLATES.filters | {
    "markdown": markdown_html,
    "base64": lambda content: base64.b64encode(content).decode(),
    "for_moodle": lambda safe: with_tex(safe, lambda tex: rf"\({html.escape(tex)}\)"),
    "for_text2qti": lambda safe: with_tex(str(safe).replace("$", "&#36;"), "${}$".format),
    "not_markdown": lambda text: re.sub(r"[\[\]\\`*_$]", r"\\\g<0>", text),
}


def papers_and_keys(name: str, pools: list[Pool], versions: int) -> dict[str, str]:
    parts: Any = _TEMPLATES.get_template("exam_parts.html").module
    files = {}
    for index, version in enumerate(VERSIONS[:versions]):
        items = [pool[index] for pool in pools]
        # Printed on every page, so that a paper is never marked with another draw's key.
        code = digest_of([str(parts.question(item, "paper")) for item in items])[:6]
        for kind in ("paper", "key"):
            # One question at a time, since a long key has more formulas than one drawing takes.
            drawn = [with_drawings(str(parts.question(item, kind))) for item in items]
            glyphs = glyph_sheet({key: path for _, each in drawn for key, path in each.items()})
            label = f"{name}, version {version} ({code})"
            files[f"{kind}-{version}.html"] = _TEMPLATES.get_template("paper.html").render(
                label=label, kind=kind, items=items, drawn=drawn, glyphs=glyphs
            )
    return files


def moodle_xml(name: str, pools: list[Pool]) -> str:
    return _TEMPLATES.get_template("moodle.xml").render(name=name, pools=pools)


def canvas_zip(name: str, pools: list[Pool]) -> bytes:
    """text2qti makes the package from a text format of its own, and reads figures from files."""
    text = _TEMPLATES.get_template("canvas.txt").render(name=name, pools=pools)
    with tempfile.TemporaryDirectory() as scratch, working_in(Path(scratch)):
        for item in (item for pool in pools for item in pool if item.png):
            Path(f"{item.id}.png").write_bytes(item.png)
        try:
            return QTI(Quiz(text, config=Config())).zip_bytes()
        except Text2qtiError as error:
            cause = " ".join(str(error).splitlines()[1:])
            raise CourseError(f"Canvas cannot take one of these questions: {cause}") from error
