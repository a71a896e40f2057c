"""Does the checker judge these derivations as their author does? `python -m tools.workings FILE`

Run it in a course folder. FILE has a heading line above each working:

    ### ridge: valid
    ### ridge: line 3
    ### ridge: earns 0

`valid` has to earn full marks. `line N` names the first wrong line, counting as `check` does:
without blank lines and comments. `earns S` gives the share of the points, and may follow `line N,`.
Any other words in the heading are a note. Only disagreements are printed, unless you add `--all`.
"""

import argparse
import re
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from textwrap import indent

from lsq_grader.authoring.derivations import Derivation
from lsq_grader.authoring.loading import load_exercises
from lsq_grader.core.course import Course
from lsq_grader.core.errors import CourseError
from lsq_kit.derivations import Judgement, Problem, judge

HEADING = re.compile(r"^### *(\w+) *: *((?:valid|line \d+|earns [\d.]+).*)\n", re.M)


@dataclass(frozen=True)
class Working:
    problem: str
    label: str
    text: str

    def agrees_with(self, judgement: Judgement) -> bool:
        line, share = (
            re.match(r"line (\d+)", self.label),
            re.search(r"earns (\d+\.?\d*)", self.label),
        )
        wrong = judgement.first_wrong
        if self.label.startswith("valid"):
            return judgement.share == 1
        if share and abs(judgement.share - float(share[1])) > 0.01:
            return False
        return (wrong.number if wrong else 0) == (int(line[1]) if line else 0)


def read_workings(path: Path) -> list[Working]:
    text = path.read_text(encoding="utf-8-sig")
    _, *fields = HEADING.split(text)
    if not fields or len(fields) != 3 * len(re.findall("^###", text, re.M)):
        raise CourseError(f"In {path}, each heading has to read like `### ridge: line 3`.")
    return [Working(*fields[start : start + 3]) for start in range(0, len(fields), 3)]


def problems_of(course: Course) -> dict[str, Problem]:
    records = load_exercises(course, "derivations")
    return {each.name: each.problem for each in records if isinstance(each, Derivation)}


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("file", type=Path)
    parser.add_argument("--all", action="store_true", help="print every judgement")
    options = parser.parse_args()
    problems, workings = problems_of(Course.open(Path.cwd())), read_workings(options.file)
    if unknown := {each.problem for each in workings} - problems.keys():
        raise CourseError(f"There is no derivation named {', '.join(sorted(unknown))}.")
    agreed, seconds = [], []
    for working in workings:
        start = time.process_time()
        # A new copy each time, as in `check`, so that the time includes drawing the numbers.
        judgement = judge(Problem.from_plain(problems[working.problem].to_plain()), working.text)
        seconds.append(time.process_time() - start)
        agreed.append(working.agrees_with(judgement))
        if options.all or not agreed[-1]:
            wrong = judgement.first_wrong
            said = [str(wrong.fault), *wrong.quoted] if wrong else [judgement.still_to_do]
            print(f"### {working.problem}: {working.label}{'' if agreed[-1] else '  DISAGREES'}")
            print(indent("\n".join([f"earns {judgement.share:.2f}. {said[0]}", *said[1:]]), "    "))
    for kind, is_valid in {"valid": True, "other": False}.items():
        pairs = zip(workings, agreed, strict=True)
        rows = [agrees for each, agrees in pairs if each.label.startswith("valid") == is_valid]
        print(f"{sum(rows)} of {len(rows)} {kind} workings are judged as labelled.")
    print(f"Processor time: mean {sum(seconds) / len(seconds):.3f} s, most {max(seconds):.3f} s.")
    return 0 if all(agreed) else 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (CourseError, OSError, UnicodeError) as error:
        print(error, file=sys.stderr)
        sys.exit(2)
