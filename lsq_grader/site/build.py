"""Build the site in a scratch folder, and copy it out only when it is whole."""

import tempfile
from pathlib import Path

from lsq_grader.core.course import Course
from lsq_grader.core.files import write_atomically
from lsq_grader.site.assets import borrowed_files
from lsq_grader.site.browser import build_browser, runtime_host
from lsq_grader.site.contents import read_contents
from lsq_grader.site.downloads import assignment_downloads, lecture_download
from lsq_grader.site.output import check_output, replace_site
from lsq_grader.site.pages import build_pages
from lsq_grader.site.practice import with_practice
from lsq_grader.site.search import SEARCH_INDEX, search_index
from lsq_grader.site.settings import Site
from lsq_grader.site.sliders import draw_sliders
from lsq_grader.site.slides import deck_html


def build_site(course: Course, output: Path) -> Path:
    """Write the site to `output`, and return the path of its first page."""
    check_output(output)
    folder = course.root / "course"
    contents = read_contents(folder)
    assignments = assignment_downloads(course)
    notebooks = {each.name: lecture_download(course, each) for each in contents.lectures}
    downloads = [*assignments.values(), *notebooks.values()]
    settings = course.read_settings(Site)
    pyodide = course.root / Path(settings.pyodide).expanduser() if settings.pyodide else None

    files = borrowed_files() | {each.address: each.archive for each in downloads}
    with tempfile.TemporaryDirectory() as scratch:
        site = Path(scratch, "site")
        build_browser(downloads, pyodide, site)
        sliders = draw_sliders(contents.lectures, folder, settings.frames, site, last_site=output)
        pages, practice = with_practice(course, contents)
        files |= practice
        build_pages(pages, notebooks, assignments, sliders, runtime_host(pyodide), site)
        files[SEARCH_INDEX] = search_index(site)
        for lecture in contents.lectures:
            files[lecture.deck_address] = deck_html(lecture, sliders[lecture.name]).encode()
        for address, content in files.items():
            write_atomically(site / address, content)
        replace_site(site, output)
    return output / "index.html"
