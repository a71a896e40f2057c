"""Plain data: numbers, text, arrays, pandas tables and containers of them, written as JSON.

The self-check's examples are stored this way, and it is all that the grader accepts back from
a notebook. Unlike a pickle, reading it never runs code.
"""

import base64
import math
import numbers
import re
import sys
from collections.abc import Callable
from typing import Any

import numpy as np

MAX_ENTRIES = 200_000
MAX_DEPTH = 6
_DTYPES = {"b": "|b1", "i": "<i8", "u": "<i8", "f": "<f8"}
_COLUMN_TYPES = re.compile(r"bool(ean)?|u?int\d+|float\d+|str(ing)?|object|category", re.I)


class NotPlain(ValueError):
    """The value is not plain data. The message says what it is instead."""


class Formula:
    """A function that can be stored as text, for exercises that take a function as input."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._function: Callable[..., Any] = eval(text, {"np": np})

    def __call__(self, *args: Any) -> Any:
        return self._function(*args)

    def __repr__(self) -> str:
        return self.text


def is_table(value: Any) -> bool:
    """A DataFrame or a Series. Nobody has one until pandas is imported, so NumPy is enough."""
    pandas = sys.modules.get("pandas")
    return isinstance(value, (getattr(pandas, "DataFrame", ()), getattr(pandas, "Series", ())))


def columns_of(table: Any) -> list[Any]:
    return [column for _, column in table.items()] if table.ndim == 2 else [table]


def entries_of(column: Any) -> list[Any]:
    """Of a Series or an index, with NaN for each that is missing."""
    is_missing = sys.modules["pandas"].isna
    return [math.nan if is_missing(each) is True else each for each in column.tolist()]


def encode(value: Any, *, exactly: bool = False) -> Any:
    """Turn a value into something `json.dumps` accepts, or raise NotPlain.

    What is only like an array becomes one, and a dict's keys become text, unless `exactly`.
    """
    entries = 0

    def spend(count: int) -> None:
        nonlocal entries
        entries += count
        if entries > MAX_ENTRIES:
            raise NotPlain(f"more than {MAX_ENTRIES:,} entries")

    def visit_column(column: Any) -> dict[str, Any]:
        if not _COLUMN_TYPES.fullmatch(dtype := str(column.dtype)):
            raise NotPlain(f"a column or an index of type {dtype}")
        names = getattr(column, "names", None) or [column.name]
        plain: dict[str, Any] = {"type": dtype, "names": visit_cells(names)}
        if dtype == "category":
            categories = visit_cells(entries_of(column.dtype.categories))
            plain |= {"categories": categories, "ordered": bool(column.dtype.ordered)}
        return plain | {"entries": visit_cells(entries_of(column))}

    def visit_cells(cells: Any) -> list[Any]:
        plain = [visit(cell, MAX_DEPTH - 1) for cell in cells]
        if not all(_is_cell(decode(each)) for each in plain):
            raise NotPlain("a table with lists or arrays in its cells")
        return plain

    def visit(item: Any, depth: int) -> Any:
        if depth > MAX_DEPTH:
            raise NotPlain("containers nested too deeply")
        spend(len(item) if isinstance(item, str) else 1)
        if isinstance(item, np.generic) and item.dtype.kind in "biuU":
            item = item.item()
        if item is None or type(item) in (bool, str):
            return item
        if isinstance(item, int) and abs(item) < 2**63:
            return int(item)
        if isinstance(item, numbers.Real):
            return float(item)
        if isinstance(item, Formula):
            return {"formula": item.text}
        if isinstance(item, tuple):
            return {"tuple": [visit(part, depth + 1) for part in item]}
        if isinstance(item, list | range):
            return [visit(part, depth + 1) for part in item]
        if isinstance(item, dict):
            if exactly and not all(isinstance(key, str) for key in item):
                raise NotPlain("a dict with keys that are not text")
            return {"dict": {str(key): visit(part, depth + 1) for key, part in item.items()}}
        if is_table(item):
            labels = [visit_column(axis) for axis in item.axes]
            return {"labels": labels, "columns": [visit_column(each) for each in columns_of(item)]}
        if not hasattr(item, "__array__") or (exactly and type(item) is not np.ndarray):
            raise NotPlain(f"a value of type {type(item).__name__}")
        array = np.asarray(item)
        spend(array.size)
        if array.dtype.kind == "U":
            return {"texts": array.tolist()}
        if array.dtype.kind == "O" and array.ndim and not exactly:
            return visit(array.tolist(), depth + 1)
        if array.dtype.kind not in _DTYPES:
            raise NotPlain(f"values of type {array.dtype}")
        dtype = _DTYPES[array.dtype.kind]
        data = base64.b64encode(array.astype(dtype).tobytes()).decode()
        return {"array": dtype, "shape": list(array.shape), "data": data}

    try:
        return visit(value, 0)
    except OverflowError:
        raise NotPlain("a number too large for a float") from None


def decode(data: Any, *, trusted: bool = False, depth: int = 0) -> Any:
    """Undo `encode`, or raise NotPlain. Only trusted data may hold a Formula."""

    def inner(part: Any) -> Any:
        return decode(part, trusted=trusted, depth=depth + 1)

    if depth > MAX_DEPTH:
        raise NotPlain("containers nested too deeply")
    try:
        match data:
            case None | bool() | float() | str():
                return data
            case int() if abs(data) < 2**63:
                return data
            case list():
                return [inner(part) for part in data]
            case {"tuple": list(parts)}:
                return tuple(inner(part) for part in parts)
            case {"dict": dict(parts)}:
                return {key: inner(part) for key, part in parts.items()}
            case {"labels": list(labels), "columns": list(columns)}:
                return _decode_table(labels, columns)
            case {"formula": str(text)} if trusted:
                return Formula(text)
            # NumPy pads every text to the longest, so a short message could fill the memory.
            case {"texts": list(texts)} if trusted or len(str(texts)) < 10_000:
                return np.array(texts, dtype=str)
            case {"array": str(dtype), "shape": list(shape), "data": str(text)} if (
                dtype in _DTYPES.values()
                and all(type(size) is int and size >= 0 for size in shape)
                and math.prod(size or 1 for size in shape[:65]) <= MAX_ENTRIES
            ):
                return np.frombuffer(base64.b64decode(text), dtype).reshape(shape).copy()
    except ImportError:
        raise NotPlain("a table, which needs pandas to be installed") from None
    except (ValueError, TypeError, OverflowError, LookupError) as error:
        raise NotPlain("damaged data") from error
    raise NotPlain("damaged data")


def _is_cell(value: Any) -> bool:
    parts = value if isinstance(value, tuple) else [value]  # a label may have several levels
    return all(part is None or isinstance(part, int | float | str) for part in parts)


def _decode_table(labels: list[Any], columns: list[Any]) -> Any:
    import pandas as pd

    def cells(plain: Any) -> list[Any]:
        values = [decode(each, depth=MAX_DEPTH - 1) for each in plain]
        if not all(map(_is_cell, values)):
            raise ValueError
        return values

    def column(plain: Any) -> Any:
        if not _COLUMN_TYPES.fullmatch(dtype := plain["type"]):
            raise ValueError
        if dtype == "category":
            dtype = pd.CategoricalDtype(cells(plain["categories"]), bool(plain["ordered"]))
        return pd.Series(cells(plain["entries"]), dtype=dtype, name=cells(plain["names"])[0])

    def axis(plain: Any) -> Any:
        if len(names := cells(plain["names"])) > 1:
            return pd.MultiIndex.from_tuples(cells(plain["entries"]), names=names)
        entries = column(plain)
        return pd.Index(entries, dtype=entries.dtype)

    rows, *across = map(axis, labels)
    if any(len(each["entries"]) != len(rows) for each in columns):
        raise ValueError
    if not across:
        (only,) = columns
        return column(only).set_axis(rows)
    frame = pd.DataFrame(dict(enumerate(map(column, columns))), index=range(len(rows)))
    return frame.set_axis(rows).set_axis(across[0], axis="columns")
