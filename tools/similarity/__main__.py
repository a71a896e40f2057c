"""Print how the similarity list does on simulated classes, with and without planted copies."""

import argparse
import random
import sys
import time
from pathlib import Path

from lsq_grader.authoring.assignment import Assignment
from lsq_grader.core.course import Course
from lsq_grader.reports.similarity.evidence import suspicious_pairs
from lsq_grader.reports.similarity.work import AnswerText, Work, given_texts
from tools.similarity.classes import FIVE_COPIES, Disguise, Simulation

# The constants were chosen on labs 01, 04 and 07 and the quiz, with the seeds 0 and 1.
HELD_OUT = ["lab02", "lab03", "lab05", "lab06", "lab08", "lab09", "lab10"]
FIRST_SEED = 100


def listed(works: dict[str, Work], given: list[AnswerText]) -> list[frozenset[str]]:
    return [frozenset(each.students) for each in suspicious_pairs(works, given)]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--labs", nargs="+", default=HELD_OUT)
    parser.add_argument("--students", type=int, default=200)
    parser.add_argument("--classes", type=int, default=4)
    options = parser.parse_args()
    course = Course.open(Path.cwd())
    print("lab | most pairs without copies | top five right | code-only copies listed | seconds")
    missed = False
    for lab in map(course.find_lab, options.labs):
        simulation = Simulation(Assignment(course, lab).masters[0])
        given = list(given_texts(course, lab))
        most_honest = top_five = code_only = 0
        seconds = 0.0
        for seed in range(FIRST_SEED, FIRST_SEED + options.classes):
            chance = random.Random(f"{lab} {seed}")
            honest = simulation.honest_class(options.students, chance)
            start = time.process_time()
            most_honest = max(most_honest, len(listed(honest, given)))
            seconds = max(seconds, time.process_time() - start)

            works = dict(honest)
            planted = simulation.plant_copies(works, FIVE_COPIES, chance)
            top_five += set(listed(works, given)[:5]) == planted
            works = dict(honest)
            planted = simulation.plant_copies(works, [Disguise.OWN_PROSE] * 5, chance)
            code_only += len(planted.intersection(listed(works, given)))
        print(
            f"{lab} | {most_honest} | {top_five} of {options.classes} | "
            f"{code_only} of {5 * options.classes} | {seconds:.1f}"
        )
        missed |= most_honest > 2 or top_five < options.classes
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
