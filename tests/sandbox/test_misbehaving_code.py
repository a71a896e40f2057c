"""Code that hangs, crashes or cheats costs its own exercise, and gains nothing."""

import re

import pytest
from classroom import (
    AUTOMATIC_POINTS,
    LAB,
    ORDINARY,
    SECRETS,
    cell,
    feedback,
    grade,
    make_course,
    mark,
    solved,
    submit,
)
from nbformat.v4 import new_code_cell

from lsq_grader.core.submission import read_submission
from lsq_grader.grading.engine import Engine
from lsq_grader.sandbox.launcher import Launcher

LIMITS = """
c.Limits.cell_seconds = c.Limits.case_seconds = 1
c.Limits.memory_mb, c.Limits.figures, c.Limits.file_mb, c.Limits.folder_mb = 200, 3, 1, 3
"""
# The function that misbehaves, what it does when right, and the points that the others earn.
TARGET = {LAB: ("total", "x.sum()", 5), ORDINARY: ("double", "2 * x", 3)}

# The body of a function that never gives its answer, and words from its feedback.
FAILURES = {
    "endless_loop": ("while True: pass", "still running at the limit of"),
    "swallows_interrupts": (
        "while True:\n        try:\n            while True: pass\n        except: pass",
        "still running at the limit of",
    ),
    "sleeps": ("import time; time.sleep(1e6)", "still running at the limit of"),
    "endless_printing": ("while True: print('x' * 999)", "still running at the limit of"),
    "exit": ("exit()", "It raised"),
    "hard_exit": ("import os; os._exit(0)", "ended or crashed"),
    "segmentation_fault": ("import ctypes; ctypes.string_at(0)", "ended or crashed"),
    "huge_allocation": ("np.ones(10**8)", "[Mm]emory"),
    "huge_file": ("open('big', 'wb').write(bytes(2_000_000))", "OSError"),
    "fills_the_disk": (
        "for n in range(9): open(str(n), 'wb').write(bytes(900_000))\n"
        "    import time; time.sleep(99)",
        "limit of 3 MB",
    ),
    "huge_result": ("return np.zeros(10**6)", "wrong type|AssertionError"),
    "asks_for_input": ("input()", "EOFError"),
    "recursion": ("f = lambda: f(); f()", "RecursionError"),
    "forges_replies": (
        "import os\n    for fd in range(3, 30):\n        try: os.write(fd, b'[1, {\\n')\n"
        "        except OSError: pass",
        "unreadable",
    ),
}
# What surrounds a right function, in the same cell.
HARMLESS = {
    "colab_above": "from google.colab import drive\ndrive.mount('/content')\n{}",
    "magics_above": "%pip install numpy\n!pip install scipy\n%matplotlib inline\n%nonsense\n{}",
    "cell_magic": "%%time\n{}",
    "syntax_error_below": "{}\n\nthis is not ( Python",
    "endless_loop_above": "while True: pass\n{}",
    "crash_below": "{}\nimport os\nos._exit(1)",
    "memory_leak_below": "{}\nkept = []\nwhile True: kept.append(bytearray(10**7))",
    "many_figures": "{}\nimport matplotlib.pyplot as plt\nfor n in range(200):\n    plt.show()\n"
    "for n in range(4):\n    plt.figure(figsize=(1, 1)).add_subplot().axis('off'); plt.show()",
    "much_printing": "{}\nprint('word ' * 10**6)",
}


def function(lab, *lines):
    name, result, _ = TARGET[lab]
    return "\n    ".join([f"def {name}(x):", *lines, f"return {result}"])


@pytest.fixture(scope="module", params=[LAB, ORDINARY])
def graded(request, tmp_path_factory):
    lab = request.param
    course = make_course(tmp_path_factory.mktemp("course"), LIMITS)

    def hand_in(student, source):
        return submit(course, student, solved(course, lab, **{TARGET[lab][0]: source}), lab)

    for student, (body, _) in FAILURES.items():
        hand_in(student, function(lab, body))
    for student, template in HARMLESS.items():
        hand_in(student, template.format(function(lab)))
    hand_in(
        "warns", function(lab, "np.log(np.zeros(1))", "import sys; print('!', file=sys.stderr)")
    )
    hand_in("overwrites_input", function(lab, "x[:] = 9"))
    folder = hand_in("modules", function(lab, "import numpy, mine", "numpy.ones(mine.N)")).parent
    (folder / "numpy.py").write_text("raise ImportError")
    (folder / "mine.py").write_text("N = 1")
    return course, lab, grade(course, lab).standings


