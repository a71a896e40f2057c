"""Judge a working: which lines follow, which waypoints they reach, and what that earns.

Every line is treated as an equation. An expression says "the start's value equals this", and an
equation has to have the start's solution and no other.
"""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import combinations

import numpy as np

from lsq_kit.derivations.arithmetic import Values, evaluate
from lsq_kit.derivations.causes import Cause, find_cause
from lsq_kit.derivations.equations import Calculator, Exhausted
from lsq_kit.derivations.notation import LONGEST_LINE, TWO, ZERO, Fault, Node, Sides, read
from lsq_kit.derivations.problem import Problem

LONGEST_WORKING = 10_000  # characters
MOST_LINES = 40
VALUE = Node("name", text="the value")  # of an expression, which no student can type
# A line may open with an arrow, and then with `=` or `name =`.
_OPENING = re.compile(r"(<?=+>|<?->|[⇒⇔⟹⟺])?\s*((?P<name>[A-Za-z_]\w*)?\s*(?P<equals>==?))?")


@dataclass
class Line:
    number: int
    text: str
    sides: Sides = ()  # none, if it cannot be read
    continues: bool = False  # it starts with an equals sign
    fault: Fault | None = None
    forms: set[int] = field(default_factory=set)  # the waypoints whose form it has

    @property
    def quoted(self) -> list[str]:
        """As it was typed, with a mark under a typing error."""
        heading = f"line {self.number}: "
        column = self.fault.column if self.fault else None
        pointer = [] if column is None else [" " * (len(heading) + column) + "^"]
        return [heading + self.text[:LONGEST_LINE].replace("\t", " "), *pointer]


@dataclass(frozen=True)
class Judgement:
    problem: Problem
    lines: list[Line]
    slips: int

    @property
    def first_wrong(self) -> Line | None:
        return next((line for line in self.lines if line.fault), None)

    @property
    def reached(self) -> set[int]:
        """Waypoints count up to the first that was left out. A small slip leaves none out."""
        tried = {at for line in self.lines for at in line.forms}
        first_gap = min(set(range(len(self.problem.waypoints) + 1)) - tried)
        return {at for line in self.lines if not line.fault for at in line.forms if at < first_gap}

    @property
    def share(self) -> float:
        """A slip costs one waypoint's share, which may be that of the waypoint that it spoilt."""
        total = len(self.problem.waypoints)
        return max(min(len(self.reached), total - self.slips), 0) / total

    @property
    def tally(self) -> str:
        reached = f"{len(self.reached)} of {len(self.problem.waypoints)}"
        return f"waypoints and goal that count: {reached}. Slips: {self.slips}"

    @property
    def still_to_do(self) -> str:
        """The first waypoint that no line has reached, in words."""
        for at, waypoint in enumerate(self.problem.waypoints):
            if not any(at in line.forms and not line.fault for line in self.lines):
                return f"Not reached ({self.problem.title(at)}): {waypoint.words}."
        return ""


def judge(problem: Problem, working: str) -> Judgement:
    texts = [line.partition("#")[0].strip() for line in working[:LONGEST_WORKING].split("\n")]
    lines = [Line(number, text) for number, text in enumerate(filter(None, texts), start=1)]
    if len(working) > LONGEST_WORKING or len(lines) > MOST_LINES:
        limits = f"{MOST_LINES} lines and {LONGEST_WORKING:,} characters"
        return Judgement(problem, [Line(1, "", fault=Fault(f"The limit is {limits}."))], 1)
    with np.errstate(all="ignore"):
        marker = _Marker(problem)
        for line in lines:
            try:
                marker.mark(line, lines[line.number :])
            except Exhausted:
                line.fault = Fault("The working takes too long to check. Make it shorter.")
                return Judgement(problem, lines[: line.number], marker.slips + 1)
    return Judgement(problem, lines, marker.slips)


