"""Name the slip in a wrong line, by finding one small edit that would make it right."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from enum import Enum
from itertools import combinations, islice

from lsq_kit.derivations.notation import Node, Sides

MOST_EDITS = 400
IDENTITY = Node("name", text="I")


class Cause(Enum):
    """Each value is the message. If several would explain a line, the first is given."""

    NOT_REVERSED = "The transpose or the inverse of a product reverses the order of its factors."
    COMMUTED = "Factors have changed places. In a product with `@`, their order matters."
    SIGN = "A sign is wrong."
    TRANSPOSE = "A transpose is missing, or there is one too many."
    OPERATOR = "`*` and `@` are confused: `*` works entry by entry."
    IDENTITY = "Which matrix acts as that number does?"
    FACTOR = "A factor has been lost or gained."
    TERM = "A term has been lost or gained."


Edit = tuple[Cause, Node]


def find_cause(
    sides: Sides, above: Sides, numbers: Sequence[Node], is_right: Callable[[Sides], bool]
) -> Cause | None:
    """`numbers` are the factors that may have been lost, and `above` has the terms that may."""
    edits = [
        (cause, (*sides[:at], edited, *sides[at + 1 :]))
        for at, side in enumerate(sides)
        for cause, edited in islice(_edits(side, numbers), MOST_EDITS)
    ]
    for term in (term for side in above for term in side.terms()):
        pieces = [term, *(piece for cause, piece in _edits(term, []) if cause is Cause.TERM)]
        longer = (Node(sign, (sides[-1], piece)) for piece in pieces for sign in "+-")
        edits += [(Cause.TERM, (*sides[:-1], last)) for last in longer]
    edits.sort(key=lambda edit: list(Cause).index(edit[0]))
    return next((cause for cause, edited in edits[:MOST_EDITS] if is_right(edited)), None)


def _edits(node: Node, numbers: Sequence[Node], parent: str = "") -> Iterator[Edit]:
    kind, parts = node.kind, node.parts
    if parent not in ("*", "@", "T", "negative"):  # or the same edit is made further up
        yield Cause.SIGN, Node("negative", (node,))
        yield from ((Cause.FACTOR, Node(by, (node, each))) for each in numbers for by in "*/")
    if kind in ("+", "-"):
        yield from ((Cause.TERM, part) for part in parts)
        yield Cause.IDENTITY, Node(kind, (Node("*", (parts[0], IDENTITY)), parts[1]))
        yield Cause.IDENTITY, Node(kind, (parts[0], Node("*", (parts[1], IDENTITY))))
    if kind in ("*", "@"):
        yield Cause.OPERATOR, Node("*" if kind == "@" else "@", parts)
    if kind == "@" and parent != "@":
        yield from _reorderings(_chain(node))
    if kind == "name":
        yield Cause.TRANSPOSE, Node("T", (node,))
        return
    for at, part in enumerate(parts):
        for cause, edited in _edits(part, numbers, kind):
            yield cause, replace(node, parts=(*parts[:at], edited, *parts[at + 1 :]))


def _chain(node: Node) -> list[Node]:
    return [each for part in node.parts for each in _chain(part)] if node.kind == "@" else [node]


def _reorderings(factors: list[Node]) -> Iterator[Edit]:
    """Each way to exchange two neighbouring runs of factors."""
    for first, middle, end in combinations(range(len(factors) + 1), 3):
        moved = factors[middle:end] + factors[first:middle]
        product, *others = factors[:first] + moved + factors[end:]
        for factor in others:
            product = Node("@", (product, factor))
        outermost = {(each.parts[1] if each.kind == "*" else each).kind for each in moved}
        yield Cause.NOT_REVERSED if outermost in ({"T"}, {"inv"}) else Cause.COMMUTED, product
