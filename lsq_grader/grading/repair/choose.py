"""Find, among the files of a submission, the worked copy of each of the assignment's notebooks."""

import re
from dataclasses import dataclass
from pathlib import PurePosixPath

from lsq_grader.authoring.assignment import Assignment
from lsq_grader.core.graded_cells import Role
from lsq_grader.core.reasons import Attention, Cause, FileFault, NeedsAttention, RejectedFile
from lsq_grader.core.results import NotebookResult
from lsq_grader.core.submission import EXCHANGE_FILES, Submission
from lsq_grader.core.text import printable
from lsq_grader.core.wording import rejection_text
from lsq_grader.grading.repair.cells import Unreadable
from lsq_grader.grading.repair.pictures import shrunk
from lsq_grader.grading.repair.rebuild import Rebuilt, blank_notebook, rebuild
from lsq_grader.grading.repair.recognise import Recogniser
from lsq_grader.grading.repair.rivals import Rivals
from lsq_grader.grading.repair.slots import make_slots

MOST_NAMED = 3  # files in one message


def confirm_choice(notebook: Rebuilt, result: NotebookResult) -> None:
    """Raise NeedsAttention if there is a doubt, and better work could have earned more."""
    for part in notebook.parts:
        if notebook.doubt and (score := result.scores.get(part.grade_id)):
            failed_a_test = part.role is Role.TEST and not score.has_full_marks
            if failed_a_test or part.blank:
                raise NeedsAttention(notebook.doubt)


@dataclass(frozen=True)
class _Found:
    """A submission's files, sorted. Each is given by its path."""

    copies: dict[str, dict[str, Rebuilt]]  # of each of the assignment's notebooks
    others: dict[str, bytes]
    rejected: dict[str, RejectedFile]  # those of `others` that were not handed out

    @property
    def suspects(self) -> list[RejectedFile]:
        """By its name, any of these could be a notebook in another form."""
        names = re.compile(r"\.ipynb|\.(pdf|zip|html)$", re.IGNORECASE)
        return [file for file in self.rejected.values() if names.search(file.name)]


