"""Run copies of a student's functions, away from the notebook and on a fixed budget.

The budget counts lines and not seconds, so a slow machine reaches the same diagnosis.
"""

import ast
import builtins
import copy
import sys
from collections.abc import Callable, Collection
from types import FrameType
from typing import Any, TypeVar

import numpy as np

from lsq_kit.calling import WATCHED_DEPTH
from lsq_kit.diagnosis.harmless import BUILTINS, is_data, is_harmless_code, is_harmless_tool
from lsq_kit.diagnosis.reading import Definition
from lsq_kit.guard import TooLong

T = TypeVar("T")

BUDGET = 80_000  # lines of the student's code, for one diagnosis
LARGEST = 2000  # entries in one value; the examples are far smaller


class CannotCopy(Exception):
    """The function cannot be run without touching the notebook."""


class Workbench:
    def __init__(self, found: dict[str, Definition], suspects: Collection[str]) -> None:
        """The first of `found` is under test. Only the `suspects` may be edited."""
        self.name, self.left = next(iter(found)), BUDGET
        self.names: dict[str, Any] = {"__name__": "workbench", "_np": np}
        self.names["__builtins__"] = BUILTINS | {"__import__": __import__}  # for `import`
        self.texts: dict[str, str] = {}
        for name, definition in found.items():
            notebook = vars(builtins) | definition.function.__globals__
            if not is_harmless_code(definition.tree):
                raise CannotCopy
            for used in {node.id for node in definition.outside_names} & notebook.keys():
                if used not in found:
                    self.names[used] = _copy_of(notebook[used])
            self.texts[name] = _plain_text(name, definition.tree)
        for name, text in self.texts.items():
            exec(compile(text, f"<{name}>", "exec"), self.names)
        self.suspects = {name: found[name] for name in found if name in suspects}

    def run(self, work: Callable[[Callable[..., Any]], T], most: int, edited: bytes = b"") -> T:
        """Give `work` the function, with one definition `edited`. It may run `most` lines."""
        before, floor = dict(self.names), max(self.left - most, 0)
        last_line = depth = 0

        def count(frame: FrameType, event: str, _: Any) -> Any:
            nonlocal last_line, depth
            if frame.f_globals is not self.names:
                if edited and _would_upset_lapack(frame):
                    raise TooLong
                return None
            self.left -= 1
            depth += (event == "call") - (event == "return")
            if depth > WATCHED_DEPTH:
                raise TooLong
            goes_round, last_line = frame.f_lineno <= last_line, frame.f_lineno
            if self.left < floor or (goes_round and any(map(_is_huge, frame.f_locals.values()))):
                raise TooLong
            return count

        self.left -= len(edited) // 12  # compiling takes time too
        exec(edited, self.names)
        tracer = sys.gettrace()
        sys.settrace(count)
        try:
            return work(self.names[self.name])
        finally:
            sys.settrace(tracer)
            self.names.update(before)


def _is_huge(value: Any) -> bool:
    """An edit can make a value double in each round of a loop, which soon fills the memory."""
    if isinstance(value, np.ndarray):
        return value.size > LARGEST
    if isinstance(value, list | tuple):
        return len(value) > LARGEST or any(each is value for each in value[-1:])
    return isinstance(value, int) and value.bit_length() > LARGEST


def _would_upset_lapack(frame: FrameType) -> bool:
    """Given a NaN or infinity, these print complaints that Python cannot swallow, or never end."""
    if frame.f_code.co_name not in ("lstsq", "svd", "eigh", "eigvalsh"):
        return False
    arrays = [each for each in frame.f_locals.values() if isinstance(each, np.ndarray)]
    return not all(np.isfinite(each).all() for each in arrays if each.dtype.kind == "f")


def _copy_of(value: Any) -> Any:
    if is_data(value):
        return copy.deepcopy(value)
    if is_harmless_tool(value):
        return value
    raise CannotCopy


def _plain_text(name: str, tree: ast.FunctionDef) -> str:
    """One statement to a line. Only the docstring's text is left out, so the tree is the same."""
    tree = copy.deepcopy(tree)
    tree.name = name
    match tree.body[0]:
        case ast.Expr(ast.Constant() as docstring):
            docstring.value = 0
    return ast.unparse(tree)
