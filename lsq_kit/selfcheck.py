"""`check` and `ready`: try a student's function on the lab's public examples."""

import io
import json
import math
import os
import textwrap
from collections.abc import Callable, Sequence
from contextlib import redirect_stdout, suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

from lsq_kit.calling import Outcome, as_function, call, input_names, own_functions
from lsq_kit.compare import (
    Example,
    Fault,
    as_letter,
    as_numbers,
    display,
    find_problem,
    side_by_side,
)
from lsq_kit.derivations import Problem, judge, present
from lsq_kit.diagnosis.diagnose import diagnose, lost_digits
from lsq_kit.diagnosis.reading import definitions, leftover_raise, names_in
from lsq_kit.diagnosis.relations import close
from lsq_kit.diagnosis.slips import Finding, Slip
from lsq_kit.examples import FILE_NAME, Checks
from lsq_kit.guard import TooLong, within
from lsq_kit.integers import ARE_NARROW, wide_integers, with_narrow_inputs
from lsq_kit.plain import decode

Function = Callable[..., Any]

# For one example. The grader sets None, because it keeps its own time.
SECONDS: float | None = 5
PASSED = "✓"  # the grader looks for this in saved output
STOPPED = Outcome(error=TooLong.__name__)

_working: dict[str, Function] = {}  # by exercise, the function that worked at its latest check


class CheckFailed(AssertionError):
    """A self-check found something wrong. The grader's feedback repeats its `findings`."""

    def __init__(self, message: str, findings: Sequence[Finding] = ()) -> None:
        super().__init__(message)
        self.findings = findings

    def _render_traceback_(self) -> list[str]:
        # Jupyter shows this in place of a traceback, which would only point into the kit.
        return [str(self)]


def check(function: Function) -> None:
    """Say whether `function` passes, is not attempted yet, or what is wrong with it."""
    name, checks = _look_up(function)
    _working.pop(name, None)
    helpers = _failing_helpers(function, checks)
    # A solver with a wrong helper may take long over each example, and one failure says it all.
    outcomes = _try(function, checks, until_failure=bool(helpers))
    if outcomes[-1] is STOPPED:
        endless = [Finding(Slip.ENDLESS)]
        headline = f"it was still running after {SECONDS:g} seconds, so it was stopped."
        findings = helpers or endless
        raise CheckFailed(f"✗ {name}: {headline}\n\n{_advice(findings)}", findings)
    if not any(outcome.attempted for outcome in outcomes):
        _report_unattempted(name, function, helpers)
    elif checks.derivation:
        _check_working(name, Problem.from_plain(checks.derivation), outcomes[0])
    elif not checks.examples:
        _check_quiz_answer(name, checks, outcomes[0])
    elif problems := list(filter(None, map(find_problem, checks.examples, outcomes))):
        if problems[0].fault is Fault.ERROR_TOO_LARGE:
            _working[name] = function
        raise _failure(name, function, checks, outcomes, helpers)
    elif findings := lost_digits(name, function, checks, outcomes):
        headline = "it is accurate enough for these examples, but perhaps not for the grader's."
        raise CheckFailed(f"✗ {name}: {headline}\n\n{_advice(findings)}", findings)
    else:
        _working[name] = function
        print(f"{PASSED} {name}: passed, on {len(outcomes)} examples.")


def ready(*functions: Function) -> bool:
    """Do all these exercises pass their checks? If not, say which ones the cell waits for."""
    waiting = [_look_up(each)[0] for each in functions if not _works(each)]
    if waiting:
        print(f"○ This cell waits for {', '.join(waiting)} to pass. Run it again afterwards.")
    return not waiting


def _works(function: Function) -> bool:
    """A model that only misses a bar for accuracy still works."""
    if any(function is each for each in _working.values()):
        return True
    _, checks = _look_up(function)
    with redirect_stdout(io.StringIO()):
        for example in checks.examples:
            problem = find_problem(example, _call(function, example.inputs, checks))
            if problem:
                return problem.fault is Fault.ERROR_TOO_LARGE
    return True


def read_checks(folder: Path) -> dict[str, Checks]:
    """By exercise."""
    try:
        return _parse_checks((folder / FILE_NAME).read_bytes())
    except (OSError, ValueError):
        raise CheckFailed(
            f"There is no readable {FILE_NAME} in {folder}. "
            "Keep the notebook in the folder it came in, and open it from there."
        ) from None


def _look_up(function: Function) -> tuple[str, Checks]:
    exercises = read_checks(Path.cwd())
    # After `fit_line = my_version`, only the notebook knows the function by the exercise's name.
    notebook = vars(__import__("__main__"))
    aliases = [name for name in exercises if notebook.get(name) is function]
    for name in [getattr(function, "__name__", ""), *aliases]:
        if name in exercises and callable(function):
            return name, exercises[name]
    advice = "under the exercise's name" if callable(function) else "without brackets"
    raise CheckFailed(f"Pass the function itself, {advice}: one of {', '.join(exercises)}.")


@cache
def _parse_checks(content: bytes) -> dict[str, Checks]:
    return {name: Checks.from_plain(each) for name, each in json.loads(content).items()}


def _call(function: Function, inputs: Any, checks: Checks) -> Outcome:
    with wide_integers(function):
        outcome = _call_once(function, inputs, checks)
    if ARE_NARROW and outcome.error == "TypeError":
        second = _call_once(with_narrow_inputs(as_function(function)), inputs, checks)
        return outcome if second.error else second
    return outcome


