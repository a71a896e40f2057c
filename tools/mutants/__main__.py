"""Do wrong answers that nobody listed lose points? `python -m tools.mutants [LAB...]`

Run it in a course folder, on Linux or macOS. Without arguments it tries every `lab*`.

Each solution, with its helpers, is changed in one place at a time (`mutation.py`), and each
mutant is judged by the grader's comparison. The figure is the share of behaviour-changing mutants
that lose points. The exit status is 1 if that is under 95% for any lab.

A mutant that keeps full marks is excluded as equivalent only if it also agrees with the solution
on every probe (`probes.py`). Probes are the cases' inputs perturbed, shifted, rescaled,
sign-flipped, rounded, shuffled and shortened, from a fixed seed. A probe is kept if the checked
solution accepts it and all the record's alternatives agree with the solution on it. That stands in
for preconditions that only the docstring states, such as orthonormal columns. Agreement is to six
digits, or to the case's tolerance where the right answers themselves differ by more. It is evidence
of equivalence and no proof, so `--excluded` lists those mutants for reading.

A further figure is the share of the same mutants that the self-check catches with its public
examples alone, which has to be 97% over all labs. `--quick` lists those that it misses and leaves
out the probes, so it counts only the mutants that lose points.

Crashes are easy to catch, so a second figure leaves out the mutants whose first failure is an
exception or an overrun of time or memory. An `if ...: raise` that no case reaches guards against
input that the lab does not grade: no mutants are made inside it.
"""

import argparse
import multiprocessing
import os
import resource
import signal
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from enum import StrEnum
from functools import partial
from pathlib import Path
from textwrap import indent
from typing import Any

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # idle threads would use up the time limit

import numpy as np
import psutil

from lsq_grader.authoring.function_source import cell_source
from lsq_grader.authoring.loading import load_exercises
from lsq_grader.authoring.records import Exercise
from lsq_grader.core.course import Course
from lsq_grader.core.errors import CourseError
from lsq_kit.calling import Outcome, call
from lsq_kit.compare import Example, find_problem
from tools.mutants.mutation import Mutant, mutants_of
from tools.mutants.probes import probes_for

REQUIRED_PERCENT = 95
REQUIRED_PUBLIC_PERCENT = 97
CALL_SECONDS = 0.5
EXTRA_BYTES = 1_000_000_000

Function = Callable[..., Any]


class Verdict(StrEnum):
    WRONG = "loses points for a wrong result"
    CRASHED = "loses points for a crash"
    SURVIVED = "keeps full marks, but differs from the solution"
    EXCLUDED = "keeps full marks, and agrees with the solution on every probe"


@dataclass(frozen=True)
class Finding:
    exercise: str
    mutant: Mutant
    verdict: Verdict
    evidence: str = ""

    @property
    def fails_the_self_check(self) -> bool:
        return self.verdict in (Verdict.WRONG, Verdict.CRASHED) and not self.evidence


def examine_lab(course: Course, lab: str, quick: bool) -> list[Finding]:
    """The verdicts for a whole lab, with its exercises shared among the processor's cores."""
    positions = []
    for position, exercise in enumerate(load_exercises(course, lab)):
        if all(example.compare == "rmse" for example in exercise.examples):
            print(f"{exercise.name} is skipped: any model that is accurate enough is right.")
        else:
            positions.append(position)
    # A process that is started afresh cannot import a package's `__main__`.
    with ProcessPoolExecutor(mp_context=multiprocessing.get_context("fork")) as pool:
        results = pool.map(partial(_examine_at, course.root, lab, quick), positions)
        return [found for findings in results for found in findings]


def _examine_at(root: Path, lab: str, quick: bool, position: int) -> list[Finding]:
    # Records hold functions that cannot be pickled, so each worker loads its own.
    exercises = load_exercises(Course.open(root), lab)
    return list(examine(exercises[position], exercises, quick))


def examine(exercise: Exercise, lab: Sequence[Exercise], quick: bool) -> Iterator[Finding]:
    """The verdict on each mutant of one of the lab's exercises."""
    names = [each.name for each in lab]
    notebook: dict[str, Any] = {"np": np, "__name__": "notebook"}
    for each in lab:
        exec(cell_source(each.solution, available=names), notebook)
    probes = [] if quick else probes_for(exercise)

    def run(job: Callable[[Function], str], source: str) -> str | None:
        namespace = dict(notebook)
        exec(source, namespace)
        return _in_child(partial(job, namespace[exercise.name]))

    def loss(source: str, cases: int | None = None) -> str:
        result = run(partial(_loss, exercise, cases), source)
        return Verdict.CRASHED if result is None else result

    solution = cell_source(exercise.solution, available=names)
    if loss(solution):
        raise CourseError(f"The solution {exercise.name} fails its cases, or is too slow on one.")
    for mutant in mutants_of(solution, still_passes=lambda source: not loss(source)):
        if verdict := loss(mutant.source, len(exercise.public)):
            yield Finding(exercise.name, mutant, Verdict(verdict))
        elif verdict := loss(mutant.source):
            yield Finding(exercise.name, mutant, Verdict(verdict), "it passes the self-check")
        elif quick:
            yield Finding(exercise.name, mutant, Verdict.EXCLUDED, "it was not probed")
        elif not probes:
            yield Finding(exercise.name, mutant, Verdict.SURVIVED, "there is no valid probe")
        elif (difference := run(partial(_difference, probes), mutant.source)) == "":
            yield Finding(exercise.name, mutant, Verdict.EXCLUDED, f"{len(probes)} probes agree")
        else:
            evidence = difference or "it runs out of time on a probe"
            yield Finding(exercise.name, mutant, Verdict.SURVIVED, evidence)


