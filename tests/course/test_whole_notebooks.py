"""Each assignment through the real grader, with answers that lean on each other."""

import pytest
from classroom import ROOT, cell
from nbformat.v4 import new_code_cell

from lsq_grader.authoring.assignment import Assignment, notebook_bytes
from lsq_grader.cli.demo.students import solve
from lsq_grader.core.course import Course
from lsq_grader.core.submission import Submission
from lsq_grader.grading.score.scorer import Scorer
from lsq_grader.sandbox.launcher import Launcher

COURSE = Course.open(ROOT)


@pytest.fixture(scope="module")
def launcher():
    with Launcher(COURSE, trusted=True) as launcher:
        yield launcher


@pytest.mark.parametrize("lab", COURSE.labs())
def test_other_methods_earn_full_marks_together_and_a_wrong_helper_costs_once(launcher, lab):
    scorer = Scorer(Assignment(COURSE, lab), launcher)
    (master,) = scorer.assignment.masters

    def short_of_full_marks(answers):
        submission = Submission({"lab.ipynb": notebook_bytes(solve(master, answers))})
        run = scorer.score(master, scorer.repairer.repair(submission)[master.name])
        scores = [score for score in run.result.scores.values() if score.automatic]
        assert len(scores) == len(master.exercises)
        return {score.name for score in scores if score.points < score.max_points}

    others = {each.name: each.alternatives[0] for each in master.exercises if each.alternatives}
    assert short_of_full_marks(others) == set()
    helpers = {name for each in master.exercises for name in each.checks.uses}
    for name in [each.name for each in master.exercises if each.name in helpers][:1]:
        assert short_of_full_marks({name: f"def {name}(*inputs):\n    return 0.0"}) == {name}


def test_a_quiz_answer_is_the_one_that_its_self_check_showed(launcher):
    scorer = Scorer(Assignment(COURSE, "quiz"), launcher)
    (master,) = scorer.assignment.masters
    first, second = master.exercises[:2]
    notebook = solve(master, {q.name: f"def {q.name}():\n    return mine" for q in (first, second)})
    for cell_id, value in [
        (f"{first.name}-solution", first.solution()),
        (f"{second.name}-solution", -1),
        (f"{second.name}-check", second.solution()),
    ]:
        position = notebook.cells.index(cell(notebook, cell_id))
        notebook.cells.insert(position + 1, new_code_cell(f"mine = {value!r}"))
    submission = Submission({"quiz.ipynb": notebook_bytes(notebook)})
    scores = scorer.score(master, scorer.repairer.repair(submission)["quiz"]).result.scores
    assert [score.name for score in scores.values() if not score.points] == [second.name]
