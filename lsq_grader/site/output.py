"""Replace an earlier site, and touch nothing else: the folder may hold a `.git` or a `CNAME`."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from lsq_grader.core.errors import CourseError
from lsq_grader.core.files import write_atomically

MANIFEST = ".lsq-site"  # the files that the last build wrote, one on each line


def check_output(output: Path) -> None:
    if not output.exists() or (output / MANIFEST).is_file():
        return
    if output.is_file() or any(output.iterdir()):
        raise CourseError(
            f"{output} exists, and `lsq site` did not make it. Give --output a new or empty folder."
        )


def replace_site(site: Path, output: Path) -> None:
    manifest = output / MANIFEST
    listed = manifest.read_text(encoding="utf-8").splitlines() if manifest.is_file() else []
    # Going by what is in the folder keeps a damaged list from reaching outside it.
    earlier, current = _files(output) & set(listed), _files(site)
    # Listed before they are written, so that the next build tidies up after an interrupted one.
    _write_manifest(manifest, earlier | current)
    for name in current:
        write_atomically(output / name, (site / name).read_bytes())
    for name in earlier - current:
        (output / name).unlink()
        with suppress(OSError):  # the folder holds other files
            (output / name).parent.rmdir()
    _write_manifest(manifest, current)


def _files(folder: Path) -> set[str]:
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}


def _write_manifest(path: Path, names: Iterable[str]) -> None:
    write_atomically(path, "".join(f"{name}\n" for name in sorted(names)))
