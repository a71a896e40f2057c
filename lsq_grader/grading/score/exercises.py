"""Score a lab's functions against their exercise records.

A right function must earn its points whatever else is in the notebook. So a function that falls
short is tried again in other ways, and its best trial counts:

1. With our solutions standing in for other exercises that it calls, or without them.
2. With the notebook's names as they were at its self-check, since a later cell may reuse one.
3. In an earlier definition, since an experiment or a leftover stub may follow the answer.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from lsq_grader.authoring.records import Exercise
from lsq_grader.core.incidents import Incident
from lsq_grader.core.reasons import Failure, FailureKind, Note, NoteKind
from lsq_grader.core.results import Score
from lsq_grader.grading.score.points import score_outcomes
from lsq_grader.grading.score.stand_ins import StandIns
from lsq_grader.sandbox.protocol import Call
from lsq_grader.sandbox.replies import Stopped
from lsq_grader.sandbox.session import Session
from lsq_kit.calling import Outcome

MOST_STOPS = 3  # in one trial


@dataclass(frozen=True)
class Way:
    """One way to try a function."""

    definition: int  # which of the functions that have had its name, from the earliest
    names_as_checked: bool
    stand_ins: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Trial:
    way: Way
    score: Score
    stand_ins_used: set[str]


class ExerciseScorer:
    """For one notebook, whose cells have run."""

    def __init__(
        self, session: Session, exercises: Sequence[Exercise], stand_ins: StandIns
    ) -> None:
        self._session, self._exercises, self._stand_ins = session, exercises, stand_ins
        self._seconds = session.launcher.limits.case_seconds
        self._may_call = _helpers_at_any_depth(exercises)
        # The exercises so far that are no use as helpers, and those that had to be stopped.
        self._unreliable: set[str] = set()
        self._stopped: set[str] = set()
        self.incidents: dict[str, set[Incident]] = {}  # in any trial of each exercise

    def score_all(self) -> list[Score]:
        scores = []
        for exercise in self._exercises:
            try:
                score = self._best_score(exercise)
            except Stopped as stopped:
                failure = Failure(kind=FailureKind.STOPPED, stop=stopped.stop)
                score = _fails_every_case(exercise, failure)
            if not score.has_full_marks:
                self._unreliable.add(exercise.name)
            self.incidents[exercise.name] = self._session.take_incidents()
            scores.append(score)
        return scores

    def _best_score(self, exercise: Exercise) -> Score:
        name = exercise.name
        trials = []
        for trial in self._trials(exercise):
            trials.append(trial)
            if trial.score.has_full_marks:
                break
        if not trials:
            return _fails_every_case(exercise, Failure(kind=FailureKind.NOT_DEFINED, subject=name))

        best = max(trials, key=lambda trial: (trial.score.points, trial.score.attempted))
        if not best.score.has_full_marks:  # or it was the last to be tried
            self._session.select_definition(name, best.way.definition)  # for later ones to call
        if best.way.names_as_checked and not exercise.is_question:
            self._unreliable.add(name)
            best.score.notes.append(Note(kind=NoteKind.NAME_REUSED))
        later = [trial for trial in trials if trial.way.definition > best.way.definition]
        if any(trial.score.attempted for trial in later):
            best.score.notes.append(Note(kind=NoteKind.BEST_OF_SEVERAL))
        return best.score

    def _trials(self, exercise: Exercise) -> Iterator[Trial]:
        """The likeliest first. Each is run only if those before it fell short of full marks."""
        name = exercise.name
        for definition in reversed(range(self._session.count_definitions(name))):
            self._session.select_definition(name, definition)
            attempted = False
            # A quiz question gives the answer that its self-check showed.
            for trial in self._helper_trials(exercise, Way(definition, exercise.is_question)):
                attempted |= trial.score.attempted
                yield trial
            if attempted and exercise.is_question:
                return  # it has one answer, the last: otherwise a student could give them all
            if attempted and name not in self._stopped:
                yield from self._helper_trials(exercise, Way(definition, names_as_checked=True))

    def _helper_trials(self, exercise: Exercise, way: Way) -> Iterator[Trial]:
        helpers = self._may_call[exercise.name]
        first = self._try(exercise, replace(way, stand_ins=helpers & self._unreliable))
        yield first
        if exercise.name in self._stopped:
            return
        # The student may have made up for a helper's mistake here.
        if first.stand_ins_used and first.stand_ins_used.isdisjoint(self._stopped):
            yield self._try(exercise, way)
        # A helper can pass and still break its caller, by returning a list for an array.
        if helpers - self._unreliable and any(each.raised for each in first.score.failures):
            yield self._try(exercise, replace(way, stand_ins=helpers))

    def _try(self, exercise: Exercise, way: Way) -> Trial:
        self._stand_ins.offer(way.stand_ins)
        # Calls to a stand-in cross between processes, which takes time of its own.
        seconds = self._seconds * (2 if way.stand_ins else 1)
        outcomes: list[Outcome | Failure] = []
        stand_ins, stops = sorted(way.stand_ins), 0
        while cases := [example.inputs for example in exercise.examples[len(outcomes) :]]:
            call = Call(exercise.name, cases, exercise.off_limits, stand_ins, way.names_as_checked)
            try:
                for outcome in self._session.call(call, seconds, self._stand_ins.answer):
                    outcomes.append(outcome)
            except Stopped as stopped:
                outcomes.append(Failure(kind=FailureKind.STOPPED, stop=stopped.stop))
                self._stopped.add(exercise.name)
                stops += 1
                # Code that hangs on one edge keeps its other cases. Code that always hangs is left.
                has_always_hung = stops == len(outcomes)
                if has_always_hung or stops == MOST_STOPS:
                    break
        untried = len(exercise.examples) - len(outcomes)
        score = score_outcomes(exercise, outcomes + [Failure(kind=FailureKind.NOT_TRIED)] * untried)
        if used := self._stand_ins.used:
            score.notes.append(Note(kind=NoteKind.STAND_INS, subject=" and ".join(sorted(used))))
        return Trial(way, score, used)


def _helpers_at_any_depth(exercises: Sequence[Exercise]) -> dict[str, frozenset[str]]:
    helpers: dict[str, frozenset[str]] = {}
    for exercise in exercises:
        direct = exercise.checks.uses
        helpers[exercise.name] = frozenset(direct).union(*(helpers.get(h, ()) for h in direct))
    return helpers


def _fails_every_case(exercise: Exercise, failure: Failure) -> Score:
    return score_outcomes(exercise, [failure] * len(exercise.examples))
