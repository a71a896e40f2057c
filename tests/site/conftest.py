"""The real course's site, built once in a folder made by `lsq init`, and a browser to visit it."""

import os
import zipfile

import nbformat
import pytest
from classroom import ROOT, run
from filelock import FileLock

from tools.browser.runtime import runtime_folder
from tools.browser.server import serving
from tools.browser.student import Student

PATIENCE_MS = 180_000
# Each lecture with a slider costs a kernel. These two have a pair of sliders and a single one.
WITH_SLIDERS = ["01_simple_regression", "04_ridge"]


def pytest_generate_tests(metafunc):
    if "lecture" in metafunc.fixturenames:
        names = sorted(path.stem for path in ROOT.glob("course/lectures/*.ipynb"))
        metafunc.parametrize("lecture", names)


def configure_site(root):
    with (root / "nbgrader_config.py").open("a") as config:
        config.write(f"c.Site.frames = 3\nc.Site.pyodide = {str(runtime_folder())!r}\n")
    if os.environ.get("LSQ_ALL_SLIDERS"):
        return
    for path in root.glob("course/lectures/*.ipynb"):
        if path.stem not in WITH_SLIDERS:
            notebook = nbformat.read(path, 4)
            cells = notebook.cells
            notebook.cells = [
                each for each in cells if "slider" not in each.metadata.get("tags", [])
            ]
            nbformat.write(notebook, path)


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    shared = tmp_path_factory.getbasetemp()
    if "PYTEST_XDIST_WORKER" in os.environ:
        shared = shared.parent
    root = shared / "published-course"
    with FileLock(shared / "published-course.lock"):
        if not root.exists():
            run(shared, "lsq", "init", root)
            configure_site(root)
            *progress, last = run(root, "lsq", "site").splitlines()
            assert all(line.startswith("Drawing the sliders") for line in progress), progress
            assert last.split() == ["Open", os.path.join("site", "index.html")]
    return root / "site"


@pytest.fixture(scope="session")
def address(site):
    """Below the server's root, as on GitHub Pages."""
    with serving(site.parent) as server:
        yield f"{server.address}site/"


@pytest.fixture
def server(site):
    """The test fails if a page, or one of its workers, asks anything of another host."""
    with serving(site.parent) as server:
        yield server
    assert server.refused == []


@pytest.fixture
def new_student(browser, server):
    """Each has a browser profile of their own, like another computer."""
    contexts = []

    def student_at(name):
        contexts.append(server.new_context(browser, viewport={"width": 1280, "height": 800}))
        contexts[-1].set_default_timeout(PATIENCE_MS)
        page = contexts[-1].new_page()
        page.goto(f"{server.address}site/downloads.html")
        page.click(f"a[href='browser/{name}.html']")
        return Student(page)

    yield student_at
    for context in contexts:
        context.close()


@pytest.fixture
def tab(browser):
    context = browser.new_context(viewport={"width": 1280, "height": 720}, reduced_motion="reduce")
    context.set_default_timeout(PATIENCE_MS)
    yield context.new_page()
    context.close()


@pytest.fixture
def visit(tab, address):
    """Open a page. The test fails if it asks for anything that is not on the site, or throws."""
    faults = []

    def only_the_site(route):
        if route.request.url.startswith(address):
            route.continue_()
        else:
            faults.append(f"requested {route.request.url}")
            route.abort()

    def open_page(path):
        tab.goto(address + path)
        tab.evaluate("async () => { await window.MathJax?.startup?.promise; }")
        return tab

    tab.context.route("**", only_the_site)
    tab.on("response", lambda answer: answer.ok or faults.append(f"no {answer.url}"))
    tab.on("pageerror", lambda error: faults.append(str(error)))
    yield open_page
    assert faults == []


@pytest.fixture(scope="session")
def unpack(site):
    def unpack_download(name, folder):
        with zipfile.ZipFile(site / "downloads" / f"{name}.zip") as archive:
            archive.extractall(folder)
        return folder / name

    return unpack_download
