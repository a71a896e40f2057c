"""A fingerprint of the grader and its settings. When it changes, the class is graded again."""

import re
from pathlib import Path

import lsq_grader
from lsq_grader.authoring.assignment import Assignment, kit_files
from lsq_grader.core.files import digest_of, files_digest

# A student's process is started by name, so no import leads to its code.
_DECIDE_A_RESULT = ["grading/engine.py", "gradebook/recording.py", "sandbox/**/*.py"]
_IMPORT = re.compile(r"^ *from lsq_grader\.([\w.]+) import ([\w, ]*)", re.M)


def deciding_files() -> list[Path]:
    """The code that grades and stores a submission, with all of ours that it imports."""
    package = Path(lsq_grader.__file__).parent
    found = [path for pattern in _DECIDE_A_RESULT for path in package.glob(pattern)]
    for path in found:
        for module, names in _IMPORT.findall(path.read_text(encoding="utf-8")):
            stem = module.replace(".", "/")
            for each in [stem, *(f"{stem}/{name}" for name in names.split(", "))]:
                imported = package / f"{each}.py"
                if imported not in found and imported.is_file():
                    found.append(imported)
    return sorted(found)


def grader_digest(assignment: Assignment) -> str:
    course = assignment.course
    settings = [
        {name: getattr(section, name) for name in section.trait_names(config=True)}
        for section in (course.settings, course.limits)
    ]
    tags = [
        cell.metadata.get("tags", []) for each in assignment.masters for cell in each.graded.cells
    ]
    skipped = [course.nbgrader.skip_tag in each for each in tags]
    code = {f"{path.parent.name}/{path.name}": path.read_bytes() for path in deciding_files()}
    return digest_of(
        settings,
        course.nbgrader.fingerprint(assignment.name),
        skipped,
        files_digest(code),
        files_digest(kit_files()),
    )
