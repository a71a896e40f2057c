"""Each download, running in the browser: a page of ours around JupyterLite's notebook."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Collection
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from jupyter_core.paths import jupyter_path
from jupyterlite_pyodide_kernel.constants import PYODIDE_CDN_URL

from lsq_grader.core.errors import CourseError
from lsq_grader.core.files import write_atomically
from lsq_grader.site.assets import render
from lsq_grader.site.downloads import DownloadLink
from lsq_grader.site.pyodide import PRELOADED, extra_wheels, runtime_files

# Students' work is stored under this name, so it must never change. The default holds the path.
STORAGE_NAME = "lsq-course"

_LITE = "browser/lite"
# The others that are installed, such as nbgrader's, need a server.
_EXTENSIONS = ["@jupyterlite/pyodide-kernel-extension", "@jupyter-widgets/jupyterlab-manager"]
# Pyodide resolves a wheel's address against that of the kernel's script.
_FROM_THE_KERNEL = "../../../.."


def build_browser(downloads: Collection[DownloadLink], pyodide: Path | None, site: Path) -> None:
    """Without the folder `pyodide`, the pages take the runtime from its CDN."""
    files = {f"{each.name}/{name}": data for each in downloads for name, data in each.files.items()}
    wheels = {f"static/wheels/{name}": wheel for name, wheel in extra_wheels().items()}
    kernel: dict[str, Any] = {
        "disablePyPIFallback": True,
        "loadPyodideOptions": {
            "packages": PRELOADED + [f"{_FROM_THE_KERNEL}/{name}" for name in wheels]
        },
    }
    runtime = {}
    if pyodide:
        code = b"\n".join(data for name, data in files.items() if name.endswith((".ipynb", ".py")))
        found = runtime_files(pyodide, code.decode(errors="replace"))
        runtime = {f"static/pyodide/{name}": data for name, data in found.items()}
        kernel["pyodideUrl"] = "./static/pyodide/pyodide.mjs"

    # JupyterLite cannot pass a JSON file on unchanged, so `browser.js` does.
    unlisted = {f"files/{name}": data for name, data in files.items() if name.endswith(".json")}
    _run_jupyterlite(files, kernel, site / _LITE)
    for name, data in (wheels | runtime | unlisted).items():
        write_atomically(site / _LITE / name, data)
    for each in downloads:
        for notebook, address in each.browser_addresses.items():
            page = render(
                "browser.html", download=each, notebook=notebook, host=runtime_host(pyodide)
            )
            write_atomically(site / address, page)


def runtime_host(pyodide: Path | None) -> str | None:
    return None if pyodide else urlsplit(PYODIDE_CDN_URL).hostname


def _run_jupyterlite(files: dict[str, bytes], kernel: dict[str, Any], output: Path) -> None:
    options = json.loads(render("jupyter-lite.json")) | {
        "contentsStorageName": STORAGE_NAME,
        "litePluginSettings": {f"{_EXTENSIONS[0]}:kernel": kernel},
    }
    build = {
        "apps": ["notebooks"],
        "federated_extensions": [_installed_extension(name) for name in _EXTENSIONS],
        "ignore_contents": [r"/\.", r"\.json$"],
        "ignore_sys_prefix": True,
        "no_sourcemaps": True,
        "output_dir": str(output),
    }
    with tempfile.TemporaryDirectory() as scratch:
        for name, data in files.items():
            write_atomically(Path(scratch, "files", name), data)
        Path(scratch, "jupyter-lite.json").write_text(json.dumps({"jupyter-config-data": options}))
        Path(scratch, "jupyter_lite_config.json").write_text(json.dumps({"LiteBuildConfig": build}))
        command = [sys.executable, "-m", "jupyterlite_core", "build"]
        done = subprocess.run(command, cwd=scratch, capture_output=True, errors="replace")
    if done.returncode:
        raise CourseError(f"JupyterLite could not be built: {done.stderr.strip()[-1000:]}")


def _installed_extension(name: str) -> str:
    for folder in jupyter_path("labextensions", name):
        if Path(folder).is_dir():
            return folder
    raise CourseError(f'{name} is missing. Run `pip install ".[site]"` in a clone of the course.')
