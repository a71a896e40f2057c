"""IPython, for its magics and `display`, without what needs a terminal or the network."""

import ast
import inspect
import os
import re
import subprocess
from collections.abc import Callable
from typing import Any

from IPython.core.displayhook import DisplayHook
from IPython.core.interactiveshell import InteractiveShell
from matplotlib.figure import Figure
from traitlets.config import Config

from lsq_grader.core.incidents import Incident
from lsq_grader.sandbox.protocol import PICTURE_TYPES
from lsq_grader.sandbox.worker.figures import cropped_png
from lsq_grader.sandbox.worker.incidents import ShowCaughtErrors, Watch

_POINTLESS = {"aimport", "autoreload", "conda", "mamba", "matplotlib", "micromamba", "pip", "uv"}


class Shell(InteractiveShell):
    on_error: Callable[[BaseException], None]
    watch: Watch

    async def evaluate(
        self, source: str, name: str, is_last: bool
    ) -> tuple[Any, BaseException | None]:
        """Run one statement. Return the value that Jupyter would show for it, or its error."""
        value = None
        try:
            for tree, mode in self._pieces(source, name, is_last):
                # The shell's compiler remembers `from __future__` imports.
                with self.compile.extra_flags(ast.PyCF_ALLOW_TOP_LEVEL_AWAIT):
                    code = self.compile(tree, name, mode)
                value = eval(code, self.user_ns)
                if code.co_flags & inspect.CO_COROUTINE:
                    value = await value
        except BaseException as error:  # raised from a coroutine, a StopIteration would change
            return None, error
        return value, None

    def remember_output(self, value: Any, cell: int) -> None:
        names = self.user_ns
        names.update({"___": names.get("__"), "__": names.get("_"), "_": value, f"_{cell}": value})
        names["_oh"][cell] = value

    def _pieces(self, source: str, name: str, is_last: bool) -> list[tuple[ast.AST, str]]:
        tree = ast.parse(source, name)
        has_others = len(self.ast_transformers) > 1  # that the notebook has added
        if has_others or "try" in source or "with" in source:
            tree = self.transform_ast(tree)
        last = tree.body[-1] if tree.body else None
        pieces: list[tuple[ast.AST, str]] = [(tree, "exec")]
        if is_last and isinstance(last, ast.Expr) and not _ends_in_semicolon(source):
            tree.body.pop()
            pieces.append((ast.Expression(last.value), "eval"))
        return pieces

    def _showtraceback(self, etype: Any, evalue: Any, stb: Any) -> None:
        """Magics such as `%run` and `%%capture` show an error instead of raising it."""
        self.on_error(evalue)

    def show_usage_error(self, exc: BaseException) -> None:
        self.on_error(exc)

    def ask_exit(self) -> None:
        raise SystemExit

    def enable_matplotlib(self, gui: Any = None) -> tuple[None, str]:
        """For `%pylab`. Figures are always shown inline here."""
        return None, "inline"

    def run_line_magic(self, magic_name: str, line: str, _stack_depth: int = 1) -> Any:
        if magic_name in _POINTLESS or line.strip() == "autoreload":
            return None
        if magic_name == "cd":  # IPython's own keeps a history, where confined code cannot write
            folder = os.path.expanduser(self.var_expand(line).removeprefix("-q ").strip(" '\""))
            # A folder that only the student has was the notebook's own, and we are in that.
            return os.chdir(folder) if os.path.isdir(folder) else None
        return super().run_line_magic(magic_name, line, _stack_depth + 1)

    def system(self, cmd: str) -> None:
        """Run a `!` line. One that ends well and complains of nothing is no incident."""
        if re.search(r"\b(pip3?|conda|mamba|apt|apt-get)\b", cmd):
            return
        command = self.var_expand(cmd, depth=1)
        archive = re.match(r"unzip .*?(\S+\.zip)$", command)
        if archive and not os.path.exists(archive[1]):
            return  # in Colab, this unpacks the handout
        with self.watch.paused():
            done = subprocess.run(
                command, shell=True, capture_output=True, text=True, errors="replace"
            )
        self.user_ns["_exit_code"] = done.returncode
        if done.returncode or done.stderr:
            self.watch.note(Incident.STARTS_PROCESS)
        print(done.stdout + done.stderr, end="")


def _ends_in_semicolon(source: str) -> bool:
    return ";" in source and DisplayHook.semicolon_at_end_of_expression(source)


def make_shell() -> Shell:
    config = Config()
    config.HistoryManager.enabled = False
    config.InteractiveShell.xmode = "Minimal"
    texts = ["text/plain", "text/markdown", "text/latex", "text/html"]
    config.DisplayFormatter.active_types = [*texts, *PICTURE_TYPES]
    shell = Shell.instance(config=config)
    shell.ast_transformers.append(ShowCaughtErrors())
    assert shell.display_formatter
    shell.display_formatter.formatters["image/png"].for_type(Figure, cropped_png)
    return shell
