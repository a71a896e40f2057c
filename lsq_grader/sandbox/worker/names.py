"""Remember what the notebook's names have stood for, so that it can be put back."""

import builtins
import copy
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np

from lsq_grader.sandbox.protocol import KEPT_DEFINITIONS


@dataclass
class _Definition:
    function: Callable[..., Any]
    names_at_check: dict[str, Any] | None = None  # the notebook's names when it was last checked


class Definitions:
    def __init__(self, namespace: dict[str, Any], names: Collection[str] = ()) -> None:
        self._namespace = namespace
        self._known: dict[str, list[_Definition]] = {name: [] for name in names}
        self._selected: dict[str, _Definition] = {}
        self.overflowed: set[str] = set()  # the names whose earliest functions were dropped

    def after_statement(self) -> None:
        for name, known in self._known.items():
            function = self._namespace.get(name)
            if callable(function) and not any(function is each.function for each in known):
                known.append(_Definition(function))
                if len(known) > KEPT_DEFINITIONS:
                    del known[0]
                    self.overflowed.add(name)

    def after_cell(self, test: str) -> None:
        """Note the names around a new function, and again if the cell is a test of it."""
        for name, known in self._known.items():
            for definition in known:
                tested = definition is known[-1] and f"({name})" in test
                if tested or definition.names_at_check is None:
                    definition.names_at_check = self._names()

    def _names(self) -> dict[str, Any]:
        return {
            name: value.copy() if type(value) in (dict, list) else value  # settings, perhaps
            for name, value in self._namespace.items()
            if name not in self._known
        }

    def count(self, name: str) -> int:
        return len(self._known[name])

    def select(self, name: str, index: int) -> None:
        self._selected[name] = self._known[name][index]
        self._namespace[name] = self._selected[name].function

    @contextmanager
    def as_checked(self, name: str) -> Iterator[None]:
        """Undo what later cells did to the names that this function may use, such as a helper's."""
        now, then = dict(self._namespace), self._selected[name].names_at_check or {}
        for shadowed in now.keys() & vars(builtins).keys():
            del self._namespace[shadowed]
        self._namespace.update(then)
        try:
            yield
        finally:
            self._namespace.clear()
            self._namespace.update(now)


class SharedData:
    def __init__(self, namespace: dict[str, Any], hidden: Collection[str] = ()) -> None:
        self._namespace = namespace
        self._copies = {
            name: (data, copy.copy(data))
            for name, data in namespace.items()
            if type(data) in (np.ndarray, list) and name not in hidden
        }

    def unchanged(self) -> list[str]:
        return [
            name
            for name, (data, before) in self._copies.items()
            if self._namespace.get(name) is data and _same(data, before)
        ]

    def restore(self, names: Collection[str]) -> list[str]:
        """Return those of the names that had changed."""
        changed = [
            name for name, pair in self._copies.items() if name in names and not _same(*pair)
        ]
        for data, before in (self._copies[name] for name in changed):
            if isinstance(data, list):
                data[:] = before
            elif data.size == before.size and data.flags.writeable:
                data.shape = before.shape
                data[...] = before
        return changed


def _same(data: Any, before: Any) -> bool:
    if isinstance(data, list):
        return list(map(id, data)) == list(map(id, before))
    return data.shape == before.shape and data.tobytes() == before.tobytes()
