"""What the search page searches: the text of each section, so that sections are ranked."""

import json
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote

from bs4 import BeautifulSoup

from lsq_grader.site.formulas import formula_text

SEARCH_INDEX = "_static/search-index.js"

_LEFT_OUT = ".headerlink, .unit-links, .cell_output, .cell details, script"


def search_index(site: Path) -> bytes:
    """As a script, because a page that is opened from disk can load nothing else."""
    pages = sorted({*site.glob("*.html"), *site.glob("lectures/*.html")} - {site / "search.html"})
    sections = [section for page in pages for section in _sections(page, site)]
    return f"const SECTIONS = {json.dumps(sections)};\n".encode()


def _sections(page: Path, site: Path) -> Iterator[dict[str, str]]:
    soup = BeautifulSoup(page.read_text(encoding="utf-8"), "html.parser")
    for element in soup.select(f"article :is({_LEFT_OUT})"):
        element.extract()
    for formula in soup.select("article .math"):
        formula.replace_with(formula_text(formula.get_text()))
    page_title = "".join(heading.get_text() for heading in soup.select("article h1", limit=1))

    # From the end, so that a section has lost its subsections before it is read.
    for section in reversed(soup.select("article section[id]")):
        section.extract()
        yield {
            "address": f"{quote(page.relative_to(site).as_posix())}#{section['id']}",
            "page": page_title,
            "title": section.select("h1, h2, h3, h4, h5, h6")[0].extract().get_text(),
            "code": " ".join(block.extract().get_text() for block in section.select("pre")),
            "bold": ", ".join(term.get_text() for term in section.select("strong")),
            "prose": " ".join(section.get_text().split()),
        }