def _loss(exercise: Exercise, cases: int | None, function: Function) -> str:
    """How the function fails one of the first `cases`, if it does. Any failure costs points."""
    for example in exercise.examples[:cases]:
        outcome = _timed_call(function, example, exercise.off_limits)
        if find_problem(example, outcome):
            return Verdict.CRASHED if outcome.error else Verdict.WRONG
    return ""


def _difference(probes: Sequence[Example], function: Function) -> str:
    for probe in probes:
        if problem := find_problem(probe, _timed_call(function, probe)):
            return f"{problem.summary} on the probe “{probe.name}”"
    return ""


def _timed_call(function: Function, example: Example, forbidden: Sequence[str] = ()) -> Outcome:
    # The signal has no handler, so it ends the process even in the middle of a LAPACK routine.
    signal.setitimer(signal.ITIMER_VIRTUAL, CALL_SECONDS)
    return call(function, example.inputs, forbidden)


def _in_child(job: Callable[[], str]) -> str | None:
    """The result of `job`, from a silent process with limited memory, or None if that died."""
    reading, writing = os.pipe()
    if (child := os.fork()) == 0:
        try:
            for stream in (1, 2):
                os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
            if sys.platform == "linux":
                limit = psutil.Process().memory_info().vms + EXTRA_BYTES
                resource.setrlimit(resource.RLIMIT_AS, (limit, limit))
            os.write(writing, job().encode())
            os._exit(0)
        finally:
            os._exit(1)
    os.close(writing)
    with open(reading, encoding="utf-8") as pipe:
        result = pipe.read()
    return result if os.waitpid(child, 0)[1] == 0 else None


def summarise(name: str, findings: Sequence[Finding]) -> bool:
    """Print the figures, and say whether they are good enough."""
    count = Counter(finding.verdict for finding in findings)
    wrong, survived = count[Verdict.WRONG], count[Verdict.SURVIVED]
    losing, caught = wrong + count[Verdict.CRASHED], _caught(findings)
    print(
        f"{name}: {len(findings)} mutants, {count[Verdict.EXCLUDED]} excluded as equivalent, "
        f"{losing + survived} change behaviour, {losing} lose points "
        f"({_percent(losing, losing + survived)}); "
        f"without crashes {wrong} of {wrong + survived} ({_percent(wrong, wrong + survived)}); "
        f"the self-check catches {caught} ({_percent(caught, losing + survived)})",
        flush=True,
    )
    return 100 * losing >= REQUIRED_PERCENT * (losing + survived)


def _caught(findings: Sequence[Finding]) -> int:
    return sum(finding.fails_the_self_check for finding in findings)


def _percent(part: int, whole: int) -> str:
    return f"{part / whole:.1%}" if whole else "none to count"


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("labs", nargs="*", metavar="LAB")
    parser.add_argument("--excluded", action="store_true", help="list the excluded mutants too")
    parser.add_argument("--quick", action="store_true", help="list what the self-check misses")
    options = parser.parse_args()
    listed = [Verdict.SURVIVED, Verdict.EXCLUDED] if options.excluded else [Verdict.SURVIVED]

    course = Course.open(Path.cwd())
    labs = [course.find_lab(prefix) for prefix in options.labs]
    everything: list[Finding] = []
    good_enough = []
    for lab in labs or [lab for lab in course.labs() if lab.startswith("lab")]:
        findings = examine_lab(course, lab, options.quick)
        good_enough.append(summarise(lab, findings))
        for found in findings:
            is_missed = found.verdict is not Verdict.EXCLUDED and not found.fails_the_self_check
            if found.verdict in listed or (options.quick and is_missed):
                print(f"  {found.verdict.name.lower()} in {found.exercise}: {found.evidence}")
                print(indent(found.mutant.change, "    "))
        everything += findings
    if not everything:
        raise CourseError("There are no exercise records to mutate.")
    summarise("total", everything)
    print("Guards that raise on input which no case tries are not mutated, and not counted.")
    changing = sum(found.verdict is not Verdict.EXCLUDED for found in everything)
    if not options.labs:
        good_enough.append(100 * _caught(everything) >= REQUIRED_PUBLIC_PERCENT * changing)
    return 0 if all(good_enough) else 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except CourseError as error:
        print(error, file=sys.stderr)
        sys.exit(2)
