"""What the site holds, and what it must not."""

import json
import re
import sys
import tempfile
import tomllib
import zipfile
from importlib.metadata import packages_distributions

import nbformat
from classroom import ROOT, run
from nbformat.v4 import new_code_cell

from lsq_grader.site.downloads import LECTURE_REQUIREMENTS

ON_ITS_OWN = """
import pathlib, sys
sys.modules.update(dict.fromkeys(["lsq_grader", "lsq_reference", "nbgrader", "scipy", "sklearn"]))
import lsq_kit
assert pathlib.Path(lsq_kit.__file__).parents[1].samefile(".")
"""


def published_text(site):
    """The text of every file, and of every file in a zip."""
    contents = []
    theirs = [site / "browser/lite" / name for name in ("build", "static/pyodide")]
    for path in site.rglob("*"):
        if any(map(path.is_relative_to, theirs)):
            continue
        if path.suffix == ".zip":
            with zipfile.ZipFile(path) as archive:
                contents += [archive.read(name) for name in archive.namelist()]
        elif path.is_file() and path.suffix not in (".png", ".webp", ".woff"):
            contents.append(path.read_bytes())
    text = b"\n".join(set(contents)).decode(errors="replace")
    return re.sub(r"[A-Za-z0-9+/]{200,}", "", text)  # figures


def test_every_assignment_is_its_handout(site):
    handouts = sorted(site.parent.glob("handouts/*.zip"))
    assert len(handouts) == len(list(ROOT.glob("source/*/*.ipynb")))
    listing = (site / "downloads.html").read_text(encoding="utf-8")
    for handout in handouts:
        assert (site / "downloads" / handout.name).read_bytes() == handout.read_bytes()
        assert f'href="downloads/{handout.name}"' in listing


def test_the_browser_has_the_files_of_each_download_and_no_others(site):
    zipped = {}
    for path in site.glob("downloads/*.zip"):
        with zipfile.ZipFile(path) as archive:
            zipped |= {name: archive.read(name) for name in archive.namelist()}
        assert (site / "browser" / f"{path.stem}.html").is_file()
    folder = site / "browser/lite/files"
    files = [path for path in folder.rglob("*") if path.is_file()]
    assert {path.relative_to(folder).as_posix(): path.read_bytes() for path in files} == zipped


def test_a_downloaded_lab_runs_on_its_own(unpack, tmp_path):
    folder = unpack("lab04_ridge", tmp_path)
    notebook = nbformat.read(folder / "lab04_ridge.ipynb", 4)
    notebook.cells.insert(0, new_code_cell(ON_ITS_OWN))
    nbformat.write(notebook, folder / "lab04_ridge.ipynb")
    run(folder, "jupyter", "execute", "--startup_timeout=300", "lab04_ridge.ipynb")


def test_a_downloaded_lecture_names_all_that_it_imports(unpack, tmp_path):
    folder = unpack("lecture04_ridge", tmp_path)
    required = set(re.findall(r"(?m)^[\w-]+", (folder / "requirements.txt").read_text()))
    notebooks = [nbformat.read(path, 4) for path in ROOT.glob("course/lectures/*.ipynb")]
    code = [cell.source for each in notebooks for cell in each.cells if cell.cell_type == "code"]
    imported = set(re.findall(r"(?m)^(?:import|from) (\w+)", "\n".join(code)))
    distributions = packages_distributions()
    for module in imported - {"lsq_kit", "IPython", *sys.stdlib_module_names}:
        assert required & set(distributions[module]), module

    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    declared = {*project["dependencies"], *project["optional-dependencies"]["site"]}
    assert set(LECTURE_REQUIREMENTS) - declared <= {"jupyterlab>=4"}


def test_nothing_is_for_instructors_only(site):
    root = site.parent
    secrets = ["BEGIN SOLUTION", "BEGIN HIDDEN TESTS", "from lsq_reference"]
    secrets += [str(root), str(ROOT), sys.prefix + "/lib", tempfile.gettempdir() + "/tmp"]
    for path in root.glob("source/*/*.ipynb"):
        for cell in nbformat.read(path, 4).cells:
            if cell.cell_type == "markdown" and cell.metadata.get("nbgrader", {}).get("solution"):
                secrets.append(json.dumps(max(cell.source.split("\n"), key=len))[1:60])
    for path in [*root.glob("teaching/*.md"), *root.glob("lsq_reference/exercises/data/*.csv")]:
        secrets.append(max(path.read_text(encoding="utf-8").split("\n")[1:], key=len))
    assert len(secrets) > 30

    text = published_text(site)
    assert [secret for secret in secrets if secret in text] == []
    folders = {path.name for path in site.iterdir() if path.is_dir()}
    assets = {"_images", "_static", "frames", "practice"}
    assert folders == assets | {"browser", "downloads", "lectures", "slides"}