def _call_once(function: Function, inputs: Any, checks: Checks) -> Outcome:
    work = partial(call, function, inputs, checks.forbidden)
    try:
        return within(SECONDS, work) if SECONDS else work()
    except TooLong:
        return STOPPED


def _try(function: Function, checks: Checks, *, until_failure: bool) -> list[Outcome]:
    if not checks.examples:
        return [_call(function, [], checks)]
    outcomes: list[Outcome] = []
    for example in checks.examples:
        outcomes.append(_call(function, example.inputs, checks))
        if outcomes[-1] is STOPPED or (until_failure and find_problem(example, outcomes[-1])):
            break
    return outcomes


def _report_unattempted(name: str, function: Function, helpers: list[Finding]) -> None:
    own = definitions({name: function}).get(name)
    if own and leftover_raise(own):
        findings = [Finding(Slip.LEFTOVER_RAISE)]
        raise CheckFailed(f"✗ {name}: {_advice(findings)}", findings)
    message = f"○ {name}: " + (
        f"waits for {helpers[0].subject}." if helpers else "not attempted yet."
    )
    if os.environ.get("NBGRADER_VALIDATING"):
        raise CheckFailed(message)
    print(message)


def _failing_helpers(function: Function, checks: Checks) -> list[Finding]:
    """The earlier exercises that `function` calls and that do not pass their own check."""
    own = own_functions(function)
    called = {name for each in own for name in names_in(each.__code__)}
    failing = []
    for name in checks.uses:
        with suppress(KeyError, CheckFailed):
            if name in called and not _works(own[0].__globals__[name]):
                failing.append(name)
    return [Finding(Slip.HELPER, " and ".join(failing))] if failing else []


def _failure(
    name: str, function: Function, checks: Checks, outcomes: list[Outcome], helpers: list[Finding]
) -> CheckFailed:
    problems = list(map(find_problem, checks.examples, outcomes))
    failed = [(i, problem) for i, problem in enumerate(problems) if problem]
    first, problem = failed[0]
    example = checks.examples[first]
    findings = helpers
    if not findings and problem.fault is not Fault.FORBIDDEN:
        findings = diagnose(name, function, checks, outcomes)
    clues = [_first_wrong_row(example, outcomes[first])]
    if len(failed) == 1 and len(problems) > 2 and example.compare != "rmse":
        clues.append("It passes all the other examples. What is special about this one?")
    has_wrong_values = problem.fault in (Fault.VALUE, Fault.VALUES)
    paragraphs = [
        f"✗ {name}: on the example “{example.name}”, {problem.summary}.",
        _advice(findings) or " ".join(filter(None, clues)),
        _show_inputs(function, example),
        side_by_side(example, outcomes[first].value) if has_wrong_values else problem.detail,
    ]
    return CheckFailed("\n\n".join(filter(None, paragraphs)), findings)


def _advice(findings: Sequence[Finding]) -> str:
    lines = ["There seem to be two slips."] if len(findings) > 1 else []
    for finding in findings:
        lines.append(textwrap.fill(finding.message, 88))
        if finding.lines:
            lines.append(
                "Look at this line:" if len(finding.lines) == 1 else "Look at these lines:"
            )
            lines += [f"    {line}" for line in finding.lines]
    return "\n".join(lines)


def _first_wrong_row(example: Example, outcome: Outcome) -> str:
    got, wanted = as_numbers(outcome.value), as_numbers(example.expected)
    if got is None or wanted is None or got.shape != wanted.shape or not got.ndim:
        return ""
    right = [close(example, *pair) for pair in zip(got, wanted, strict=True)]
    if example.compare != "values" or all(right) or not right[0]:
        return ""
    row = "row" if got.ndim > 1 else "entry"
    return f"The first {row} that differs is {row} {right.index(False)}, counting from 0."


def _show_inputs(function: Function, example: Example) -> str:
    values = decode(example.inputs, trusted=True)
    lines = [
        f"{name} = " + display(value).replace("\n", "\n" + " " * (len(name) + 3))
        for name, value in zip(input_names(function, len(values)), values, strict=False)
    ]
    return "\n".join(lines) if len("".join(lines)) < 900 else ""


def _check_working(name: str, problem: Problem, outcome: Outcome) -> None:
    if not isinstance(outcome.value, str):
        raise CheckFailed(f'✗ {name}: return your working as text, between `"""` and `"""`.')
    if trouble := present(judge(problem, outcome.value)):
        raise CheckFailed(f"✗ {name}: {trouble}")
    print(f"{PASSED} {name}: every line follows, and the goal is reached.")


def _is_number(value: Any) -> bool:
    value = value.item() if getattr(value, "shape", None) == () else value
    return type(value) in (int, float) and math.isfinite(value)


def _check_quiz_answer(name: str, checks: Checks, outcome: Outcome) -> None:
    """Check only the form of the answer: whether it is right stays with the grader."""
    if outcome.error:
        raise CheckFailed(f"✗ {name}: it raised {outcome.error}: {outcome.detail}")
    answer = outcome.value
    if checks.choices:
        if not isinstance(answer, str) or as_letter(answer) not in checks.choices:
            raise CheckFailed(f"✗ {name}: return one of {', '.join(map(repr, checks.choices))}.")
    elif not _is_number(answer):
        raise CheckFailed(f"✗ {name}: return a single number, without quotes.")
    print(f"{PASSED} {name}: your answer is {display(answer)}. It is marked after you hand it in.")
