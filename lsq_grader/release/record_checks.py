"""Try each record's right and wrong answers, as the grader would score them."""

import ast
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from lsq_grader.authoring.derivations import Derivation
from lsq_grader.authoring.function_source import cell_source, solutions_source
from lsq_grader.authoring.records import Exercise, Function
from lsq_grader.core.errors import CourseError
from lsq_grader.grading.score.points import score_outcomes
from lsq_kit.calling import Outcome, call
from lsq_kit.compare import find_problem

# A right answer has to pass with this share of each tolerance, for another machine's rounding.
MARGIN = 1 / 10


def record_faults(exercises: Sequence[Exercise]) -> Iterator[str]:
    """One sentence for each thing that is wrong with a lab's records."""
    solutions = {exercise.name: exercise.solution for exercise in exercises}
    for exercise in exercises:
        for fault in _faults(exercise, solutions):
            yield f"{exercise.name}: {fault}."


def _faults(exercise: Exercise, solutions: dict[str, Function]) -> Iterator[str]:
    if isinstance(exercise, Derivation):
        yield from exercise.faults()
        return
    if not exercise.hidden:
        yield "it needs hidden cases, or an answer could list the public results"
        return
    for name, count in Counter(example.name for example in exercise.examples).items():
        if count > 1:
            yield f"two cases are named {name!r}"
    yield from _faults_of_uses(exercise, list(solutions))
    for function in [exercise.solution, *exercise.alternatives]:
        outcomes = _outcomes(exercise, function, solutions)
        if fault := _fault_of_right_answer(exercise, outcomes):
            kind = "solution" if function is exercise.solution else "alternative"
            yield f"the {kind} {function.__name__} {fault}"
    for mistake in exercise.mistakes:
        outcomes = _outcomes(exercise, mistake.function, solutions)
        if fault := _fault_of_mistake(exercise, mistake.message, outcomes):
            yield f"the mistake {mistake.function.__name__} ({mistake.message[:30]!r}) {fault}"
    if exercise.is_question:
        return
    for example in exercise.examples:
        if score_outcomes(exercise, [Outcome(example.expected)] * len(exercise.examples)).points:
            yield f"always returning the result of {example.name!r} earns points. Vary the cases"
            break


def _faults_of_uses(exercise: Exercise, names: list[str]) -> Iterator[str]:
    tree = ast.parse(cell_source(exercise.solution, available=names))
    called = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)} & set(names)
    uses = {function.__name__ for function in exercise.uses}
    for name in sorted(called - uses - {exercise.name}):
        yield f"the solution calls {name}, so list that in `uses`"
    for name in sorted(uses - set(names[: names.index(exercise.name)])):
        yield f"`uses` lists {name}, which is not an earlier exercise of this lab"


def _fault_of_right_answer(exercise: Exercise, outcomes: list[Outcome]) -> str:
    for example, outcome in zip(exercise.examples, outcomes, strict=True):
        if problem := find_problem(example, outcome):
            cause = " ".join(problem.detail.split())[:200].rstrip(".")
            advice = ". A package can be `allowed`" if outcome.forbidden else ""
            fault = f"fails the case {example.name!r}: {problem.summary}. {cause}{advice}"
            return fault.rstrip(". ")
        stricter = replace(example, rtol=example.rtol * MARGIN, atol=example.atol * MARGIN)
        # With "rmse", the tolerance is the bar to reach, and not room for rounding.
        if example.compare != "rmse" and find_problem(stricter, outcome):
            return f"only just passes the case {example.name!r}. Widen its tolerance"
    return ""


def _fault_of_mistake(exercise: Exercise, message: str, outcomes: list[Outcome]) -> str:
    score = score_outcomes(exercise, outcomes)
    if all(case.passed for case in score.cases) and score.attempted:
        return "earns full marks. Add a case that exposes it, or make it an alternative"
    shown = list(zip(exercise.checks.examples, outcomes, strict=False))
    if not any(find_problem(example, outcome) for example, outcome in shown):
        return "passes the self-check, so it cannot be recognised. Add a public case for it"
    if all(outcome.error for _, outcome in shown):
        return f"only ever raises {outcomes[0].error}"
    if score.diagnosis != message:
        return "does not get its own message. Add a public case that tells it from the others"
    return ""


def _outcomes(
    exercise: Exercise, function: Function, solutions: dict[str, Function]
) -> list[Outcome]:
    """Of the function as a notebook would define it, beside the other solutions."""
    notebook: dict[str, Any] = {"__name__": "notebook"}
    others = solutions.keys() - {exercise.name}
    try:
        exec(solutions_source(*solutions.values()), notebook)
        exec(cell_source(function, name=exercise.name, available=others), notebook)
    except (NameError, ImportError, SyntaxError) as error:
        raise CourseError(f"A record's code cannot be copied into a notebook: {error}") from None
    answer = notebook[exercise.name]
    return [call(answer, example.inputs, exercise.off_limits) for example in exercise.examples]
