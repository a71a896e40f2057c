"""What the last cell of a lab tells a student, in a real kernel."""

import json
import os

import nbformat
import pytest
from classroom import LAB, cell, feedback, grade, make_course, released, solved, submit
from jupyter_client.manager import start_new_kernel
from nbformat.v4 import new_code_cell, new_markdown_cell

from lsq_grader.authoring.assignment import Assignment
from lsq_grader.authoring.derive import LAST_CHECK, LAST_CHECK_ID
from lsq_grader.authoring.digest import checks_digest

ALL_IS_WELL = "✓ It runs from the top, and nothing is blank."
USES_A_HELPER = "def total(x):\n    return add_up(x)"


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    return make_course(tmp_path_factory.mktemp("course"))


@pytest.fixture(scope="module")
def kernel():
    manager, client = start_new_kernel(env=os.environ | {"JPY_SESSION_NAME": ""})
    yield client
    client.stop_channels()
    manager.shutdown_kernel(now=True)


class Student:
    def __init__(self, course, kernel, folder):
        self.kernel, self.folder = kernel, folder
        self.notebook = solved(course)
        cell(self.notebook, "why").source = "So that they cannot cancel."
        folder.mkdir()
        (folder / "checks.json").write_bytes(Assignment(course, LAB).files["checks.json"])
        restart = f"""
import os, lsq_kit.handin.rerun, lsq_kit.selfcheck
os.chdir({str(folder)!r})
lsq_kit.selfcheck._working.clear()
lsq_kit.selfcheck.SECONDS, lsq_kit.handin.rerun.SECONDS = 5, 30
get_ipython().reset()
"""
        assert not self.run(restart, store_history=False)

    def run(self, code, **options):
        """All that the cell shows, as text."""
        shown = []

        def note(message):
            content = message["content"]
            shown.extend([content.get("text", ""), *content.get("traceback", [])])
            shown.extend(content.get("data", {}).values())

        reply = self.kernel.execute_interactive(
            code, output_hook=note, timeout=120, allow_stdin=False, stop_on_error=False, **options
        )
        self.count = reply["content"]["execution_count"]
        return "".join(shown)

    def run_all(self):
        for each in self.notebook.cells[:-1]:
            if each.cell_type == "code":
                each.outputs = [nbformat.v4.new_output("stream", text=self.run(each.source))]
                each.execution_count = self.count

    def add(self, *sources, position=-1):
        self.notebook.cells[position:position] = map(new_code_cell, sources)

    def save(self, name="lab.ipynb"):
        (self.folder / name).write_text(json.dumps(self.notebook))

    def report(self):
        """The entries under each title."""
        self.text = self.run(LAST_CHECK)
        return dict(part.partition("\n")[::2] for part in self.text.split("\n\n"))


@pytest.fixture
def student(course, kernel, tmp_path):
    return Student(course, kernel, tmp_path / "lab")


def under(report, start):
    return next((entries for title, entries in report.items() if title.startswith(start)), "")


def test_a_finished_lab_is_ready(student):
    student.run_all()
    student.save()
    report = student.report()
    assert report["Passes"].count("✓") == 3 and "Question" in under(report, "Written")
    assert ALL_IS_WELL in student.text


def test_blank_and_wrong_answers_are_listed(student, course):
    student.notebook = released(course)
    cell(student.notebook, "centre-solution").source = "def centre(x):\n    return x"
    student.save()
    report = student.report()
    assert report["Blank"].splitlines() == [
        "  ○ spread: not attempted yet.",
        "  ○ total: not attempted yet.",
        "  ○ Question",
    ]
    assert "✗ centre: on the example" in report["Does not pass"]
    assert "Passes" not in report and ALL_IS_WELL not in student.text


@pytest.mark.parametrize(
    ("is_deleted", "words"), [(True, "`add_up` has no value"), (False, "needs a cell below")]
)
def test_an_answer_that_needs_a_deleted_or_a_later_cell(student, is_deleted, words):
    cell(student.notebook, "total-solution").source = USES_A_HELPER
    student.run("add_up = sum")
    student.run_all()
    if not is_deleted:
        student.add("add_up = sum")
    student.save()
    report = student.report()
    assert words in under(report, "Worked only because")
    assert "total" not in report["Passes"] and not under(report, "The saved file is behind")


def test_a_file_that_is_behind_the_kernel(student):
    student.run_all()
    student.save()
    cell(student.notebook, "total-solution").source = newer = "def total(x):\n    return sum(x)"
    student.run(newer)
    assert "def total(x):" in under(student.report(), "The saved file is behind")
    assert student.text.endswith("Save the notebook, and run this cell again.\n")
    student.save()
    student.report()
    assert ALL_IS_WELL in student.text


