"""Tables: read as people save them from spreadsheets, and written so that text stays text."""

import csv
import io
import re
import unicodedata
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, time
from functools import cached_property
from itertools import islice, product
from pathlib import Path
from typing import Any, NamedTuple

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


def _read_sheets(path: Path) -> tuple[list[str], str]:
    """Each sheet as CSV text, and the name of its encoding if that is a guess."""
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
    return [content.decode(encoding, errors="replace")], "" if is_certain else encoding


def _workbook_as_csv(path: Path, content: bytes) -> list[str]:
    import openpyxl  # slow to import, and seldom needed

    try:
        unpacked = sum(info.file_size for info in zipfile.ZipFile(io.BytesIO(content)).infolist())
        if unpacked > MAX_UNPACKED_MEGABYTES * MEGABYTE:
            raise ValueError(f"over {MAX_UNPACKED_MEGABYTES} MB unpacked")
        sheets = []
        for sheet in openpyxl.load_workbook(
            io.BytesIO(content), read_only=True, data_only=True
        ).worksheets:
            sheet.reset_dimensions()  # other programs than Excel state them wrongly
            rows = islice(sheet.iter_rows(), 2 * MAX_ROWS)
            sheets.append(write_table([*map(_as_typed, row[:MAX_COLUMNS])] for row in rows))
    except Exception as error:  # openpyxl passes on whatever the parsers beneath it raise
        raise CourseError(f"{path} cannot be read as a workbook ({error}). {SAVE_AS_CSV}") from None
    return sheets


def _as_typed(cell: Any) -> str:
    """A workbook stores 50% as 0.5, 007 as 7, and a day as its first moment."""
    value, shown_as = cell.value, cell.number_format or ""
    if isinstance(value, datetime) and value.time() == time.min and "h" not in shown_as.lower():
        return str(value.date())
    if isinstance(value, int | float) and "%" in shown_as:
        return f"{100 * value:g}%"
    if isinstance(value, int) and set(shown_as) == {"0"}:
        return str(value).zfill(len(shown_as))
    return "" if value is None else str(value)


MAX_TITLE_ROWS = 20
SEPARATORS = ",;\t|"
SUMMARY_ROWS = {"total", "average", "summe", "gesamt"}
# Columns of essays, which an LMS wrote out and which may look like anything.
ESSAYS = {"onlinetext", "texteingabeonline", "feedbackcomments", "feedbackalskommentar"}
ESSAYS |= {"feedbacktolearner", "gradingnotes"}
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

    def place(self, row: Row) -> str:
        guess = f" (read as {self.guessed_encoding}, a guess that CSV UTF-8 would settle)"
        return f"{self.path}, line {row.line}{guess if self.guessed_encoding else ''}"

    def error(self, row: Row, problem: str) -> CourseError:
        return CourseError(f"{self.place(row)}: {problem}")


def heading_key(heading: str) -> str:
    return "".join(words(heading))


def read_table(path: Path, known_headings: Headings, expected: str) -> Table:
    """A CSV or .xlsx file. `expected` completes "Give ...", for a file with no known heading."""
    sheets, guessed_encoding = _read_sheets(path)
    known = set(map(heading_key, known_headings))
    starts = sorted((_find_header(text, known) for text in sheets), reverse=True)
    if not starts or not starts[0].recognised:
        raise CourseError(f"{path} has no header row that lsq knows. Give {expected}.")
    start, *others = starts
    if any(
        each.recognised >= min(2, start.recognised) or each.width >= start.width > 1
        for each in others
    ):
        raise CourseError(f"{path} has tables on several sheets. Put all the rows on one sheet.")

    first, *rows = islice(_rows(path, start), 2 * MAX_ROWS)
    header = first.cells[: max(at + 1 for at, cell in enumerate(first.cells) if cell)]
    table = Table(path, start.separator, header, [], guessed_encoding)
    while rows and heading_key(rows[-1].cells[0]) in SUMMARY_ROWS:
        rows.pop()
    if len(rows) > MAX_ROWS:
        raise CourseError(f"{path} has more than {MAX_ROWS:,} rows. Give one course's.")
    fewest_separators = min(len(header), *(len(row.cells) for row in [first, *rows])) - 1
    essays = {at for at, heading in enumerate(header) if heading_key(heading) in ESSAYS}
    for row in rows:
        # A later quote can close an open one, and the rows between them become one cell.
        texts = (cell for at, cell in enumerate(row.cells) if "\n" in cell and at not in essays)
        if any(max(map(text.count, SEPARATORS)) >= fewest_separators for text in texts):
            advice = "Add its closing quote, or keep it to one line."
            raise table.error(row, f"a cell runs on into the next lines. {advice}")
        if any(row.cells[len(header) :]):
            advice = f"Put quotes around text with {start.separator!r}."
            raise table.error(row, f"there are more cells than headings. {advice}")
        cells = (row.cells + [""] * len(header))[: len(header)]
        if cells != header:
            table.rows.append(Row(row.line, cells))
    return table


class _Start(NamedTuple):
    """A row that may be the header. The greatest is the likeliest."""

    recognised: int = 0
    width: int = 0
    separator: str = ","
    line: int = 1
    text: str = ""


def _find_header(text: str, known: set[str]) -> _Start:
    lines = enumerate(io.StringIO(text, newline=None), start=1)
    filled = ((number, line) for number, line in lines if line.strip(SEPARATORS + ' "\n'))
    starts = [_Start()]
    for (number, line), separator in product(islice(filled, MAX_TITLE_ROWS + 1), SEPARATORS):
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
        width = max((at for at, cell in enumerate(cells, start=1) if cell.strip()), default=0)
        # "Student;ID" as one cell must not pass for "Student ID".
        whole = (cell for cell in cells if not set(cell) & set(SEPARATORS))
        recognised = len(known.intersection(map(heading_key, whole)))
        starts.append(_Start(recognised, width, separator, number, text))
    return max(starts, key=lambda start: (start.recognised, start.width))


def write_table(rows: Iterable[Sequence[str]], separator: str = ",", **dialect: Any) -> str:
    text = io.StringIO()
    csv.writer(text, delimiter=separator, **dialect).writerows(rows)
    return text.getvalue()


def as_text(cell: str) -> str:
    """Keep a spreadsheet from running the cell as a formula. A lone "-" is Moodle's "none"."""
    return f"'{cell}" if re.match(r"\s*[=+@-].", cell, re.DOTALL) else cell


def _rows(path: Path, start: _Start) -> Iterator[Row]:
    """The rows that are not empty, from the header on."""
    text = re.sub(rf'" +(?=[{start.separator}\r\n]|$)', '"', start.text)
    lines = islice(io.StringIO(text, newline=None), start.line - 1, None)
    reader = csv.reader(lines, delimiter=start.separator, skipinitialspace=True, strict=True)
    line = start.line
    try:
        for cells in reader:
            if any(cells := [_tidy(cell) for cell in cells]):
                yield Row(line, cells)
            line = start.line + reader.line_num
    except csv.Error:
        raise CourseError(
            f"{path}, line {line}: a cell that starts with a quote must end with a closing quote."
        ) from None


def _tidy(cell: str) -> str:
    cell = unicodedata.normalize("NFC", printable(cell))
    cell = cell.replace("\xa0", " ").strip().strip("\ufeff\u200b")
    # The ways to make Excel keep leading zeros or a leading "=": ="007" and '007.
    return re.sub(r"""^="(.*)"$|^'([\d=+@-].*)$""", r"\1\2", cell)


# Moodle's worksheet has a column for students' online text, which can be long.
csv.field_size_limit(MAX_MEGABYTES * MEGABYTE)