class _Marker:
    """Goes down a working as a person would, and follows it through a slip."""

    def __init__(self, problem: Problem) -> None:
        self.problem, self.names, self.calculator = problem, dict(problem.names), Calculator()
        self.above, self.above_is_wrong = read(problem.start, self.names), False
        self.free, solved = problem.samples
        self.true = solved if problem.unknown else self._meaning(self.above)
        self.slips = 0
        # Since the last true line: what the wrong one would make true, and the kind of its slip.
        self.carried: list[Values] = []
        self.cause: Cause | None = None

    def mark(self, line: Line, later: list[Line]) -> None:
        sides: Sides = ()
        try:
            is_definition = self._read(line, later)
            sides = line.sides
            if line.continues and self.problem.unknown:
                sides = (self.above[0], self.above[-1], *sides)
            if not is_definition:
                self._judge(line, sides)
        except Fault as fault:
            line.fault = fault
            self._follow_slip(line, sides)
        # Wrong lines in a row are one slip, since each may only repeat it.
        self.slips += bool(line.fault) and not self.above_is_wrong
        self.above, self.above_is_wrong = sides or self.above, bool(line.fault)

    def _read(self, line: Line, later: list[Line]) -> bool:
        """Fill in the line's sides. Return whether it gives a formula a name of its own."""
        opening = _OPENING.match(line.text)
        assert opening
        name, first = opening["name"], opening.end()
        line.continues = bool(opening["equals"]) and not name
        is_definition = False
        # A size's second spelling, such as `d` for `p`, is not listed, so a student may take it.
        if name and (
            name not in self.names or self.problem.short.get(name) in self.problem.sizes[0]
        ):
            # Before an expression, a name that no formula uses is only a label for the line.
            use = rf"\b{name}\b" if self.problem.unknown else rf"(?!^{name}\s*=)\b{name}\b"
            is_definition = any(re.search(use, each.text) for each in later)
        if name and not is_definition and (name in self.names or self.problem.unknown):
            first = opening.start("name")
        line.sides = read(line.text, self.names, first)
        if is_definition:
            self.names[name] = Node("name", line.sides[:1], name)
            line.sides = (self.names[name], *line.sides)
            if not self.calculator.holds(line.sides, self.free):
                raise Fault("The sides of this line are not equal.")
        return is_definition

    def _judge(self, line: Line, sides: Sides) -> None:
        if self.problem.unknown and len(sides) < 2:
            raise Fault("In this problem each line is an equation, so it needs an `=`.")
        if not (fault := self._fault(sides, self.true)):
            self.carried, self.cause, line.forms = [], None, self._forms(sides)
        elif self.carried and not self._fault(sides, self.carried):
            line.forms = self._forms(sides) if self.cause else set()
        elif not self._is_remark(line, sides):
            raise fault

    def _fault(self, sides: Sides, samples: list[Values]) -> Fault | None:
        unknown = self.problem.unknown
        try:
            if not self.calculator.holds(self._claim(sides), samples):
                relation = "have the same solutions as" if unknown else "equal"
                return Fault(f"It does not {relation} the line above.")
        except Fault as fault:
            return fault
        if not unknown:
            return None
        if self._holds(sides, self.free):
            return Fault(f"It holds for every `{unknown}`, so the equation has been lost.")
        if any(self._has_another_solution(sides, each) for each in samples[:2]):
            return Fault("It has solutions that the line above lacks: this step cannot be undone.")
        # Half the gradient is zero where the gradient is, but it is not the gradient.
        if sides[0].kind == "grad" and self._holds((sides[0], ZERO), samples):
            states_zero = self._holds((sides[1], ZERO), self.free)
            if not states_zero and not self._holds(sides[:2], self.free):
                return Fault("What follows the `=` is not this gradient.")
        return None

    def _claim(self, sides: Sides) -> Sides:
        return sides if self.problem.unknown else (VALUE, *sides)

    def _holds(self, sides: Sides, samples: list[Values]) -> bool:
        with suppress(Fault):
            return self.calculator.holds(sides, samples)
        return False

    def _has_another_solution(self, sides: Sides, known: Values) -> bool:
        problem = self.problem
        system = [sides, *problem.equations_of_facts]
        for start in (0.0, 30.0, -30.0):
            guess = known | {problem.unknown: np.full(known[problem.unknown].shape, start)}
            other = self.calculator.solve(system, problem.unknowns, guess, known)
            if other and problem.allows(other):
                return True
        return False

    def _is_remark(self, line: Line, sides: Sides) -> bool:
        """A true statement on the side. Among equations, it has to say what one symbol is."""
        if unknown := self.problem.unknown:
            subject = sides[0]
            is_symbol = subject.kind in ("name", "grad", "abs", "sign") and subject.text != unknown
            return is_symbol and subject != sides[-1] and self._holds(sides, self.free)
        sides = (self.above[-1], *sides) if line.continues else sides
        return len(sides) > 1 and self._holds(sides, self.free)

    def _forms(self, sides: Sides) -> set[int]:
        """A line with the goal's form is no waypoint as well, or a jump would reach them all."""
        statements: list[Sides] = [(side,) for side in sides]
        if self.problem.unknown:
            statements = [s for s in combinations(sides, 2) if not self._holds(s, self.free)]
        waypoints, found = self.problem.waypoints, set()
        for statement in statements:
            forms = {at for at, each in enumerate(waypoints) if each.fits(statement, self.problem)}
            found |= forms & {len(waypoints) - 1} or forms
        return found

    def _follow_slip(self, line: Line, sides: Sides) -> None:
        if len(self._claim(sides)) < 2 or self.slips > len(self.problem.waypoints):
            return
        samples = self.carried or self.true
        symbols = [name for name, shape in self.problem.shapes.items() if not shape]
        numbers = [TWO, *(self.names[name] for name in [*self.problem.sizes[0], *symbols])]

        def is_right(edited: Sides) -> bool:
            return not self._fault(edited, samples)

        only_gains_solutions = self._holds(self._claim(sides), samples)
        cause = None if only_gains_solutions else find_cause(sides, self.above, numbers, is_right)
        if cause:
            # A line whose shapes do not fit has no value to follow, but its slip can be repeated.
            is_repeated = cause is self.cause and not self.carried
            line.fault = None if is_repeated else Fault(f"{line.fault} {cause.value}")
            line.forms = self._forms(sides)
        self.cause = cause if self.cause or not self.carried else None
        self.carried = []
        with suppress(Fault):
            self.carried = [] if only_gains_solutions else self._meaning(sides)

    def _meaning(self, sides: Sides) -> list[Values]:
        """The samples with the line's own value or solution put in, if it has one."""
        if not self.problem.unknown:
            return [values | {VALUE.text: evaluate(sides[-1], values)} for values in self.free]
        system = [(sides[0], sides[-1]), *self.problem.equations_of_facts]
        found = []
        for values in self.true:
            if not (solution := self.calculator.solve(system, self.problem.unknowns, values)):
                return []
            found.append(solution)
        return found
