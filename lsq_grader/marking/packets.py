"""Deal the unmarked answers into files that work offline, and take the marks back."""

import base64
import gzip
import json
import re
import secrets
from collections import defaultdict
from itertools import groupby, islice, pairwise
from operator import itemgetter
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field
from rich.console import Console

from lsq_grader.core.errors import CourseError
from lsq_grader.core.files import write_atomically
from lsq_grader.core.standing import GivenMark, Mark
from lsq_grader.core.text import print_list, say
from lsq_grader.gradebook.conflicts import SaveStatus, SentMark
from lsq_grader.gradebook.database import change_gradebook
from lsq_grader.marking import views
from lsq_grader.marking.claims import Claims
from lsq_grader.marking.desk import Desk
from lsq_grader.marking.questions import pile_of, similar_together
from lsq_grader.marking.saving import save
from lsq_grader.marking.views import Data
from lsq_grader.settings import MEGABYTE

LARGEST_MARKS_MB = 50
_PICTURE = re.compile(r'(?<=<img src=")data:[^"]+')


# Identical answers to one question, as rows of the page. The key is the question's and their own.
Piles = dict[tuple[str, str], list[Data]]


class MarksFile(BaseModel):
    format: Literal[1]
    assignment: str
    packet: str = Field(min_length=1, max_length=64)
    marks: list[SentMark] = Field(alias="decisions")