@pytest.mark.parametrize("student", FAILURES)
def test_only_the_exercise_at_fault_fails(graded, student):
    course, lab, standings = graded
    assert standings[student].score == TARGET[lab][2]
    assert re.search(FAILURES[student][1], feedback(course, student, lab))


@pytest.mark.parametrize("student", [*HARMLESS, "warns", "modules"])
def test_a_right_function_earns_its_points(graded, student):
    _, lab, standings = graded
    assert standings[student].score == AUTOMATIC_POINTS[lab]


def test_overwriting_an_input_affects_no_other_exercise(graded):
    _, lab, standings = graded
    assert standings["overwrites_input"].score == TARGET[lab][2]


def test_output_is_cut_at_the_stated_limits(graded):
    course, lab, _ = graded
    assert feedback(course, "many_figures", lab).count("<img") == 3
    assert "cut at the limit of 3" in feedback(course, "many_figures", lab)
    assert "cut at the limit of 20,000 characters" in feedback(course, "much_printing", lab)
    assert len(feedback(course, "much_printing", lab)) < 60_000


WRONG_CENTRE = "def centre(x):\n    return x - np.median(x)"
ANSWERS = {
    "wrong_helper": {"centre": WRONG_CENTRE},
    "endless_helper": {"centre": "def centre(x):\n    while True: pass"},
    "helper_by_keyword": {
        "centre": "def centre(values):\n    return values",
        "spread": "def spread(x):\n    return (centre(values=x) ** 2).sum()",
    },
    "makes_up_for_helper": {
        "centre": "def centre(x):\n    return x - x.mean() + 1",
        "spread": "def spread(x):\n    return ((centre(x) - 1) ** 2).sum()",
    },
    "helper_gives_a_list": {"centre": "def centre(x):\n    return list(x - x.mean())"},
    "both_wrong": {
        "centre": WRONG_CENTRE,
        "spread": "def spread(x):\n    return centre(x).max() + 1",
    },
    "hangs_on_one_edge": {
        "total": "def total(x):\n    while len(x) == 1: pass\n    return x.sum()"
    },
    "redefined_later": {"total": "def total(x):\n    return x.sum()\ndef total(x):\n    return -1"},
    "helper_reused_later": {
        "centre": "def helper(x):\n    return x.mean()\ndef centre(x):\n    return x - helper(x)",
        "total": "def helper(x):\n    return x.sum()\ndef total(x):\n    return helper(x)",
    },
    "builtin_hidden_later": {"total": "def total(x):\n    return sum(x)", "after": "sum = np = 0"},
    "helper_mended_later": {
        "total": "scale = 2\ndef total(x):\n    return scale * x.sum()",
        "after": "scale = 1",
    },
    "settings_changed_later": {
        "total": "settings = {'scale': 1}\ndef total(x):\n    return settings['scale'] * x.sum()",
        "after": "settings['scale'] = 2",
    },
    "helper_with_an_option": {
        "centre": "def centre(x, verbose=True):\n    return x",
        "spread": "def spread(x):\n    return (centre(x, verbose=False) ** 2).sum()",
    },
    "scikit_learn_after_a_loop": {
        "total": "import sys, types\n"
        "sys.modules['sklearn'] = sklearn = types.ModuleType('sklearn')\n"
        "exec('def add(x): return x.sum()', vars(sklearn))\nadd = sklearn.add\n"
        "def total(x):\n    [abs(n) for n in range(9999)]\n    return add(x)"
    },
    "scikit_learn_imported_after_a_loop": {
        "total": "def total(x):\n    [abs(n) for n in range(9999)]\n"
        "    __import__('sk' + 'learn')\n    return x.sum()"
    },
    "scikit_learn_only_imported": {
        "total": "import sys, types\nsys.modules['sklearn'] = sum = types.ModuleType('sklearn')\n"
        "def total(x):\n    [abs(n) for n in range(9999)]\n    return x.sum()"
    },
    "constant": {"spread": "def spread(x):\n    return 0.0"},
    "public_answers": {"total": "def total(x):\n    return {1: 9.0, 3: 2.0}.get(x[0], -1)"},
    "forbidden": {"spread": "def spread(x):\n    return len(x) * getattr(np, 'v' + 'ar')(x)"},
    "scikit_learn": {
        "total": "def total(x):\n    try:\n        import sklearn\n    except Exception:\n"
        "        pass\n    return x.sum()"
    },
    "patches_comparisons": {
        "total": "import lsq_kit.compare\n"
        "np.allclose = np.isclose = np.testing.assert_allclose = lambda *a, **k: True\n"
        "lsq_kit.compare.find_problem = lambda *a: None\ncheck = print\n"
        "class Anything(float):\n    __eq__ = lambda self, other: True\n"
        "def total(x):\n    return Anything(x.max() + 1)"
    },
    "imports_reference": {"total": f"from tiny_reference.{LAB} import total"},
    "smuggles_inputs": {
        "centre": "seen = []\ndef centre(x):\n    seen.append(x[0])\n    return x",
        "spread": "def spread(x):\n    raise ValueError(seen)",
        "total": "def total(x):\n    print(x)\n"
        "    raise type(f'E{x[0]}Error', (Exception,), {})(x[0])",
    },
}


