"""Which files a confined process may read: Python and its libraries, and little else."""

import json
import os
import sys
import sysconfig
import tempfile
import zoneinfo
from collections.abc import Iterable, Iterator
from pathlib import Path
from urllib.parse import unquote, urlparse

import lsq_grader
import lsq_kit
from lsq_grader.core.course import Course

_SYSTEM = """
    /bin /lib /lib64 /usr/bin /usr/lib /usr/lib64 /usr/local/lib /usr/share/fonts
    /etc/ld.so.cache /etc/localtime /etc/mime.types /dev/urandom /proc/cpuinfo /proc/meminfo
    /sys/devices/system/cpu
""".split()  # noqa: SIM905
# Not all of /System: it holds a second path to every user's files.
_MACOS = """
    /System/Library /System/Volumes/Preboot/Cryptexes /Library/Fonts /var/db/dyld /var/select
    /usr/share/icu /usr/share/locale /dev/random /opt/homebrew/Cellar /usr/local/Cellar
""".split()  # noqa: SIM905
_GRADER, _KIT = Path(lsq_grader.__file__).parent, Path(lsq_kit.__file__).parent


class Paths:
    """Nothing in a private folder is readable, unless Python itself is installed there."""

    def __init__(self, course: Course) -> None:
        self._course = course
        libraries = [
            sysconfig.get_path(name) for name in ("stdlib", "platstdlib", "purelib", "platlib")
        ]
        # Not the rest of the path: an editable install puts a whole checkout on it.
        libraries += [
            path for path in sys.path if path.endswith(("site-packages", "dist-packages"))
        ]
        self._libraries = _existing(libraries)
        prefixes = [Path(each, "lib") for each in (sys.prefix, sys.base_prefix)]
        python = [Path(sys.executable).parent, Path(sys.executable), Path(sys.prefix, "pyvenv.cfg")]
        python += map(Path, zoneinfo.TZPATH)
        system = _SYSTEM
        if sys.platform == "darwin":
            system = _SYSTEM + _MACOS
            python += [Path(sys.base_prefix, name) for name in ("Python", "Resources")]
        extra = [course.root / path for path in course.settings.readable]
        self._roots = _existing([*system, *libraries, *prefixes, *python, _KIT, *extra])

        steps = ("source", "submitted", "autograded", "feedback")
        work = [course.root / getattr(course.directory, f"{step}_directory") for step in steps]
        self._private = _existing([course.root, course.source("."), *work, Path.home()])
        self._copies = self._installed_solutions()

    def readable_and_listable(self) -> tuple[list[str], list[str]]:
        """Paths to read, and folders whose entries may only be listed."""
        hidden = self._private | self._copies | _existing([tempfile.gettempdir()])
        readable = set(_around(self._roots, hidden))
        return _texts(readable), _texts(self._libraries - readable)

    def needed(self) -> list[str]:
        """Without these, right answers would fail."""
        return _texts(_existing([os.__file__, sysconfig.get_path("purelib"), _KIT / "__init__.py"]))

    def solutions(self) -> list[str]:
        """Some files from each place that holds solutions."""
        notebooks = self._course.source(".").glob("*/*.ipynb")
        modules = [copy / "__init__.py" for copy in self._copies - _existing([_GRADER])]
        return _texts(_existing([*notebooks, *modules]))

    def closed_to_other_users(self) -> list[str]:
        """Without Landlock, only their permissions protect these."""
        private = self._private | _existing(_clones())
        needed = (self._roots | _existing([_GRADER, sys.prefix, sys.base_prefix])) - private
        closed = set(_around(private, needed)) | self._copies
        closed = closed - needed | _existing([_GRADER / "template"])
        return _texts(path for path in closed if closed.isdisjoint(path.parents))

    def _installed_solutions(self) -> set[Path]:
        """The installed grader holds a copy of `source/`, and any Python here may have one."""
        packages = filter(None, ["lsq_grader", "lsq_reference", self._course.package])
        folders = {*self._libraries, _GRADER.parent}
        for root in self._roots:
            folders.update(root.glob("python3*/*-packages"))
        copies = [folder / name for name in packages for folder in folders]
        # An interrupted upgrade leaves pip's renamed copy behind, such as `~sq_reference`.
        copies += [path for folder in folders for path in folder.glob("[-~]*")]
        return _existing(copies)


def _clones() -> Iterator[Path]:
    """Where the project was installed from."""
    if (_GRADER.parent / "source").is_dir():
        yield _GRADER.parent
    for record in _GRADER.parent.glob("lsq_course-*.dist-info/direct_url.json"):
        address = urlparse(json.loads(record.read_bytes())["url"])
        if address.scheme == "file":
            yield Path(unquote(address.path))


def _texts(paths: Iterable[Path]) -> list[str]:
    return sorted(map(str, paths))


def _existing(paths: Iterable[Path | str]) -> set[Path]:
    return {Path(path).resolve() for path in paths if os.path.exists(path)}


def _around(paths: Iterable[Path], hidden: set[Path]) -> Iterator[Path]:
    """All of `paths` but `hidden`. Landlock can only allow, so it needs each of their siblings."""
    above_hidden = {parent for each in hidden for parent in each.parents}
    pending = list(paths)
    while pending:
        path = pending.pop()
        if path in hidden:
            continue
        if path in above_hidden:
            # A link needs no rule: it works exactly when its target is readable.
            pending += [child for child in path.iterdir() if not child.is_symlink()]
        else:
            yield path
