"""The zips on the site. Each unpacks to a folder that works on its own."""

import fnmatch
from dataclasses import dataclass

from lsq_grader.authoring.assignment import Assignment, kit_files, notebook_bytes, own_data
from lsq_grader.core.course import Course
from lsq_grader.core.errors import CourseError
from lsq_grader.core.files import zip_folder
from lsq_grader.release.handout import drift
from lsq_grader.site.contents import Document, title_of
from lsq_grader.site.settings import Site

LECTURE_REQUIREMENTS = [
    "ipywidgets>=8.1",
    "jupyterlab>=4",
    "matplotlib>=3.8",
    "numpy>=2",
    "scikit-learn>=1.5",
    "scipy>=1.13",
]


@dataclass(frozen=True)
class DownloadLink:
    name: str
    title: str
    files: dict[str, bytes]
    is_assignment: bool

    @property
    def archive(self) -> bytes:
        return zip_folder(self.name, self.files)

    @property
    def address(self) -> str:
        return f"downloads/{self.name}.zip"

    @property
    def browser_addresses(self) -> dict[str, str]:
        """The page that runs each notebook, by the notebook's file name."""
        names = [name for name in self.files if name.endswith(".ipynb") and "/" not in name]
        if len(names) == 1:
            return {names[0]: f"browser/{self.name}.html"}
        return {name: f"browser/{self.name}-{name.removesuffix('.ipynb')}.html" for name in names}


def assignment_downloads(course: Course) -> dict[str, DownloadLink]:
    released = [lab for lab in course.labs() if any(course.release(lab).glob("*.ipynb"))]
    patterns = course.read_settings(Site).assignments
    chosen = [lab for pattern in patterns for lab in fnmatch.filter(released, pattern)]
    return {lab: _assignment_download(Assignment(course, lab)) for lab in dict.fromkeys(chosen)}


def lecture_download(course: Course, lecture: Document) -> DownloadLink:
    name = f"lecture{lecture.name}"
    text = "\n".join(cell.source for cell in lecture.notebook.cells)
    data = {each: path.read_bytes() for each, path in own_data(course, text).items()}
    files = kit_files() | data
    files |= {
        lecture.path.name: notebook_bytes(lecture.notebook),
        "requirements.txt": "".join(f"{line}\n" for line in LECTURE_REQUIREMENTS).encode(),
    }
    return DownloadLink(name, lecture.title, files, is_assignment=False)


def _assignment_download(assignment: Assignment) -> DownloadLink:
    name = assignment.name
    if drift(assignment):
        raise CourseError(f"{name} has changed since its release. Run `lsq release {name}` first.")
    title = title_of(assignment.masters[0].released) or name
    return DownloadLink(name, title, assignment.released_files(), is_assignment=True)
