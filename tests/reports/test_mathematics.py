"""Mathematics that JupyterLab draws is drawn when marking and in feedback, and stays inert."""

import re

import pytest
from bs4 import BeautifulSoup

from lsq_grader.reports.html.formulas import for_jupyter, with_drawings
from lsq_grader.reports.html.markup import comment_html, markdown_html


def drawn(source, to_html=markdown_html):
    return BeautifulSoup(with_drawings(to_html(source))[0], "html.parser")


def letters(source, to_html=markdown_html):
    """The characters that the formulas draw, from the code point in each glyph's name."""
    glyphs = drawn(source, to_html).select("use")
    return "".join(chr(int(glyph["href"].rpartition("-")[2], 16)) for glyph in glyphs)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("so that\n$$\n- 2 + 3\n$$\nholds", "−2+3"),
        ("\\begin{align} 1 &= 2 \\\\ 3 &= 4 \\end{align}", "1=23=4"),
        ("$$\\begin{pmatrix} 1 \\\\\n 2 \\end{pmatrix}$$", "12()"),
        ("$\\arg\\min_1 2$", "arg\u2061min12"),
        ("$1 \\not= 2$", "1≠2"),
        ("$$1 = 1 \\tag{7}$$", "1=1(7)"),
        ("$\\newcommand{\\two}[1]{#1#1}$ and later $\\two{3}$", "33"),
        ("$1*2*3$ and $4_5 6_7$", "1∗2∗34567"),
        ("$ 1<2 $ and \\\\(3>2\\\\)", "1<23>2"),
        ("It costs $5 or $6, and $1+2$ or $3$.", "1+23"),
        ("| a | b |\n|---|---|\n| $|1|$ | 2 |", "|1|"),
        ("`$1$` and \\$2 and\n```\n$3$\n```\n\n    $4$", ""),
    ],
)
def test_formulas_are_drawn(source, expected):
    assert sorted(letters(source)) == sorted(expected)
    assert not drawn(source).select(".failed, li, em")


def test_a_markers_comparison_is_drawn():
    assert letters("Why is $R^2 < 1$?", comment_html) == "𝑅2<1"


@pytest.mark.parametrize(
    "text", ["x**2 + y**2", "theta1*x*2", "__init__", "# 1. `a` <b> [c](d) &lt;"]
)
def test_a_comment_stays_as_it_was_typed(text):
    assert drawn(text, comment_html).text == text


def test_only_a_formula_that_is_too_long_is_shown_as_source():
    source = f"$${'1+' * 3000}1$$ and then $2$ or $3$."
    assert letters(source) == "23" and "$$1+1+" in drawn(source).text


def test_the_source_is_shown_where_it_fails():
    assert drawn("$\\frac{1<2}{$").select_one(".failed").text == "\\frac{1<2}{"


@pytest.mark.parametrize(
    "definition",
    ["\\renewcommand{\\pi}{9}", "\\let\\pi=9", "\\def\\pi{9}", "\\DeclareMathOperator{\\pi}{9}"],
)
def test_one_students_macros_do_not_reach_the_next(definition):
    assert letters(f"${definition}$ $\\pi$") == "9"
    assert letters(f"$\\pi % after {definition.replace('d', '').replace('e', '')}\n$") == "𝜋"


@pytest.mark.parametrize(
    "source",
    [
        "$\\href{https://example.org}{x}$",
        "$\\require{html}\\style{position:fixed}{x} \\class{box}{y} \\cssId{answer}{z}$",
        '$\\mmlToken{mi}[href="https://example.org",style="position:fixed",class="box"]{x}$',
        "$\\bbox[position:fixed]{x} \\color{url(https://example.org)}{y}$",
        "$\\text{</svg><script>alert(1)</script>}$",
        '[a](https://example.org/$"><script>$) <span class="tex">x</span>',
        "$\\def\\a{\\a\\a}\\a$",
    ],
)
def test_tex_cannot_run_link_or_restyle(source):
    for tag in drawn(source).select(".math *"):
        assert tag.name not in ("a", "script")
        assert not re.search("example|fixed|box\\b|answer", " ".join(map(str, tag.attrs.values())))
    kept = for_jupyter(markdown_html(source))
    assert not drawn(source).select("script")
    assert not BeautifulSoup(kept, "html.parser").select("script")
    assert not re.search(r"\\(href|style|mmlToken)", kept)


def test_the_graded_notebook_keeps_the_tex():
    kept = for_jupyter(markdown_html("It is $\\frac{28}{28+\\alpha}$ for $a<b$, and `$5`."))
    assert "$\\frac{28}{28+\\alpha}$ for $a< b$" in kept
    assert kept.count("$") == 4
