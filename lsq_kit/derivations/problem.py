"""What a derivation asks for: a start, and the forms of the lines to reach. It holds no answer."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, asdict, dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np

from lsq_kit.derivations.arithmetic import ANY_SIZE, Values
from lsq_kit.derivations.equations import Calculator
from lsq_kit.derivations.notation import Fault, Node, Sides, read

SAMPLES = 6
TALL = ({"N": 7, "p": 3}, {"N": 5, "p": 2}, {"N": 9, "p": 4})


@dataclass(frozen=True)
class Waypoint:
    """The form of a line. Limits are on how often a name or a function occurs, or on the number
    of "terms", of "bracketed sums", or of "divisions" by anything but a number or a size.
    """

    words: str
    _: KW_ONLY
    without: Sequence[str] = ()
    at_most: Mapping[str, int] = field(default_factory=dict)
    at_least: Mapping[str, int] = field(default_factory=dict)
    # Whether the unknown occurs just once: as a whole side, or in a side that is one product.
    unknown: Literal["anywhere", "in a product", "alone"] = "anywhere"

    def fits(self, sides: Sides, problem: "Problem") -> bool:
        counts = _counts(sides, problem)
        limits = {**dict.fromkeys(self.without, 0), **self.at_most}
        if any(counts[what] > limit for what, limit in limits.items()):
            return False
        if any(counts[what] < limit for what, limit in self.at_least.items()):
            return False
        if self.unknown == "anywhere":
            return True
        unknown = problem.names[problem.unknown]
        own, other = sorted(sides, key=lambda side: unknown not in side.walk())
        if self.unknown == "alone":
            return counts[unknown.text] == 1 and own in (unknown, Node("T", (unknown,)))
        return counts[unknown.text] == 1 and len(own.terms()) == 1 and bool(other.terms())


@dataclass(frozen=True)
class Problem:
    start: str  # an expression, or an equation that has one solution
    shapes: Mapping[str, str]  # of each symbol, such as "N p", "N", or "" for a number
    _: KW_ONLY
    waypoints: Sequence[Waypoint] = ()  # the last is the goal
    unknown: str = ""  # of an equation
    short: Mapping[str, str] = field(default_factory=dict)  # names for formulas or other names
    facts: Mapping[str, str] = field(default_factory=dict)  # for a symbol, the equation it solves
    signs: Mapping[str, int] = field(default_factory=dict)  # 1 or -1, where a symbol's is known
    sizes: Sequence[Mapping[str, int]] = TALL  # within each, all different and above 1

    @cached_property
    def names(self) -> dict[str, Node]:
        names = {name: Node("name", text=name) for name in [*self.shapes, *self.sizes[0], "I"]}
        for name, formula in self.short.items():
            names[name] = names.get(formula) or Node("name", read(formula, names), name)
        return names

    @cached_property
    def samples(self) -> tuple[list[Values], list[Values]]:
        """Random numbers that obey the facts, and the same with the start's solution put in."""
        chance, calculator = np.random.default_rng(1805), Calculator()
        start, facts = read(self.start, self.names), self.equations_of_facts
        free: list[Values] = []
        solved: list[Values] = []
        for _ in range(20 * SAMPLES):
            drawn = self._draw(self.sizes[len(free) % len(self.sizes)], chance)
            calculator.pairs(start, drawn)  # so that a fault in the start is named
            values = solution = (facts and calculator.solve(facts, [*self.facts], drawn)) or drawn
            if self.unknown:
                solution = calculator.solve([start, *facts], self.unknowns, values) or {}
            obeys_facts = all(calculator.holds(fact, [values]) for fact in facts)
            if solution and obeys_facts and self.allows(solution):
                free.append(values)
                solved.append(solution)
            if len(free) == SAMPLES:
                return free, solved
        raise Fault("The start and the facts seldom have a solution with the given signs.")

    @property
    def unknowns(self) -> list[str]:
        return [self.unknown, *self.facts]

    @cached_property
    def equations_of_facts(self) -> list[Sides]:
        return [read(fact, self.names) for fact in self.facts.values()]

    def title(self, waypoint: int) -> str:
        return "goal" if waypoint == len(self.waypoints) - 1 else f"waypoint {waypoint + 1}"

    def allows(self, values: Values) -> bool:
        return all(np.all(sign * values[name] > 1e-4) for name, sign in self.signs.items())

    def _draw(self, sizes: Mapping[str, int], chance: np.random.Generator) -> Values:
        values: Values = {**sizes, "I": np.ones(ANY_SIZE)}
        for name, axes in self.shapes.items():
            shape = [sizes[axis] for axis in axes.split()]
            sign = self.signs.get(name) or np.sign(chance.uniform(-1, 1.5, shape))
            values[name] = sign * chance.uniform(0.3, 2.5, shape)
        return values

    def as_markdown(self) -> str:
        items = [f"**Start:** `{self.start}`"]
        items += [
            f"**{self.title(at).capitalize()}:** {waypoint.words}."
            for at, waypoint in enumerate(self.waypoints)
        ]
        names = [f"`{name}`" for name in self.shapes]
        names += [
            f"`{name} = {text}`" for name, text in self.short.items() if text not in self.names
        ]
        return "\n".join(f"- {item}" for item in [*items, f"**Names:** {', '.join(names)}"])

    def to_plain(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_plain(cls, data: dict[str, Any]) -> "Problem":
        return replace(cls(**data), waypoints=[Waypoint(**each) for each in data["waypoints"]])


def _counts(sides: Sides, problem: Problem) -> Counter[str]:
    """A name for a formula counts as that formula, so that it hides nothing."""
    terms = [term for side in sides for term in side.terms()]
    nodes = [node for term in terms for node in term.walk()]
    counts = Counter(node.text if node.kind == "name" else node.kind for node in nodes)
    divisors = [node.parts[-1] for node in nodes if node.kind in ("/", "inv", "pinv")]
    counts["divisions"] = sum(any(n.text in problem.shapes for n in d.walk()) for d in divisors)
    counts["terms"], counts["bracketed sums"] = len(terms), counts["+"] + counts["-"]
    return counts