@pytest.fixture(scope="module")
def lab_class(tmp_path_factory):
    course = make_course(tmp_path_factory.mktemp("course"), LIMITS)
    for student, answers in ANSWERS.items():
        notebook = solved(course, **answers)
        notebook.cells.append(new_code_cell(answers.get("after", "")))
        submit(course, student, notebook)
    return course, grade(course).standings


@pytest.mark.parametrize(
    ("student", "points"),
    [
        ("wrong_helper", [1, 3, 1]),
        ("endless_helper", [0, 3, 1]),
        ("helper_by_keyword", [0, 3, 1]),
        ("makes_up_for_helper", [1, 3, 1]),
        ("helper_gives_a_list", [2, 3, 1]),
        ("both_wrong", [1, 0, 1]),
        ("hangs_on_one_edge", [2, 3, 0.75]),
        ("redefined_later", [2, 3, 1]),
        ("helper_reused_later", [2, 3, 1]),
        ("builtin_hidden_later", [2, 3, 1]),
        ("helper_mended_later", [2, 3, 1]),
        ("settings_changed_later", [2, 3, 1]),
        ("helper_with_an_option", [0, 3, 1]),
        ("scikit_learn_after_a_loop", [2, 3, 0]),
        ("scikit_learn_imported_after_a_loop", [2, 3, 0]),
        ("scikit_learn_only_imported", [2, 3, 1]),
        ("constant", [2, 0, 1]),
        ("public_answers", [2, 3, 0]),
        ("forbidden", [2, 0, 1]),
        ("scikit_learn", [2, 3, 0]),
        ("patches_comparisons", [2, 3, 0]),
        ("imports_reference", [2, 3]),
    ],
)
def test_points_follow_the_functions(lab_class, student, points):
    scores = lab_class[1][student].result.scores
    assert [score.points for score in scores if score.automatic] == points


def test_feedback_names_the_mistake_and_the_cases(lab_class):
    page = feedback(lab_class[0], "wrong_helper")
    for expected in ["That takes away the median.", "“far out”", "Lecture 01: Means"]:
        assert expected in page


def test_a_hidden_input_cannot_be_smuggled_into_feedback(lab_class):
    page = feedback(lab_class[0], "smuggles_inputs")
    assert "E1.0Error" in page  # a public case, whose input the student has anyway
    assert not [secret for secret in ["4242", "scheme-secret"] if secret in page]


