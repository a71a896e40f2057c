"""What the whole course learns from a roster, whichever command it was given to."""

from collections.abc import Sequence
from contextlib import suppress

from lsq_grader.core.course import Course
from lsq_grader.core.errors import CourseError
from lsq_grader.core.files import digest_of
from lsq_grader.core.students import Student, id_key
from lsq_grader.gradebook.decisions import HOW_TO_DECIDE, DecisionKind, read_decisions
from lsq_grader.gradebook.people import Listing, Listings, People, read_people
from lsq_grader.lms.roster import GradeColumn, Roster
from lsq_grader.reports.term.overview import LastExport


def people_with(
    course: Course, lab: str, students: Sequence[Student], roster: Roster | None
) -> People:
    """The list of people as it would be with these students. Nothing is stored."""
    listings = Listings.load(course)
    joins = (each for each in read_decisions(course) if each.kind is DecisionKind.SAME_AS)
    settled = {id_key(each.value) for each in joins if each.student == each.value}
    known = {each.key: each for each in listings.listings if id_key(each.key) not in settled}
    for new in (each for each in students if each.id in known and each.name):
        if known[new.id].clashes_with(Listing(key=new.id, names=[new.name], aliases=[new.email])):
            raise CourseError(
                f"{new.id} was {known[new.id].names[-1]}, and is now {new.name}, with another "
                "address. If they are two people, give the second another id. Otherwise add a row "
                f"{HOW_TO_DECIDE}: ,{new.id},{DecisionKind.SAME_AS},{new.id},checked"
            )
    listings.add(lab, students, _digest(students, roster))
    return read_people(course, listings)


def enrol(course: Course, lab: str, students: Sequence[Student], roster: Roster | None) -> People:
    """Add to the list of people. A gradebook also says who is excused from other assignments."""
    people, digest = people_with(course, lab, students, roster), _digest(students, roster)
    # A file that is merely used again must not undo what a newer one said.
    if roster and not any(digest in each.rosters for each in Listings.load(course).listings):
        for other in filter(course.submitters, set(course.labs()) - {lab}):
            note_excused(course, other, people, roster)
    people.stored.save(course)
    return people


def _digest(students: Sequence[Student], roster: Roster | None) -> str:
    return digest_of([row.cells for row in roster.rows.values()] if roster else students)[:8]


def note_excused(
    course: Course, lab: str, people: People, roster: Roster, column: GradeColumn | None = None
) -> None:
    """About those whom it lists, this roster replaces all earlier ones."""
    last = LastExport.load(course, lab)
    for title in (last.column, None):
        with suppress(CourseError):  # the export will ask which column is this assignment's
            column = column or roster.grade_column(lab, title)
    if column and roster.shows_excused:
        listed = {people.of(lab, student.id) for student in roster.students}
        unlisted = {id_ for id_ in last.excused_in_lms if people.of(lab, id_) not in listed}
        last.excused_in_lms, last.column = {*unlisted, *column.excused}, column.title
        last.save(course, lab)
