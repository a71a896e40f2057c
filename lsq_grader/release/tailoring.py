"""Cut a course's files down to some of its units. The syllabus's tables say what needs what."""

import ast
import json
import posixpath
import re
from collections.abc import Collection, Iterator

from lsq_grader.release.materials import Files

SYLLABUS = "course/syllabus.ipynb"
_UNIT_IN_PATH = re.compile(r"/(?:lab|unit)?(\d\d)[_.]")
_TABLE = re.compile(r"^\|.*\n\|[-:| ]+\n(?:\|.*\n?)+", re.M)
_LINK = re.compile(r"\[([^\]]*)\]\(([^)#\s]+)[^)]*\)")


def syllabus_units(files: Files) -> dict[int, list[int]]:
    """Each unit, with those that it builds on."""
    rows = (row for row in _syllabus_rows(files) if "Builds on" in row)
    return {int(row["Unit"]): _numbers(row["Builds on"]) for row in rows}


def assignments_left_out(files: Files, units: Collection[int]) -> dict[str, str]:
    """Those that belong to no one unit, each with the units that it lacks."""
    return {
        row["Assignment"].strip("*").lower(): ("" if "all of" in row["Units"] else "one of ")
        + ", ".join(f"unit {unit:02}" for unit in _numbers(row["Units"]) if unit not in units)
        for row in _syllabus_rows(files)
        if "Assignment" in row and not _cut_list(row["Units"], units)
    }


def tailor(files: Files, units: Collection[int] | None) -> Files:
    if units is None:
        return files
    labs = assignments_left_out(files, units)
    gone = {
        name for name in files for unit in _UNIT_IN_PATH.findall(name) if int(unit) not in units
    }
    # A module of solutions stays, since its package imports it.
    folders = ("source", "teaching", "exercises")
    gone |= {n for n in files for f in folders for lab in labs if re.search(rf"{f}/{lab}[./]", n)}
    kept = {name: content for name, content in files.items() if name not in gone}
    for name, content in kept.items():
        if name.endswith(".md"):
            kept[name] = _cut_text(content.decode(), name, units, gone).encode()
        elif name.endswith(".ipynb"):
            kept[name] = _cut_notebook(content, name, units, gone)
        elif name.endswith(".py") and _has_parts(files, posixpath.basename(name)[:-3]):
            kept[name] = _cut_records(content.decode(), units).encode()
    return kept


def _cut_notebook(content: bytes, name: str, units: Collection[int], gone: set[str]) -> bytes:
    notebook, cells = json.loads(content), []
    for cell in notebook["cells"]:
        tags = cell["metadata"].get("tags", [])
        own = [int(tag.removeprefix("unit-")) for tag in tags if tag.startswith("unit-")]
        if "whole-course" in tags or any(unit not in units for unit in own):
            continue
        if cell["cell_type"] == "markdown":
            text = _cut_text(before := "".join(cell["source"]), name, units, gone)
            if _TABLE.search(before) and not _TABLE.search(text):
                continue  # the rest only introduces the table
            cell["source"] = text.splitlines(keepends=True)
        cells.append(cell)
    return (json.dumps(notebook | {"cells": cells}, indent=1, ensure_ascii=False) + "\n").encode()


def _cut_text(text: str, name: str, units: Collection[int], gone: set[str]) -> str:
    def cut_table(table: re.Match[str]) -> str:
        lines = table[0].splitlines(keepends=True)
        for number, row in enumerate(_rows(table[0]), start=2):
            if listed := row.get("Unit") or row.get("Units"):
                left = _cut_list(listed, units)
                lines[number] = left and lines[number].replace(f"| {listed} |", f"| {left} |", 1)
        return "".join(lines)

    def unlink(link: re.Match[str]) -> str:
        target = posixpath.normpath(posixpath.join(posixpath.dirname(name), link[2]))
        return link[1] if target in gone else link[0]

    return _LINK.sub(unlink, _TABLE.sub(cut_table, text))


def _cut_list(listed: str, units: Collection[int]) -> str:
    """What is left of "01, 02, 04". Of "all of 01, 02, 04", that is everything or nothing."""
    if "all of" in listed:
        return listed if set(_numbers(listed)) <= set(units) else ""
    return ", ".join(f"{unit:02}" for unit in _numbers(listed) if unit in units)


def _has_parts(files: Files, lab: str) -> bool:
    return b'"unit-' in files.get(f"source/{lab}/{lab}.ipynb", b"")


def _cut_records(source: str, units: Collection[int]) -> str:
    lines = source.splitlines(keepends=True)
    for statement in reversed(ast.parse(source).body):
        lecture = re.search(r"revisit='Lecture (\d+)", ast.unparse(statement))
        if lecture and int(lecture[1]) not in units:
            del lines[statement.lineno - 1 : statement.end_lineno]
    return re.sub(r"\n{4,}", "\n\n\n", "".join(lines))


def _syllabus_rows(files: Files) -> Iterator[dict[str, str]]:
    for cell in json.loads(files[SYLLABUS])["cells"]:
        for table in _TABLE.findall("".join(cell["source"])):
            yield from _rows(table)


def _rows(table: str) -> list[dict[str, str]]:
    header, _, *rows = ([*map(str.strip, line.split("|"))] for line in table.splitlines())
    return [dict(zip(header, row, strict=False)) for row in rows]


def _numbers(text: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", text)]
