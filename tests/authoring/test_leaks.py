"""However untidy an assignment's folder is, students get all that they need and no secret."""

import gzip
import io
import json
import shutil
import tarfile
import zipfile

import nbformat
import pytest
from classroom import (
    LAB,
    ORDINARY,
    RECORDS,
    SECRETS,
    cell,
    graded_cell,
    make_course,
    ordinary_assignment,
    run,
    tiny_lab,
    write_source,
)
from matplotlib.figure import Figure
from nbconvert import HTMLExporter
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from lsq_grader.authoring.assignment import Assignment
from lsq_grader.core.errors import CourseError
from lsq_grader.core.files import write_atomically, zip_folder
from lsq_grader.release.handout import write_release
from lsq_grader.release.solutions import write_solutions

ANSWER = "Die Größe, die übrig bleibt, wenn wir alle Werte gleichmäßig verteilen, ist ihr Mittel."
SCHEME = "- 1 point: says that the mean spreads the total evenly, in a scheme-secret."
SOLUTION = "mean = data.mean()"
HIDDEN_TEST = "assert double(-3) == -6, 'hidden-secret'"
FIT = "def fit(x):\n    return np.linalg.solve(x.T @ x + np.eye(3), x.T @ target)"
PICTURE = {"image/png": "c2VjcmV0LXBpY3R1cmU="}


def ordinary_cells():
    cells = ordinary_assignment()
    cells[0].source += " Use `starter.py`, `values.csv` and `more.7z`."
    cells[3].source = cells[3].source.replace(
        "### END", "open('expected.txt'), load('held_out')\n### END"
    )
    cells[-1].source = f"{ANSWER} ![](sketch.png)\n\n**Marking scheme**\n\n{SCHEME}"
    return cells


def tar(name, content):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:xz") as archive:
        entry = tarfile.TarInfo(name)
        entry.size = len(content)
        archive.addfile(entry, io.BytesIO(content))
    return buffer.getvalue()


def pdf(text):
    figure, buffer = Figure(), io.BytesIO()
    figure.text(0, 0.5, text, fontsize=5)
    figure.savefig(buffer, format="pdf")
    return buffer.getvalue()


def without_markers(notebook):
    cells = [new_code_cell(each.source.replace("### ", "# ").lower()) for each in notebook.cells]
    return new_notebook(cells=cells)


def litter(master):
    notebook = nbformat.reads(master.decode(), 4)
    plain = without_markers(notebook)
    printed = new_code_cell("show()", outputs=[new_output("stream", text=HIDDEN_TEST)])
    word = "".join(f"<w:r><w:t>{each} </w:t></w:r>" for each in SCHEME.split())
    return {
        f"{ORDINARY}.ipynb.orig": master,
        f"{ORDINARY}.ipynb~": b"an older solution, which no longer resembles today's",
        f".{ORDINARY}.ipynb.swp": b"b0VIM\0\0" + master[::-1],
        f"{ORDINARY}-Copy1.ipynb": master,
        "v2.ipynb": master,
        "scratch.ipynb": json.dumps(plain),
        "old/draft.ipynb": master,
        "old/run.ipynb": json.dumps(new_notebook(cells=[printed])),
        "page.html": HTMLExporter(template_name="basic").from_notebook_node(plain)[0],
        "script.py": "def double( x ):\r\n\treturn 2*x\r\n",
        "other_lab.py": "### BEGIN SOLUTION\nslope = 3\n### END SOLUTION",
        "next_week.py": FIT,
        "one_item.txt": SCHEME,
        "records.txt": RECORDS,
        "notepad.txt": SOLUTION.encode("utf-16"),
        "notepad2.txt": ANSWER.encode("utf-16"),
        "western.txt": ANSWER.encode("cp1252"),
        "escaped.json": json.dumps({"text": ANSWER}),
        "notes.docx": zip_folder("word", {"document.xml": word.encode()}),
        "print.pdf": pdf(f"{SOLUTION}\n{HIDDEN_TEST}"),
        "all.zip": zip_folder("a", {"b.tar.xz": tar("c", master)}),
        "renamed.dat": gzip.compress(master),
        "cut.zip": zip_folder("a", {"b": master})[:-30],
        "archive.rar": b"Rar!\x1a\x07",
        "expected.txt": "-6",
        "sketch.png": b"\x89PNG of the model answer",
        "Solution photo.jpg": b"\xff\xd8",
        ".env": "TOKEN=1",
    }


