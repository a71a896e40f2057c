"""`lsq site` on a tiny course: what it chooses, what it refuses, and what it leaves alone."""

import base64
import importlib.util
import io
import re
import sys
import zipfile

import nbformat
import pytest
from classroom import (
    LAB,
    ORDINARY,
    SECRETS,
    configure,
    make_course,
    ordinary_assignment,
    write_source,
)
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from lsq_grader.authoring.assignment import Assignment
from lsq_grader.cli import materials
from lsq_grader.core.errors import CourseError
from lsq_grader.release.handout import write_release
from lsq_grader.site.build import build_site
from lsq_grader.site.contents import read_contents
from lsq_grader.site.downloads import assignment_downloads
from lsq_grader.site.output import MANIFEST, check_output, replace_site
from lsq_grader.site.sliders import as_symbol
from lsq_grader.site.slides import deck_html

PIXEL = (  # a PNG file of one pixel
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAA"
    "DUlEQVR42mNkYPhfDwAChwGA60e6kgAAAABJRU5ErkJggg=="
)


def prose(source, kind="slide", notes="", **more):
    slideshow = {"slide_type": kind, "notes": notes}
    return new_markdown_cell(source, metadata={"slideshow": slideshow}, **more)


def write_notebook(path, *cells):
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(new_notebook(cells=list(cells)), path)


def files_in(folder):
    return {p.relative_to(folder).as_posix() for p in folder.rglob("*") if p.is_file()}


