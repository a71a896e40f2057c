"""A course folder: its configuration, and where things are in it."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from glob import glob
from os.path import isdir
from pathlib import Path
from typing import Any, TypeVar

from filelock import FileLock, Timeout
from jupyter_core.paths import jupyter_config_path
from nbgrader.coursedir import CourseDirectory
from traitlets import TraitError
from traitlets.config import Config, Configurable, JSONFileConfigLoader, PyFileConfigLoader

from lsq_grader.core.errors import CourseError
from lsq_grader.core.files import importing_from
from lsq_grader.core.nbgrader_settings import NbgraderSettings
from lsq_grader.settings import CONFIG_FILE, Grader, Limits

Section = TypeVar("Section", bound=Configurable)
Value = TypeVar("Value")
_CONFIG_LOADERS = {".py": PyFileConfigLoader, ".json": JSONFileConfigLoader}


class Course:
    def __init__(self, config: Config, directory: CourseDirectory) -> None:
        self.config = config
        self.directory = directory
        self.root = Path(directory.root).resolve()
        self.settings = self.read_settings(Grader)
        self.limits = self.read_settings(Limits)
        self.package = self.settings.exercises.partition(".")[0]  # of the solutions, or ""

    @classmethod
    def open(cls, root: Path) -> "Course":
        """Read the same configuration files as nbgrader does when it runs in `root`."""
        root = root.resolve()
        if not (root / CONFIG_FILE).is_file():
            raise CourseError(
                f"There is no {CONFIG_FILE} in {root}. Run this in a course folder, "
                "or make one with `lsq init DIR`."
            )
        config = Config()
        for folder in [*map(Path, reversed(jupyter_config_path())), root]:
            for suffix, loader in _CONFIG_LOADERS.items():
                if (path := (folder / CONFIG_FILE).with_suffix(suffix)).is_file():
                    try:
                        with importing_from(root):
                            config.merge(loader(str(path)).load_config())
                    except Exception as error:
                        cause = f"{path} cannot be read. Correct it: {error!r}"
                        raise CourseError(cause) from error
        config.CourseDirectory.setdefault("root", str(root))
        return cls(config, CourseDirectory(config=config))

    @cached_property
    def nbgrader(self) -> NbgraderSettings:
        return NbgraderSettings(self.config)

    def read_settings(self, section: type[Section]) -> Section:
        """traitlets only warns about a misspelt name, which would leave the default in force."""
        name, known = section.__name__, section.class_trait_names(config=True)
        if unknown := set(self.config[name]) - set(known):
            raise CourseError(
                f"{CONFIG_FILE} sets c.{name}.{min(unknown)}, which does not exist. "
                f"Choose from: {', '.join(known)}."
            )
        try:
            return section(config=self.config)
        except TraitError as error:
            raise CourseError(f"{CONFIG_FILE} has a wrong setting: {error}") from error

    def source(self, lab: str) -> Path:
        return self._folder(self.directory.source_directory, ".", lab)

    def release(self, lab: str) -> Path:
        return self._folder(self.directory.release_directory, ".", lab)

    def submitted(self, lab: str, student: str) -> Path:
        return self._folder(self.directory.submitted_directory, student, lab)

    def autograded(self, lab: str, student: str) -> Path:
        return self._folder(self.directory.autograded_directory, student, lab)

    def feedback(self, lab: str, student: str) -> Path:
        return self._folder(self.directory.feedback_directory, student, lab)

    def report(self, lab: str) -> Path:
        return self.root / "reports" / f"{lab}.html"

    def handout(self, lab: str) -> Path:
        return self.root / "handouts" / f"{lab}.zip"

    def exam(self, name: str) -> Path:
        return self.root / "exams" / name

    def labs(self) -> list[str]:
        """The names of all assignments: the folders of `source/` that hold a notebook."""
        before, _, _ = str(self.source("\0")).partition("\0")
        names = (path.name for path in Path(before).glob("[!.]*"))
        return sorted(name for name in names if any(self.source(name).glob("[!.]*.ipynb")))

    def find_lab(self, prefix: str) -> str:
        """The assignment with this name, or the only one whose name starts with it."""
        labs = self.labs()
        prefix = Path(prefix).name
        if prefix in labs:
            return prefix
        if prefix and self.submitters(prefix):
            raise CourseError(
                f"{prefix} has submissions, but {self.source(prefix)} is gone. If that folder was "
                "renamed, give it back its name: the marks are kept under it."
            )
        if not labs:
            raise CourseError(f"{self.source('.')} holds no assignment. Restore that folder.")
        matches = [lab for lab in labs if lab.lower().startswith(prefix.lower())]
        if len(matches) == 1:
            return matches[0]
        problem = "matches several assignments" if matches else "is not an assignment"
        raise CourseError(f"{prefix!r} {problem}. Choose from: {', '.join(matches or labs)}.")

    def by_lab(self, by_prefix: Mapping[Any, Value], setting: str) -> dict[str, Value]:
        """A setting's values, with each assignment under its full name."""
        by_lab: dict[str, Value] = {}
        for prefix, value in by_prefix.items():
            try:
                lab = self.find_lab(str(prefix))
                if lab in by_lab:
                    raise CourseError(f"it names {lab} twice.")
            except CourseError as error:
                raise CourseError(f"Correct {setting} in {CONFIG_FILE}: {error}") from None
            by_lab[lab] = value
        return by_lab

    def submitters(self, lab: str) -> list[str]:
        """The ids of the students who have a folder for this assignment in `submitted/`."""
        folder = str(self.submitted(lab, "\0"))
        return [id_ for id_ in self.student_folders(lab) if isdir(folder.replace("\0", id_))]

    def student_folders(self, *labs: str) -> list[str]:
        """The ids in `submitted/` that may have work for one of these assignments."""
        parents = {str(self.submitted(lab, "\0")).partition("\0")[0] for lab in labs}
        names = {name for parent in parents for name in glob("*", root_dir=parent)}
        return sorted(names - set(self.directory.student_id_exclude.split(",")))

    @contextmanager
    def lock(self) -> Iterator[None]:
        """Keep other commands from changing the course. The lock ends with the process."""
        try:
            held = FileLock(self.root / ".lsq.lock").acquire(timeout=0)
        except Timeout:
            raise CourseError(
                "Another command is working in this course folder. Try again when it has finished."
            ) from None
        with held:
            yield

    def _folder(self, step: str, student: str, lab: str) -> Path:
        layout = self.directory.directory_structure
        return self.root / layout.format(nbgrader_step=step, student_id=student, assignment_id=lab)
