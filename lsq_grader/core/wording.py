"""The words for each of the values in `reasons.py`. No mark depends on them."""

from lsq_grader.core.incidents import Incident
from lsq_grader.core.reasons import (
    Attention,
    Cause,
    Failure,
    FailureKind,
    FileFault,
    Note,
    NoteKind,
    Referral,
    ReferralKind,
    RejectedFile,
    Stop,
    StopKind,
)
from lsq_grader.settings import CONFIG_FILE, MAX_FILES, MAX_SCRATCH_FILES
from lsq_kit.compare import Fault, Problem

SET_TIMEZONE = 'c.Deadlines.timezone to a name such as "Europe/Berlin" or "America/Chicago"'

STOPS = {
    StopKind.TIME: "it was still running at the limit of {limit:.3g} seconds",
    StopKind.MEMORY: "it needed more than the limit of {limit:.0f} MB of memory",
    StopKind.PROCESSES: "it started more than the limit of {limit:.0f} processes",
    StopKind.DISK: f"it wrote more than the limit of {{limit:.0f}} MB or {MAX_SCRATCH_FILES} files",
    StopKind.CRASH: "it ended or crashed the Python process",
    StopKind.UNREADABLE_REPLY: "it sent the grader a reply that is too large or unreadable",
}

NOTES = {
    NoteKind.USES_FORBIDDEN: "No points: it calls something that this exercise rules out.",
    NoteKind.CONSTANT: "No points: the result does not depend on the input.",
    NoteKind.ONLY_PUBLIC_CASES: (
        "No points: it passes none of the cases that the self-check does not show."
    ),
    NoteKind.EASY_CASES: "Cases that pass only because the slip cannot show there earn nothing.",
    NoteKind.WRONG_FORM: "Right values in the wrong form earn three quarters.",
    NoteKind.UNSEEN_SLIP: "A slip that the self-check cannot see earns three quarters.",
    NoteKind.NEAR_MISS: "One slip earns half.",
    NoteKind.TWO_SLIPS: "Two slips earn a quarter.",
    NoteKind.TOO_FAR: "No points: the results do not show the right method with one or two slips.",
    NoteKind.BESIDE_THE_TASK: "No points: this leaves out what the exercise is about.",
    NoteKind.BARS: "Each bar that is met earns its share.",
    NoteKind.KNOWN_SHARE: "This mistake earns a fixed share, whichever cases it passes.",
    NoteKind.BEST_OF_SEVERAL: "It is defined more than once, and the best version counts.",
    NoteKind.NAME_REUSED: "A later cell reuses a name that it needs, which cost nothing.",
    NoteKind.STAND_INS: "It was tried with the course's {subject} in place of yours.",
    NoteKind.FORMAT_1: "{subject}",
}

REFERRALS = {
    ReferralKind.NEEDS_STOPPED_CELL: "it needs a cell that had to be stopped, because {stop}",
    ReferralKind.RAN_ON_AFTER_ERROR: "a line that Jupyter skips after an error changed the answer",
    ReferralKind.STOPPED: "the code had to be stopped, because {stop}",
    ReferralKind.CONTINUES_BELOW: "a cell below the test changes or completes the answer",
    ReferralKind.OTHER_ORDER: (
        "{name} is set twice, or only further down, so the order of running the cells matters"
    ),
    ReferralKind.PASSED_FOR_STUDENT: (
        "the saved output shows it passing, but it fails when the notebook is run from the top"
    ),
    ReferralKind.OTHER_NAME: "the answer's cell defines a function under another name",
    ReferralKind.NO_SAVED_OUTPUT: "the test, as it was handed out, has no saved run",
    Incident.MISSING_PACKAGE: "the code imports something that is not installed here",
    Incident.NETWORK: "the code uses the network, which the grader does not allow",
    Incident.ASKS_FOR_INPUT: "the code waits for somebody to type an answer",
    Incident.UNSUPPORTED: "the code uses a part of Jupyter, or a setting, that is not here",
    Incident.STARTS_PROCESS: "the code starts another process, which the grader may hinder",
    Incident.MISSING_FILE: "the code needs a file that is not here",
    Incident.REFUSED: "the code uses a file or a system call that the grader does not allow",
    Incident.TOO_MANY_DEFINITIONS: "it is defined so often that not every version was tried",
}

FILE_FAULTS = {
    FileFault.EMPTY: "{name} is empty",
    FileFault.PDF: "{name} is a PDF",
    FileFault.DAMAGED: "{name} is cut short or damaged",
    FileFault.NOT_A_NOTEBOOK: "{name} is not a notebook",
    FileFault.TOO_LARGE: "{name} is over the limit of {limit} MB (c.Limits.notebook_mb)",
    FileFault.TOO_MANY_CELLS: "{name} has more than the limit of {limit} cells",
    FileFault.TOO_MUCH_TEXT: "{name} has more than the limit of {limit:,} characters of text",
    FileFault.OTHER_ASSIGNMENT: "{name} belongs to {assignment}",
    FileFault.OTHER_QUESTIONS: "{name} has other questions than this course's {assignment}",
    FileFault.UNRELATED: "{name} is not a copy of {assignment}",
}

