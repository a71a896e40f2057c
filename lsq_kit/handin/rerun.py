"""Run a notebook's cells from the top, with no variables to begin with."""

import ast
import inspect
import io
import linecache
import sys
import textwrap
import time
from collections.abc import Callable, Sequence
from contextlib import redirect_stdout, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any
from unittest.mock import patch

from IPython.core.inputtransformer2 import TransformerManager

import lsq_kit
from lsq_kit import selfcheck
from lsq_kit.guard import TooLong, within
from lsq_kit.handin.apart import apart
from lsq_kit.handin.saved import Cell
from lsq_kit.selfcheck import PASSED, CheckFailed, check

SECONDS = 30.0  # for one statement, as under the grader unless the instructor has changed that
AWAIT = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
MAGICS_THAT_RUN_CODE = ("time", "capture", "prun")


@dataclass(frozen=True)
class Verdict:
    """What `check` said, in short."""

    text: str
    has_failed: bool = False
    was_slow: bool = False
    works: bool = False  # a model may work, and still miss a bar for accuracy

    @property
    def has_passed(self) -> bool:
        return self.text.startswith(PASSED)


class Rerun:
    def __init__(self, folder: Path, cells: Sequence[Cell], exercises: Sequence[str]) -> None:
        self.verdicts: dict[str, Verdict] = {}
        self.too_early: list[str] = []  # exercises that pass only after the cells below their check
        self.errors: dict[Cell, BaseException] = {}  # the first in each cell
        self.left_out: list[str] = []  # magics and shell commands
        self._folder = folder
        notebook = ModuleType("__main__")
        self._names = vars(notebook)
        self._names.update(get_ipython=lambda: self, exit=sys.exit, quit=sys.exit)
        self._names.update(breakpoint=lambda: None)
        code = [cell for cell in cells if cell.is_code]
        with (
            apart(folder, "\n".join(cell.source for cell in code)),
            patch.multiple(lsq_kit, check=self._check, ready=self._ready, show=_close_figures),
            patch.multiple(selfcheck, _working={}),
        ):
            main, sys.modules["__main__"] = sys.modules["__main__"], notebook
            try:
                for cell in code:
                    self._run_cell(cell)
                for name in exercises:
                    self._check_at_the_end(name)
            finally:
                sys.modules["__main__"] = main

    def _run_cell(self, cell: Cell) -> None:
        """Like the grader, go on with the next statement after an error."""
        self._cell = cell
        self._run(cell.source)
        _close_figures()

    def _run(self, source: str) -> None:
        label = f"<saved cell {hash(source)}>"
        try:
            source = TransformerManager().transform_cell(source)
            statements = ast.parse(source, label).body
        except (SyntaxError, ValueError) as error:
            self.errors.setdefault(self._cell, error)
            return
        linecache.cache[label] = (len(source), None, source.splitlines(keepends=True), label)
        for statement in statements:
            if _stub_name(statement) in self._names:
                continue  # the answer is in another cell
            try:
                code = compile(ast.Module([statement], []), label, "exec", AWAIT)
                if code.co_flags & inspect.CO_COROUTINE:
                    self.left_out.append("await")
                else:
                    within(SECONDS, partial(exec, code, self._names))
            except NotImplementedError:
                continue  # a blank answer, which is reported as that
            except (Exception, SystemExit, TooLong) as error:
                self.errors.setdefault(self._cell, error)

    def _check(self, function: Callable[..., Any]) -> None:
        name, _ = selfcheck._look_up(function)
        if name not in self.verdicts or not self.verdicts[name].has_passed:
            self.verdicts[name] = _verdict(function)

    def _ready(self, *functions: Callable[..., Any]) -> bool:
        """Each is tried only once, since one with an endless loop takes long."""
        for each in functions:
            if selfcheck._look_up(each)[0] not in self.verdicts:
                self._check(each)
        return all(each in selfcheck._working.values() for each in functions)

    def _check_at_the_end(self, name: str) -> None:
        """The grader also tries each function once the whole notebook has run."""
        earlier = self.verdicts.get(name)
        if name not in self._names:
            self.verdicts[name] = Verdict(f"✗ {name}: no cell that runs defines it.", True)
        elif not earlier or not (earlier.has_passed or earlier.was_slow):
            self.verdicts[name] = _verdict(self._names[name])
            if earlier and self.verdicts[name].has_passed:
                self.too_early.append(name)

    # A magic becomes a call to one of these. IPython's own would act on the student's variables.

    def run_cell_magic(self, name: str, line: str, body: str) -> None:
        if name in MAGICS_THAT_RUN_CODE:
            self._run(body)
        else:
            self.left_out.append(f"%%{name}")

    def run_line_magic(self, name: str, line: str) -> Any:
        if name == "run" and line.endswith(".py"):
            self._run((self._folder / line.split()[-1]).read_text(encoding="utf-8"))
        elif name != "time":
            self.left_out.append(f"%{name}")
        elif isinstance(next(iter(ast.parse(line).body), None), ast.Expr):
            return eval(line, self._names, sys._getframe(1).f_locals)
        else:
            exec(line, self._names, sys._getframe(1).f_locals)

    def system(self, command: str) -> None:
        self.left_out.append("!" + command.partition(" ")[0])

    getoutput = system


def _verdict(function: Callable[..., Any]) -> Verdict:
    start = time.monotonic()
    try:
        with redirect_stdout(io.StringIO()) as printed:
            check(function)
    except CheckFailed as failure:
        was_slow = time.monotonic() - start > (selfcheck.SECONDS or SECONDS)
        works = function in selfcheck._working.values()
        lines = [str(failure).partition("\n")[0], *(each.message for each in failure.findings)]
        text = "\n".join(textwrap.fill(line, 100) for line in lines)
        return Verdict(text, has_failed=True, was_slow=was_slow, works=works)
    return Verdict(printed.getvalue().splitlines()[-1])


def _stub_name(statement: ast.stmt) -> str | None:
    match statement:
        case ast.FunctionDef(name, _, [ast.Expr(), ast.Raise(ast.Call(ast.Name(error)))]):
            return name if error == "NotImplementedError" else None
    return None


def _close_figures(description: str = "") -> None:
    """Drawing them would take most of the time, and nobody would see them."""
    with suppress(KeyError):
        sys.modules["matplotlib.pyplot"].close("all")