def test_it_changes_nothing(student, tmp_path):
    mine, outside = student.folder / "mine.txt", tmp_path / "outside.txt"
    mine.write_text("1")
    outside.write_text("1")
    student.add(
        "import os, random\nassert open('mine.txt').read() == '1'\nopen('mine.txt', 'w').close()",
        "np.save('new', data)\ndata[0] = 9\nnp.random.seed(5)\nrandom.random()",
        "np.seterr(all='raise')\nnp.set_printoptions(2)\nos.environ['SET'] = '1'",
        "plt.close('all')\nplt.rcParams['font.size'] = 3\nplt.plot(data)\nplt.show()",
        "plt.plot(data)\nshow('A line')\nprint('noise')\ndisplay('noise')\nplt.figure()",
        f"open({str(outside)!r}, 'w')",
        f"os.remove({str(outside)!r})",
        f"os.system('echo 2 > {outside}')",
        "%reset -f\n%cd ..\n!echo 2 > mine.txt\nos.chdir('..')",
    )
    student.save()
    state = """print(
        data, np.random.get_state()[1:], random.getstate(), np.geterr(), np.get_printoptions(),
        os.environ, os.getcwd(), plt.rcParams, plt.get_fignums(), len(plt.gca().lines), check,
        [name for name in dir() if name[0] != "_"], __import__("__main__").data,
    )"""
    student.run(cell(student.notebook, "setup").source + "\nimport os, random\n" + LAST_CHECK[:-16])
    student.run("%config InlineBackend.close_figures = False\nplt.plot(data)")
    before = student.run(state, store_history=False)
    report = student.report()
    assert student.run(state, store_history=False) == before and "[1. 4. 2.]" in before
    student.run("%config InlineBackend.close_figures = True\nplt.close('all')")
    assert "noise" not in student.text and "Figure" not in student.text
    assert report["Stops with an error"].count("PermissionError") == 3
    assert "AssertionError" not in student.text and report["Passes"].count("✓") == 3
    assert mine.read_text() == outside.read_text() == "1"
    assert sorted(os.listdir(student.folder)) == ["checks.json", "lab.ipynb", "mine.txt"]


def test_it_survives_what_students_leave_in(student):
    cell(student.notebook, "total-solution").source = "%%time\n" + USES_A_HELPER
    cell(student.notebook, "spread-solution").source = "def spread(x):\n    while True: pass"
    student.add("%matplotlib inline\n%time add_up = sum\nlen?", position=3)
    student.add("while True: pass", "input()", "exit()", "def broken(:", "breakpoint()", LAST_CHECK)
    student.save()
    limits = "import lsq_kit as k; k.selfcheck.SECONDS, k.handin.rerun.SECONDS = 0.3, 1"
    student.run(limits, store_history=False)
    report = student.report()
    assert "✓ total" in report["Passes"] and "still running" in report["Does not pass"]
    for words in ["ran for too long", "nobody is there", "SystemExit", "SyntaxError"]:
        assert words in report["Stops with an error"]
    assert "%matplotlib" in report["Left out of this run"]


def test_which_file_is_checked(student):
    assert "No saved copy of this notebook was found" in student.run(LAST_CHECK)
    (student.folder / "damaged.ipynb").write_text("{")
    student.save("one.ipynb")
    student.save("it's two.ipynb")
    said = student.run(LAST_CHECK)
    assert "Several files" in said and "damaged" not in said
    assert "Checking it's two.ipynb" in student.run(said.splitlines()[1].strip())
    assert "cannot be read" in student.run("check_notebook('damaged.ipynb')")
    assert "There is no file" in student.run("check_notebook('three.ipynb')")
    for editors_name in ["__session__", "__vsc_ipynb_file__"]:
        student.run(f"{editors_name} = {str(student.folder / 'one.ipynb')!r}", store_history=False)
        assert "it's two.ipynb" in under(student.report(), "Other copies")
        assert student.text.startswith("Checking one.ipynb")
        student.run("__session__ = 'renamed.ipynb'", store_history=False)


def test_it_does_nothing_under_nbval_or_nbgrader(student):
    student.save()
    assert student.run(LAST_CHECK, store_history=False) == ""
    student.run("import os; os.environ['NBGRADER_EXECUTION'] = 'validate'")
    assert student.run(LAST_CHECK + "\ndel os.environ['NBGRADER_EXECUTION']") == ""


def test_a_handout_from_before_the_cell_is_graded_alike(course):
    notebook = solved(course)
    notebook.cells.append(new_markdown_cell("An answer at the very end."))
    submit(course, "new", notebook)
    assert notebook.cells.pop(-2).id == LAST_CHECK_ID
    submit(course, "old", notebook)
    grade(course)
    pages = [feedback(course, student) for student in ("new", "old")]
    graded = [(course.autograded(LAB, s) / f"{LAB}.ipynb").read_text() for s in ("new", "old")]
    assert graded[0] == graded[1] and "Repairs" not in graded[1]
    assert "check_notebook" not in "".join(pages + graded)

    assignment = Assignment(course, LAB)
    digest = checks_digest(assignment)
    del assignment.masters[0].solved.cells[-1], assignment.masters[0].graded.cells[-1]
    assert checks_digest(assignment) == digest  # so stored scores stay good for an export
