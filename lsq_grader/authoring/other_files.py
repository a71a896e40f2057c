"""The files beside an assignment's notebooks: which ones students get, and which the grader."""

import fnmatch
import os
import re
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from nbformat import NotebookNode, from_dict
from nbgrader import utils

from lsq_grader.authoring.notebooks import cells_in, labels, notebooks_in
from lsq_grader.authoring.secrets import (
    CONCLUSIVE_LENGTH,
    SUSPICIOUS_LENGTH,
    SecretKind,
    Secrets,
    hidden_text,
    roughly_released,
)
from lsq_grader.authoring.unpacking import Sealed
from lsq_grader.core.course import Course
from lsq_grader.core.errors import CourseError
from lsq_grader.settings import MEGABYTE

DATA_SETS = "lsq_kit/data"  # in a course folder, and in a handout
# What systems and tools leave behind. It is never an instructor's work, so it is not reported.
CLUTTER = [".DS_Store", "._*", "__MACOSX", "Thumbs.db", "desktop.ini", ".directory", ".git"]
CLUTTER += [".ipynb_checkpoints", ".virtual_documents", "__pycache__", ".*_cache", ".venv"]
_BACKUPS = ["*~", "*.orig", "*.bak", "*.old", "*.rej", "*.tmp", "*.save", "*.sw[a-p]", "#*#", "~$*"]
# A picture of a solution cannot be searched, so its name has to do.
_PRIVATE_WORDS = {"solution", "solutions", "soln", "solved", "answer", "answers", "marking"}
_PRIVATE_WORDS |= {"markscheme", "hidden", "private", "untitled"}
# A file about students is known by its name too.
_PRIVATE_WORDS |= {"decisions", "feedback", "gradebook", "grades", "marks", "roster", "submissions"}
# A larger file is data, which would be slow to search for every secret of the course.
_LARGEST_DOCUMENT = 2 * MEGABYTE
_NAME_IT = "To hand it out, name it in the notebook"


def matches(name: str, patterns: Iterable[str]) -> bool:
    """Does any part of a relative path match?"""
    return any(fnmatch.filter(name.split("/"), pattern) for pattern in patterns)


def list_files(
    course: Course, folder: Path, ignore: list[str]
) -> tuple[dict[str, Path], dict[str, str]]:
    """The files below `folder`, through links too, and why some links were not followed."""
    files, not_followed = {}, {}
    pending = [(folder, "", [folder.resolve()])] if folder.is_dir() else []
    while pending:
        parent, prefix, inside = pending.pop()
        for path in parent.iterdir():
            name = prefix + path.name
            if matches(path.name, ignore):
                continue
            if path.is_file():
                files[name] = path
            elif not path.is_dir():
                not_followed[name] = "it is a link that leads to no file"
            elif any(each.is_relative_to(path.resolve()) for each in inside):
                not_followed[name] = "it is a link to a folder that holds this one"
            elif path.is_symlink() and _is_larger(path, course.limits.folder_mb * MEGABYTE):
                not_followed[name] = "it is a link to more than c.Limits.folder_mb of files"
            else:
                pending.append((path, f"{name}/", [*inside, path.resolve()]))
    return dict(sorted(files.items())), not_followed


def names_file(text: str, name: str) -> bool:
    """Does the text have this file's name, import it, or load it as a data set?"""
    path = PurePosixPath(name)
    if name.startswith(DATA_SETS) and re.search(rf"""["'`]{re.escape(path.stem)}["'`]""", text):
        return True
    if path.name in text and re.search(rf"(?<![\w.-]){re.escape(path.name)}(?![\w-])", text):
        return True
    imports = rf"^\s*(import|from|%run) .*\b{re.escape(path.stem)}\b"
    return path.suffix == ".py" and bool(re.search(imports, text, re.M))


def _names_its_folder(text: str, name: str) -> bool:
    """As a whole: `"data"`, `data/*.csv` and `f"data/{name}"` do, and `data/one.csv` does not."""
    for folder in map(re.escape, name.split("/")[:-1]):
        if re.search(rf"""["'`/]{folder}["'`]|\b{folder}/(?![\w.-]+["'`)])""", text):
            return True
    return False


