"""Every page and every slide, as Chromium draws them."""

import re
from urllib.parse import unquote, urldefrag

import nbformat
import pytest

PROSE = """() => {
  const copy = document.body.cloneNode(true);
  copy.querySelectorAll("mjx-container, pre, code, script, style").forEach(each => each.remove());
  return copy.textContent;
}"""

MEASURE_SLIDES = """async () => {
  const measured = [];
  for (let index = 0; index < Reveal.getTotalSlides(); index++) {
    Reveal.slide(index);
    const sheet = Reveal.getCurrentSlide().querySelector(".sheet");
    const body = sheet.querySelector(".body");
    const box = sheet.getBoundingClientRect();
    await document.fonts.ready;
    const size = each => parseFloat(getComputedStyle(each).fontSize) * Reveal.getScale();
    const smallest = selector => Math.min(99, ...[...body.querySelectorAll(selector)].map(size));
    measured.push({
      number: index + 1,
      title: sheet.querySelector("h1, h2").innerText,
      box: [box.left, box.top, box.right, box.bottom].map(Math.round),
      overflow: Math.max(...[sheet, body].flatMap(each =>
        [each.scrollHeight - each.clientHeight, each.scrollWidth - each.clientWidth])),
      prose: smallest("p, li"),
      code: smallest("pre"),
    });
  }
  return measured;
}"""

# Whatever cuts off a formula or table has to say that it scrolls, and nothing else may.
SIGNS_ARE_RIGHT = """() => [
  ...document.querySelectorAll("article :is(div, p, table)")
].filter(box => box.querySelector("mjx-container, table")).every(box => {
  const clips = getComputedStyle(box).overflowX != "visible";
  const isCut = clips && box.scrollWidth > box.clientWidth + 1;
  return isCut == getComputedStyle(box, "::before").content.includes("Scroll");
})"""

FOCUS_ON_THE_SCREEN = """() => {
  const { left, right } = document.activeElement.getBoundingClientRect();
  return left >= 0 && right <= innerWidth && (document.activeElement.innerText.trim() || "-");
}"""


def cells_of(site, lecture):
    return nbformat.read(site.parent / "course" / "lectures" / f"{lecture}.ipynb", 4).cells


def descriptions(cells):
    outputs = [output for cell in cells for output in cell.get("outputs", [])]
    return [
        each.metadata["image/png"].alt for each in outputs if "image/png" in each.get("data", {})
    ]


def alt_texts(page):
    figures = "img:not(.slider img, .practice img)"
    images = page.eval_on_selector_all(figures, "all => all.map(i => [i.alt, i.naturalWidth])")
    assert all(alt and width for alt, width in images)
    return [alt for alt, _ in images]


def assert_typeset(page):
    assert re.findall(r".{0,30}(?:\$|\\[a-zA-Z(\[]|\*\*|\{\.).{0,30}", page.evaluate(PROSE)) == []
    assert page.locator("[data-mjx-error], .math:not(:has(mjx-container))").count() == 0


def assert_links_lead_somewhere(page, address, site):
    for link in set(page.eval_on_selector_all("a[href]", "all => all.map(a => a.href)")):
        if link.startswith("https://"):
            continue
        assert link.startswith(address)
        path, anchor = map(unquote, urldefrag(link.removeprefix(address)))
        assert (site / path).is_file(), link
        assert not anchor or f'id="{anchor}"' in (site / path).read_text(encoding="utf-8"), link


def assert_fits_desktop_and_phone(page):
    for width in (1280, 360):
        page.set_viewport_size({"width": width, "height": 720})
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        page.wait_for_function(SIGNS_ARE_RIGHT)


def count_sliders(cells):
    return sum("slider" in cell.metadata.get("tags", []) for cell in cells)


def assert_dragging_changes_the_frame(page, slider):
    image = slider.locator("img")
    assert slider.locator("input").count()
    for control in slider.locator("input").all():
        seen = []
        control.hover()
        box = control.bounding_box()
        page.mouse.down()
        for x in (box["x"], box["x"] + box["width"]):
            page.mouse.move(x, box["y"] + box["height"] / 2)
            address = image.evaluate("async image => { await image.decode(); return image.src; }")
            seen.append((page.request.get(address).body(), image.get_attribute("alt")))
        page.mouse.up()
        (first_picture, first_alt), (last_picture, last_alt) = seen
        assert first_picture != last_picture and first_alt != last_alt


