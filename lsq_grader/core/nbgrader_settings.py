"""What becomes of each of nbgrader's own settings. Its command-line flags only set these.

One that can decide a grade is honoured, or stops the command with its name. A test lists all the
others, and fails when the installed nbgrader has a setting that nobody has looked at.
"""

import json
import re
from collections.abc import Iterator
from copy import copy
from pathlib import PurePosixPath
from typing import Any

from nbgrader import converters, coursedir, plugins, preprocessors
from traitlets.config import Config, Configurable
from traitlets.config.loader import DeferredConfig, LazyConfigValue

from lsq_grader.core.errors import CourseError
from lsq_grader.settings import CONFIG_FILE

# These change what a submission's result is, so a new value has the class graded again.
DECIDE_A_RESULT = {
    "Autograde": "exclude_overwriting",
    "ClearHiddenTests": "begin_test_delimeter end_test_delimeter enforce_metadata",
    "ClearMarkScheme": """
        begin_mark_scheme_delimeter end_mark_scheme_delimeter check_attachment_leakage
        enforce_metadata""",
    "ClearSolutions": """
        begin_solution_delimeter end_solution_delimeter code_stub text_stub enforce_metadata""",
    "Execute": "enabled skip_cells_with_tag timeout",
    "IgnorePattern": "enabled pattern",
    "IncludeHeaderFooter": "header footer",
    "InstantiateTests": """
        autotest_delimiter autotest_filename comment_strs enforce_metadata hashed_delimiter
        sanitizers use_salt""",
    "LockCells": "lock_all_cells lock_grade_cells lock_readonly_cells lock_solution_cells",
}

# These are honoured too. They say where the work is, whose it is, and what lateness costs.
READ_EACH_TIME = {
    "AssignLatePenalties": "enabled plugin_class",
    "Autograde": "create_student",
    "CourseDirectory": """
        root directory_structure source_directory release_directory submitted_directory
        autograded_directory feedback_directory db_url course_id ignore student_id_exclude""",
    "LateSubmissionPlugin": "penalty_method",
}

# These stop the command, unless they have nbgrader's default or a value in _HARMLESS.
REFUSED = {
    "Autograde": """
        autograde_preprocessors sanitize_preprocessors exporter_class pre_convert_hook
        post_convert_hook""",
    "ClearHiddenTests": "enabled",
    "ClearMarkScheme": "enabled",
    "ClearSolutions": "enabled",
    "Execute": """
        extra_arguments force_raise_errors kernel_manager_class kernel_name timeout_func
        on_cell_complete on_cell_error on_cell_execute on_cell_start
        on_notebook_complete on_notebook_error on_notebook_start""",
    "GenerateAssignment": "preprocessors exporter_class pre_convert_hook post_convert_hook",
    "IncludeHeaderFooter": "enabled",
    "InstantiateTests": "enabled",
    "OverwriteCells": "enabled",
    "OverwriteKernelspec": "enabled",
    "SaveAutoGrades": "enabled",
}


_HARMLESS: dict[str, list[Any]] = {
    "exporter_class": ["Grade", "Release"],
    "extra_arguments": [["--HistoryManager.hist_file=:memory:"]],
    "kernel_name": ["python", "python3"],
    "pre_convert_hook": ["expect_every_notebook"],
}

# nbgrader's commands move what is set under these old names. `lsq` would not see it.
_OUTDATED_SECTIONS = """
    Assign AssignApp AutogradeApp BaseApp BaseNbConvertApp BaseNbGraderApp BasicConfig NbGrader
    NbGraderConfig"""


