"""TeX in a text: find it as JupyterLab does, and then draw it, or leave it for Jupyter to draw.

Between the two, a formula is a `<span class="tex">` in sanitised HTML. No writer can forge one,
since sanitising removes every class.
"""

import html
import re
from collections.abc import Callable
from functools import lru_cache

from lsq_grader.reports.html.mathjax import TexFormula, drawings

LONGEST_FORMULA = 5000  # characters
_NO_BLANK_LINE = r"(?!\n[ \t]*\n)"
_ANY = rf"(?:{_NO_BLANK_LINE}.){{0,{LONGEST_FORMULA}}}?"
_IN_TEXT = re.compile(
    rf"""
      ^[ ]{{0,3}}(?P<fence>```+|~~~+)[^`\n]*\n.*?(?:^[ ]{{0,3}}(?P=fence)|\Z)  # code is not TeX
    | (?P<ticks>`++){_ANY}(?<!`)(?P=ticks)(?!`)
    | \\\\\[(?P<brackets>{_ANY})\\\\\]
    | \\\\\((?P<parentheses>{_ANY})\\\\\)
    | (?P<environment>\\begin\{{(?P<name>[a-zA-Z]+\*?)\}}{_ANY}\\end\{{(?P=name)\}})
    | \\[\\$`]
    | \$\$(?P<display>(?:{_NO_BLANK_LINE}.)*?)\$\$  # of any length, or its end would open another
    | \$\)[^$\n]*\(\$ | \$\d[^$\n]*[ ]\$(?=\d)  # nor are "cost ($) or price ($)" and "$5 or $6"
    | \$(?!\))(?P<inline>(?:\\text\w*\{{[^{{}}]*\}}|\\.|{_NO_BLANK_LINE}[^$\\])++)\$
    """,
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
_SPAN = re.compile(r'<span class="tex( display)?">([^<]*)</span>')
_DEFINES = re.compile(r"\\((re)?new(command|environment)|def|let|Declare\w+|definecolor)\b")
_LINK_OR_STYLE = re.compile(r"\\(href|style|class|cssId|require|mmlToken|data)\b")
MOST_DEFINITIONS = 20


def replace_formulas(text: str, replacement: Callable[[str, str], str]) -> str:
    """`replacement` is given each formula as it was typed, and as a span."""

    def replace(found: re.Match[str]) -> str:
        if tex := found["inline"] or found["parentheses"]:
            return replacement(found[0], f'<span class="tex">{html.escape(tex)}</span>')
        if len(found["display"] or "") > LONGEST_FORMULA:
            return replacement(found[0], f"<code>{html.escape(found[0])}</code>")
        if tex := found["display"] or found["brackets"] or found["environment"]:
            return replacement(found[0], f'<span class="tex display">{html.escape(tex)}</span>')
        return found[0]

    return _IN_TEXT.sub(replace, text)


def definitions_in(text: str) -> tuple[str, ...]:
    """The formulas of a Markdown text that define macros for later ones."""
    spans = _SPAN.findall(replace_formulas(text, lambda _, span: span)) if "\\" in text else []
    return tuple(html.unescape(tex) for _, tex in spans if _DEFINES.search(tex))


def with_drawings(page: str, definitions: tuple[str, ...] = ()) -> tuple[str, dict[str, str]]:
    """The HTML with each formula as a picture, and the glyphs that `glyph_sheet` must supply."""
    formulas = []
    for display, escaped in _SPAN.findall(page):
        tex = html.unescape(escaped)
        formulas.append(TexFormula(tex, bool(display), definitions[:MOST_DEFINITIONS]))
        if _DEFINES.search(tex) and tex not in definitions:
            definitions += (tex,)
    drawn = drawings(formulas)
    in_turn = iter(drawn)

    def replace(span: re.Match[str]) -> str:
        drawing, kind, tex = next(in_turn), span[1] or "", span[2]
        if drawing.error:
            return f'<code class="failed{kind}" title="{html.escape(drawing.error)}">{tex}</code>'
        return f'<span class="math{kind}" role="math" title="{tex}">{drawing.svg}</span>'

    glyphs = {name: outline for each in drawn for name, outline in each.glyphs.items()}
    return _SPAN.sub(replace, page), glyphs


def with_tex(safe: str, write: Callable[[str], str]) -> str:
    """The HTML with each formula as `write` gives its TeX, for an LMS to draw."""
    return _SPAN.sub(lambda span: write(" ".join(html.unescape(span[2]).split())), str(safe))


def finished_page(page: str) -> str:
    drawn, glyphs = with_drawings(page)
    before, end, after = drawn.rpartition("</body>")
    return f"{before}{glyph_sheet(glyphs)}{end}{after}"


def glyph_sheet(glyphs: dict[str, str]) -> str:
    paths = "".join(f'<path id="{name}" d="{outline}"/>' for name, outline in glyphs.items())
    return f'<svg style="display: none"><defs>{paths}</defs></svg>' if glyphs else ""


@lru_cache(maxsize=64)
def for_jupyter(safe: str) -> str:
    """A Markdown cell's text, in which only the formulas are read as anything but plain HTML.

    Formgrader trusts Markdown, and Markdown leaves one line of HTML alone.
    """
    pieces = _SPAN.split(safe)
    line = _literal(pieces[0])
    for display, escaped, after in zip(pieces[1::3], pieces[2::3], pieces[3::3], strict=True):
        tex = re.sub(r"(\\.)|%.*", r"\1", html.unescape(escaped)).replace("\n", " ")
        # JupyterLab would show &lt; as it stands. Before a space, < and & start nothing in HTML.
        tex = re.sub(r"([<&])(?! )", r"\1 ", tex)
        if _LINK_OR_STYLE.search(tex):
            line += f"<code>{_literal(escaped)}</code>"
        else:
            line += f"$${tex}$$" if display else f"${tex}$"
        line += _literal(after)
    return f"<div>{line}</div>"


def _literal(safe: str) -> str:
    def in_text(text: re.Match[str]) -> str:
        return text[0].replace("$", "<span>&#36;</span>")

    spelt = {ord(character): f"&#{ord(character)};" for character in "\n\\`"}
    apart = re.sub(r'<(?:[^>"]|"[^"]*")*>|([^<]+)', lambda m: in_text(m) if m[1] else m[0], safe)
    return apart.replace("$", "&#36;").translate(spelt)
