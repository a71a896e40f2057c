"""One assignment, ready to score any number of submissions, from any number of threads."""

from collections.abc import Mapping

from lsq_grader.authoring.assignment import Assignment, Master
from lsq_grader.authoring.notebooks import has_points
from lsq_grader.core.errors import CourseError
from lsq_grader.core.graded_cells import Role
from lsq_grader.core.incidents import Incident
from lsq_grader.core.reasons import NeedsAttention
from lsq_grader.core.results import Score
from lsq_grader.core.wording import attention_text
from lsq_grader.grading.repair.choose import Repairer
from lsq_grader.grading.repair.rebuild import Rebuilt, solved_notebook
from lsq_grader.grading.repair.slots import Slot
from lsq_grader.grading.score.by_hand import answer_digests, score_to_be_marked
from lsq_grader.grading.score.lab import run_lab
from lsq_grader.grading.score.ordinary import run_ordinary
from lsq_grader.grading.score.run import (
    Baseline,
    NotebookRun,
    Workspace,
    solved_workspace,
    student_workspace,
)
from lsq_grader.grading.score.saved_output import score_saved_output
from lsq_grader.grading.score.stubs import is_stub
from lsq_grader.sandbox.known_figures import KnownFigure
from lsq_grader.sandbox.launcher import Launcher
from lsq_grader.sandbox.session import Session

# A student's code may be this many times slower than the solution, whatever the limits say.
SLOWER = 10


class Scorer:
    """Scores the solved notebooks first, and refuses to go on if a solution loses points."""

    def __init__(self, assignment: Assignment, launcher: Launcher) -> None:
        self.assignment, self.launcher = assignment, launcher
        self.repairer = Repairer(assignment)
        self.notices: list[str] = []  # what the instructor should know about the assignment
        self._settings = assignment.course.nbgrader
        if assignment.exercises and not self._settings.executes:
            raise CourseError(
                f"{assignment.name} is graded by calling its functions, so --no-execute "
                "(c.Execute.enabled = False) cannot be honoured for it. Leave that out."
            )
        notebooks = {name: solved_notebook(slots) for name, slots in self.repairer.slots.items()}
        self.solved = {each.name: self._run_solved(each, notebooks) for each in assignment.masters}
        self.baselines = {name: self._baseline(run) for name, run in self.solved.items()}

    def score(
        self, master: Master, notebook: Rebuilt, others: Mapping[str, Rebuilt] = {}
    ) -> NotebookRun:
        """`others` are the submission's notebooks by name, since one may run another."""
        files = student_workspace(self.assignment, others, notebook.files)
        return self._run(master, notebook, files, self.baselines[master.name])

    def _run(
        self, master: Master, notebook: Rebuilt, files: Workspace, baseline: Baseline
    ) -> NotebookRun:
        run, ignored_stderr = NotebookRun(notebook), self._settings.ignored_stderr
        run.result.repairs = [*notebook.repairs]
        run.result.answers = answer_digests(notebook, files.own)

        def new_session() -> Session:
            session = Session(self.launcher, files.given | files.own, baseline.total_seconds)
            names = [exercise.name for exercise in master.exercises]
            ours = files.given.keys() - files.own.keys()
            session.begin_notebook(names, ours, baseline.known_figures, ignored_stderr)
            return session

        if not self._settings.executes:
            automatic = score_saved_output(run, self.launcher.limits, ignored_stderr)
        elif master.exercises:
            with new_session() as session:
                automatic = run_lab(session, master.exercises, run, baseline)
            # An author may have added test cells of nbgrader's kind to a lab.
            tests = {part.grade_id for part in notebook.parts if part.role is Role.TEST}
            if tests - automatic.keys():
                automatic = run_ordinary(new_session, NotebookRun(notebook), baseline) | automatic
        else:
            automatic = run_ordinary(new_session, run, baseline)

        for part in notebook.parts:
            if part.grade_id in automatic:
                run.result.scores[part.grade_id] = automatic[part.grade_id]
            elif part.slot and has_points(part.slot.graded):
                run.result.scores[part.grade_id] = score_to_be_marked(part, notebook)
        return run

    def _baseline(self, solved: NotebookRun) -> Baseline:
        limits, cells = self.launcher.limits, solved.cells
        seconds = [cell.seconds for cell in cells.values()] or [0]
        return Baseline(
            max(limits.cell_seconds, SLOWER * max(seconds)),
            max(limits.total_seconds, SLOWER * sum(seconds)),
            solved.unchanged_data,
            {part.slot: cell.incidents for part, cell in cells.items()},
            [KnownFigure(*figure) for cell in cells.values() for figure in cell.drawn],
            {part.slot for part, cell in cells.items() if cell.number is not None},
            {part.slot: cell.outputs for part, cell in cells.items()},
        )

    def _run_solved(self, master: Master, notebooks: Mapping[str, Rebuilt]) -> NotebookRun:
        if not self._settings.executes:
            self.notices.append(f"{master.name} was marked by its saved output. No code was run.")
            return NotebookRun(notebooks[master.name])
        limits, files = self.launcher.limits, solved_workspace(self.assignment, notebooks)
        baseline = Baseline(SLOWER * limits.cell_seconds, SLOWER * limits.total_seconds)
        try:
            run = self._run(master, notebooks[master.name], files, baseline)
        except NeedsAttention as needs:
            cause = attention_text(needs.attention)
            raise CourseError(f"The solved {master.name} cannot be graded. {cause}") from None

        tests = [slot for slot in self.repairer.slots[master.name] if slot.role is Role.TEST]
        if skipped := [test.grade_id for test in tests if test.is_skipped]:
            self.notices.append(
                f"In {master.name}, these tests are tagged {self._settings.skip_tag}, so as in "
                f"nbgrader everybody gets their points: {', '.join(skipped)}."
            )
        failed = [test for test in tests if not run.result.scores[test.grade_id].has_full_marks]
        for test in failed:
            score = run.result.scores[test.grade_id]
            if not self._lacks_a_solution(master, test, score):
                raise CourseError(_falls_short(master, score, run))
        if failed:
            self.notices.append(
                f"source/ holds no solution to verify these tests of {master.name} with: "
                f"{', '.join(test.grade_id for test in failed)}."
            )
            # What a stub leaves alone, or runs into, says nothing about a right answer.
            run.unchanged_data = {}
            for cell in run.cells.values():
                cell.incidents = set()
        return run

    def _lacks_a_solution(self, master: Master, test: Slot, score: Score) -> bool:
        if master.exercises:
            return False
        editable = self.repairer.editable_files
        if editable - self.assignment.files.keys():
            return True  # students write a whole file
        if score.referral and score.referral.kind is Incident.MISSING_PACKAGE:
            return False
        modules = [name for name in editable if name.endswith(".py")]
        answers = [self.assignment.files[name].decode(errors="replace") for name in modules]
        for slot in self.repairer.slots[master.name][: test.index]:
            if slot.role in (Role.CODE_ANSWER, Role.EDITABLE):
                answers.append(slot.solved.source)
        return not score.attempted or any(map(is_stub, answers))


def _falls_short(master: Master, score: Score, run: NotebookRun) -> str:
    failed = (f"{case.name}: {case.problem}" for case in score.cases if not case.passed)
    cause = run.first_error or next(failed, "its test gives only part of the points")
    return (
        f"The solved {master.name} does not earn full marks for {score.name}, so "
        f"nothing was done. Correct it, or install what is missing: {cause}"
    )