HONEST = {
    "starter.py": "import numpy as np\n\ndef double(x):\n    ### BEGIN SOLUTION\n    pass\n"
    "    ### END SOLUTION\n\ndef halve(x):\n    return x / 2\n",
    "values.csv": "x,mean\n-3,-6\n2,4\n",
    "more.7z": b"7z\xbc\xaf\x27\x1c",
    "resolution.csv": "dpi\n300\n",
    "data/big.csv.gz": gzip.compress(b"1,2\n" * 1000),
    f"{ORDINARY}.pdf": pdf("Write a function that doubles.\ndef double(x):"),
    "README.md": "Explain what a mean is for. The data's mean is not given.",
    "extra/tour.ipynb": json.dumps(new_notebook(cells=[new_code_cell("print(2 * 3)")])),
}


def names_in(folder):
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def untidy(tmp_path_factory):
    course = make_course(tmp_path_factory.mktemp("untidy"))
    write_source(course.root, ORDINARY, ordinary_cells())
    write_source(course.root, "later", [graded_cell(new_code_cell, FIT, "fit", solution=True)])
    folder = course.source(ORDINARY)
    private = litter((folder / f"{ORDINARY}.ipynb").read_bytes())
    write_release(Assignment(course, "later"))
    private["marks.db"] = (course.root / "gradebook.db").read_bytes()
    private["grades_2026.csv"] = private["decisions.csv"] = "student,grade\n1,0\n"
    write_atomically(course.root / "lsq_kit/data/held_out.csv", "x\n1\n")
    clutter = {".DS_Store": "", f"._{ORDINARY}.ipynb": b"\0\5", "data/Thumbs.db": ""}
    for name, content in (private | HONEST | clutter).items():
        write_atomically(folder / name, content)
    write_atomically(course.root / "shared" / "linked.csv", "x\n1\n")
    (folder / "shared").symlink_to(course.root / "shared")
    (folder / "up").symlink_to(course.root)
    (folder / "broken").symlink_to("nowhere")
    left_out = {*private, "up", "broken", "lsq_kit/data/held_out.csv"}
    return course, left_out, {*HONEST, "shared/linked.csv", f"{ORDINARY}.ipynb"}


def test_every_file_is_handed_out_or_named(untidy):
    course, private, public = untidy
    write_atomically(course.release(ORDINARY) / ".from-an-earlier-release.swp", SOLUTION)
    assignment = Assignment(course, ORDINARY, releasing=True)
    with zipfile.ZipFile(write_release(assignment)) as handout:
        assert set(handout.namelist()) == {f"{ORDINARY}/{name}" for name in public}
    assert names_in(course.release(ORDINARY)) == public
    assert set(assignment.left_out) == private
    # Students' code runs beside these.
    for_grading = {"expected.txt", "sketch.png", "lsq_kit/data/held_out.csv"}
    assert Assignment(course, ORDINARY).files.keys() & private == for_grading


def test_nbgraders_own_command_hands_out_the_same(untidy):
    course, _, public = untidy
    (course.source(ORDINARY) / "broken").unlink()  # which nbgrader cannot copy
    try:
        printed = run(course.root, "nbgrader", "generate_assignment", ORDINARY, "--force")
    finally:
        (course.source(ORDINARY) / "broken").symlink_to("nowhere")
    assert names_in(course.release(ORDINARY)) == public
    assert "Left out page.html" in printed


def test_the_worked_solutions_hold_no_scheme_and_no_hidden_test(untidy):
    course, _, public = untidy
    with zipfile.ZipFile(write_solutions(Assignment(course, ORDINARY))) as archive:
        files = {name.partition("/")[2]: archive.read(name) for name in archive.namelist()}
    assert files.keys() == public | {"sketch.png"}
    text = files[f"{ORDINARY}.ipynb"].decode()
    assert SOLUTION in text and ANSWER in text
    for word in ["hidden-secret", "scheme", "expected.txt", "BEGIN", "nbgrader"]:
        assert word not in text