def folder_of(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(name)
    return folder


@pytest.fixture
def course(tmp_path):
    course = make_course(tmp_path / "my course")
    write_notebook(course.root / "course/syllabus.ipynb", prose("# Means & more"))
    return course


def slides_of(course, *cells, sliders=None):
    write_notebook(course.root / "course/lectures/01_means.ipynb", *cells)
    (lecture,) = read_contents(course.root / "course").lectures
    return re.findall(r"<section.*?</section>", deck_html(lecture, sliders or {}), re.DOTALL)


def test_an_instructors_own_lecture_is_built_without_running_it(course, tmp_path, capsys):
    lectures = course.root / "course/lectures"
    write_notebook(
        lectures / "my week.ipynb",
        prose("No title. See [the plan](../syllabus.ipynb) and [nothing](lost.ipynb)."),
        prose("![Pasted](attachment:a.png)", attachments={"a.png": {"image/png": PIXEL}}),
        prose("![Beside it](b.png)", notes="Whispered."),
        new_code_cell("raise SystemExit('this was run')"),
    )
    (lectures / "b.png").write_bytes(base64.b64decode(PIXEL))
    write_release(Assignment(course, ORDINARY))

    site = build_site(course, tmp_path / "deep" / "site").parent
    assert "<title>Means &amp; more</title>" in (site / "index.html").read_text(encoding="utf-8")
    for name in ("lectures/my week.html", "slides/my week.html"):
        html = (site / name).read_text(encoding="utf-8")
        assert re.search(
            r'href="\.\./(lectures/\.\./)?index.html"[^>]*>(<span[^>]*>)?the plan', html
        )
        assert html.count(f'src="data:image/png;base64,{PIXEL}"') == 2
        assert "Download the lab" not in html
        assert ("Whispered" in html) == name.startswith("slides")
    assert files_in(site / "downloads") == {"lecturemy week.zip"}
    for name in ("downloads.html", "browser/lecturemy week.html"):
        assert "cdn.jsdelivr.net" in (site / name).read_text(encoding="utf-8")
    (warning,) = capsys.readouterr().err.splitlines()
    assert warning.startswith("course") and "lost.ipynb" in warning


def test_slide_types(course):
    figure = new_output(
        "display_data", {"image/png": PIXEL}, metadata={"image/png": {"alt": 'A "dot"'}}
    )
    first, second, third = slides_of(
        course,
        prose("## Means of $x<y$\n\nOne."),
        prose("Whispered.", "notes"),
        prose("Left out.", "skip"),
        prose("Two.", "fragment"),
        prose("Three.", "-"),
        prose("Below.", "subslide"),
        new_code_cell("draw()", outputs=[figure]),
        prose("**Predict.** What is the sum?"),
        new_code_cell("add()", outputs=[new_output("stream", text="<7>")]),
    )
    assert all(r"\(x&lt;y\)" in slide for slide in (first, second, third))
    assert re.search(r'<aside class="notes"><p>Whispered', first)
    assert "Left out" not in first
    assert re.findall(r'data-fragment-index="1"><p>(\w+)', first) == ["Two", "Three"]
    assert 'alt="A &quot;dot&quot;"' in second and "draw" not in second
    assert "fragment" not in second
    assert "add" in third and re.search(r'data-fragment-index="1"><pre[^>]*>&lt;7&gt;', third)


def test_a_skipped_slider_and_its_prompt_get_a_slide_of_their_own(course):
    metadata = {"tags": ["slider"], "slideshow": {"slide_type": "skip"}}
    first, second = slides_of(
        course,
        prose("## Means\n\nOne.", notes="First note."),
        prose("Second note.", "notes"),
        prose("Move it.", "skip", notes="Let the room steer."),
        new_code_cell("interact(f)", metadata=metadata),
        prose("Two.", "-"),
        sliders={3: "<p>Frames.</p>"},
    )
    assert re.findall("<p>(.*?)</p>", first) == ["One.", "Two.", "First note.", "Second note."]
    assert re.findall("<p>(.*?)</p>", second) == ["Move it.", "Frames.", "Let the room steer."]
    assert "<h2>Means</h2>" in second


def test_an_exam_is_published_only_when_released_and_named(course):
    write_source(course.root, "quiz", ordinary_assignment())
    write_release(Assignment(course, ORDINARY))
    assert assignment_downloads(course) == {}
    write_release(Assignment(course, "quiz"))
    assert list(assignment_downloads(course)) == ["quiz"]

    downloads = assignment_downloads(configure(course.root, "c.Site.assignments = ['*']"))
    assert list(downloads) == [ORDINARY, "quiz"]
    with zipfile.ZipFile(io.BytesIO(downloads[ORDINARY].archive)) as archive:
        text = archive.read(f"{ORDINARY}/{ORDINARY}.ipynb").decode()
    assert not any(secret in text for secret in SECRETS)


def test_an_unreleased_edit_is_not_published(course, tmp_path):
    course = configure(course.root, f"c.Site.assignments = ['{LAB}']")
    write_release(Assignment(course, LAB))
    (course.source(LAB) / "draft.txt").write_text("Not for students.")
    with pytest.raises(CourseError, match=f"lsq release {LAB}"):
        build_site(course, tmp_path / "site")
    assert not (tmp_path / "site").exists()


@pytest.mark.parametrize("setting", ["c.Site.assignment = []", "c.Site.assignments = 3"])
def test_a_wrong_setting_is_refused(course, setting):
    with pytest.raises(CourseError, match="nbgrader_config.py"):
        assignment_downloads(configure(course.root, setting))


@pytest.mark.parametrize(
    ("lock", "cause"),
    [
        (None, "pyodide-lock.json cannot be read"),
        ("<html>", "is damaged"),
        ('{"info": {"python": "3.12.7"}}', "holds another version"),
    ],
)
def test_a_folder_that_is_not_the_right_pyodide_is_refused(course, tmp_path, lock, cause):
    if lock:
        folder_of(course.root, "runtime/pyodide-lock.json")
        (course.root / "runtime/pyodide-lock.json").write_text(lock)
    with pytest.raises(CourseError, match=f"runtime.*{cause}.*c.Site.pyodide"):
        build_site(configure(course.root, "c.Site.pyodide = 'runtime'"), tmp_path / "site")


@pytest.mark.parametrize(
    ("name", "symbol"),
    [("alpha", "α"), ("lambda_", "λ"), ("theta_12", "θ₁₂"), ("Delta", "Δ"), ("width2", "width2")],
)
def test_a_sliders_name_as_a_symbol(name, symbol):
    assert as_symbol(name) == symbol


def test_a_missing_or_damaged_notebook_is_named(course, tmp_path):
    folder_of(course.root, "course/lectures/01_cut.ipynb")
    with pytest.raises(CourseError, match="01_cut.ipynb needs correcting"):
        build_site(course, tmp_path / "site")
    (course.root / "course/syllabus.ipynb").unlink()
    with pytest.raises(CourseError, match="syllabus.ipynb"):
        build_site(course, tmp_path / "site")


def test_without_the_extra_it_says_how_to_install_it(tmp_path, monkeypatch):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    monkeypatch.setitem(sys.modules, "lsq_grader.site.build", None)  # it imports those packages
    with pytest.raises(CourseError, match=r'pip install "\.\[site\]"'):
        materials.site(tmp_path / "site")


@pytest.mark.parametrize("output", ["thesis", "thesis/index.html"])
def test_somebody_elses_folder_or_file_is_refused(course, tmp_path, output):
    thesis = folder_of(tmp_path / "thesis", "index.html")
    with pytest.raises(CourseError, match="did not make it"):
        build_site(course, tmp_path / output)
    assert files_in(thesis) == {"index.html"}
    assert (thesis / "index.html").read_text() == "index.html"


def test_a_rebuild_removes_only_what_the_last_build_wrote(tmp_path):
    output = tmp_path / "site"
    replace_site(folder_of(tmp_path / "first", "index.html", "downloads/quiz.zip"), output)
    folder_of(output, "CNAME", ".git/HEAD", "../outside.txt")
    with (output / MANIFEST).open("a") as manifest:
        manifest.write("../outside.txt\n")

    check_output(output)
    replace_site(folder_of(tmp_path / "second", "index.html", "new.html"), output)
    assert files_in(output) == {MANIFEST, "index.html", "new.html", "CNAME", ".git/HEAD"}
    assert (tmp_path / "outside.txt").exists()
