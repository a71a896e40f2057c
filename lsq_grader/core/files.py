"""Files and their fingerprints. An interrupted run never leaves half of a file."""

import hashlib
import importlib
import io
import linecache
import os
import sys
import threading
import zipfile
from collections.abc import Collection, Iterator, Mapping
from contextlib import chdir, contextmanager
from pathlib import Path

_WORKING_DIRECTORY = threading.RLock()


@contextmanager
def working_in(folder: Path) -> Iterator[None]:
    """For code that takes relative paths. A process has one such folder, so threads take turns."""
    with _WORKING_DIRECTORY, chdir(folder):
        yield


@contextmanager
def importing_from(folder: Path) -> Iterator[None]:
    """As `working_in`, and modules in the folder can be imported, as when nbgrader runs there."""
    with working_in(folder):
        sys.path.insert(0, str(folder))
        try:
            yield
        finally:
            sys.path.remove(str(folder))


@contextmanager
def importing_afresh(folder: Path, package: str) -> Iterator[None]:
    """As `importing_from`, and `package` is read as it is now: Formgrader runs for weeks."""

    def unload() -> dict:
        names = [name for name in sys.modules if name.partition(".")[0] == package]
        return {name: sys.modules.pop(name) for name in names}

    # Python has one table of modules, and `importing_from` lets one thread in at a time.
    with importing_from(folder):
        loaded, wrote_bytecode = unload(), sys.dont_write_bytecode
        # Cached bytecode would hide an edit made within a second of the last one.
        sys.dont_write_bytecode = True
        importlib.invalidate_caches()
        linecache.checkcache()
        try:
            yield
        finally:
            sys.dont_write_bytecode = wrote_bytecode
            unload()
            sys.modules.update(loaded)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A path to write to, which takes the place of `path` once it is complete."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.partial")
    yield partial
    partial.replace(path)


def write_atomically(path: Path, content: str | bytes) -> None:
    with replacing(path) as partial:
        partial.write_bytes(
            content.encode(errors="replace") if isinstance(content, str) else content
        )


def signature(path: str | Path) -> tuple[int, ...] | None:
    """Changes whenever the file does: no program can set `st_ctime` back. None if it is absent."""
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def zip_folder(folder: str, files: Mapping[str, bytes], executable: Collection[str] = ()) -> bytes:
    """A zip without times in it, so that the same files give the same bytes."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            entry = zipfile.ZipInfo(f"{folder}/{name}" if folder else name)
            entry.external_attr = (0o755 if name in executable else 0o644) << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def digest_of(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:32]


def files_digest(files: dict[str, bytes]) -> str:
    return digest_of([(name, hashlib.sha256(data).hexdigest()) for name, data in files.items()])
