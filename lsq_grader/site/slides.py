"""A lecture as a reveal.js deck, divided by its cells' `slideshow.slide_type`."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from html import escape

from nbformat import NotebookNode

from lsq_grader.reports.html.markup import CODE_CSS, code_html
from lsq_grader.site.assets import render
from lsq_grader.site.contents import (
    SLIDER_NOTE,
    Document,
    alt_text,
    figures,
    is_slider,
    slide_type,
)
from lsq_grader.site.prose import PREDICT, inline_html, prose_html

_LEADING_HEADING = re.compile(r"\s*(#{1,2}) +(.+)")


@dataclass
class Block:
    kind: str  # "prose", "code", "printed" or "figure"
    html: str
    fragment: int | None = None  # how many key presses come before it appears


@dataclass
class Slide:
    title: str
    role: str  # "opening", "section" or "continued"
    blocks: list[Block] = field(default_factory=list)
    notes: list[Block] = field(default_factory=list)


def deck_html(lecture: Document, sliders: Mapping[int, str]) -> str:
    return render("deck.html", lecture=lecture, slides=_slides(lecture, sliders), code_css=CODE_CSS)


def _slides(lecture: Document, sliders: Mapping[int, str]) -> list[Slide]:
    cells = lecture.notebook.cells
    slides: list[Slide] = []
    slide, fragment = Slide(escape(lecture.title), "continued"), None
    for index, cell in enumerate(cells):
        kind, source = slide_type(cell), cell.source
        if kind == "skip":
            if index in sliders:
                slides.append(_slider_slide(slide.title, cells[: index + 1], sliders[index]))
            continue
        # A subslide is an ordinary slide, so that one key goes through the whole lecture.
        if kind in ("slide", "subslide") or not slides:
            slide, fragment = Slide(slide.title, "continued"), None
            if cell.cell_type == "markdown" and (heading := _LEADING_HEADING.match(source)):
                slide.title, source = inline_html(heading[2]), source[heading.end() :]
                slide.role = "opening" if heading[1] == "#" else "section"
            slides.append(slide)
        slide.notes += _notes(cell)
        blocks = [Block("figure", sliders[index])] if index in sliders else _blocks(cell, source)
        if kind == "notes":
            slide.notes += blocks
            continue
        # The answer to a Predict waits for a key, like a fragment.
        if kind == "fragment" or any(PREDICT in each.html for each in slide.blocks[-1:]):
            fragment = (fragment or 0) + 1
        slide.blocks += [Block(block.kind, block.html, fragment) for block in blocks]
    return slides


def _slider_slide(title: str, cells_so_far: list[NotebookNode], html: str) -> Slide:
    """A slider and its prompt are marked `skip` for other slide shows, which cannot move it."""
    slide = Slide(title, "continued")
    for prompt in cells_so_far[-2:-1]:
        if prompt.cell_type == "markdown" and slide_type(prompt) == "skip":
            slide.blocks, slide.notes = _blocks(prompt, prompt.source), _notes(prompt)
    slide.blocks.append(Block("figure", html))
    slide.notes += _notes(cells_so_far[-1])
    return slide


def _notes(cell: NotebookNode) -> list[Block]:
    text = cell.metadata.get("slideshow", {}).get("notes")
    if isinstance(text, list):  # lines, as a notebook stores its other texts
        text = "".join(text)
    return [Block("prose", prose_html(str(text)))] if text else []


def _blocks(cell: NotebookNode, source: str) -> list[Block]:
    if is_slider(cell):
        return [Block("prose", f"<p><em>{SLIDER_NOTE}</em></p>")]
    if cell.cell_type == "markdown":
        return [Block("prose", prose_html(source))]
    if cell.cell_type != "code":
        return []
    blocks = [] if figures(cell) else [Block("code", _pre(source, code_html(source)))]
    for output in cell.outputs:
        if output in figures(cell):
            image = f"data:image/png;base64,{''.join(output.data['image/png'].split())}"
            blocks.append(Block("figure", f'<img src="{image}" alt="{escape(alt_text(output))}">'))
        elif formula := output.get("data", {}).get("text/latex"):
            blocks.append(Block("prose", prose_html(formula)))
        elif text := _printed(output).rstrip():
            blocks.append(Block("printed", _pre(text, escape(text))))
    return blocks


def _pre(text: str, html: str) -> str:
    """The style sheet sizes the type by the longest line."""
    columns = max(map(len, text.split("\n")))
    return f'<pre style="--columns: {columns}">{html}</pre>'


def _printed(output: NotebookNode) -> str:
    if output.output_type == "error":
        return f"{output.ename}: {output.evalue}"
    if output.output_type == "stream":
        return output.text if output.name == "stdout" else ""
    return output.data.get("text/plain", "")
