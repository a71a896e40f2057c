"""The search page, on a server and opened from disk."""

import shutil

import pytest

from lsq_grader.site.formulas import formula_text
from lsq_grader.site.search import SEARCH_INDEX, search_index

JUDGING = "01_simple_regression.html#judging-the-fit"
FIRST_RESULTS = {
    "pseudoinverse": "02_multiple_regression.html#the-pseudo-inverse",
    "minibatch": "07_training.html#stochastic-and-mini-batch-descent",
    "R2": JUDGING,
    "R²": JUDGING,
    "bias variance tradeoff": "04_ridge.html#bias-and-variance",
    "k-fold": "04_ridge.html#choosing-the-penalty-by-cross-validation",
    "Tikhonov giraffe": "04_ridge.html#tikhonov-regularisation",
    "xgboost": None,
    "?!": None,
    "r-squared": JUDGING,
    "gauss markov": "09_uncertainty.html#the-gaussmarkov-theorem",
    "levenberg marquardt": "10_iterated_least_squares.html#levenbergmarquardt",
}
MISTYPED = {
    "psuedoinverse": "pseudoinverse",
    "rigde": "ridge",
    "lasoo": "lasso",
    "outlyer": "outlier",
    "gradiant decsent": "gradient descent",
    "tikonov": "tikhonov",
    "regularization": "regularisation",
    "cross validaton": "cross validation",
    "bootstr": "bootstrap",
}


def search(page, query, box=".search-again input"):
    page.fill(box, query)
    with page.expect_navigation():
        page.press(box, "Enter")
    page.wait_for_selector("#found:not(:empty)")
    return addresses(page)


def addresses(page):
    return page.locator("#results a").evaluate_all("all => all.map(a => a.getAttribute('href'))")


def test_the_right_section_comes_first(visit):
    page, first = visit("search.html"), {}
    for query in FIRST_RESULTS:
        page.evaluate("query => search(query)", query)  # quicker than loading the page again
        first[query] = addresses(page)[:1]
    assert first == {
        query: [f"lectures/{section}"] if section else []
        for query, section in FIRST_RESULTS.items()
    }


def test_a_mistyped_word_finds_what_the_right_one_finds_and_says_so(visit):
    page = visit("search.html")
    for typed, meant in MISTYPED.items():
        page.evaluate("query => search(query)", meant)
        expected = addresses(page)
        page.evaluate("query => search(query)", typed)
        assert addresses(page) == expected != []
        assert f"“{meant}”" in page.inner_text("#found")


def test_from_disk_a_result_has_an_excerpt_and_leads_to_its_section(tab, site):
    tab.goto((site / "index.html").as_uri())
    search(tab, "Tikhonov", box=".sidebar-search")
    assert tab.locator("#results mark").first.inner_text() == "Tikhonov"
    assert len(tab.locator("#results p").first.inner_text().split()) > 10
    tab.locator("#results a").first.click()
    assert tab.inner_text("section:target > h2").startswith("Tikhonov regularisation")


def test_text_stays_text_in_a_result(tab, site, tmp_path):
    (tmp_path / "my page.html").write_text(
        '<article><section id="a"><h1>A &lt;i&gt;tag</h1><p>Write &lt;img src=x&gt; for a zebra.'
    )
    index = search_index(tmp_path)
    (tmp_path / "_static/lunr").mkdir(parents=True)
    (tmp_path / SEARCH_INDEX).write_bytes(index)
    for name in ("search.html", "_static/search.js", "_static/lunr/lunr.js"):
        shutil.copy(site / name, tmp_path / name)
    tab.goto((tmp_path / "search.html").as_uri())
    assert search(tab, "zebra") == ["my%20page.html#a"]
    assert tab.inner_text("#results a") == "A <i>tag"
    assert "Write <img src=x> for" in tab.inner_text("#results p")


@pytest.mark.parametrize(
    ("tex", "text"),
    [
        (r"\(\tfrac12\lVert\theta\rVert^2\)", "1/2‖θ‖²"),
        (r"\(R^2 + r^2\)", "R^2 + r²"),
        (r"\[\frac{a + b}{2N}\]", "(a + b)/(2N)"),
        (r"\(\href{a}{b}\)", "…"),
    ],
)
def test_a_formula_as_text(tex, text):
    assert formula_text(tex) == text
