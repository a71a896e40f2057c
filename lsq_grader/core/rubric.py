"""A written question's rubric, and what becomes of a mark when the rubric changes."""

from collections.abc import Iterable

from pydantic import BaseModel, Field
from rapidfuzz import fuzz

MOST_ITEMS = 9  # one for each number key
REWORDED = 75  # how alike two wordings of one item are at least, out of 100


class Item(BaseModel, frozen=True):
    points: float = Field(gt=0, allow_inf_nan=False)
    text: str


Rubric = tuple[Item, ...]


def points_of(items: Iterable[Item]) -> float:
    return round(sum(item.points for item in items), 2)


class Award(BaseModel, frozen=True):
    """Points, with the rubric as the marker saw it. A plain number has no rubric."""

    points: float = Field(allow_inf_nan=False)
    out_of: float
    rubric: Rubric = ()
    ticks: tuple[int, ...] = ()  # positions in the rubric

    @property
    def adjustment(self) -> float:
        """What the marker gave beyond the ticked items."""
        if not self.rubric:
            return 0.0
        return round(self.points - points_of(self.rubric[tick] for tick in self.ticks), 2)

    def under(self, rubric: Rubric, out_of: float) -> "Award | None":
        """The same judgement under today's rubric, or None if a person has to look again."""
        if out_of == 0:
            return Award(points=0, out_of=0)
        if not self.rubric or self.rubric == rubric:
            return self if self.out_of == out_of and 0 <= self.points <= out_of else None
        origins = origins_of(rubric, self.rubric)
        return self.moved_to(rubric, origins) if rubric and None not in origins else None

    def moved_to(self, rubric: Rubric, origins: list[int | None]) -> "Award | None":
        """`origins` gives each item's earlier position. None if the points leave the range."""
        ticks = tuple(now for now, before in enumerate(origins) if before in self.ticks)
        points = round(points_of(rubric[tick] for tick in ticks) + self.adjustment, 2)
        if not 0 <= points <= points_of(rubric):
            return None
        return Award(points=points, out_of=points_of(rubric), rubric=rubric, ticks=ticks)


def origins_of(rubric: Rubric, earlier: Rubric) -> list[int | None]:
    """Each item's position in the earlier rubric, or None for an item that is new."""
    likeness = {
        (now, before): fuzz.ratio(item.text, old.text)
        for now, item in enumerate(rubric)
        for before, old in enumerate(earlier)
    }
    origins: list[int | None] = [None] * len(rubric)
    for now, before in sorted(likeness, key=lambda pair: -likeness[pair]):
        is_free = origins[now] is None and before not in origins
        if is_free and likeness[now, before] >= REWORDED:
            origins[now] = before
    # Where an item has gone and another was reworded, the two may have been merged.
    if len(rubric) < len(earlier):
        texts = {old.text for old in earlier}
        return [
            at if item.text in texts else None for at, item in zip(origins, rubric, strict=True)
        ]
    return origins