@pytest.mark.parametrize(
    ("name", "title"),
    [("index", "Linear least squares"), ("notation", "Notation"), ("downloads", "Labs and")],
)
def test_front_page(visit, address, site, name, title):
    page = visit(f"{name}.html")
    assert page.inner_text("h1").startswith(title)
    assert_typeset(page)
    assert_links_lead_somewhere(page, address, site)
    assert_fits_desktop_and_phone(page)


def test_lecture_page(visit, address, site, lecture):
    page, cells = visit(f"lectures/{lecture}.html"), cells_of(site, lecture)
    assert page.locator("mjx-container").count() > 10
    assert_typeset(page)
    assert alt_texts(page) == descriptions(cells) != []
    assert page.eval_on_selector_all(".unit-links a", "all => all.map(a => a.href)") == [
        f"{address}slides/{lecture}.html",
        f"{address}browser/lecture{lecture}.html",
        f"{address}downloads/lecture{lecture}.zip",
        f"{address}browser/lab{lecture}.html",
        f"{address}downloads/lab{lecture}.zip",
    ]
    assert_links_lead_somewhere(page, address, site)
    assert_fits_desktop_and_phone(page)
    assert page.locator(".slider").count() == count_sliders(cells)
    for slider in page.locator(".slider").all():
        assert_dragging_changes_the_frame(page, slider)


def test_deck(visit, address, site, lecture):
    page, cells = visit(f"slides/{lecture}.html"), cells_of(site, lecture)
    page.wait_for_function("Reveal.isReady()")
    slides = page.evaluate(MEASURE_SLIDES)
    kinds = [cell.metadata.slideshow.slide_type for cell in cells]
    skipped = [cell for cell, kind in zip(cells, kinds, strict=True) if kind == "skip"]
    assert len(slides) == kinds.count("slide") + kinds.count("subslide") + count_sliders(skipped)
    assert {each["number"]: each["overflow"] for each in slides if each["overflow"]} == {}
    for slide in slides:
        assert slide["box"] == [0, 0, 1280, 720], slide
        assert slide["title"] and slide["prose"] >= 30 and slide["code"] >= 19, slide

    shown = [cell for cell, kind in zip(cells, kinds, strict=True) if kind != "skip"]
    assert alt_texts(page) == descriptions(shown)
    assert not any(re.search(r"\bshow\(", code) for code in page.locator("pre").all_text_contents())
    assert page.locator("mjx-container").count() > 10
    assert_typeset(page)
    assert_links_lead_somewhere(page, address, site)
    assert page.locator(".slider").count() == count_sliders(cells)
    for slider in page.locator(".slider").all():
        slider.evaluate("each => Reveal.slide(Reveal.getIndices(each.closest('section')).h, 0, 99)")
        assert_dragging_changes_the_frame(page, slider)


def test_on_a_phone_the_table_of_penalties_is_whole(visit):
    page = visit("notation.html")
    page.set_viewport_size({"width": 390, "height": 844})
    table = page.locator("#converting-a-penalty .table-wrapper")
    assert table.evaluate("box => box.scrollWidth - box.clientWidth") == 0


def test_on_a_phone_a_figure_enlarges_and_closes(visit):
    page = visit("lectures/04_ridge.html")
    page.set_viewport_size({"width": 390, "height": 844})
    figure = page.locator("article img").first
    figure.click()
    large = page.locator("dialog img")
    assert large.get_attribute("alt") == figure.get_attribute("alt")
    assert large.bounding_box()["width"] > 1.5 * figure.bounding_box()["width"]
    page.get_by_role("button", name="Close").click()
    assert not large.is_visible()


def test_sliders_are_named_as_in_the_text(visit):
    labels = visit("lectures/01_simple_regression.html").locator(".slider label > :first-child")
    assert labels.all_inner_texts() == ["θ₀", "θ₁"]


def test_on_a_tablet_the_keyboard_is_never_off_the_screen(visit):
    page = visit("notation.html")
    page.set_viewport_size({"width": 800, "height": 1000})
    reached = set()
    for _ in range(page.locator("a[href]").count()):
        page.keyboard.press("Tab")
        reached.add(page.wait_for_function(FOCUS_ON_THE_SCREEN, timeout=20_000).json_value())
    assert {"Labs and downloads", "Converting a penalty"} <= reached


def test_the_focus_on_folded_code_is_drawn(visit):
    title = visit("lectures/04_ridge.html").locator("article summary").first
    before = title.screenshot()
    title.focus()
    assert title.screenshot() != before