class Repairer:
    def __init__(self, assignment: Assignment) -> None:
        self.assignment = assignment
        settings = assignment.course.nbgrader
        self.editable_files = settings.editable_files(assignment.name)
        self.slots = {each.name: make_slots(each, settings.skip_tag) for each in assignment.masters}
        self._recogniser = Recogniser(assignment, self.slots)

    def repair(self, submission: Submission) -> dict[str, Rebuilt]:
        """Each notebook by name, or NeedsAttention if the student's work cannot be told."""
        if submission.problem:
            raise NeedsAttention(submission.problem)
        found = self._sort_files(submission)
        if not any(found.copies.values()):
            raise NeedsAttention(_no_notebook(found))
        chosen = {name: self._choose(name, found) for name in self.slots}
        graded = list(chosen.values())

        if extra := tuple(file.name for file in found.rejected.values())[:MOST_NAMED]:
            has_edited_a_file = found.others.keys() & self.editable_files
            if not has_edited_a_file and not any(notebook.work for notebook in graded):
                raise NeedsAttention(Attention(cause=Cause.WORK_MAY_BE_ELSEWHERE, files=extra))
            for notebook in graded:
                notebook.may_continue_in(", ".join(extra))
        rivals = Rivals(graded, found.others)
        unread = [
            file for path, file in found.rejected.items() if rivals.includes(path, file.fault)
        ]
        for name, notebook in chosen.items():
            self._note_missing_files(notebook, found)
            for part in notebook.parts:
                if part.is_work:
                    part.cell.images = {key: shrunk(each) for key, each in part.cell.images.items()}
            if unread:
                _pass_over(notebook, unread[:MOST_NAMED])
            notebook.doubt = notebook.doubt or _answered_in_another(name, chosen)
        return chosen

    def _sort_files(self, submission: Submission) -> _Found:
        found = _Found({name: {} for name in self.slots}, {}, {})
        given = [*self.assignment.files, *self.editable_files]
        given_names = {PurePosixPath(path).name for path in given}
        for path, content in submission.files.items():
            if path in EXCHANGE_FILES:
                continue
            try:
                for name, cells in self._recogniser.notebooks_in(path, content).items():
                    found.copies[name][path] = rebuild(self.slots[name], cells)
            except Unreadable as reason:
                found.others[path] = content
                if PurePosixPath(path).name not in given_names:
                    found.rejected[path] = RejectedFile(name=printable(path), **vars(reason))
        return found

    def _choose(self, name: str, found: _Found) -> Rebuilt:
        slots, copies = self.slots[name], found.copies[name]
        asks_for_work = any(slot.is_answer or slot.role is Role.TEST for slot in slots)
        distinct = {tuple(copy.work): path for path, copy in copies.items() if copy.work}
        worked = {path: copies[path] for path in distinct.values()}
        if asks_for_work and not worked and found.suspects:
            suspect = found.suspects[0]
            raise NeedsAttention(
                Attention(cause=Cause.NO_WORKED_COPY, subject=name, rejected=(suspect,))
            )
        if not copies:
            blank = blank_notebook(slots)
            if asks_for_work:
                blank.repairs.append(_not_handed_in(f"{name}.ipynb"))
            return blank

        several = Attention(cause=Cause.SEVERAL_COPIES, files=tuple(map(printable, worked)))
        path = _fullest(worked) if worked else next(iter(copies))
        if path is None:
            raise NeedsAttention(several)
        notebook = copies[path]
        notebook.path = path
        if any(not notebook.only_adds_answers_to(worked[each]) for each in worked.keys() - {path}):
            notebook.doubt = several
        if sum(path in each for each in found.copies.values()) > 1:
            notebook.doubt = _merged(name, path)
        if PurePosixPath(path).name != f"{name}.ipynb" or len(copies) > 1:
            notebook.repairs.insert(0, f"The file {printable(path)} was graded as {name}.ipynb.")
        folder = path[: path.rfind("/") + 1]
        notebook.files = {
            each.removeprefix(folder): content
            for each, content in found.others.items()
            if each.startswith(folder)
        }
        return notebook

    def _note_missing_files(self, notebook: Rebuilt, found: _Found) -> None:
        """Of the files that students are to edit. One may only be renamed, or in another folder."""
        missing = self.editable_files - notebook.files.keys() if notebook.path else set()
        for name in sorted(missing):
            wanted = PurePosixPath(name)
            for path in found.others:
                file = PurePosixPath(path)
                is_of_its_kind = path in found.rejected and file.suffix == wanted.suffix
                if is_of_its_kind or file.name == wanted.name:
                    cause, files = Cause.FILE_MISPLACED, (printable(path),)
                    raise NeedsAttention(Attention(cause=cause, subject=name, files=files))
            notebook.repairs.append(_not_handed_in(name))


def _fullest(worked: dict[str, Rebuilt]) -> str | None:
    """The copy of which all the others are drafts, if there is one."""
    for path, copy in worked.items():
        if all(copy.continues(other) for other in worked.values() if other is not copy):
            return path
    return None


def _no_notebook(found: _Found) -> Attention:
    likeliest = tuple(found.suspects or found.rejected.values())[:MOST_NAMED]
    if any(file.fault is FileFault.TOO_LARGE for file in found.suspects):
        return Attention(cause=Cause.NOTEBOOK_TOO_LARGE, rejected=likeliest)
    return Attention(cause=Cause.NO_NOTEBOOK, rejected=likeliest)


def _pass_over(notebook: Rebuilt, unread: list[RejectedFile]) -> None:
    notebook.repairs.append(f"Not graded: {'; '.join(map(rejection_text, unread))}.")
    notebook.doubt = Attention(cause=Cause.BETTER_WORK_POSSIBLE, rejected=tuple(unread))


def _answered_in_another(name: str, chosen: dict[str, Rebuilt]) -> Attention | None:
    """Answers that are blank here may have been typed at the end of another notebook."""
    wanted = set().union(*(slot.names for slot in chosen[name].blank_slots))
    for other in chosen.keys() - {name}:
        added = [part.cell for part in chosen[other].parts if part.role is Role.OWN]
        if any(cell.kind == "code" and wanted & cell.defines for cell in added):
            return _merged(name, chosen[other].path)
    return None


def _merged(name: str, path: str) -> Attention:
    return Attention(cause=Cause.MERGED_NOTEBOOKS, subject=name, files=(printable(path),))


def _not_handed_in(name: str) -> str:
    return f"{name} was not handed in, and counts as not attempted."
