"""Markdown and code as HTML that can run no script. `formulas.py` finishes the mathematics."""

import html
import re
from collections.abc import Callable, Mapping
from functools import lru_cache
from itertools import count
from typing import Any
from urllib.parse import unquote

import nh3
from markdown_it import MarkdownIt
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from lsq_grader.reports.html.formulas import replace_formulas
from lsq_grader.reports.html.images import IMAGE_URL

LONGEST_FORMATTED = 30_000  # characters; longer text is shown as it is
MOST_IMAGES = 20  # in one cell

_ATTRIBUTES = {"a": {"href"}, "img": {"src", "alt"}, "ol": {"start"}}
_NOT_A_TAG = re.compile(
    rf"""<(?!!--|/?(?:{"|".join([*nh3.ALLOWED_TAGS, "font", "style"])})"""
    r"""(?:\s+(?:open|[\w-]+\s*=\s*(?:"[^"]*"|'[^']*'|[^\s<>"']+)))*\s*/?>)""",
    re.IGNORECASE,
)
# A formula is set aside while Markdown is read. Its stand-in's brackets are punctuation, as $ is.
_OPEN, _CLOSE = "\u2e20", "\u2e21"
_SET_ASIDE = re.compile(rf"{_OPEN}(\d+){_CLOSE}")


def _tags_or_text(_renderer: Any, tokens: Any, index: int, *_: Any) -> str:
    """In "a<b and c>0" or "List<int>", the writer meant no HTML."""
    return _NOT_A_TAG.sub("&lt;", tokens[index].content)


def _markdown(**options: bool) -> MarkdownIt:
    parser = MarkdownIt("commonmark", options).enable(["table", "strikethrough"])
    for kind in ("html_inline", "html_block"):
        parser.add_render_rule(kind, _tags_or_text)
    return parser


_MARKDOWN = _markdown()
_WITHOUT_HTML = _markdown(html=False)


def markdown_html(source: str, images: Mapping[str, str] | None = None) -> str:
    """`images` gives a data URL for each image address that may appear in the text."""
    return _with_images(source, images) if images else _without_images(source)


def _with_images(source: str, images: Mapping[str, str]) -> str:
    shown = count()

    def embed(tag: re.Match[str]) -> str:
        address = unquote(html.unescape(tag[2]))
        if IMAGE_URL.fullmatch(images.get(address, "")) and next(shown) < MOST_IMAGES:
            return f'{tag[1]}"{images[address]}"{tag[3]}'
        return f"[A picture that cannot be shown: {html.escape(address)}]"

    tag = r"""(<img\b[^<>]*?\bsrc=)["']([^"']*)["']([^<>]*>)"""
    return _safe_html(source, lambda text: re.sub(tag, embed, _MARKDOWN.render(text)))


@lru_cache(maxsize=256)
def _without_images(source: str) -> str:
    return _with_images(source, {})


@lru_cache(maxsize=256)
def comment_html(text: str) -> str:
    """A marker types into a plain box, so everything but TeX means itself, as in `x**2`."""

    def as_typed(text: str) -> str:
        indented = re.sub(r"(?m)^ +", lambda spaces: "&nbsp;" * len(spaces[0]), html.escape(text))
        return "<p>" + indented.replace("\\$", "$").replace("\n", "<br>") + "</p>"

    return _safe_html(text, as_typed)


@lru_cache(maxsize=256)
def line_html(text: str) -> str:
    """One line of Markdown, such as a rubric's item, which is never a list or a heading."""
    return _safe_html(text, _WITHOUT_HTML.renderInline)


def message_html(text: str) -> str:
    """The self-check prints these as they are, so only backticks are markup."""
    return re.sub(r"`([^`]+)`", r"<code>\1</code>", html.escape(text))


def _safe_html(source: str, render: Callable[[str], str]) -> str:
    if len(source) > LONGEST_FORMATTED:
        return f"<pre>{html.escape(source)}</pre>"
    as_typed: dict[str, str] = {}
    as_span: dict[str, str] = {}

    def set_aside(typed: str, span: str) -> str:
        number = str(len(as_typed))
        as_typed[number], as_span[number] = typed, span
        return f"{_OPEN}{number}{_CLOSE}"

    def keep(tag: str, attribute: str, value: str) -> str | None:
        """Images must be embedded, so that opening a page tells nobody. Links go to the web."""
        if attribute == "src":
            return value if IMAGE_URL.fullmatch(value) else None
        if attribute == "href" and not value.startswith(("http://", "https://")):
            return None
        return _SET_ASIDE.sub(lambda found: as_typed.get(found[1], ""), value)

    def restore_code(code: re.Match[str]) -> str:
        return _SET_ASIDE.sub(lambda found: html.escape(as_typed.get(found[1], "")), code[0])

    safe = nh3.clean(
        render(replace_formulas(source.replace(_OPEN, "["), set_aside)),
        attributes=_ATTRIBUTES,
        attribute_filter=keep,
        url_schemes={"http", "https", "data"},
    )
    safe = re.sub(r"<code>[^<]*</code>", restore_code, safe)
    return _SET_ASIDE.sub(lambda found: as_span.get(found[1], ""), safe)


_FORMATTER: Any = HtmlFormatter(nowrap=True, style="sas")
CODE_CSS = "\n".join(_FORMATTER.get_token_style_defs(".code"))


@lru_cache(maxsize=256)
def code_html(source: str) -> str:
    if len(source) > LONGEST_FORMATTED:
        return html.escape(source)
    return highlight(source, PythonLexer(), _FORMATTER)