def write_packets(desk: Desk, count: int, folder: Path, *, again: bool) -> dict[Path, int]:
    """Return how many different answers each file holds. `again` deals those in packets too."""
    piles = _free_piles(desk, again)
    if not piles:
        advice = "" if again else " To deal out those of earlier packets afresh, add --again."
        raise CourseError(f"No answer in {desk.lab} is waiting for a packet.{advice}")
    count, batch = min(count, len(piles)), secrets.token_hex(2)
    # Consecutive shares, so that each assistant has few questions, and similar answers.
    ends = [number * len(piles) // count for number in range(count + 1)]
    shares = {
        f"packet-{number}-of-{count}-{batch}": dict(islice(piles.items(), start, end))
        for number, (start, end) in enumerate(pairwise(ends), start=1)
    }
    paths = {name: folder / f"{desk.lab}-{name}.html" for name in shares}
    for name, share in shares.items():
        write_atomically(paths[name], views.page(desk.lab, "packet", _contents(desk, name, share)))
    with change_gradebook(desk.course) as database:
        claims = Claims(database, desk.lab)
        if again:
            claims.release_packets()
        for name, share in shares.items():
            for key, its_piles in groupby(share, itemgetter(0)):
                claims.add(key, (same for _, same in its_piles), name, marker=None)
    return {paths[name]: len(share) for name, share in shares.items()}


def _free_piles(desk: Desk, again: bool) -> Piles:
    piles: Piles = defaultdict(list)
    for key, question in desk.questions.items():
        with change_gradebook(desk.course) as database:
            held, marks = Claims(database, desk.lab).on(key), desk.marks(database, question)
        taken = {same for same, claim in held.items() if claim.until or not again}
        for answer in similar_together(question):
            mark = marks.get(answer.handle)
            if not mark or mark["points"] is not None or answer.same in taken:
                continue
            # It may be in a PDF, which only the instructor can open.
            if not (answer.is_blank and views.other_files(desk.course, desk.lab, answer)):
                piles[key, answer.same].append(views.answer_row(answer, mark))
    return piles


def _contents(desk: Desk, name: str, share: Piles) -> Data:
    # The class has most pictures and glyphs in common, so a packet holds each of them once.
    pictures: dict[str, int] = {}
    glyphs: dict[str, str] = {}

    def number(picture: re.Match[str]) -> str:
        return f"#{pictures.setdefault(picture[0], len(pictures))}"

    def card(question: str, handle: str) -> str:
        view = desk.answer(question, handle)
        glyphs.update(view["glyphs"])
        parts = {part: _PICTURE.sub(number, html) for part, html in view["html"].items()}
        # Coloured code is most of a packet, and shrinks to a small part of its size.
        return base64.b64encode(gzip.compress(json.dumps(parts).encode(), 6)).decode()

    summaries = {summary["key"]: summary for summary in desk.progress()}
    questions = []
    for key, its_piles in groupby(share, itemgetter(0)):
        question = desk.questions[key]
        view = views.question_view(desk.course, desk.lab, question, desk.scheme(question))
        view["rows"] = [row for pile in its_piles for row in share[pile]]
        view["cards"] = {row["handle"]: card(key, row["handle"]) for row in view["rows"]}
        questions.append(summaries[key] | {"unanswered": 0} | view)
    about = {"id": name, "assignment": desk.lab}
    return about | {"questions": questions, "pictures": list(pictures), "glyphs": glyphs}


def import_marks(desk: Desk, paths: list[Path], console: Console) -> bool:
    """Return whether all were taken. Nothing is stored unless every file can be read."""
    lines: dict[SaveStatus, list[str]] = defaultdict(list)
    files = [_read_marks_file(path, desk.lab) for path in paths]
    marks = [
        sent.model_copy(update={"packet": file.packet}) for file in files for sent in file.marks
    ]
    saved = save(desk.course, desk.lab, desk.questions, marks)
    with change_gradebook(desk.course) as database:
        claims = Claims(database, desk.lab)
        for sent, (status, found) in zip(marks, saved, strict=True):
            question = desk.questions.get(sent.question)
            answer = question.answers.get(sent.handle) if question else None
            about = f"{answer.name if answer else 'A student'}, {sent.question.rpartition('/')[2]}"
            gave = f"{sent.marker} gave {_in_words(sent)}"
            lines[status].append(f"{about}: {gave}. {_why_not(status, found)}")
            piles = [pile_of(sent.digest), pile_of(sent.digest, answer.student if answer else "")]
            claims.release_answers(sent.question, piles, sent.packet)
    stored, known = len(lines[SaveStatus.STORED]), len(lines[SaveStatus.KNOWN])
    say(console, f"Marks stored: {stored}. Already there: {known}.", "bold")
    conflicts = lines[SaveStatus.CONFLICT]
    refusals = lines[SaveStatus.ANSWER_CHANGED] + lines[SaveStatus.OUT_OF_RANGE]
    title = "Conflicts, which you can settle on the marking page"
    print_list(console, title, conflicts, "bold red")
    print_list(console, "Refused", refusals, "bold red")
    return not conflicts and not refusals


def _read_marks_file(path: Path, lab: str) -> MarksFile:
    if path.stat().st_size > LARGEST_MARKS_MB * MEGABYTE:
        raise CourseError(f"{path} is over the limit of {LARGEST_MARKS_MB} MB for a file of marks.")
    try:
        file = MarksFile.model_validate(json.loads(path.read_bytes()))
    except (ValueError, RecursionError):
        raise CourseError(
            f"{path} is not a file of marks, so nothing was imported. "
            'Ask for the .json file that "Save marks" makes in the packet.'
        ) from None
    if file.assignment != lab:
        raise CourseError(f"{path} holds marks for {file.assignment!r}, so nothing was imported.")
    return file


def _why_not(status: SaveStatus, found: Mark | None) -> str:
    if not found or status is SaveStatus.ANSWER_CHANGED:
        return "The answer has changed since the packet was made, or is no longer graded."
    if status is SaveStatus.OUT_OF_RANGE:
        return "That does not fit the question."
    kept = found.given
    return f"The gradebook keeps {_in_words(kept)}, from {kept.marker or 'Formgrader'}."


def _in_words(given: GivenMark) -> str:
    award = given.award
    text = f"{award.points:g} of {award.out_of:g}" if award else "no mark"
    if award and award.ticks:
        text += f" (items {', '.join(str(tick + 1) for tick in award.ticks)})"
    return f'{text} with "{given.comment}"' if given.comment else text
