"""A small Pyodide distribution for the tests, from npm and PyPI.

    python -m tools.browser.runtime

The runtime, NumPy and IPython are real. Those registries have no Matplotlib, SciPy or scikit-learn
for WebAssembly, so Matplotlib is a stand-in and the other two are missing. `LSQ_PYODIDE` names an
unpacked full distribution to use instead.
"""

import hashlib
import json
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

from filelock import FileLock
from jupyterlite_pyodide_kernel.constants import PYODIDE_LOCK, PYODIDE_VERSION

from lsq_grader.core.files import zip_folder
from lsq_grader.site.pyodide import with_dependencies

FULL_DISTRIBUTION = os.environ.get("LSQ_PYODIDE")
CACHE = Path(__file__).parents[2] / ".pyodide_cache"
NUMPY = "2.6.0"  # PyPI has no WebAssembly wheel of the distribution's version


def runtime_folder() -> Path:
    if FULL_DISTRIBUTION:
        return Path(FULL_DISTRIBUTION).resolve()
    folder = CACHE / PYODIDE_VERSION
    CACHE.mkdir(exist_ok=True)
    with FileLock(CACHE / "lock"), tempfile.TemporaryDirectory() as scratch:
        if not folder.exists():
            shutil.move(_fetch(Path(scratch)), folder)
    return folder


def _fetch(scratch: Path) -> Path:
    subprocess.run(
        ["npm", "pack", "--silent", f"pyodide@{PYODIDE_VERSION}"], cwd=scratch, check=True
    )
    with tarfile.open(next(scratch.glob("*.tgz"))) as archive:
        archive.extractall(scratch, filter="data")
    folder = scratch / "package"
    lock = json.loads((folder / PYODIDE_LOCK).read_bytes())
    known = lock["packages"]
    known["numpy"]["version"] = NUMPY
    known["matplotlib"] |= {"version": "0", "depends": []}
    real = with_dependencies(["ipython", "jedi", "micropip", "numpy"], known)

    python = lock["info"]["python"]
    platform = f"pyemscripten_{lock['info']['abi_version']}_wasm32"
    command = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", f"--dest={folder}"]
    command += ["--only-binary=:all:", "--python-version", python, "--platform", platform]
    subprocess.run([*command, *(f"{n}=={known[n]['version']}" for n in real)], check=True)
    (folder / "matplotlib-0-py3-none-any.whl").write_bytes(_stand_in_wheel())

    lock["packages"] = {}
    for wheel in folder.glob("*.whl"):
        name = wheel.name.split("-")[0].replace("_", "-").lower()
        digest = hashlib.sha256(wheel.read_bytes()).hexdigest()
        lock["packages"][name] = known[name] | {"file_name": wheel.name, "sha256": digest}
    (folder / PYODIDE_LOCK).write_text(json.dumps(lock))
    return folder


def _stand_in_wheel() -> bytes:
    files = {
        "matplotlib/__init__.py": b"",
        "matplotlib/pyplot.py": Path(__file__).with_name("pyplot_stand_in.py").read_bytes(),
        "matplotlib-0.dist-info/METADATA": b"Name: matplotlib\nVersion: 0\n",
    }
    return zip_folder("", files)


if __name__ == "__main__":
    print(runtime_folder())
