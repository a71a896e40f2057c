"""What the questions share: drawing small numbers, and writing them as TeX or code."""

from collections.abc import Iterable, Sequence
from random import Random
from textwrap import dedent

from lsq_grader.authoring.bank import require

Numbers = Sequence[float]

LOSS = r"$L(\theta) = \|y - X\theta\|^2$"


def integers(rng: Random, count: int, low: int, high: int) -> list[int]:
    return [rng.randint(low, high) for _ in range(count)]


def nonzero(rng: Random, count: int, size: int) -> list[int]:
    return [rng.choice([-1, 1]) * rng.randint(1, size) for _ in range(count)]


def increasing(rng: Random, count: int, low: int, high: int) -> list[int]:
    return sorted(rng.sample(range(low, high + 1), count))


def tidy(*values: float, places: int = 2) -> None:
    """Draw again unless each value is exact with so many decimal places."""
    require(all(abs(value - round(value, places)) < 1e-9 for value in values))


def dot(a: Numbers, b: Numbers) -> float:
    return sum(left * right for left, right in zip(a, b, strict=True))


def minus(a: Numbers, b: Numbers) -> list[float]:
    return [left - right for left, right in zip(a, b, strict=True)]


def times(a: Numbers, b: Numbers) -> list[float]:
    return [left * right for left, right in zip(a, b, strict=True)]


def mean(values: Numbers) -> float:
    return sum(values) / len(values)


def centred(values: Numbers) -> list[float]:
    middle = mean(values)
    return [value - middle for value in values]


def slope(x: Numbers, y: Numbers) -> float:
    return dot(centred(x), y) / dot(centred(x), centred(x))


def solve_two(matrix: Sequence[Numbers], right: Numbers) -> tuple[float, float]:
    (a, b), (c, d) = matrix
    determinant = a * d - b * c
    require(determinant)
    return (d * right[0] - b * right[1]) / determinant, (a * right[1] - c * right[0]) / determinant


def soft(z: float, threshold: float) -> float:
    return max(z - threshold, 0) + min(z + threshold, 0)


def num(value: float) -> str:
    """Without the last digits' rounding errors, and without a negative zero."""
    return f"{round(value, 9) + 0:.10g}"


def par(value: float) -> str:
    """In brackets if it is negative, to follow an operator."""
    return f"({num(value)})" if round(value, 9) < 0 else num(value)


def listed(values: Iterable[float]) -> str:
    return ", ".join(map(num, values))


def vec(values: Iterable[float]) -> str:
    return f"({listed(values)})"


def matrix(rows: Iterable[Numbers]) -> str:
    body = r" \\ ".join(" & ".join(map(num, row)) for row in rows)
    return rf"\begin{{pmatrix}} {body} \end{{pmatrix}}"


def frac(top: float | str, bottom: float | str) -> str:
    top, bottom = (each if isinstance(each, str) else num(each) for each in (top, bottom))
    return rf"\frac{{{top}}}{{{bottom}}}"


def added(values: Iterable[float]) -> str:
    return " + ".join(map(num, values)).replace("+ -", "- ")


def products(a: Numbers, b: Numbers) -> str:
    return " + ".join(rf"{par(left)} \cdot {par(right)}" for left, right in zip(a, b, strict=True))


def squares(values: Numbers) -> str:
    return added(times(values, values))


def combination(coefficients: Numbers, symbols: Sequence[str]) -> str:
    """Such as `2 - x + 3x^2`."""
    terms = [
        (num(value).removesuffix("1") if symbol and abs(value) == 1 else num(value)) + symbol
        for value, symbol in zip(coefficients, symbols, strict=True)
        if value
    ]
    return " + ".join(terms).replace("+ -", "- ") or "0"


def printed_by(code: str) -> str:
    return f"What number does this print? NumPy is `np`.\n\n```python\n{dedent(code).strip()}\n```"


def pairs(points: Iterable[Numbers]) -> str:
    return ", ".join(map(vec, points))
