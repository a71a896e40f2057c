"""A written question's rubric, and what becomes of a mark when the rubric changes."""

from collections.abc import Iterable, Mapping

from pydantic import BaseModel, Field

from lsq_grader.core.values import DECIMALS, total

MOST_ITEMS = 9  # one for each number key


class Item(BaseModel, frozen=True):
    points: float = Field(gt=0, allow_inf_nan=False)
    text: str


Rubric = tuple[Item, ...]
# An item is known by its first wording. This leads there from each that a person has vouched for.
Identities = Mapping[str, str]
Origins = tuple[int | None, ...]  # each item's position in an earlier rubric, or None if it is new


def points_of(items: Iterable[Item]) -> float:
    return total(item.points for item in items)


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
        return round(self.points - points_of(self.rubric[tick] for tick in self.ticks), DECIMALS)

    def origins(self, rubric: Rubric, identities: Identities) -> Origins:
        """Where each item of today's rubric was in this one. Likeness and position play no part."""
        if rubric == self.rubric:
            return tuple(range(len(rubric)))

        def origin(item: Item) -> int | None:
            for name in (str, lambda text: identities.get(text, text)):
                then, now = ([name(each.text) for each in one] for one in (self.rubric, rubric))
                if then.count(name(item.text)) == now.count(name(item.text)) == 1:
                    return then.index(name(item.text))
            return None

        return tuple(map(origin, rubric))

    def ticks_among(self, origins: Origins) -> tuple[int, ...]:
        return tuple(now for now, before in enumerate(origins) if before in self.ticks)

    def under(self, rubric: Rubric, out_of: float, origins: Origins) -> "Award | None":
        """The same judgement under today's rubric, or None if a person has to look again."""
        if out_of == 0:
            return Award(points=0, out_of=0)
        if not self.rubric or self.rubric == rubric:
            return self if self.out_of == out_of and 0 <= self.points <= out_of else None
        # Nobody has been judged on an item that is new.
        if not rubric or None in origins:
            return None
        ticks = self.ticks_among(origins)
        points = round(points_of(rubric[tick] for tick in ticks) + self.adjustment, DECIMALS)
        award = Award(points=points, out_of=points_of(rubric), rubric=rubric, ticks=ticks)
        return award if 0 <= points <= award.out_of else None
