"""A process runs a whole cell, or all of an exercise's cases, and a stop costs only one of them."""

import pytest
from classroom import ROOT

from lsq_grader.core.course import Course
from lsq_grader.core.reasons import StopKind
from lsq_grader.sandbox.launcher import Launcher
from lsq_grader.sandbox.protocol import Call
from lsq_grader.sandbox.replies import Stopped
from lsq_grader.sandbox.session import Session

FAULTS = {
    StopKind.TIME: "while True: pass",
    StopKind.CRASH: "__import__('os')._exit(1)",
    StopKind.MEMORY: "[b'x' * 10**7 for _ in range(10**4)]",
}


@pytest.fixture(scope="module")
def launcher():
    course = Course.open(ROOT)
    course.limits.memory_mb = 100
    with Launcher(course, trusted=True) as launcher:
        yield launcher


@pytest.fixture
def session(launcher):
    with Session(launcher, {}, 60) as session:
        yield session


def seconds_for(kind):
    return 0.3 if kind is StopKind.TIME else 20


@pytest.mark.parametrize("kind", FAULTS)
@pytest.mark.parametrize("place", range(3))
def test_the_other_statements_run_once_each(session, kind, place):
    session.run_cell("seen = []", 5)
    statements = ["seen.append(1)", "seen.append(2)"]
    statements.insert(place, FAULTS[kind])
    assert session.run_cell("\n".join(statements), seconds_for(kind)).stop.kind is kind
    assert session.run_cell("print(seen)", 5).outputs[0].text == "[1, 2]\n"


def test_a_value_that_cannot_be_shown_costs_no_statement(session):
    source = (
        "class A:\n    def __repr__(self):\n        while True: pass\nprint('made')\na = A()\na"
    )
    cell = session.run_cell(source, 0.3)
    assert cell.stop and cell.outputs[0].text == "made\n"
    assert not session.run_cell("assert a", 5).error


def test_claiming_further_steps_does_not_lift_the_time_limit(session):
    source = """
import sys; from lsq_grader.sandbox.protocol import Reached
for step in range(2, 10**9): sys.stdout._recognise.__self__.send(Reached(step)); sum(range(10**5))
"""
    assert session.run_cell(source, 0.2).stop.kind is StopKind.TIME


@pytest.mark.parametrize("kind", FAULTS)
def test_the_cases_before_a_stop_keep_their_results(session, kind):
    session.run_cell(f"def f(x):\n    if x == 3:\n        {FAULTS[kind]}\n    return x", 5)
    results = []
    with pytest.raises(Stopped) as stopped:
        for outcome in session.call(Call("f", [[1], [2], [3], [4]]), seconds_for(kind), None):
            results.append(outcome.value)
    assert (results, stopped.value.stop.kind) == ([1, 2], kind)


@pytest.mark.parametrize("fork", ["os.fork()", "os.fork()\nopen('log', 'a').write('x')"])
def test_a_fork_that_runs_on_neither_answers_nor_runs_more(session, fork):
    session.run_cell("import os\nopen('log', 'w').close()\ndef f(x): os.fork(); return x", 5)
    assert not session.run_cell(fork, 5).error
    outcomes = session.call(Call("f", [[1], [2]]), 5, None)
    assert [each.value for each in outcomes] == [1, 2]
    ended = "for _ in range(3): os.wait()\nlen(open('log').read())"
    assert session.run_cell(ended, 5).number == fork.count("write")
