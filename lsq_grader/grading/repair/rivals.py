"""Files that are not graded, but may hold better work than the notebooks that are.

A printout or an export of the graded notebook is common, and must hold nobody back.
"""

import ast
import io
import re
import zipfile
from collections.abc import Mapping
from functools import cached_property
from pathlib import PurePosixPath

from lsq_grader.authoring.unpacking import pdf_text
from lsq_grader.core.graded_cells import Role
from lsq_grader.core.reasons import FileFault
from lsq_grader.core.statements import parse, split_statements
from lsq_grader.grading.repair.cells import MAX_CHARACTERS, Cell, bound_names, meaning
from lsq_grader.grading.repair.rebuild import Rebuilt

_READ_AND_FOUND_FOREIGN = (FileFault.OTHER_ASSIGNMENT, FileFault.UNRELATED)
_UNOPENED_NOTEBOOK = (FileFault.DAMAGED, FileFault.TOO_MANY_CELLS, FileFault.TOO_MUCH_TEXT)
_DOCUMENTS = {".pdf", ".doc", ".docx", ".odt", ".pages", ".rtf"}
_ARCHIVES = {".7z", ".rar", ".tar", ".tgz"}
_DEFINITIONS = (ast.FunctionDef, ast.ClassDef, ast.Assign, ast.AnnAssign)
_LOADS_CODE = re.compile(r"^.*(?:import|%run|%load|exec\().*", re.M)


class Rivals:
    def __init__(self, graded: list[Rebuilt], files: Mapping[str, bytes]) -> None:
        self._graded, self._files = graded, files
        self._parts = [part for notebook in graded for part in notebook.parts]
        self._blank_code = [
            part for part in self._parts if part.blank and part.role is Role.CODE_ANSWER
        ]

    def includes(self, path: str, fault: FileFault) -> bool:
        if fault in _READ_AND_FOUND_FOREIGN:
            return False
        content, suffixes = self._files[path], PurePosixPath(path.lower()).suffixes
        suffix = suffixes[-1] if suffixes else ""
        # Beside a notebook that answers everything, a document is taken for its printout.
        if fault is FileFault.PDF or suffix in _DOCUMENTS:
            return bool(self._blank_code) and not self._shows_the_same_blanks(content)
        if suffix in (".html", ".htm"):
            return self._answers_differently(_code_in_page(content))
        if fault in _UNOPENED_NOTEBOOK or ".ipynb" in suffixes:
            return True
        if suffix == ".zip":
            return _may_hold_code(content)
        if _ARCHIVES.intersection(suffixes):
            return True
        if suffix == ".py" and self._is_loaded(path):
            return False
        if suffix == ".py" and self._blank_code:
            return bool(self._new_statements(_text(content)))
        return self._answers_differently(_text(content))

    def _shows_the_same_blanks(self, document: bytes) -> bool:
        """Is it a printout of this very draft? Each stub is known by its last line."""
        try:
            printed = "".join(pdf_text(io.BytesIO(document)).split())
        except Exception:  # a scan, another format, or damage of any kind
            return False
        last_lines = [part.cell.text.rpartition("\n")[2] for part in self._blank_code]
        return all(
            printed.count("".join(line.split())) >= last_lines.count(line) for line in last_lines
        )

    def _answers_differently(self, text: str) -> bool:
        names = set().union(*(part.slot.names for part in self._parts if part.slot))
        any_name = "|".join(names)
        # Most files are data, which is not worth parsing.
        if not names or not re.search(rf"^(def |class )?({any_name})\s*[(:=,]", text, re.M):
            return False
        return any(names & bound_names(each, _DEFINITIONS) for each in self._new_statements(text))

    def _new_statements(self, text: str) -> list[str]:
        """Those that are in no notebook. An export turns prose and magics into expressions."""

        def is_expression(statement: str) -> bool:
            tree = parse(statement)
            return tree is not None and all(isinstance(node, ast.Expr) for node in tree.body)

        new = (each for each in split_statements(text) if meaning(each) not in self._known_code)
        return [each for each in new if not is_expression(each)]

    def _is_loaded(self, path: str) -> bool:
        """Is it one of the student's own modules, which the notebook uses?"""
        modules = [each for each in self._files if each.endswith(".py") and each != path]
        code = [cell.source for cell in self._cells if cell.kind == "code"]
        code += [_text(self._files[module]) for module in modules]
        loading = [line for source in code for line in _LOADS_CODE.findall(source)]
        words = set(re.findall(r"[\w-]+", " ".join(loading)))
        return not words.isdisjoint(PurePosixPath(path).with_suffix("").parts)

    @cached_property
    def _cells(self) -> list[Cell]:
        handed_in = [cell for notebook in self._graded for cell in notebook.handed_in]
        released = [part.slot.released for part in self._parts if part.slot]
        return handed_in + released

    @cached_property
    def _known_code(self) -> set[str]:
        return {code for cell in self._cells if cell.kind == "code" for code in cell.code}


def _text(content: bytes) -> str:
    return content[:MAX_CHARACTERS].decode("utf-8-sig", errors="replace").replace("\r\n", "\n")


def _code_in_page(content: bytes) -> str:
    from bs4 import BeautifulSoup, SoupStrainer

    blocks = BeautifulSoup(content, "html.parser", parse_only=SoupStrainer("pre"))
    return "\n".join(block.get_text() for block in blocks)[:MAX_CHARACTERS]


def _may_hold_code(archive: bytes) -> bool:
    try:
        names = zipfile.ZipFile(io.BytesIO(archive)).namelist()
    except (zipfile.BadZipFile, ValueError, NotImplementedError):
        return True
    return any(name.lower().endswith((".ipynb", ".py")) for name in names)
