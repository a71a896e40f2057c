"""Read the cells of a notebook, however an editor has saved it."""

import ast
import json
import re
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import nbformat

from lsq_grader.core.files import digest_of
from lsq_grader.core.reasons import FileFault
from lsq_grader.core.statements import global_names, parse, split_statements, top_level
from lsq_grader.core.text import printable

MAX_CELLS = 1000
MAX_CHARACTERS = 1_000_000
_INLINE_IMAGE = re.compile(r"data:(image/\w+);base64,([A-Za-z0-9+/=]+)")


class Unreadable(Exception):
    """A file is not a notebook to grade."""

    def __init__(self, fault: FileFault, limit: int | None = None, assignment: str = "") -> None:
        self.fault, self.limit, self.assignment = fault, limit, assignment


@dataclass(eq=False)
class Cell:
    kind: str
    source: str
    ids: list[str] = field(default_factory=list)  # nbgrader's id first, then Jupyter's
    images: dict[str, Any] = field(default_factory=dict)  # the cell's attachments
    saved_outputs: list[dict[str, Any]] | None = None  # None if the student did not run it

    @cached_property
    def text(self) -> str:
        return squeezed(self.source)

    @cached_property
    def statements(self) -> list[str]:
        return split_statements(self.source)

    @cached_property
    def tree(self) -> ast.Module | None:
        return parse(self.source)

    @cached_property
    def pieces(self) -> list["Cell"]:
        """Each statement, as a cell of its own."""
        return [Cell("code", each) for each in self.statements]

    @cached_property
    def code(self) -> list[str]:
        return [meaning(each) for each in self.statements]

    @cached_property
    def defines(self) -> set[str]:
        return self.binds((ast.stmt,))

    def binds(self, kinds: tuple[type, ...]) -> set[str]:
        return set().union(*(bound_names(each, kinds) for each in self.statements))

    @cached_property
    def magic_words(self) -> set[str]:
        """Magics cannot be parsed, so any word in one may be a name that it reads or sets."""
        magics = [each for each in self.statements if not parse(each)]
        return set(re.findall(r"\w+", " ".join(magics)))

    @cached_property
    def reads(self) -> set[str]:
        return set().union(*(global_names(each)[0] for each in self.statements))

    @cached_property
    def writes(self) -> set[str]:
        """As `defines`, and also the names that are set inside a loop or a branch."""
        return set().union(*(global_names(each)[1] for each in self.statements))


def needed_by(cells: list[Cell], others: list[Cell], given: Collection[str] = ()) -> list[Cell]:
    """Those of `others` that set a name which `cells` read, directly or through each other."""
    if not others:  # the usual case, which needs no parsing
        return []
    found = list(cells)
    for cell in found:
        wanted = cell.reads.difference(given)
        found += [each for each in others if each.writes & wanted and each not in found]
    return [each for each in others if each in found and each not in cells]


def read_cells(content: bytes) -> list[Cell]:
    if not content.strip():
        raise Unreadable(FileFault.EMPTY)
    if content.startswith(b"%PDF"):
        raise Unreadable(FileFault.PDF)
    try:
        notebook = json.loads(content)
    except (ValueError, RecursionError):
        looks_right = b'"cell_type"' in content[:2000] or b'"cells"' in content[:2000]
        raise Unreadable(FileFault.DAMAGED if looks_right else FileFault.NOT_A_NOTEBOOK) from None
    if not isinstance(notebook, dict):
        raise Unreadable(FileFault.NOT_A_NOTEBOOK)
    if "worksheets" in notebook and "cells" not in notebook:
        notebook = _in_format_4(notebook)
    listed = notebook.get("cells")
    if not isinstance(listed, list):
        raise Unreadable(FileFault.NOT_A_NOTEBOOK)
    if len(listed) > MAX_CELLS:
        raise Unreadable(FileFault.TOO_MANY_CELLS, MAX_CELLS)
    cells = [to_cell(each) for each in listed if isinstance(each, dict)]
    if sum(len(cell.source) for cell in cells) > MAX_CHARACTERS:
        raise Unreadable(FileFault.TOO_MUCH_TEXT, MAX_CHARACTERS)
    return cells


def _in_format_4(notebook: dict[str, Any]) -> dict[str, Any]:
    try:
        return nbformat.convert(nbformat.reader.reads(json.dumps(notebook)), 4)
    except Exception:  # it trusts the file's structure, so damage can raise anything
        raise Unreadable(FileFault.DAMAGED) from None


def to_cell(data: dict[str, Any]) -> Cell:
    source = data.get("source") or ""
    source = "".join(map(str, source)) if isinstance(source, list) else str(source)
    metadata, attachments, outputs = map(data.get, ["metadata", "attachments", "outputs"])
    ids = [_find(metadata, "grade_id"), data.get("id"), _find(metadata, "id")]
    images = attachments if isinstance(attachments, dict) else {}
    outputs = outputs if isinstance(outputs, list) else []
    was_run = bool(data.get("execution_count") or outputs)
    is_code = data.get("cell_type") == "code"
    if not is_code:
        source, images = _name_images(source, images)
    return Cell(
        kind="code" if is_code else "markdown",
        source=printable(re.sub(r"\r\n?", "\n", source)),
        ids=[each for each in ids if isinstance(each, str)],
        images=images,
        saved_outputs=[each for each in outputs if isinstance(each, dict)] if was_run else None,
    )


def _name_images(source: str, attachments: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    """Name pictures by their content: Jupyter calls them all image.png, and Colab inlines them."""
    tag = digest_of(attachments)[:8] if attachments else ""
    images = {f"{tag}{name}": image for name, image in attachments.items()}

    def attach(inline: re.Match[str]) -> str:
        name = digest_of(inline[2])[:8]
        images[name] = {inline[1]: inline[2]}
        return f"attachment:{name}"

    return _INLINE_IMAGE.sub(attach, source.replace("attachment:", f"attachment:{tag}")), images


def squeezed(source: str) -> str:
    """The text without the differences that editors make on their own."""
    return "\n".join(line.rstrip() for line in source.split("\n") if line.strip())


def meaning(statement: str) -> str:
    """The same for two statements that differ only in layout and comments."""
    tree = parse(statement)
    try:
        return ast.dump(tree) if tree else squeezed(statement)
    except (RecursionError, ValueError):
        return statement


def bound_names(statement: str, kinds: tuple[type, ...]) -> set[str]:
    """The global names that a statement of one of these kinds defines, assigns or imports."""
    names = set()
    for node in top_level(statement):
        if not isinstance(node, kinds):
            continue
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            names.add(node.name)
        elif isinstance(node, ast.Import | ast.ImportFrom):
            names.update(alias.asname or alias.name for alias in node.names)
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            parts = (part for part in ast.walk(node) if isinstance(part, ast.Name))
            names.update(part.id for part in parts if isinstance(part.ctx, ast.Store))
    return names


def _find(metadata: Any, key: str, depth: int = 4) -> Any:
    """Some editors nest a cell's metadata under keys of their own."""
    if not isinstance(metadata, dict) or depth == 0:
        return None
    nested = (_find(inner, key, depth - 1) for inner in metadata.values())
    return metadata.get(key) or next(filter(None, nested), None)
