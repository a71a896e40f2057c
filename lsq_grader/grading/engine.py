"""Grade one submission. Every way in comes through here, and nothing here is stored."""

from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from pathlib import Path

from lsq_grader.authoring.assignment import Assignment
from lsq_grader.authoring.digest import checks_digest
from lsq_grader.core.course import Course
from lsq_grader.core.errors import CourseError
from lsq_grader.core.files import digest_of
from lsq_grader.core.reasons import Attention, Cause, NeedsAttention
from lsq_grader.core.results import Result
from lsq_grader.core.submission import Submission, exchange_files, read_handed_in
from lsq_grader.grading.graded_notebook import autograded_notebook
from lsq_grader.grading.repair.choose import confirm_choice
from lsq_grader.grading.score.scorer import Scorer
from lsq_grader.reports.html.images import pictures
from lsq_grader.sandbox.launcher import Launcher

# Raise this in a release whose grader could give the same work another result. Every class is then
# graded again. Rewording a message or a page needs no such step.
SCORING_VERSION = 3


def grade_submission(course_folder: str | Path, lab: str, handed_in: str | Path) -> Result:
    """Repair, run and score one notebook, or one folder of files, with no gradebook.

    Raises CourseError if the course cannot grade at all. If only this submission cannot be
    scored, the result's `attention` says why.
    """
    course = Course.open(Path(course_folder))
    name = course.find_lab(lab)
    with Launcher(course) as launcher:
        return Engine(launcher, name).grade(read_handed_in(course, Path(handed_in))).result


@dataclass
class Graded:
    result: Result
    timestamp: datetime | None = None
    files: dict[str, bytes] = field(default_factory=dict)  # for the student's `autograded/` folder


class Engine:
    """Grades any number of submissions of one assignment, from any number of threads."""

    def __init__(self, launcher: Launcher, lab: str) -> None:
        self.course, self.lab, self._launcher = launcher.course, lab, launcher
        self.assignment = Assignment(self.course, lab)
        self.assignment.check_against_release()
        self.checks, self.grader = checks_digest(self.assignment), grader_digest(self.assignment)

    @cached_property
    def scorer(self) -> Scorer:
        """Made on first use, because a run with nothing to grade need not run the solutions."""
        return Scorer(self.assignment, self._launcher)

    def grade(self, submission: Submission) -> Graded:
        scorer = self.scorer
        content, work = submission.digest, submission.work
        graded = Graded(Result(content=content, work=work, checks=self.checks, grader=self.grader))
        try:
            graded.timestamp = submission.timestamp
            repaired = scorer.repairer.repair(submission)
            for master in self.assignment.masters:
                run = scorer.score(master, repaired[master.name], repaired)
                confirm_choice(run.rebuilt, run.result)
                graded.result.notebooks[master.name] = run.result
                graded.files[f"{master.name}.ipynb"] = autograded_notebook(master, run)
        except NeedsAttention as needs:
            graded.result.attention = needs.attention
        except CourseError:
            raise
        except Exception as fault:
            # Our own fault on one submission is no reason to stop the class, or to give a zero.
            quoted = ascii(fault)[:200]
            graded.result.attention = Attention(cause=Cause.GRADER_FAILED, subject=quoted)
        if graded.result.attention:
            graded.files = {}
        else:
            graded.files |= pictures(self.assignment.files)  # which Formgrader looks for here
            graded.files |= exchange_files(submission.files, submission.digest, self.checks)
        return graded


def grader_digest(assignment: Assignment) -> str:
    """A fingerprint of the grader, its settings and the author's wording in feedback.

    When it changes, the class is graded again, but no grade is held back meanwhile.
    """
    course = assignment.course
    settings = [
        {name: getattr(section, name) for name in section.trait_names(config=True)}
        for section in (course.settings, course.limits)
    ]
    cells = [cell for master in assignment.masters for cell in master.graded.cells]
    skipped = [course.nbgrader.skip_tag in cell.metadata.get("tags", []) for cell in cells]
    wording = [cell.source for cell in cells]
    wording += [mistake.message for each in assignment.exercises for mistake in each.mistakes]
    nbgrader = course.nbgrader.fingerprint(assignment.name)
    return digest_of(SCORING_VERSION, settings, nbgrader, skipped, wording)
