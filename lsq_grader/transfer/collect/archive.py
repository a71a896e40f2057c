"""Listing the files of a zip or a folder, without trusting their names or sizes."""

import io
import os
import re
import stat
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path, PurePosixPath

from lsq_grader.core.errors import CourseError
from lsq_grader.core.submission import is_clutter
from lsq_grader.core.text import likeliest_encoding

MAX_DOWNLOAD_FILES = 200_000
ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, OSError, ValueError)
ENCRYPTED, UTF8_NAME = 0x1, 0x800
# Where a zip does not say: many programs write UTF-8, and Windows Explorer its country's code page.
NAME_ENCODINGS = ["utf-8", "cp850", "cp852", "cp866", "cp932", "gb18030"]
LEAVES_FOLDER = "has a path that leaves the folder"


class Refused(Exception):
    """One student's files cannot be collected. The message says why."""


@dataclass(frozen=True)
class DownloadedFile:
    path: PurePosixPath
    size: int
    read: Callable[[], bytes]
    problem: str = ""
    """Why it must not be read. It completes "The file ..."."""


@contextmanager
def open_download(download: Path) -> Iterator[list[DownloadedFile]]:
    if download.is_dir():
        yield _within_limit(download, _folder_entries(download, PurePosixPath()))
        return
    if not download.exists():
        raise CourseError(f"{download} does not exist. Give the downloaded zip, or a folder.")
    try:
        archive = zipfile.ZipFile(download)
    except ZIP_ERRORS:
        raise CourseError(
            f"{download} cannot be opened as a zip. Download it again, or give a folder."
        ) from None
    with archive:
        yield _within_limit(download, _zip_entries(archive))


def unzip(name: PurePosixPath, content: bytes) -> Iterator[DownloadedFile]:
    # Merely listing millions of members would take minutes, so count their signatures first.
    if content.count(b"PK\x01\x02") > MAX_DOWNLOAD_FILES:
        raise Refused(f"{name} has more than {MAX_DOWNLOAD_FILES:,} files")
    try:
        return _zip_entries(zipfile.ZipFile(io.BytesIO(content)))
    except ZIP_ERRORS:
        raise Refused(f"{name} is damaged, or not a zip") from None


def _within_limit(download: Path, entries: Iterator[DownloadedFile]) -> list[DownloadedFile]:
    listed = list(islice(entries, MAX_DOWNLOAD_FILES + 1))
    if len(listed) > MAX_DOWNLOAD_FILES:
        raise CourseError(
            f"{download} holds more than {MAX_DOWNLOAD_FILES:,} files. Collect it in parts."
        )
    return sorted(listed, key=lambda entry: entry.path)


def _zip_entries(archive: zipfile.ZipFile) -> Iterator[DownloadedFile]:
    members = archive.infolist()
    # One program wrote all the names, and together they tell its encoding best.
    undeclared = b"\n".join(filter(None, map(_undeclared_name, members)))
    encoding = (undeclared and likeliest_encoding(undeclared, NAME_ENCODINGS)) or "cp850"
    for info in members:
        name = _undeclared_name(info).decode(encoding, "replace") or info.filename
        path = PurePosixPath(unicodedata.normalize("NFC", name).replace("\\", "/"))
        if path.name and not name.endswith(("/", "\\")):
            read = partial(_read_member, archive, info)
            yield DownloadedFile(path, info.file_size, read, _problem(info, path))


def _undeclared_name(info: zipfile.ZipInfo) -> bytes:
    """The name's bytes, if zipfile had to guess their meaning, for which it takes cp437."""
    has_unicode_field = info.filename != info.orig_filename
    if info.filename.isascii() or info.flag_bits & UTF8_NAME or has_unicode_field:
        return b""
    return info.filename.encode("cp437")


def _problem(info: zipfile.ZipInfo, path: PurePosixPath) -> str:
    if ".." in path.parts or re.match(r"/|[A-Za-z]:/", str(path)):
        return LEAVES_FOLDER
    if stat.S_ISLNK(info.external_attr >> 16):
        return "is a link"
    if info.flag_bits & ENCRYPTED:
        return "needs a password"
    # Only for these two does zipfile stop at the size that the archive declares.
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        return "is compressed in an unusual way"
    return ""


def _read_member(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> bytes:
    try:
        with archive.open(info) as member:
            return member.read(info.file_size + 1)
    except ZIP_ERRORS:
        raise Refused(f"{info.filename} is damaged in its zip") from None


def _folder_entries(root: Path, inside: PurePosixPath) -> Iterator[DownloadedFile]:
    try:
        items = list(os.scandir(root))
    except OSError:
        yield DownloadedFile(inside / "*", 0, bytes, "cannot be read")
        return
    for item in items:
        name = os.fsencode(item.name).decode(errors="replace")
        path = inside / unicodedata.normalize("NFC", name)
        if item.is_dir(follow_symlinks=False):
            if not is_clutter(item.name):
                yield from _folder_entries(Path(item.path), path)
        elif item.is_file(follow_symlinks=False):
            yield DownloadedFile(path, item.stat().st_size, partial(_read_file, Path(item.path)))
        else:
            problem = "is a link" if item.is_symlink() else "is not a file"
            yield DownloadedFile(path, 0, bytes, problem)


def _read_file(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError:
        raise Refused(f"{path.name} cannot be read") from None