class NbgraderSettings:
    """Raises CourseError if the configuration asks for something that we cannot do."""

    def __init__(self, config: Config) -> None:
        self._config = config
        self._refuse_unsupported()
        self._refuse_misplaced()
        self.executes: bool = self._value("Execute", "enabled")
        self.skip_tag: str = self._value("Execute", "skip_cells_with_tag")
        self.creates_students: bool = self._value("Autograde", "create_student")
        ignores_stderr = self._value("IgnorePattern", "enabled")
        self.ignored_stderr: str = self._value("IgnorePattern", "pattern") if ignores_stderr else ""
        try:
            re.compile(self.ignored_stderr)
        except re.error as error:
            raise CourseError(
                f"Correct c.IgnorePattern.pattern in {CONFIG_FILE}: {error}."
            ) from None

    def editable_files(self, lab: str) -> set[str]:
        """The assignment's files that students change and hand in, by relative path."""
        names = self._value("Autograde", "exclude_overwriting").get(lab, [])
        if isinstance(names, str):
            raise CourseError(f"c.Autograde.exclude_overwriting needs a list of files for {lab}.")
        return {PurePosixPath(name).as_posix() for name in names}

    def fingerprint(self, lab: str) -> str:
        """Of all that is set, and decides a result in this assignment."""
        chosen = {
            f"{owner}.{name}": self._value(owner, name)
            for owner, name in listed(DECIDE_A_RESULT)
            if self._section(owner, name)
        }
        chosen["Autograde.exclude_overwriting"] = sorted(self.editable_files(lab))
        return json.dumps(chosen, sort_keys=True, default=_short_name)

    def _refuse_unsupported(self) -> None:
        for owner, name in listed(REFUSED):
            if section := self._section(owner, name):
                harmless = [_short_name(_default(owner, name)), *_HARMLESS.get(name, [])]
                if _short_name(self._value(owner, name)) not in harmless:
                    raise CourseError(
                        f"c.{section}.{name} can decide a grade, and this grader cannot honour it. "
                        f"Remove it from {CONFIG_FILE}, or from the command."
                    )

    def _refuse_misplaced(self) -> None:
        for table in (DECIDE_A_RESULT, READ_EACH_TIME, REFUSED):
            for owner, name in listed(table):
                sections = _nbgrader_class(owner).section_names()
                for *parents, section, key in _paths(self._config):
                    is_nested = bool(parents) and section in sections
                    if key == name and (is_nested or section in _OUTDATED_SECTIONS.split()):
                        written = ".".join(["c", *parents, section, key])
                        raise CourseError(f"Write {written} as c.{owner}.{name} in {CONFIG_FILE}.")

    def _section(self, owner: str, name: str) -> str | None:
        """Where it is set. A class takes the settings of its base classes, the nearest first."""
        sections = reversed(_nbgrader_class(owner).section_names())
        return next((each for each in sections if name in self._config.get(each, {})), None)

    def _value(self, owner: str, name: str) -> Any:
        section = self._section(owner, name)
        if section is None:
            return _default(owner, name)
        value = self._config[section][name]
        if isinstance(value, LazyConfigValue):  # from `.append()` or `.update()`
            return value.get_value(copy(_default(owner, name)))
        if isinstance(value, DeferredConfig):  # text from the command line
            return value.get_value(_trait(owner, name))
        return value


def listed(table: dict[str, str]) -> list[tuple[str, str]]:
    """Each setting of a table, as the names of its class and its trait."""
    return [(owner, name) for owner, names in table.items() for name in names.split()]


def _nbgrader_class(name: str) -> type[Configurable]:
    modules = (preprocessors, converters, plugins, coursedir)
    return next(getattr(module, name) for module in modules if hasattr(module, name))


def _trait(owner: str, name: str) -> Any:
    return getattr(_nbgrader_class(owner), name)


def _default(owner: str, name: str) -> Any:
    return _trait(owner, name).default()


def _short_name(value: Any) -> Any:
    """A class or a function can be given as itself, or by its dotted name."""
    if isinstance(value, list | tuple):
        return [_short_name(each) for each in value]
    if isinstance(value, str):
        is_dotted_name = all(part.isidentifier() for part in value.split("."))
        return value.rpartition(".")[2] if is_dotted_name else value
    return getattr(value, "__name__", repr(value))


def _paths(config: Config) -> Iterator[list[str]]:
    """`c.A.B.name` as ["A", "B", "name"]."""
    for section, values in config.items():
        if isinstance(values, Config):
            yield from ([section, key] for key in values)
            yield from ([section, *path] for path in _paths(values))
