"""The pages in `browser/` keep a student's work. None of that needs Python, so none is served."""

import nbformat
import pytest
from classroom import ROOT, cell
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

LAB = "lab01_simple_regression"
ANSWER = "def residuals(x, y, theta0, theta1): return 'mine, é'"


@pytest.fixture(autouse=True)
def no_runtime(server, tmp_path):
    server.substitutes["/pyodide.mjs"] = tmp_path / "missing"


def handout(site, lab=LAB):
    return site / "browser/lite/files" / lab / f"{lab}.ipynb"


def sources(student):
    return {each["id"]: each["source"] for each in student.cells()}


def test_work_survives_a_move_of_the_site_and_a_correction(new_student, server, site, tmp_path):
    student = new_student(LAB)
    page = student.page
    page.evaluate("navigator.storage.persist = () => (document.title = 'asked'); 0")
    student.wait_for_notebook()
    student.write("residuals-solution", ANSWER)
    student.wait_until_saved()
    page.wait_for_function("document.title == 'asked'")
    assert not page.is_visible("#correction")
    before = sources(student)

    corrected = nbformat.read(handout(site), 4)
    cell(corrected, "data-intro").source = "Each point is <b>one</b> family."
    nbformat.write(corrected, tmp_path / "corrected.ipynb")
    server.substitutes[f"/{LAB}.ipynb"] = tmp_path / "corrected.ipynb"
    (site.parent / "moved").symlink_to(site)
    page.goto(page.url.replace("/site/", "/moved/"))
    student.wait_for_notebook()
    assert sources(student) == before
    page.get_by_text("Read the corrected cells").click()
    assert page.inner_text("#corrected-cells") == "Each point is <b>one</b> family."

    page.get_by_role("button", name="Move my work").click()
    page.get_by_text("This is the corrected notebook").wait_for()
    assert sources(student) == before | {"data-intro": "Each point is <b>one</b> family."}
    assert not page.is_visible("#correction")

    page.select_option("#earlier", index=1)
    page.get_by_text("This is the earlier copy").wait_for()
    assert sources(student) == before
    assert page.is_visible("#correction")


def test_a_file_is_brought_back_and_nothing_is_lost_by_it(new_student, site, tmp_path):
    student = new_student(LAB)
    student.wait_for_notebook()
    student.page.get_by_text("Python could not start").wait_for()
    assert student.page.get_by_role("link", name="download the zip").is_visible()
    student.write("residuals-solution", ANSWER)
    mine, before = student.download(tmp_path), sources(student)
    nbformat.validate(downloaded := nbformat.read(mine, 4))
    assert downloaded.metadata.kernelspec.name == "python3"

    (tmp_path / "notes.pdf").write_text("%PDF")
    (tmp_path / "data.json").write_text("[1]")
    assert "is not a notebook" in student.bring_back(tmp_path / "notes.pdf")
    assert "is not a notebook" in student.bring_back(tmp_path / "data.json")
    assert "is not a copy" in student.bring_back(handout(site, "lab02_multiple_regression"))
    assert sources(student) == before

    student.bring_back(handout(site))
    assert sources(student)["residuals-solution"] != ANSWER
    assert student.page.locator("#earlier option").count() == 2
    student.bring_back(mine.rename(tmp_path / "lab01 (1).ipynb"))
    assert sources(student) == before
    assert not student.page.is_visible("#correction")

    second = student.page.context.new_page()
    second.goto(student.page.url)
    second.get_by_text("open in another tab").wait_for()
    assert second.locator("iframe").count() == 0


@pytest.mark.parametrize("lacking", ["Navigator.prototype.serviceWorker", "window.WebAssembly"])
def test_a_browser_that_cannot_run_it_is_offered_the_zip(tab, address, lacking):
    tab.add_init_script(f"delete {lacking}")
    tab.goto(f"{address}browser/{LAB}.html")
    tab.get_by_text("Python cannot run in this window").wait_for()
    with tab.expect_download() as event:
        tab.get_by_role("link", name="download the zip").click()
    assert event.value.suggested_filename == f"{LAB}.zip"


def test_from_disk_the_page_says_so(tab, site):
    tab.goto((site / "browser" / f"{LAB}.html").as_uri())
    assert "opened from disk" in tab.inner_text("#problem")
    assert tab.get_by_role("link", name="download the zip").is_visible()


def notebook_of(*cells):
    """Each cell is `id: source`. Those that start with `!` are locked."""
    made = []
    for each in cells:
        name, source = each.split(": ")
        make = new_markdown_cell if name.startswith("text") else new_code_cell
        metadata = {"editable": False} if name.startswith("!") else {}
        made.append(make(source, id=name.lstrip("!"), metadata=metadata))
    return new_notebook(cells=made)


OLD = ["text: intro", "!setup: import a", "f: stub f", "g: stub g"]
MERGE = """([old, work, handout]) => {
  work.metadata[HANDED_OUT] = old ? old.cells.map(digestOf) : guessHandedOut(work, handout);
  return withCorrections(work, handout).cells.map(sourceOf);
}"""


@pytest.mark.parametrize(
    ("work", "corrected", "expected"),
    [
        (  # an answer and an added cell stay in place, around a cell that is new
            ["text: intro", "!setup: import a", "f: my f", "added: helper", "g: stub g"],
            ["text: intro", "text2: hint", "!setup: import b", "f: stub f", "g: stub G"],
            ["intro", "hint", "import b", "my f", "helper", "stub G"],
        ),
        (  # the student has changed the very cell that was corrected
            ["text: intro", "!setup: import a", "f: my f", "added: helper", "g: my g"],
            ["text: intro", "!setup: import a", "f: stub F", "g: stub g"],
            ["intro", "import a", "stub F\n~~~~", "my f", "helper", "my g"],
        ),
        (  # an exercise was withdrawn, and the student had deleted the introduction
            ["!setup: import a", "f: my f", "g: stub g"],
            ["text: intro", "!setup: import a", "g: stub g"],
            ["intro", "import a", "my f", "stub g"],
        ),
        (  # the student has pasted a second copy of a cell
            ["text: intro", "!setup: import a", "f: my f", "copy: stub f", "g: stub g"],
            ["text: Intro", "!setup: import a", "f: stub f", "g: stub g"],
            ["Intro", "import a", "my f", "stub g"],
        ),
    ],
)
def test_a_correction_keeps_all_that_the_student_wrote(tab, work, corrected, expected):
    tab.add_script_tag(path=ROOT / "lsq_grader/site/static/handouts.js")
    merged = tab.evaluate(MERGE, [notebook_of(*each) for each in (OLD, work, corrected)])
    assert len(merged) == len(expected) and all(map(str.endswith, merged, expected)), merged


def test_a_file_from_an_older_zip_gets_the_corrected_locked_cells(tab):
    tab.add_script_tag(path=ROOT / "lsq_grader/site/static/handouts.js")
    work = notebook_of(*OLD[:2], "f: my f", "g: stub g")
    corrected = notebook_of(*OLD)
    corrected.cells[1].source = "import b"
    assert tab.evaluate(MERGE, [None, work, corrected]) == ["intro", "import b", "my f", "stub g"]
