"""What `check` and `ready` tell a student."""

import cProfile

import numpy as np
import pytest
from classroom import LAB, make_course

from lsq_grader.authoring.assignment import Assignment
from lsq_kit import check, describe, load, ready
from lsq_kit.datasets import DATA
from lsq_kit.handin.saved import copies_in
from lsq_kit.selfcheck import CheckFailed


@pytest.fixture(scope="module")
def lab_folder(tmp_path_factory):
    course = make_course(tmp_path_factory.mktemp("course"))
    (course.root / "checks.json").write_bytes(Assignment(course, LAB).files["checks.json"])
    return course.root


@pytest.fixture
def define(lab_folder, monkeypatch):
    monkeypatch.chdir(lab_folder)
    notebook = {"np": np, "__name__": "notebook"}

    def define(body, name="centre"):
        exec(f"def {name}(x):\n    {body}", notebook)
        return notebook[name]

    return define


@pytest.mark.parametrize("body", ["return x - x.mean()", "return [v - sum(x) / len(x) for v in x]"])
def test_a_right_answer_passes(define, capsys, body):
    check(define(body))
    assert capsys.readouterr().out == "✓ centre: passed, on 2 examples.\n"
    assert ready(define(body))


@pytest.mark.parametrize("content", [None, "{"], ids=["missing", "damaged"])
def test_both_checks_say_the_same_without_their_file(define, tmp_path, monkeypatch, content):
    monkeypatch.chdir(tmp_path)
    if content:
        (tmp_path / "checks.json").write_text(content)
    with pytest.raises(CheckFailed, match="no readable checks.json") as of_a_function:
        check(define("return x"))
    with pytest.raises(CheckFailed) as of_the_notebook:
        copies_in(tmp_path)
    assert str(of_a_function.value) == str(of_the_notebook.value)


def test_a_right_answer_passes_under_a_profiler(define, capsys):
    cProfile.Profile().runcall(check, define("return x - x.mean()"))
    assert capsys.readouterr().out.startswith("✓")


def test_a_stub_is_quietly_not_attempted(define, capsys):
    stub = define("raise NotImplementedError()")
    check(stub)
    assert not ready(stub)
    check(define("return centre(x) @ centre(x)", "spread"))
    assert capsys.readouterr().out.splitlines() == [
        "○ centre: not attempted yet.",
        "○ This cell waits for centre to pass. Run it again afterwards.",
        "○ spread: waits for centre.",
    ]


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("x - x.mean()", "it returned nothing"),
        ("return 'done'", "wrong type"),
        ("return (v for v in x)", "a value of type generator"),
        ("return x[:, None]", "Expected an array of shape (3,), but it returned an array of shape"),
        ("return x / 0", "NaN or infinity"),
        ("return x + 1", "the values are wrong"),
        ("return (x - x.mean()) * 1.00001", "That is close"),
        ("x -= x.mean(); return x", "changed one of its inputs"),
        ("return x[7]", "IndexError: index 7"),
        ("return x - np.median(x)", "That takes away the median."),
        ("import sklearn; sklearn.get_config(); return x - x.mean()", "It uses sklearn"),
    ],
)
def test_a_failure_says_what_is_wrong(define, body, words):
    with pytest.raises(CheckFailed) as failure:
        check(define(body))
    (shown,) = failure.value._render_traceback_()
    assert shown.startswith("✗ centre: on the example “three numbers”") and words in shown
    assert ("median" in shown) == ("median" in body)


def test_a_wrong_helper_is_named_as_the_place_to_start(define):
    define("return x")
    with pytest.raises(CheckFailed, match="calls centre, which does not pass yet"):
        check(define("return centre(x) @ centre(x)", "spread"))


def test_misuse_gets_advice(define, tmp_path, monkeypatch):
    with pytest.raises(CheckFailed, match="without brackets"):
        check(np.zeros(3))
    monkeypatch.chdir(tmp_path)
    with pytest.raises(CheckFailed, match="Keep the notebook in the folder it came in"):
        check(define("return x"))
    with pytest.raises(ValueError, match="Choose from: .*engel"):
        load("../engel")


@pytest.mark.parametrize("name", sorted(path.stem for path in DATA.glob("*.csv")))
def test_each_data_set_loads_and_states_its_source_and_licence(name, capsys):
    assert len({len(column) for column in load(name).values()}) == 1
    describe(name)
    page = capsys.readouterr().out.lower()
    assert "source" in page and "licence" in page
