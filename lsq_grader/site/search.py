"""The search index. Pagefind reads each section as a page of its own, so sections are ranked."""

import base64
import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote

from bs4 import BeautifulSoup

from lsq_grader.core.errors import CourseError
from lsq_grader.core.files import write_atomically
from lsq_grader.site.assets import TEMPLATES

SEARCH_INDEX = "_static/search-index.js"

_LEFT_OUT = ".headerlink, .unit-links, .cell_output, .cell details, script"
# Prose weighs 1. A term is bold where it is defined.
_WEIGHTS = {"strong": 3, "pre": 0.3}
_NEEDED = ["pagefind.js", "pagefind-entry.json", "wasm.en.pagefind", "**/*.pf_*"]


def search_index(site: Path) -> bytes:
    """Pagefind and its index as one script: a page opened from disk can load nothing else."""
    pages = [path for path in sorted(site.rglob("*.html")) if path != site / "search.html"]
    with tempfile.TemporaryDirectory() as scratch:
        for number, html in enumerate(each for page in pages for each in _sections(page, site)):
            write_atomically(Path(scratch, f"{number}.html"), html)
        command = [sys.executable, "-m", "pagefind_bin", "--site", scratch]
        done = subprocess.run(command, cwd=scratch, capture_output=True, errors="replace")
        if done.returncode:
            raise CourseError(f"Pagefind could not index the site: {done.stderr.strip()}")
        bundle = Path(scratch, "pagefind")
        files = {
            path.relative_to(bundle).as_posix(): base64.b64encode(path.read_bytes()).decode()
            for pattern in _NEEDED
            for path in sorted(bundle.glob(pattern))
        }
    return f"const PAGEFIND_FILES = {json.dumps(files)};\n".encode()


def _sections(page: Path, site: Path) -> Iterator[str]:
    from lsq_grader.site.formulas import formula_text  # needs the `site` extra

    soup = BeautifulSoup(page.read_text(encoding="utf-8"), "html.parser")
    for element in soup.select(f"article :is({_LEFT_OUT})"):
        element.extract()
    for formula in soup.select("article .math"):
        formula.replace_with(formula_text(formula.get_text()))
    for selector, weight in _WEIGHTS.items():
        for element in soup.select(f"article {selector}"):
            element["data-pagefind-weight"] = str(weight)
    page_title = "".join(heading.get_text() for heading in soup.select("article h1", limit=1))

    # From the end, so that a section has lost its subsections before it is read.
    for section in reversed(soup.select("article section[id]")):
        section.extract()
        heading = section.select("h1, h2, h3, h4, h5, h6")[0].extract()
        yield TEMPLATES.get_template("section.html").render(
            address=f"{quote(page.relative_to(site).as_posix())}#{section['id']}",
            page_title=page_title,
            title=heading.get_text(),
            body=section,
        )
