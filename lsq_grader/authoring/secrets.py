"""What students must not receive, and how to recognise it in another file.

A secret is text that the solved notebook has and the released one lacks. It is looked for in
pieces, and without spaces or quotes, so that an export or an older draft gives itself away too.
"""

import json
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any

from nbformat import NotebookNode, from_dict
from nbgrader import preprocessors, utils
from rapidfuzz import fuzz
from traitlets.config import Config

from lsq_grader.authoring.unpacking import readings, strings_in, unpacked

# How many characters a file must share with a secret. Fewer than the first number are common
# vocabulary, such as `return result`. The second is no coincidence even in a starter file.
SUSPICIOUS_LENGTH = 14
CONCLUSIVE_LENGTH = 40
PROSE_PIECE = 24

_MARKED_REGIONS = ["solution", "hidden", "hidden tests", "mark scheme", "marking scheme"]
# Where a model answer ends, and the part for markers begins.
SCHEME_HEADING = re.compile(
    r"^[#*_ ]*(mark(ing)? scheme|(notes? )?for (the )?markers?|rubric)\b"
    r"|\*\*Marking( scheme)?[.:]?\*\*",
    re.I | re.M,
)
_IGNORED = re.compile(r"[^\w+\-/@=<>()\[\].,:]+|_")
# What an export changes: mathematics, the targets of links, tags and the bullets of a list.
_NOT_PLAIN_PROSE = re.compile(r"\$+[^$]*\$+|\]\([^)]*\)|[\[\n]|<[^<>]*>|^ *(?:-|\d+\.) ", re.M)
_REGION = re.compile(r"BEGIN (SOLUTION|HIDDEN TESTS|MARK SCHEME).*?END \1", re.S)
_STUB = re.compile(r"YOUR(CODE|ANSWER)HERE|raiseNotImplementedError(\(\))?|pass|\.\.\.|=")
# How a module of records begins, and the table in which a gradebook keeps hidden tests.
_HOLDERS_OF_TESTS = ("fromlsqgrader.authoring", "CREATETABLEsourcecell(")


class SecretKind(StrEnum):
    SOLUTION = "a solution"
    MODEL_ANSWER = "a model answer"
    HIDDEN_TEST = "a hidden test"
    SCHEME = "a marking scheme"


@dataclass(frozen=True)
class Secret:
    kind: SecretKind
    pieces: tuple[str, ...]
    definition: str = ""  # of the function whose body this is

    def is_in(self, text: str, enough: int) -> bool:
        """`text` is squeezed, and `enough` characters in common are no coincidence."""
        found = [piece for piece in self.pieces if piece in text]
        if not found:
            return False
        length = sum(map(len, found))
        share = length / sum(map(len, self.pieces))
        if self.kind is SecretKind.HIDDEN_TEST:
            assertions = [piece for piece in found if piece.startswith("assert")]
            if any(len(piece) >= SUSPICIOUS_LENGTH for piece in assertions):
                return True
        if self.definition and self.definition in text:
            return share >= 1 / 2 or length >= CONCLUSIVE_LENGTH
        return share >= 1 / 2 and length >= enough


class Secrets:
    """Those of one assignment."""

    def __init__(self, pairs: list[tuple[NotebookNode, NotebookNode]], config: Config) -> None:
        """`pairs` has each cell as solved and as released."""
        public = squeeze("\n".join(released.source for _, released in pairs))
        self._secrets = [
            replace(secret, pieces=tuple(each for each in secret.pieces if each not in public))
            for solved, released in pairs
            for secret in secrets_of(solved, released)
        ]
        self._regions = {*_regions(Config()), *_regions(config)}

    def found_in(
        self,
        content: bytes,
        enough: int = SUSPICIOUS_LENGTH,
        kinds: Collection[SecretKind] = tuple(SecretKind),
    ) -> SecretKind | None:
        """The kind of the first secret in a file. Raises Sealed if it cannot be looked into."""
        found = (kind for member in unpacked(content) for kind in self._search(member, enough))
        return next((kind for kind in found if kind in kinds), None)

    def _search(self, content: bytes, enough: int) -> Iterator[SecretKind]:
        texts: Iterable[str]
        try:
            data = json.loads(content)
            texts = ["\n".join(strings_in(data))]
        except (ValueError, RecursionError):
            data, texts = None, readings(content)
        if holds_answers(data):
            yield SecretKind.SOLUTION
        for text in map(squeeze, texts):
            yield from (secret.kind for secret in self._secrets if secret.is_in(text, enough))
            # These also give away what belongs to another assignment, or to last year's.
            for kind, begin, end in self._regions:
                if any(_STUB.sub("", inside) for inside in _between(text, begin, end)):
                    yield kind
            if any(sign in text for sign in _HOLDERS_OF_TESTS):
                yield SecretKind.HIDDEN_TEST


