"""Keep a second run of the notebook apart from the student's own, within the same kernel.

A browser cannot start another process. This guards against accidents, and is no sandbox.
"""

import importlib
import io
import os
import random
import re
import shutil
import sys
import tempfile
import threading
import warnings
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import ExitStack, chdir, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
from IPython.utils.capture import capture_output

from lsq_kit.examples import FILE_NAME

# Python's audit events that change a file, each with the positions of its paths.
CHANGES = {"open": [0], "os.rename": [0, 1], "os.link": [0, 1], "os.symlink": [1]}
CHANGES |= dict.fromkeys(["os.mkdir", "os.remove", "os.rmdir", "os.truncate", "shutil.rmtree"], [0])
CHANGES |= dict.fromkeys(["os.chmod", "os.utime", "sqlite3.connect"], [0])
PROGRAMS = ("os.system", "os.exec", "os.posix_spawn", "os.startfile", "subprocess.Popen")

_scratch_of_thread: dict[int, Path] = {}


@contextmanager
def apart(folder: Path, code: str) -> Iterator[None]:
    """Show nothing, ask nothing, and afterwards put back what a notebook's `code` may change."""
    with ExitStack() as stack:
        stack.enter_context(capture_output())
        if "matplotlib" in code:
            with suppress(ImportError):
                stack.enter_context(_own_figures())
        stack.enter_context(patch("builtins.input", _no_input))
        stack.enter_context(patch("getpass.getpass", _no_input))
        stack.enter_context(patch("sys.stdin", io.StringIO()))
        stack.enter_context(patch("sys.path", [*sys.path, str(folder)]))
        stack.enter_context(patch.dict(os.environ, NBGRADER_EXECUTION="check_notebook"))
        stack.enter_context(warnings.catch_warnings(action="ignore"))
        stack.enter_context(np.errstate(all="ignore"))
        stack.enter_context(np.printoptions())
        stack.callback(sys.setrecursionlimit, sys.getrecursionlimit())
        stack.callback(random.setstate, random.getstate())
        stack.callback(np.random.set_state, np.random.get_state())
        random.seed(0)  # as the grader does
        np.random.seed(0)
        stack.enter_context(_own_folder(folder, code))
        yield


def _no_input(*_: Any, **__: Any) -> str:
    raise EOFError("nobody is there to type an answer")


@contextmanager
def _own_figures() -> Iterator[None]:
    import matplotlib.pyplot as plt

    open_figures = importlib.import_module("matplotlib._pylab_helpers").Gcf
    with patch.object(open_figures, "figs", OrderedDict()):
        plt.close(plt.figure())  # the first figure sets Jupyter's display up, which has to last
        with plt.rc_context():
            try:
                yield
            finally:
                plt.close("all")


@contextmanager
def _own_folder(folder: Path, code: str) -> Iterator[None]:
    """Work among copies of the files that the code names, and change no file elsewhere."""
    _listen_to_python()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        scratch = Path(name).resolve()
        for path in folder.iterdir():
            if path.name == FILE_NAME or re.search(f"[\"'/]{re.escape(path.name)}[\"'/]", code):
                with suppress(OSError):  # the cell that needs it will say so
                    (shutil.copytree if path.is_dir() else shutil.copy)(path, scratch / path.name)
        with (
            chdir(scratch),
            patch("tempfile.tempdir", str(scratch)),
            patch.dict(_scratch_of_thread, {threading.get_ident(): scratch}),
        ):
            yield


@cache  # once, because Python cannot remove a hook again
def _listen_to_python() -> None:
    sys.addaudithook(_refuse_changes)


def _refuse_changes(event: str, details: tuple[Any, ...]) -> None:
    if not _scratch_of_thread or not (scratch := _scratch_of_thread.get(threading.get_ident())):
        return
    if event in PROGRAMS:
        raise PermissionError("this check starts no other program")
    if event == "open" and not details[2] & (os.O_WRONLY | os.O_RDWR):
        return
    for path in (details[position] for position in CHANGES.get(event, [])):
        if isinstance(path, int) or path == os.devnull:
            continue
        if not Path(os.fsdecode(path)).resolve().is_relative_to(scratch):
            raise PermissionError(f"this check leaves {path} as it is")
