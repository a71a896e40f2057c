"""After an exercise is dropped: list all that depended on it, or else renumber the others."""

import re
from collections.abc import Collection, Iterator
from pathlib import Path

from lsq_grader.authoring.derive import is_generated
from lsq_grader.authoring.function_source import cell_source
from lsq_grader.authoring.loading import load_exercises
from lsq_grader.authoring.notebooks import cells_in, choose_notebooks, nbgrader_cells
from lsq_grader.core.course import Course
from lsq_grader.core.errors import CourseError
from lsq_grader.core.files import write_atomically
from lsq_grader.core.statements import global_names
from lsq_grader.release.prose_checks import describe, passages, teaching_notes

_HEADING = re.compile(r"^#+ *Exercise (\d+)\b.*`(\w+)`", re.M)
# As in "Exercise 4" and "exercises 1 to 3, 5 and 6", but not "Exercise 3.2" or "4 of lab 02".
_BY_NUMBER = re.compile(
    r"[Ee]xercise(?: \d+|s:? \d+(?:(?:,? (?:and|or|to) |, |[-–])\d+)*+)"
    r"(?!\d|\.\d| (?:of|in|from) (?:[Ll]ab|[Cc]hapter) \d)"
)


def settle_dropped_exercises(course: Course, lab: str) -> list[Path]:
    """Return the files in which numbers were changed. If it refuses, nothing has changed."""
    solutions = {each.name: each.solution for each in load_exercises(course, lab)}
    if not solutions:
        return []
    (notebook,), _ = choose_notebooks(course, lab, only_one=True, releasing=True)
    released = course.release(lab) / notebook.name
    checks = nbgrader_cells(notebook, "grade") | nbgrader_cells(released, "grade")
    exercises = {name.removesuffix("-check") for name in checks if name.endswith("-check")}
    if not (dropped := exercises - solutions.keys()):
        return []
    now = _numbers(notebook)
    gaps = {number for name, number in (_numbers(released) | now).items() if name in dropped}
    gaps -= {number for name, number in now.items() if name not in dropped}

    modules = course.root.joinpath(*course.settings.exercises.split("."))
    files = [*modules.glob(re.sub(r"\W", "?", lab) + ".py"), *teaching_notes(course, lab)]
    sources = {name: cell_source(each, available=dropped) for name, each in solutions.items()}
    texts = [*passages(course, notebook, files)]
    texts += [(f"The docstring of {name}", each.__doc__ or "") for name, each in solutions.items()]
    # Students may now be given the function, in a cell of the author's.
    gone = dropped.difference(*(defined for _, defined in _code_cells(notebook).values()))
    found = [*_in_prose(texts, gone, gaps), *_in_code(notebook, released, gone)]
    found += [
        f"{where} lists {name} in `uses`."
        for where, text in texts
        for name in sorted(dropped)
        if re.search(rf"uses=.*\b{name}\b", text)
    ]
    if found:
        found += [
            f"The solution of {name} calls {other}. That may stay, if students can write it too."
            for name, source in sources.items()
            for other in sorted(global_names(source)[0] & gone)
        ]
        title = f"{lab} has no record of {' or '.join(sorted(dropped))} any more. Correct these:"
        raise CourseError("\n  ".join([title, *found]))
    return [path for path in [notebook, *files] if _renumber(path, gaps)]


def _numbers(notebook: Path) -> dict[str, int]:
    text = "\n".join(cell["source"] for cell in cells_in(notebook))
    return {name: int(number) for number, name in _HEADING.findall(text)}


def _in_prose(texts: list[tuple[str, str]], names: set[str], gaps: set[int]) -> Iterator[str]:
    for where, text in texts:
        said = [name for name in sorted(names) if re.search(rf"`{name}[`(]", text)]
        for mention in _BY_NUMBER.findall(text):
            if gaps & set(map(int, re.findall(r"\d+", mention))):
                said.append(mention)
        if said:
            yield f"{where} mentions {' and '.join(dict.fromkeys(said))}."


def _code_cells(notebook: Path) -> dict[str, tuple[set[str], set[str]]]:
    """The author's own, each with the names that it reads and those that it sets."""
    own = [cell for cell in cells_in(notebook) if not is_generated(cell)]
    code = [cell["source"] for cell in own if cell.get("cell_type") == "code"]
    return {source: global_names(source) for source in code}


def _in_code(notebook: Path, released: Path, names: set[str]) -> Iterator[str]:
    """The cells that call a dropped function, or read what only such a cell has set."""
    lost = names.union(*(sets for reads, sets in _code_cells(released).values() if reads & names))
    for source, (reads, sets) in _code_cells(notebook).items():
        if needed := reads & (names | (lost - sets)):
            yield f"{describe(source, 'The code cell')} needs {', '.join(sorted(needed))}."
        else:
            lost -= sets


def _renumber(path: Path, gaps: Collection[int]) -> bool:
    def lower(number: re.Match[str]) -> str:
        return str(int(number[0]) - sum(gap < int(number[0]) for gap in gaps))

    before = path.read_bytes().decode(errors="surrogateescape")
    after = _BY_NUMBER.sub(lambda mention: re.sub(r"\d+", lower, mention[0]), before)
    if after != before:
        write_atomically(path, after.encode(errors="surrogateescape"))
    return after != before
