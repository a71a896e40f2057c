"""Name the slip in a wrong answer, by the surest means that finds one."""

import dis
import inspect
import io
import re
import warnings
from collections.abc import Callable, Sequence
from contextlib import redirect_stdout
from dataclasses import replace
from typing import Any

import numpy as np

from lsq_kit.calling import Outcome
from lsq_kit.compare import find_problem
from lsq_kit.diagnosis.reading import (
    Definition,
    definitions,
    likely_slips,
    plain_slips,
    second_names,
    single_precision,
)
from lsq_kit.diagnosis.relations import VAGUE
from lsq_kit.diagnosis.search import Search
from lsq_kit.diagnosis.slips import Finding, Slip
from lsq_kit.diagnosis.workbench import Workbench
from lsq_kit.examples import Checks
from lsq_kit.guard import HAS_THREADS, TooLong, within
from lsq_kit.integers import wide_integers
from lsq_kit.plain import Formula

SYMPTOMS = (Slip.MISFIT, Slip.PAST_THE_END, Slip.NO_INVERSE, Slip.IS_A_FUNCTION)
# The search's own budget runs out long before 10 seconds. A browser is slower, and should still
# answer within two, so there the longest searches are given up.
LAST_RESORT_SECONDS = 10 if HAS_THREADS else 1.7


def diagnose(
    name: str, function: Callable[..., Any], checks: Checks, outcomes: Sequence[Outcome]
) -> list[Finding]:
    """One finding, or two for two slips, or none if the examples do not tell."""
    found = definitions({name: function})
    suspects = [each for called, each in found.items() if called not in checks.uses]
    if in_code := [finding for each in suspects for finding in plain_slips(each)]:
        return in_code[:1]
    if imprecise := lost_digits(name, function, checks, outcomes):
        return imprecise
    # A shared array can give just the results of a known mistake, for quite another reason.
    shares_an_array = any(any(second_names(each)) for each in suspects)
    if not shares_an_array and (in_results := checks.recognise(outcomes, strictly=True)):
        return in_results
    # Right on some examples, and inaccurate just where a known mistake is: no edit mends that.
    if any(each.is_only_inaccurate(checks.examples, outcomes) for each in checks.mistakes):
        return checks.recognise(outcomes)
    by_experiment = []
    # Where any model that is accurate enough is right, there is no one slip to search for.
    if found and all(example.compare != "rmse" for example in checks.examples):
        with wide_integers(function):
            by_experiment = _quietly(lambda: _experiment(found, checks, outcomes))
    if by_experiment and by_experiment[0].slip not in SYMPTOMS:
        return by_experiment
    in_results = checks.recognise(outcomes)
    if in_results and in_results[0].slip not in VAGUE:
        return in_results
    given = list(inspect.signature(function).parameters)[: len(checks.examples[0].inputs)]
    likely = list(likely_slips(suspects[0], given)) if suspects else []
    return likely[:1] or by_experiment or in_results


def lost_digits(
    name: str, function: Callable[..., Any], checks: Checks, outcomes: Sequence[Outcome]
) -> list[Finding]:
    """Does it compute in `float32`, with errors that are small here, but may grow on other data?"""

    def is_within(rtol: float, atol: float) -> bool:
        examples = [replace(each, rtol=rtol, atol=atol) for each in checks.examples]
        pairs = zip(examples, outcomes, strict=True)
        return not any(each.compare != "rmse" and find_problem(each, got) for each, got in pairs)

    found = definitions({name: function}).values()
    places = [finding for each in found for finding in single_precision(each)]
    is_more_than_rounded = places and not is_within(2**-24, 1e-12)
    return places[:1] if is_more_than_rounded and is_within(1e-2, 1e-3) else []


def _quietly(experiment: Callable[[], list[Finding]]) -> list[Finding]:
    random_state = np.random.get_state()
    try:
        with (
            redirect_stdout(io.StringIO()),
            warnings.catch_warnings(action="ignore"),
            np.errstate(all="ignore"),
        ):
            return within(LAST_RESORT_SECONDS, experiment)
    except (Exception, TooLong):  # code that cannot be copied and run still gets its verdict
        return []
    finally:
        np.random.set_state(random_state)


def _experiment(
    found: dict[str, Definition], checks: Checks, outcomes: Sequence[Outcome]
) -> list[Finding]:
    # If it calls one earlier exercise, perhaps it should have called another.
    notebook = next(iter(found.values())).function.__globals__
    earlier = {name: notebook[name] for name in checks.uses if name in notebook}
    others = definitions(earlier) if found.keys() & earlier.keys() else {}
    bench = Workbench(found | others, suspects=found.keys() - checks.uses)
    search = Search(bench, checks, outcomes)
    if not search.is_steady:
        return [] if search.again.error else [Finding(Slip.UNSTEADY)]
    from_error = search.list_from_helper() or _explain(search.error, bench)
    if from_error and from_error[0].slip not in SYMPTOMS:
        return from_error
    return (
        search.other_inputs(alone=True)
        or search.small_edit()
        or search.other_inputs(alone=False)
        or from_error
    )


def _explain(error: Any, bench: Workbench) -> list[Finding]:
    """What Python's own message leaves out."""
    if isinstance(error, NameError) and error.name:
        return [Finding(Slip.UNDEFINED, error.name)]
    if not isinstance(error, ValueError | IndexError | TypeError) or not error.__traceback__:
        return []
    steps = [error.__traceback__]
    while steps[-1].tb_next:
        steps.append(steps[-1].tb_next)
    texts = {f"<{name}>": bench.texts[name] for name in bench.suspects}
    own = [each for each in steps if each.tb_frame.f_code.co_filename in texts]
    if not own:  # it returned something that is not plain data
        return []
    last = own[-1]
    frame = last.tb_frame
    line = texts[frame.f_code.co_filename].splitlines()[last.tb_lineno - 1]
    for name in re.findall(r"\b\w+\b(?!\()", line):
        if isinstance(frame.f_locals.get(name), Formula) and isinstance(error, TypeError):
            return [Finding(Slip.IS_A_FUNCTION, name)]
    if isinstance(error, TypeError):
        return []
    step = dis.opname[frame.f_code.co_code[last.tb_lasti]]
    # From Python 3.13, one step both compares and asks whether the result is true.
    tests = [each.offset for each in dis.get_instructions(frame.f_code) if "bool(" in each.argrepr]
    if "JUMP" in step or step in ("TO_BOOL", "UNARY_NOT") or last.tb_lasti in tests:
        return [Finding(Slip.ARRAY_AS_CONDITION)]
    arrays = {name: frame.f_locals.get(name) for name in re.findall(r"\w+", line)}
    shapes = [f"`{name}` is {a.shape}" for name, a in arrays.items() if isinstance(a, np.ndarray)]
    if shapes and isinstance(error, IndexError):
        return [Finding(Slip.PAST_THE_END, ", ".join(shapes))]
    if isinstance(error, np.linalg.LinAlgError) and "lstsq" not in line:
        return [Finding(Slip.NO_INVERSE, f"Here {', '.join(shapes)}." if shapes else "")]
    is_operator = step in ("BINARY_OP", "STORE_SUBSCR") or re.search(r"dot|stack|solve|lstsq", line)
    return [Finding(Slip.MISFIT, ", ".join(shapes))] if shapes and is_operator else []