class HandoutFilter:
    """Decides, file by file, what may be handed out."""

    def __init__(
        self, course: Course, pairs: list[tuple[NotebookNode, NotebookNode]], files: dict[str, Path]
    ) -> None:
        """`pairs` has each cell of the assignment as solved and as released."""
        self._course, self._pairs = course, pairs
        public: list[str] = []
        needed: list[str] = []
        private: list[str] = []
        for solved, released in pairs:
            public.append(released.source)
            # Students need the data that a solution reads. They do not need a hidden test's.
            is_code_answer = solved.cell_type == "code" and utils.is_solution(solved)
            (needed if is_code_answer else private).append(hidden_text(solved, released))
        self._public = _with_imported_code(public, files)
        self._needed = self._public + unquote("\n".join(needed))
        self._private = _with_imported_code(private, files)

    @cached_property
    def secrets(self) -> Secrets:
        return Secrets(self._pairs, self._course.config)

    def is_used(self, name: str) -> bool:
        """Does the solved notebook name it? Then grading needs it, handed out or not."""
        return names_file(self._needed, name) or self._is_for_grading(name)

    def why_left_out(self, name: str, content: bytes) -> str:
        """Empty if students may have it. Raises CourseError if they need it and may not."""
        is_named = names_file(self._public, name)
        if matches(name, _BACKUPS) and not is_named:
            return "it is a backup"
        try:
            secret = self.secrets.found_in(
                content, CONCLUSIVE_LENGTH if is_named else SUSPICIOUS_LENGTH
            )
            is_sealed = False
        except Sealed:
            secret, is_sealed = None, True
        if secret and is_named:
            raise CourseError(
                f"The notebook uses {name}, but that file holds {secret}. Take that out of it."
            )
        if secret:
            return f"it holds {secret}"
        if names_file(self._needed, name):
            return ""
        if self._is_for_grading(name):
            return f"only a hidden test or a model answer uses it. {_NAME_IT}"
        if matches(name, [".*"]):
            return f"it is a hidden file. {_NAME_IT}"
        if _names_its_folder(self._needed, name):
            return ""
        if not is_sealed and (secret := self._secret_of_another_assignment(content)):
            return f"it holds {secret} from another assignment. {_NAME_IT}"
        if content and self._is_in_reference_package(content):
            return f"it is a copy of a file among the solutions. {_NAME_IT}"
        if is_sealed:
            return f"it cannot be searched for solutions. {_NAME_IT}"
        if _PRIVATE_WORDS & set(re.findall("[a-z]+", name.lower())) or _is_exported_figure(name):
            return f"its name suggests that it is not for students. {_NAME_IT}"
        return ""

    def _is_for_grading(self, name: str) -> bool:
        if matches(name, _BACKUPS) or _names_its_folder(self._needed, name):
            return False
        return names_file(self._private, name) or _names_its_folder(self._private, name)

    def _secret_of_another_assignment(self, content: bytes) -> SecretKind | None:
        """A later lab may give an earlier one's solution on purpose, so this only leaves out."""
        if len(content) > _LARGEST_DOCUMENT:
            return None
        return self._secrets_of_course.found_in(content, CONCLUSIVE_LENGTH)

    @cached_property
    def _secrets_of_course(self) -> Secrets:
        pairs = list(self._pairs)
        for lab in self._course.labs():
            for path in notebooks_in(self._course.source(lab)):
                # Not the other cells: in a stray copy they could pass a secret off as public.
                marked = list(filter(labels, cells_in(path)))
                pairs += [(cell, roughly_released(cell)) for cell in from_dict(marked)]
        return Secrets(pairs, self._course.config)

    def _is_in_reference_package(self, content: bytes) -> bool:
        """Such as held-out rows, or another lab's solutions."""
        package = self._course.package
        paths = (self._course.root / package).rglob("*") if package else []
        same_size = (
            each for each in paths if each.is_file() and each.stat().st_size == len(content)
        )
        return any(each.read_bytes() == content for each in same_size)


def _is_exported_figure(name: str) -> bool:
    """nbconvert saves the solved notebook's figures as `NOTEBOOK_files/NOTEBOOK_3_0.png`."""
    return bool(re.search(r"([^/]+)_files/\1_\d+_\d+\.\w+$|(^|/)output_\d+_\d+\.\w+$", name))


def _with_imported_code(texts: list[str], files: dict[str, Path]) -> str:
    """The text, followed by the modules that it imports: they may name further files."""
    text = unquote("\n".join(texts))
    modules = {name for name in files if name.endswith(".py")}
    while imported := {name for name in modules if names_file(text, name)}:
        modules -= imported
        text += "".join(
            f"\n{files[name].read_bytes().decode(errors='ignore')}" for name in imported
        )
    return f"{text}\n"


def _is_larger(folder: Path, room: int) -> bool:
    for parent, _, names in os.walk(folder):
        room -= sum(Path(parent, name).lstat().st_size for name in names)
        if room < 0:
            return True
    return False