CAUSES = {
    Cause.NOT_COLLECTED: "{subject}",
    Cause.FOLDER_TOO_LARGE: (
        f"It is over the limit of {{limit:.0f}} MB or {MAX_FILES} files. "
        "Remove what is not needed, or raise c.Limits.folder_mb."
    ),
    Cause.FOLDER_UNREADABLE: "Its folder cannot be read ({subject}). Check the folder.",
    Cause.BAD_TIMESTAMP: "Its {subject} holds no time. Correct or delete it.",
    Cause.NO_NOTEBOOK: "{rejected}. Ask the student for this assignment's notebook.",
    Cause.NO_WORKED_COPY: (
        "{rejected}, and there is no worked copy of {subject}.ipynb. Ask the student for it."
    ),
    Cause.SEVERAL_COPIES: (
        "There are different worked copies: {files}. Keep the one to grade in the student's folder."
    ),
    Cause.WORK_MAY_BE_ELSEWHERE: (
        "The notebook is untouched, so the work may be in {files}. Look at that, and put the work "
        "into the notebook or remove the file."
    ),
    Cause.BETTER_WORK_POSSIBLE: (
        "{rejected}. That may be better work than the notebook, which loses points. Look at it, "
        "and put the work into the notebook or remove the file."
    ),
    Cause.NOTEBOOK_TOO_LARGE: "{rejected}. Raise that limit, or clear the notebook's outputs.",
    Cause.MERGED_NOTEBOOKS: (
        "{files} holds work for {subject}.ipynb and for another notebook, and loses points. "
        "Put each answer into its own notebook."
    ),
    Cause.FILE_MISPLACED: (
        "{subject} is not beside the notebook, but {files} may be it. Rename or remove that file."
    ),
    Cause.TOTAL_TIME: (
        "Its code ran for more than the limit of {limit:.0f} seconds in all. "
        "Look at the notebook, or raise c.Limits.total_seconds."
    ),
    Cause.TOO_MANY_STOPS: "Its code stopped Python {limit:.0f} times. Look at the notebook.",
    Cause.NO_PROGRESS: "Its code made no progress. Grade again on a quieter machine.",
    Cause.TEST_GAVE_NO_SCORE: (
        "The test {subject} ended in a value that is not a score from 0 to {limit:g}. "
        "Correct that test cell in source/."
    ),
    Cause.GRADER_FAILED: "The grader failed on it: {subject}. Report this.",
    Cause.NOT_GRADED: "These files have not been graded. Run `lsq grade {subject}`.",
    Cause.ASSIGNMENT_CHANGED: (
        "The assignment has changed since it was graded. Run `lsq grade {subject}`."
    ),
    Cause.MARKS_INCOMPLETE: "Its marks are not all in the gradebook. Run `lsq grade {subject}`.",
    Cause.NO_TIME_ZONE: (
        f"The roster's times have no time zone. In {CONFIG_FILE}, set {SET_TIMEZONE}."
    ),
    Cause.NO_ARRIVAL_TIME: "{subject}",
    Cause.GROUP_HAS_SEVERAL: (
        "The work was handed in more than once: {files}. Keep the folder to grade, and move the "
        "others out of submitted/."
    ),
    Cause.OTHER_SENDER: "This is the work of {subject}, who is somebody else. Collect again.",
    Cause.NOT_MATCHED: (
        "No work was collected, but {subject}. Collect their work, or record the decision 'grade'."
    ),
    Cause.POINTS_WITHOUT_WORK: "{subject} sets points, but there is no work. Decide on a 'grade'.",
    Cause.POINTS_OUTDATED: (
        "{subject} sets points for an answer that has since been replaced. Delete the row, or "
        "change its points or reason if it is to count for the new answer."
    ),
    Cause.FORMAT_1: "{subject}",
}


def stop_text(stop: Stop) -> str:
    return STOPS[stop.kind].format(limit=stop.limit)


def failure_text(failure: Failure) -> str:
    match failure:
        case Failure(fault=Fault.RAISED, error=error) if error:
            return f"it raised {error}"
        case Failure(fault=Fault() as fault):
            return Problem(fault, error=failure.error).summary
        case Failure(kind=FailureKind.STOPPED, stop=Stop() as stop):
            return stop_text(stop)
        case Failure(kind=FailureKind.NOT_TRIED):
            return "it was not tried, because the code had to be stopped before"
        case Failure(kind=FailureKind.NOT_DEFINED):
            return f"the notebook defines no function named {failure.subject}"
        case Failure(kind=FailureKind.TEST_RAISED):
            text = f"it raised {failure.error or 'an error'}"
            if failure.stop:
                text += f", after the answer had to be stopped because {stop_text(failure.stop)}"
            return text
    return failure.subject


def note_text(note: Note) -> str:
    return NOTES[note.kind].format(subject=note.subject)


def referral_text(referral: Referral) -> str:
    stop = referral.stop and stop_text(referral.stop)
    return REFERRALS[referral.kind].format(stop=stop, name=f"“{referral.subject}”")


def rejection_text(file: RejectedFile) -> str:
    return FILE_FAULTS[file.fault].format_map(vars(file))


def attention_text(attention: Attention) -> str:
    return CAUSES[attention.cause].format(
        subject=attention.subject,
        limit=attention.limit,
        files=", ".join(attention.files),
        rejected="; ".join(map(rejection_text, attention.rejected)) or "There is no notebook",
    )
