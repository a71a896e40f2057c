"""Draw formulas ahead of time with MathJax, so that a page needs no script, font or network."""

import atexit
import json
import re
import sys
import threading
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from subprocess import DEVNULL, PIPE, Popen
from typing import Any, NamedTuple

import nh3

from lsq_grader.core.errors import CourseError

MOST_FORMULAS = 1000  # on one page
MOST_BYTES = 200_000  # for one drawing
MOST_REMEMBERED = 5000

_SHAPES = {"svg", "g", "use", "path", "rect", "line", "polygon", "ellipse", "text"}
_GEOMETRY = """
    viewBox preserveAspectRatio transform width height x y x1 y1 x2 y2 cx cy rx ry d points href
    fill stroke stroke-width stroke-dasharray font-size font-family font-style font-weight style
    data-table data-labels data-line data-frame
"""
_ATTRIBUTES = {"*": set(_GEOMETRY.split())}
_LAYOUT = re.compile(r"((vertical-align|min-width): -?[\d.]+(ex|px)?; ?)+")


class TexFormula(NamedTuple):
    tex: str
    display: bool
    definitions: tuple[str, ...]


@dataclass(frozen=True)
class Typeset:
    svg: str = ""
    glyphs: dict[str, str] = field(default_factory=dict)  # outlines, by id
    error: str = ""


_TOO_MUCH = Typeset(error="There is too much mathematics here to draw.")
_remembered: dict[TexFormula, Typeset] = {}
_ONE_AT_A_TIME = threading.Lock()


def drawings(formulas: list[TexFormula]) -> list[Typeset]:
    with _ONE_AT_A_TIME:
        if len(_remembered) > MOST_REMEMBERED:
            _remembered.clear()
        wanted = dict.fromkeys(formulas[:MOST_FORMULAS])
        if new := [formula for formula in wanted if formula not in _remembered]:
            _remembered.update(zip(new, _draw(new), strict=False))
        return [_remembered.get(formula, _TOO_MUCH) for formula in formulas]


def _draw(formulas: list[TexFormula]) -> list[Typeset]:
    """Empty if these formulas were more than the process could bear."""
    process = _process()
    print(json.dumps(formulas), file=process.stdin, flush=True)
    if reply := process.stdout.readline():
        return list(map(_checked, json.loads(reply)))
    _process.cache_clear()
    return []


@cache
def _process() -> Any:
    command = [sys.executable, "-P", str(Path(__file__).with_name("mathjax_process.py"))]
    # In a session of its own, Ctrl-C passes it by. It ends when its input does.
    process: Any = Popen(
        command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, text=True, start_new_session=True
    )
    atexit.register(process.communicate)
    if not process.stdout.readline():
        raise CourseError(f"MathJax does not start. To see why, run: {' '.join(command)}")
    return process


def _checked(drawn: dict[str, Any]) -> Typeset:
    if "error" in drawn:
        return Typeset(error=drawn["error"])
    if len(drawn["svg"]) > MOST_BYTES:
        return _TOO_MUCH
    svg = drawn["svg"].replace(" xlink:href=", " href=")
    safe = nh3.clean(svg, tags=_SHAPES, attributes=_ATTRIBUTES, attribute_filter=_keep)
    return Typeset(safe, drawn["glyphs"])


def _keep(tag: str, attribute: str, value: str) -> str | None:
    """TeX can set some attributes to any text."""
    if attribute == "href":
        return value if tag == "use" and value.startswith("#MJX-") else None
    if attribute == "style":
        return value if _LAYOUT.fullmatch(value) else None
    if attribute in ("fill", "stroke"):
        return value if re.fullmatch(r"#?\w+", value) else None
    return value