def test_a_labs_worked_solutions_run_and_never_reach_a_handout(tmp_path):
    course = make_course(tmp_path / "course")
    cells = tiny_lab()
    cells[-1].source = f"{ANSWER}\n\n**Marking scheme**\n\n{SCHEME}\n\nBe kind."
    write_source(course.root, LAB, cells)
    run(course.root, "lsq", "release", LAB, "--solutions")
    assert not course.release(LAB).exists() and not course.handout(LAB).exists()
    archive = course.root / "solutions" / f"{LAB}-solutions.zip"
    shutil.unpack_archive(archive, tmp_path)
    folder = tmp_path / archive.stem
    everything = b"".join((folder / name).read_bytes() for name in names_in(folder)).decode()
    assert [each for each in [*SECRETS, "Be kind"] if each in everything] == ["solution-secret"]
    cells = nbformat.read(folder / f"{LAB}.ipynb", 4).cells
    code = "\n".join(each.source for each in cells if each.cell_type == "code")
    assert run(folder, "python", "-c", code).count("✓") == 3

    shutil.copy(archive, course.source(LAB) / "week1.zip")
    assert Assignment(course, LAB).left_out == {"week1.zip": "it holds a solution"}


def test_pictures_outputs_and_metadata_of_answers_are_stripped(tmp_path):
    course = make_course(tmp_path)
    path = course.source(ORDINARY) / f"{ORDINARY}.ipynb"
    notebook = nbformat.read(path, 4)
    cell(notebook, "explain").source += "![](attachment:proof.png)"
    cell(notebook, "explain").attachments = {"proof.png": PICTURE}
    cell(notebook, "intro").source += "![](attachment:a%20task.png)"
    cell(notebook, "intro").attachments = {"a task.png": {"image/png": "AA=="}, "cut.png": PICTURE}
    cell(notebook, "mean").outputs = [new_output("stream", text="solution-secret")]
    cell(notebook, "mean").metadata.history = ["an earlier solution-secret"]
    notebook.metadata.widgets = {"state": "solution-secret"}
    notebook.metadata.backup = {"source": f"{SOLUTION}  # solution-secret"}
    notebook.metadata.rise = {"theme": "simple"}
    nbformat.write(notebook, path)
    text = Assignment(course, ORDINARY).released_files()[path.name].decode()
    assert not [each for each in [*SECRETS, PICTURE["image/png"]] if each in text]
    assert "AA==" in text and "simple" in text


def a_test(source):
    return graded_cell(new_code_cell, source, "more", grade=True, points=1)


WRITTEN = {"solution": True, "grade": True, "points": 1}
SCHEME_OUTSIDE = "BEGIN SOLUTION\nYes.\nEND SOLUTION\n\n**Marking scheme** 1 point for yes."


@pytest.mark.parametrize(
    ("added", "words"),
    [
        (a_test("### BEGIN HIDDEN TEST\nassert mean\n### END HIDDEN TEST"), "hides nothing"),
        (a_test("# begin hidden tests\nassert mean\n# end hidden tests"), "hides nothing"),
        (new_markdown_cell(ANSWER), "is a copy of a model answer"),
        (graded_cell(new_markdown_cell, SCHEME_OUTSIDE, "more", **WRITTEN), "marking scheme"),
        (
            nbformat.from_dict(ordinary_assignment()[2] | {"id": "twice"}),
            "Duplicate grade id: double",
        ),
        (new_code_cell("import helper"), "uses helper.py, but that file holds a solution"),
    ],
)
def test_a_secret_that_cannot_be_left_out_stops_the_release(tmp_path, added, words):
    course = make_course(tmp_path)
    write_source(tmp_path, ORDINARY, [*ordinary_cells(), added])
    (course.source(ORDINARY) / "helper.py").write_text("def double(x):\n    return 2 * x")
    with pytest.raises(CourseError, match=words):
        write_release(Assignment(course, ORDINARY))
    assert not course.release(ORDINARY).exists()
