"""Secrets that nbgrader's own steps leave in a released notebook."""

import re
from difflib import SequenceMatcher
from os.path import commonprefix
from pathlib import Path
from urllib.parse import unquote

from nbformat import NotebookNode
from nbgrader import utils

from lsq_grader.authoring.notebooks import cells_in
from lsq_grader.authoring.secrets import (
    CONCLUSIVE_LENGTH,
    SCHEME_HEADING,
    SUSPICIOUS_LENGTH,
    Secret,
    SecretKind,
    is_marker,
    secrets_of,
    squeeze,
)
from lsq_grader.authoring.unpacking import strings_in

# What Jupyter and nbgrader define. An extension may keep anything else, such as a cell's history.
_STANDARD = {"nbgrader", "tags", "deletable", "editable", "slideshow", "jupyter", "id"}
_STANDARD |= {"kernelspec", "language_info"}
_FOR_MARKERS = re.compile(r"^[#* ]*(model answer|marking scheme)\b", re.I | re.M)


def remove_leftovers(released: NotebookNode, solved: NotebookNode) -> None:
    """Take out pictures that no text shows any more, and metadata that could hold an answer."""
    pairs = list(zip(solved.cells, released.cells, strict=True))
    pieces = [piece for pair in pairs for secret in secrets_of(*pair) for piece in secret.pieces]

    def clear(metadata: NotebookNode, wholly: bool) -> None:
        for key in metadata.keys() - _STANDARD:
            text = squeeze("".join(strings_in(metadata[key])))
            if wholly or any(piece in text for piece in pieces):
                del metadata[key]

    released.metadata.pop("widgets", None)  # their state is the solved notebook's output
    clear(released.metadata, wholly=False)
    for before, cell in pairs:
        clear(cell.metadata, wholly=before.source != cell.source)
        for name in list(cell.get("attachments", {})):
            if f"attachment:{unquote(name)}" not in unquote(cell.source):
                del cell.attachments[name]


def find_exposed(released: NotebookNode, solved: NotebookNode, path: Path, is_lab: bool) -> str:
    """Which cell would show students a secret, and what to do about it. Empty if none would."""
    # The file has no header, and may not have its generated cells yet.
    saved = [cell["source"] for cell in cells_in(path)]
    same = SequenceMatcher(None, [cell.source for cell in solved.cells], saved, autojunk=False)
    numbers = {a + n: b + n + 1 for a, b, size in same.get_matching_blocks() for n in range(size)}
    pairs = list(zip(solved.cells, released.cells, strict=True))
    secrets = [secret for pair in pairs for secret in secrets_of(*pair)]
    for index, (before, cell) in enumerate(pairs):
        which = f"Cell {numbers[index]}" if index in numbers else "A header, footer or new cell"
        where = f"{which} ({cell.source.strip()[:40]!r})"
        kept_lines = set(before.source.splitlines()) & set(cell.source.splitlines())
        if markers := sorted(filter(is_marker, kept_lines)):
            return f"{where} has {markers[0].strip()!r}, which hides nothing. Check its spelling."
        if utils.is_solution(cell) and _ends_with_scheme(cell, before):
            return f"{where} would give students a marking scheme. Put it inside the solution."
        if is_lab and _FOR_MARKERS.search(cell.source):
            return f"{where} would give students a model answer. Make it a manually graded answer."
        text = squeeze(cell.source)
        if copied := next((secret for secret in secrets if _is_copy(text, secret)), None):
            return f"{where} is a copy of {copied.kind}. Delete that cell."
    return ""


def _ends_with_scheme(answer: NotebookNode, solved: NotebookNode) -> bool:
    """A rubric above the place for the answer is part of the question. One below it is not."""
    question = commonprefix([answer.source, solved.source])
    return bool(SCHEME_HEADING.search(answer.source, len(question)))


def _is_copy(text: str, secret: Secret) -> bool:
    if not secret.pieces or not all(piece in text for piece in secret.pieces):
        return False
    length = sum(map(len, secret.pieces))
    if secret.kind is SecretKind.SOLUTION:
        # A quiz's `return "c"` is too short to tell from the docstring above it.
        return bool(secret.definition) and secret.definition in text and length >= SUSPICIOUS_LENGTH
    # An answer may repeat one of the options that its question lists.
    fills_the_cell = length >= max(CONCLUSIVE_LENGTH, len(text) / 2)
    return secret.kind is not SecretKind.HIDDEN_TEST and fills_the_cell
