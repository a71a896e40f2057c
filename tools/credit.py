"""What do answers with one slip, two slips or no real work earn? `python -m tools.credit`

Run it in a clone. `blind_slips.txt` has a factory for each of some exercises, whose flags `a`, `b`
and `c` each switch on one slip. `blind_fishing.txt` has answers that do no real work.
"""

import runpy
from collections import Counter
from itertools import combinations
from pathlib import Path

from lsq_grader.authoring.loading import load_exercises
from lsq_grader.authoring.records import Exercise, Function
from lsq_grader.core.course import Course
from lsq_grader.grading.score.points import score_outcomes
from lsq_kit.calling import call


def share(exercise: Exercise, answer: Function) -> float:
    outcomes = [call(answer, example.inputs) for example in exercise.examples]
    return (score_outcomes(exercise, outcomes).points or 0) / exercise.points


def main() -> None:
    course = Course.open(Path.cwd())
    factories = runpy.run_path(str(Path(__file__).with_name("blind_slips.txt")))
    fishing = runpy.run_path(str(Path(__file__).with_name("blind_fishing.txt")))
    one_slip: list[float] = []
    two_slips: list[float] = []
    no_work: list[float] = []
    labs = [lab for lab in course.labs() if lab.startswith("lab")]
    for exercise in (each for lab in labs for each in load_exercises(course, lab)):
        if factory := factories.get(exercise.name):
            alone = {flag: share(exercise, factory(**{flag: True})) for flag in "abc"}
            one_slip += alone.values()
            partly_right = [flag for flag in alone if 0 < alone[flag] < 1]
            for first, second in combinations(partly_right, 2):
                two_slips.append(share(exercise, factory(**{first: True, second: True})))
        if exercise.name in fishing:
            no_work.append(share(exercise, fishing[exercise.name]))
    for name, shares in [("one slip", one_slip), ("two slips", two_slips), ("no work", no_work)]:
        counts = ", ".join(f"{n} earn {each:g}" for each, n in sorted(Counter(shares).items()))
        print(f"{name}, {len(shares)} answers: {counts}")


if __name__ == "__main__":
    main()
