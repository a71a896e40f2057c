"""Tables: read as people save them from spreadsheets, and written so that text stays text."""

import csv
import io
import re
import unicodedata
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

from lsq_grader.core.errors import CourseError
from lsq_grader.core.students import words
from lsq_grader.core.text import likeliest_encoding, printable
from lsq_grader.settings import MEGABYTE

MAX_MEGABYTES = 20
MAX_UNPACKED_MEGABYTES = 100
MAX_ROWS = 20_000
MAX_COLUMNS = 1000  # of a workbook
# What Excel saves text as. Korean is left out, since Chinese names would often be taken for it.
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "cp932", "gb18030"]
ENCODINGS += [f"cp{page}" for page in range(1250, 1257)]
SAVE_AS_CSV = "In a spreadsheet, save it as CSV UTF-8."


def read_as_csv(path: Path) -> tuple[str, str]:
    """The text, and the name of its encoding if that is a guess."""
    try:
        with path.open("rb") as file:
            content = file.read(MAX_MEGABYTES * MEGABYTE + 1)
    except OSError as error:
        raise CourseError(f"{path} cannot be read: {error.strerror}.") from None
    if not content:
        raise CourseError(f"{path} is empty. {SAVE_AS_CSV}")
    if len(content) > MAX_MEGABYTES * MEGABYTE:
        raise CourseError(f"{path} is over {MAX_MEGABYTES} MB. {SAVE_AS_CSV}")
    if content.startswith(b"PK\x03\x04"):
        return _workbook_as_csv(path, content), ""

    encoding = likeliest_encoding(content, ENCODINGS)
    if encoding is None:
        raise CourseError(f"{path} is not a CSV or .xlsx file. {SAVE_AS_CSV}")
    is_certain = content.isascii() or encoding.lower().startswith("utf")
    return content.decode(encoding, errors="replace"), "" if is_certain else encoding


def _workbook_as_csv(path: Path, content: bytes) -> str:
    """The sheet that is shown when the workbook is opened."""
    import openpyxl  # slow to import, and seldom needed

    try:
        unpacked = sum(info.file_size for info in zipfile.ZipFile(io.BytesIO(content)).infolist())
        if unpacked > MAX_UNPACKED_MEGABYTES * MEGABYTE:
            raise ValueError(f"over {MAX_UNPACKED_MEGABYTES} MB unpacked")
        sheet = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True).active
        sheet.reset_dimensions()  # other programs than Excel state them wrongly
        rows = (row[:MAX_COLUMNS] for row in sheet.iter_rows(values_only=True))
        text = io.StringIO()
        csv.writer(text).writerows(islice(rows, 2 * MAX_ROWS))
    except Exception as error:  # openpyxl passes on whatever the parsers beneath it raise
        raise CourseError(f"{path} cannot be read as a workbook ({error}). {SAVE_AS_CSV}") from None
    return text.getvalue()


MAX_TITLE_ROWS = 20
SEPARATORS = ",;\t|"
SUMMARY_ROWS = {"total", "average", "summe", "gesamt"}
Headings = Sequence[str]


@dataclass(frozen=True)
class Row:
    line: int
    cells: list[str]

    def __getitem__(self, column: int | None) -> str:
        return "" if column is None else self.cells[column]


@dataclass(frozen=True)
class Table:
    path: Path
    separator: str
    header: list[str]
    rows: list[Row]
    guessed_encoding: str = ""
    """Set if the file is not Unicode, and so its accents may have been misread."""

    @cached_property
    def _keys(self) -> list[str]:
        return [heading_key(cell) for cell in self.header]

    def column(self, headings: Headings) -> int | None:
        """Where the first of these headings that the table has is."""
        keys = self._keys
        for heading in headings:
            if keys.count(key := heading_key(heading)) > 1:
                raise CourseError(f"{self.path} has two columns {heading!r}. Remove one.")
            if key in keys:
                return keys.index(key)
        return None

    def error(self, row: Row, problem: str) -> CourseError:
        return CourseError(f"{self.path}, line {row.line}: {problem}")


def heading_key(heading: str) -> str:
    return "".join(words(heading))


def read_table(path: Path, known_headings: Headings, expected: str) -> Table:
    """A CSV or .xlsx file. `expected` completes "Give ...", for a file with no known heading."""
    text, guessed_encoding = read_as_csv(path)
    if not (found := _find_header(path, text, known_headings)):
        raise CourseError(f"{path} has no header row that lsq knows. Give {expected}.")
    separator, header_line = found
    rows = (row for row in _rows(path, text, separator) if row.line >= header_line)
    header = next(rows).cells
    while not header[-1]:
        header.pop()
    table = Table(path, separator, header, [], guessed_encoding)
    for row in rows:
        if any(row.cells[len(header) :]):
            raise table.error(
                row,
                f"there are more cells than headings. Put quotes around text with {separator!r}.",
            )
        cells = (row.cells + [""] * len(header))[: len(header)]
        if cells != header and heading_key(cells[0]) not in SUMMARY_ROWS:
            table.rows.append(Row(row.line, cells))
        if len(table.rows) > MAX_ROWS:
            raise CourseError(f"{path} has more than {MAX_ROWS:,} rows. Give one course's.")
    return table


def _find_header(path: Path, text: str, known_headings: Headings) -> tuple[str, int] | None:
    """The separator and the early line that give most known headings."""
    known = set(map(heading_key, known_headings))
    best, found = (0, 0), None
    for separator in SEPARATORS:
        for row in islice(_rows(path, text, separator), MAX_TITLE_ROWS + 1):
            filled = [cell for cell in row.cells if cell]
            # "Student;ID" as one cell must not pass for "Student ID".
            whole = (cell for cell in filled if not set(cell) & set(SEPARATORS))
            recognised = len(known.intersection(map(heading_key, whole)))
            if recognised and (recognised, len(filled)) > best:
                best, found = (recognised, len(filled)), (separator, row.line)
    return found


def write_table(rows: Iterable[Sequence[str]], separator: str = ",", **dialect: Any) -> str:
    text = io.StringIO()
    csv.writer(text, delimiter=separator, **dialect).writerows(rows)
    return text.getvalue()


def as_text(cell: str) -> str:
    """Keep a spreadsheet from running the cell as a formula. A lone "-" is Moodle's "none"."""
    return f"'{cell}" if re.match(r"\s*[=+@-].", cell, re.DOTALL) else cell


def _rows(path: Path, text: str, separator: str) -> Iterator[Row]:
    """The rows that are not empty."""
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            if any(cells := [_tidy(cell) for cell in cells]):
                yield Row(line, cells)
            line = reader.line_num + 1
    except csv.Error as error:
        raise CourseError(f"{path}, line {line}: {error}. Is a closing quote missing?") from None


def _tidy(cell: str) -> str:
    cell = unicodedata.normalize("NFC", printable(cell))
    cell = cell.replace("\xa0", " ").strip().strip("\ufeff\u200b")
    # The ways to make Excel keep leading zeros or a leading "=": ="007" and '007.
    return re.sub(r"""^="(.*)"$|^'([\d=+@-].*)$""", r"\1\2", cell)


# Moodle's worksheet has a column for students' online text, which can be long.
csv.field_size_limit(MAX_MEGABYTES * MEGABYTE)
