"""The course's data sets. Each is a CSV file in `data/`, with a page on its source and licence."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

import numpy as np

DATA = Path(__file__).parent / "data"


def load(name: str) -> dict[str, np.ndarray]:
    """Return a data set as {column name: array}. A missing number is NaN."""
    return read_table(_path(name))


def describe(name: str) -> None:
    """Print what a data set's columns mean, where it comes from and its licence."""
    page = _path(name).with_suffix(".md")
    print(page.read_text(encoding="utf-8-sig") if page.is_file() else f"{name} has no description.")


def read_table(path: Path) -> dict[str, np.ndarray]:
    """Read a CSV file with a header: columns of floats where possible, else of text."""
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise ValueError(f"{path.name} is not in UTF-8. Save it as “CSV UTF-8”.") from None
    # The right separator is the one that splits a typical row into the most cells.
    separator = max(";\t,", key=lambda each: _typical_length(islice(_rows(text, each), 50)))
    header, *rows = list(_rows(text, separator)) or [[]]
    if uneven := [row for row in rows if len(row) != len(header)]:
        raise ValueError(
            f"{path.name} starts with the header {header}, but the row {uneven[0]} has another "
            "length. Remove any title, and any notes."
        )
    columns = [column for column in zip(header, *rows, strict=True) if any(map(str.strip, column))]
    names = [column[0].strip() for column in columns]
    if not names or "" in names or len(set(names)) < len(names):
        raise ValueError(f"The first row of {path.name} has to give each column its own name.")
    return {
        name: _column(column[1:], f"{name} in {path.name}")
        for name, column in zip(names, columns, strict=True)
    }


def _rows(text: str, separator: str) -> Iterator[list[str]]:
    rows = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    return (row for row in rows if any(map(str.strip, row)))


def _typical_length(rows: Iterable[list[str]]) -> float:
    return float(np.median([len(row) for row in rows] or [0]))


def _column(cells: Sequence[str], title: str) -> np.ndarray:
    with suppress(ValueError):
        return np.array(list(map(float, cells)))
    numbers, others = {}, []
    for cell in dict.fromkeys(cells):
        try:
            numbers[cell] = np.nan if cell.strip().lower() in ("", "na", "n/a") else float(cell)
        except ValueError:
            others.append(cell.strip())
    if not others:
        return np.array([numbers[cell] for cell in cells])
    # No guessing: 1,250 is a thousand times larger in one country than in another.
    has_words = any(character.isalpha() for cell in others for character in cell)
    if not has_words and ("," in others[0] or np.isfinite([*numbers.values()]).any()):
        raise ValueError(f"{title} has {others[0]!r}. Write numbers as in -1250.5.")
    return np.array([cell.strip() for cell in cells])


def _path(name: str) -> Path:
    # A course folder can have data sets of its own, and a notebook may be anywhere below it.
    own = [folder / "lsq_kit" / "data" for folder in (Path.cwd(), *Path.cwd().parents)]
    paths: dict[str, Path] = {}
    for folder in [*own, DATA]:
        for path in folder.glob("[!.]*.csv"):
            paths.setdefault(path.stem, path)
    if name not in paths:
        raise ValueError(f"There is no data set {name!r}. Choose from: {', '.join(sorted(paths))}.")
    return paths[name]
