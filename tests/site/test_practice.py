"""The questions that end a lecture's page, on a site of one lecture that is read from disk."""

import json
import shutil
from fractions import Fraction

import nbformat
import pytest
from classroom import ROOT
from nbformat.v4 import new_markdown_cell, new_notebook

from lsq_grader.authoring.bank import Use, load_bank
from lsq_grader.core.course import Course
from lsq_grader.site.build import build_site
from lsq_grader.site.practice import VARIANTS
from lsq_grader.site.prose import inline_html, prose_html

LECTURE = "02_multiple_regression"
QUESTIONS = [each for each in load_bank(Course.open(ROOT)) if each.unit == 2]
PUBLIC = [each for each in QUESTIONS if not each.exam_only]


@pytest.fixture(scope="module")
def small_site(tmp_path_factory):
    root = tmp_path_factory.mktemp("practice")
    shutil.copytree(ROOT / "lsq_reference", root / "lsq_reference")
    shutil.copy(ROOT / "nbgrader_config.py", root)
    (root / "course/lectures").mkdir(parents=True)
    headings = "\n\n".join(f"## {title}" for title in {each.section for each in QUESTIONS})
    notebooks = {"syllabus": "# Course", f"lectures/{LECTURE}": f"# Lecture\n\n{headings}"}
    for name, text in notebooks.items():
        cell = new_markdown_cell(text, metadata={"slideshow": {"slide_type": "slide"}})
        nbformat.write(new_notebook(cells=[cell]), root / f"course/{name}.ipynb")
    (root / "exams/final").mkdir(parents=True)
    (root / "exams/final/key-A.html").write_text("The key to the final")
    return build_site(Course.open(root), root / "site").parent


@pytest.fixture(scope="module")
def phone(small_site, browser):
    context = browser.new_context(viewport={"width": 390, "height": 844})
    context.add_init_script("Math.random = () => 0")  # each question starts at its first variant
    page, faults = context.new_page(), []
    page.on("request", lambda sent: sent.url.startswith("file:") or faults.append(sent.url))
    page.on("pageerror", lambda error: faults.append(error))
    page.goto((small_site / f"lectures/{LECTURE}.html").as_uri())
    yield page
    context.close()
    assert faults == []


def question(page, name):
    index = [each.name for each in PUBLIC].index(name)
    form = page.get_by_role("form", name=f"Question {index + 1}")
    return form, PUBLIC[index].draw(Use.PRACTICE, VARIANTS)


def verdict_on(form, typed):
    form.get_by_role("textbox", name="Answer").fill(typed)
    form.get_by_role("textbox").press("Enter")
    return form.get_by_role("status").inner_text()


def test_a_number_gets_a_verdict_however_it_is_typed(phone):
    form, (variant, *_) = question(phone, "projection_in_a_picture")
    solution = form.get_by_role("group", name="Worked solution")
    for typed in ("", "two", "1/0", "1/2/3", "1,2.5", "0x10", "1 1/2", "1½", "<b>"):
        assert verdict_on(form, typed).startswith("Type a number"), typed
    for value, message in variant.mistakes:
        assert verdict_on(form, f"{value:.4g}") == f"Not yet. {message}"
    assert not solution.is_visible()
    assert verdict_on(form, str(variant.answer * 1.02)).startswith("Not right")
    assert solution.locator("mjx-container").count() > 0 and solution.is_visible()
    near, exact = f"{variant.answer * 1.005:.5f}", Fraction(variant.answer).limit_denominator()
    fraction = f" {-2 * exact.numerator} / {-2 * exact.denominator} "
    for typed in (near, near.replace(".", ","), fraction, fraction.replace("-", "−")):
        assert verdict_on(form, typed).startswith("Right"), typed
    assert form.get_by_role("img", name=variant.figure.description).evaluate("i => i.naturalWidth")
    assert phone.evaluate("document.documentElement.scrollWidth") == 390
    form.get_by_role("link").click()
    assert phone.inner_text("section:target h2").startswith("Least squares as a projection")


def test_a_choice_and_another_one_by_keyboard_alone(phone):
    form, variants = question(phone, "facts_about_minimisers")
    form.get_by_role("heading").focus()
    for variant in variants[:2]:
        phone.keyboard.press("Tab")
        phone.keyboard.press("Space")
        for letter in variant.lettered:
            phone.keyboard.press("Enter")
            expected = dict(variant.mistakes).get(letter, "Right.").replace("`", "")
            assert expected in form.get_by_role("status").inner_text()
            phone.keyboard.press("ArrowDown")
        for key in ("Tab", "Tab", "Tab", "Enter"):
            phone.keyboard.press(key)
        assert form.locator(".solution:visible, :checked, [role=status] *").count() == 0


def test_nothing_of_an_exam_is_on_the_site(small_site):
    script = (small_site / f"practice/{LECTURE}.js").read_text()
    assert len(script) < 150_000
    pools = json.loads(script[script.index("[") : script.rindex(";")])
    shown = {
        (each["text"], (each["figure"] or ["", ""])[1], frozenset(each["options"].values()))
        for pool in pools
        for each in pool["variants"]
    }

    def as_shown(variants):
        return {
            (
                prose_html(each.text),
                each.figure.description if each.figure else "",
                frozenset(map(inline_html, each.options)),
            )
            for each in variants
        }

    assert len(pools) == len(PUBLIC) < len(QUESTIONS)
    assert shown == as_shown(v for each in PUBLIC for v in each.draw(Use.PRACTICE, VARIANTS))
    assert not shown & as_shown(v for each in QUESTIONS for v in each.draw(Use.EXAM, 60, "seed"))
    pages = [*small_site.rglob("*.html"), *small_site.rglob("*.js")]
    assert not any(b"The key to the final" in path.read_bytes() for path in pages)
