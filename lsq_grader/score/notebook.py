"""Run one rebuilt notebook, and score each of its graded cells."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import takewhile
from textwrap import indent
from urllib.parse import unquote

from nbgrader import utils

from lsq_grader.authoring.assignment import Master
from lsq_grader.authoring.derive import check_id
from lsq_grader.digest import digest_of, files_digest
from lsq_grader.repair.rebuild import Part, Rebuilt
from lsq_grader.repair.slots import Role, Slot
from lsq_grader.run.bounds import GIVEN, HURRIED_SHARE, TEST, WORK
from lsq_grader.run.launcher import Launcher
from lsq_grader.run.session import CellRun, Session
from lsq_grader.score.doubts import doubt_about_exercise, doubt_about_test, leave_for_marker
from lsq_grader.score.exercises import ExerciseScorer
from lsq_grader.score.ordinary import score_test, tests_by_exercise
from lsq_grader.score.results import NotebookResult, Score


@dataclass
class Allowance:
    """What a notebook may do. The solved notebook's run can only widen the configured limits."""

    cell_seconds: float
    total_seconds: float
    keep: Mapping[Slot, list[str]] = field(default_factory=dict)  # see NotebookRun.unchanged


@dataclass
class NotebookRun:
    rebuilt: Rebuilt
    cells: dict[Part, CellRun] = field(default_factory=dict)
    result: NotebookResult = field(default_factory=NotebookResult)
    # By the last test of each exercise, the arrays and lists that its tests left as they were.
    unchanged: dict[Slot, list[str]] = field(default_factory=dict)


def score_notebook(
    launcher: Launcher,
    master: Master,
    rebuilt: Rebuilt,
    given_files: Mapping[str, bytes],
    own_files: Mapping[str, bytes],
    allowance: Allowance,
) -> NotebookRun:
    run = NotebookRun(rebuilt, result=NotebookResult(repairs=[*rebuilt.repairs]))
    files = {**given_files, **own_files}
    with Session(launcher, files, allowance.total_seconds) as session:
        session.watch(
            [exercise.name for exercise in master.exercises], given_files.keys() - own_files.keys()
        )
        _run_cells(session, master, run, allowance)
        # Hidden inputs are sent only now, when everything that feedback shows has been taken.
        scores = ExerciseScorer(launcher, session, master.exercises).score_all()
    by_record = {check_id(score.name): score for score in scores}

    answer, answer_run = "", CellRun()
    for part in rebuilt.parts:
        if not (slot := part.slot):
            continue
        if slot.is_answer:
            answer_run = run.cells.get(part, CellRun())
            answer = run.result.answers[slot.grade_id] = _answer_digest(part, rebuilt, own_files)
        elif utils.is_task(slot.graded):
            run.result.answers[slot.grade_id] = digest_of(rebuilt.work)
        elif slot.role is Role.TEST:
            run.result.answers[slot.grade_id] = answer
        if utils.is_grade(slot.graded) or utils.is_task(slot.graded):
            if score := by_record.get(slot.grade_id):
                _review(score, part, run)
            elif slot.role is Role.TEST:
                score = score_test(slot, run.cells[part], answer_run)
                if score.cases and (doubt := doubt_about_test(score, part, run.cells)):
                    leave_for_marker(score, doubt)
            if score and score.points is None:
                run.result.repairs.append(f"{score.name}: {score.note}")
            run.result.scores[slot.grade_id] = score or _to_be_marked(slot, part, rebuilt)
    return run


def _answer_digest(answer: Part, rebuilt: Rebuilt, files: Mapping[str, bytes]) -> str:
    """Of what a manual mark is for: the answer, added cells beside it, and files that it names."""
    position = rebuilt.parts.index(answer)
    shown = [answer]
    for side in (rebuilt.parts[:position][::-1], rebuilt.parts[position + 1 :]):
        shown += filter(_is_own, side) if answer.blank else takewhile(_is_own, side)
    texts = [part.cell.text for part in shown]
    named = unquote("\n".join(texts))
    return digest_of(
        texts, files_digest({name: files[name] for name in files if answer.blank or name in named})
    )


def _is_own(part: Part) -> bool:
    return part.role is Role.OWN


def _run_cells(session: Session, master: Master, run: NotebookRun, allowance: Allowance) -> None:
    parts = [part for part in run.rebuilt.parts if part.cell.kind == "code"]
    checks = {check_id(exercise.name) for exercise in master.exercises}
    # No exercise may spoil the data for the next. Records have inputs of their own.
    groups = [] if checks else tests_by_exercise(parts)[:-1]
    stopped = False
    for part in parts:
        slot = part.slot
        if slot and part.blank and _answered_elsewhere(slot, parts):
            continue
        # A self-check only adds detail to the feedback, and its examples are tiny.
        is_check = bool(slot and slot.grade_id in checks)
        source = part.cell.source
        if is_check and stopped:
            source = indent(source, "# ")  # which still notes the names that it would have seen
        # A provided cell earns no points, and after a stop it probably calls the same endless loop.
        hurried = is_check or (stopped and checks and part.role is Role.PROVIDED)
        seconds = allowance.cell_seconds * (HURRIED_SHARE if hurried else 1)
        if any(slot is tests[0] for tests in groups):
            session.copy_data()
        # The lines that we provide after a stub's `raise` must not earn points on their own.
        is_stub = bool(
            slot and slot.is_answer and not checks and part.cell.code == slot.released.code
        )
        whose = TEST if part.role is Role.TEST else WORK if part.is_work else GIVEN
        run.cells[part] = session.run_cell(source, seconds, whose=whose, whole=is_stub)
        stopped = stopped or bool(run.cells[part].stopped)
        if slot and any(slot is tests[-1] for tests in groups):
            restored, run.unchanged[slot] = session.restore_data(allowance.keep.get(slot, []))
            if restored:
                run.result.repairs.append(
                    f"Changed by the code that {slot.grade_id} tests, and put back for the later "
                    f"exercises: {', '.join(restored)}."
                )


def _answered_elsewhere(slot: Slot, parts: list[Part]) -> bool:
    """If so, running the untouched stub would replace the student's definition."""
    defined = set().union(*(part.cell.defines for part in parts if part.is_work))
    return bool(slot.names) and slot.names <= defined


def _review(score: Score, check: Part, run: NotebookRun) -> None:
    """Add what the notebook's own run shows about an exercise that lost points."""
    if score.points == score.max_points:
        return
    if check in run.cells and not run.cells[check].stopped and (error := run.cells[check].error):
        score.detail = error.evalue
    if score.attempted and (doubt := doubt_about_exercise(score, run.cells)):
        leave_for_marker(score, doubt)


def _to_be_marked(slot: Slot, part: Part, rebuilt: Rebuilt) -> Score:
    unanswered = part.blank and slot not in rebuilt.unsure
    if slot.role is Role.CODE_ANSWER:
        unanswered = part.blank and all(each.slot for each in rebuilt.parts)
    return Score(
        name=slot.grade_id,
        max_points=slot.graded.metadata.nbgrader.points,
        automatic=False,
        attempted=not unanswered,
        points=0.0 if unanswered else None,
    )
