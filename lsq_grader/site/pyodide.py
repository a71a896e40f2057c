"""The Python that runs in the browser: Pyodide, and the packages that its distribution lacks."""

import json
import re
from collections.abc import Iterable, Mapping
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

from jupyterlite_pyodide_kernel.constants import PYODIDE_PYTHON_VERSION, PYODIDE_VERSION

from lsq_grader.core.errors import CourseError
from lsq_grader.core.files import zip_folder

# Pyodide loads a package when a cell imports it, and does not see what `lsq_kit` imports.
# Naming the kernel's own packages too has them all fetched at once.
PRELOADED = ["ipython", "jedi", "matplotlib", "micropip", "numpy"]

_LOCK = "pyodide-lock.json"
_RUNTIME = [_LOCK, "pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "python_stdlib.zip"]


def extra_wheels() -> dict[str, bytes]:
    """Packed from the installed copies, or each browser would ask PyPI for the newest."""
    wheels = {}
    for name in ("comm", "ipywidgets"):
        package = distribution(name)
        files = {
            path.as_posix(): path.read_binary()
            for path in package.files or []
            if path.suffix == ".py" or path.name == "METADATA"
        }
        wheels[f"{name}-{package.version}-py3-none-any.whl"] = zip_folder("", files)
    return wheels


def runtime_files(folder: Path, code: str) -> dict[str, bytes]:
    """The part of a distribution that `code` needs, and SciPy, which the grader offers too."""
    advice = f"Set c.Site.pyodide to the unpacked distribution of Pyodide {PYODIDE_VERSION}."
    imported = {"scipy", *re.findall(r"\b(?:import|from) (\w+)", code)}
    try:
        lock = json.loads((folder / _LOCK).read_bytes())
        if not lock["info"]["python"].startswith(PYODIDE_PYTHON_VERSION):
            raise CourseError(f"{folder} holds another version of Pyodide. {advice}")
        known = lock["packages"]
        wanted = [name for name, each in known.items() if imported & set(each["imports"])]
        wheels = [known[name]["file_name"] for name in with_dependencies(PRELOADED + wanted, known)]
        return {name: (folder / name).read_bytes() for name in _RUNTIME + wheels}
    except OSError as error:
        raise CourseError(f"{error.filename} cannot be read. {advice}") from error
    except (KeyError, ValueError) as error:
        raise CourseError(f"{folder / _LOCK} is damaged or incomplete. {advice}") from error


def with_dependencies(names: Iterable[str], known: Mapping[str, Any]) -> set[str]:
    found, waiting = set(), list(names)
    while waiting:
        name = waiting.pop().replace("_", "-").lower()
        if name not in found:
            found.add(name)
            waiting += known[name]["depends"]
    return found