def is_marker(line: str) -> bool:
    """Is it a line such as `### BEGIN SOLUTION`, even if that is misspelt?"""
    found = re.fullmatch(r"[\W_]*(?:begin|end)[\W_]*(.{1,20}?)[\W_]*", line.lower())
    return bool(found and any(fuzz.ratio(found[1], each) >= 85 for each in _MARKED_REGIONS))


def squeeze(text: str) -> str:
    return _IGNORED.sub("", text)


def roughly_released(cell: NotebookNode) -> NotebookNode:
    """Near enough to tell its secrets, without loading the assignment that it belongs to."""
    source, regions = _REGION.subn("", cell.source)
    return NotebookNode(cell, source="" if utils.is_solution(cell) and not regions else source)


def secrets_of(solved: NotebookNode, released: NotebookNode) -> list[Secret]:
    if solved.source == released.source:
        return []
    if solved.cell_type == "code":
        kind = SecretKind.SOLUTION if utils.is_solution(solved) else SecretKind.HIDDEN_TEST
        return list(_code_secrets(kind, solved.source, released.source))
    hidden = hidden_text(solved, released)
    answer = without_scheme(hidden) if utils.is_solution(solved) else ""
    parts = {SecretKind.MODEL_ANSWER: answer, SecretKind.SCHEME: hidden[len(answer) :]}
    secrets = [Secret(kind, tuple(_prose_pieces(text))) for kind, text in parts.items() if text]
    # One item of a scheme gives its point away. One line of an answer may be a quotation.
    items = (tuple(_prose_pieces(line)) for line in parts[SecretKind.SCHEME].splitlines())
    return secrets + [Secret(SecretKind.SCHEME, pieces) for pieces in items if len(pieces) > 2]


def hidden_text(solved: NotebookNode, released: NotebookNode) -> str:
    shown = set(released.source.splitlines())
    hidden = (line for line in solved.source.splitlines() if line not in shown)
    return "\n".join(line for line in hidden if not is_marker(line))


def without_scheme(model_answer: str) -> str:
    heading = SCHEME_HEADING.search(model_answer)
    return model_answer[: heading.start()] if heading else model_answer


def holds_answers(notebook: Any) -> bool:
    """Is this, as JSON, a notebook with an answer cell that is not as nbgrader released it?"""
    try:
        for cell in filter(utils.is_solution, from_dict(notebook["cells"])):
            cell.source = "".join(cell.source)
            if cell.metadata.nbgrader.get("checksum") != utils.compute_checksum(cell):
                return True
    except (TypeError, KeyError, AttributeError):
        pass  # other JSON
    return False


def _code_secrets(kind: SecretKind, solved: str, released: str) -> Iterator[Secret]:
    """One for each function in the cell, and one for the lines outside functions."""
    shown = set(released.splitlines())
    pieces: dict[str, list[str]] = {}
    definition = ""
    for line in solved.splitlines():
        if function := re.match(r"def \w+\(|class \w+", line):
            definition = squeeze(function[0])
            continue
        if line[:1].isalpha():
            definition = ""
        piece = squeeze(re.sub(r"(^|\s)#.*", "", line))
        is_import = line.lstrip().startswith(("import ", "from "))
        # A row of numbers could as well be in a data file.
        does_something = re.search(r"^return.|^assert|[A-Za-z].*[=(]", piece) and len(piece) > 5
        if line not in shown and does_something and not is_import:
            pieces.setdefault(definition, []).append(piece)
    for definition, lines in pieces.items():
        yield Secret(kind, tuple(lines), definition)


def _prose_pieces(text: str) -> Iterator[str]:
    for run in map(squeeze, _NOT_PLAIN_PROSE.split(text)):
        pieces = (run[start : start + PROSE_PIECE] for start in range(0, len(run), PROSE_PIECE))
        yield from (piece for piece in pieces if len(piece) >= SUSPICIOUS_LENGTH)


def _regions(config: Config) -> list[tuple[SecretKind, str, str]]:
    """The lines that enclose each kind of secret."""
    solution = preprocessors.ClearSolutions(config=config)
    test = preprocessors.ClearHiddenTests(config=config)
    scheme = preprocessors.ClearMarkScheme(config=config)
    regions = [
        (SecretKind.SOLUTION, solution.begin_solution_delimeter, solution.end_solution_delimeter),
        (SecretKind.HIDDEN_TEST, test.begin_test_delimeter, test.end_test_delimeter),
        (SecretKind.SCHEME, scheme.begin_mark_scheme_delimeter, scheme.end_mark_scheme_delimeter),
    ]
    squeezed = [(kind, squeeze(begin), squeeze(end)) for kind, begin, end in regions]
    # A course's own marker, such as `#<<`, may be too short to mean anything in another file.
    return [(kind, begin, end) for kind, begin, end in squeezed if len(begin) >= 8 and end]


def _between(text: str, begin: str, end: str) -> list[str]:
    return [after.partition(end)[0] for after in text.split(begin)[1:]]