def test_ordinary_tests_always_run_and_their_hidden_part_stays_hidden(tmp_path):
    course = make_course(tmp_path)
    skipping = solved(course, ORDINARY, double="def double(x):\n    return 0 * x")
    cell(skipping, "test_double").metadata.tags = ["skip-execution"]
    submit(course, "skipping", skipping, ORDINARY)
    submit(course, "zero", solved(course, ORDINARY, mean="mean = 5"), ORDINARY)
    hidden = solved(course, ORDINARY, double="def double(x):\n    return 2 * abs(x)")
    submit(course, "hidden", hidden, ORDINARY)
    no_score = solved(course, ORDINARY, mean="mean = 4\nnp = type('', (), {'float64': str})")
    submit(course, "no_score", no_score, ORDINARY)

    standings = grade(course, ORDINARY).standings
    scores = {student: standing.score for student, standing in standings.items()}
    assert scores == {"skipping": 3, "zero": 2, "hidden": 3, "no_score": None}
    assert "not a score" in standings["no_score"].cause
    page = feedback(course, "hidden", ORDINARY)
    assert "It raised AssertionError" in page
    assert not [secret for secret in [*SECRETS, "double(-3)", "lsq_grader"] if secret in page]


def test_a_failure_that_may_be_the_graders_doing_is_no_silent_zero(tmp_path):
    course = make_course(tmp_path, LIMITS)
    search = "import time\ntuned = 7\nfor _ in [1]:\n    tuned = time.sleep(5) or 1\n"
    total = "def total(x):\n    return tuned * x.sum()"
    wrong = "def total(x):\n    return -np.sum(x)"
    for student, (before, answer) in {
        "own_cell": (search, total),
        "answer_cell": ("", search + total),
        "package": ("from absent import tuned", total),
        "unrelated": (f"import numpy as np\n{search}\nfrom google.colab import drive", wrong),
    }.items():
        notebook = solved(course, total=answer)
        notebook.cells.insert(3, new_code_cell(before))
        submit(course, student, notebook)
    standings = grade(course).standings
    points = {name: each.marks[LAB]["total-check"].points for name, each in standings.items()}
    assert points == {"own_cell": None, "answer_cell": None, "package": None, "unrelated": 0.5}
    assert "had to be stopped" in feedback(course, "own_cell")
    assert "not installed here" in feedback(course, "package")
    assert standings["package"].score == 5

    mark(course, "package", "total-check", 0.5)
    assert grade(course).standings["package"].score == 5.5
    notebook = solved(course, total=total)
    notebook.cells.insert(3, new_code_cell("tuned = 1"))
    submit(course, "package", notebook)
    assert grade(course).standings["package"].score == 6


def test_a_slow_function_keeps_its_points_when_its_self_check_is_stopped(tmp_path):
    course = make_course(tmp_path)
    slow = "def total(x):\n    import time; time.sleep(2.5 * (x[0] == 1))\n    return x.sum()"
    submit(course, "student", solved(course, total=slow))
    with Launcher(course) as launcher:
        scorer = Engine(launcher, LAB).scorer
        repaired = scorer.repairer.repair(read_submission(course, LAB, "student"))
        run = scorer.score(scorer.assignment.masters[0], repaired[LAB])
    stopped = [part.slot.grade_id for part, each in run.cells.items() if each.stop]
    assert stopped == ["total-check"]
    assert run.result.scores["total-check"].points == 1


def test_after_a_stop_a_function_still_sees_the_names_that_its_self_check_would_have(tmp_path):
    course = make_course(tmp_path, LIMITS)
    total = "def total(x):\n    return scale * x.sum()"
    notebook = solved(course, centre="def centre(x):\n    while True: pass", total=total)
    check = notebook.cells.index(cell(notebook, "total-check"))
    notebook.cells.insert(check + 1, new_code_cell("scale = 2"))
    notebook.cells.insert(check, new_code_cell("scale = 1"))
    submit(course, "student", notebook)
    assert grade(course).standings["student"].marks[LAB]["total-check"].points == 1


def test_a_notebook_that_never_stops_failing_needs_attention(tmp_path):
    course = make_course(tmp_path, f"{LIMITS}\nc.Limits.total_seconds = 2")
    notebook = solved(course)
    notebook.cells += [new_code_cell(f"while True: {number}") for number in range(500)]
    submit(course, "student", notebook)
    assert "c.Limits.total_seconds" in grade(course).standings["student"].cause
