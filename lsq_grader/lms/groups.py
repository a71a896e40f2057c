"""A table of who hands in with whom: a system's export of its groups, or any list like it."""

import re
from collections import Counter
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from lsq_grader.core.errors import CourseError
from lsq_grader.core.students import id_from_cell, words
from lsq_grader.core.tables import read_table
from lsq_grader.lms.plain import EMAIL, ID, LOGIN, NAME
from lsq_grader.lms.roster import Roster

GROUP = ("group name", "group", "team", "team name", "pair", "Gruppe")
STUDENT = (*ID, *LOGIN, *EMAIL, *NAME)
EXPECTED = "a table with a column called group, and one called id, username, email or name"
# What people write for a student who is in no group, which must not make all of those one group.
NO_GROUP = re.compile(
    r"(|n ?a|nil|null|nan|tb[acd]|pending|unknown|no(ne|body)?|keine?"
    r"|(no|without|not( yet)?( in)?|keine?|ohne|default)( a)? (group|team|pair|partner|gruppe)"
    r"|(un|not )(grouped|paired|assigned)|(work(s|ing)? )?"
    r"(ind(iv\w*)?|alone|solo|single|self|independent\w*|(on )?(my |their )?own|by \w+self"
    r"|allein\w*|einzel\w*)( (work|submission|project))?)( yet)?"
)
LARGEST_TEAM = 5  # a larger group in a roster is taken for a tutorial group
NUMBERED = re.compile(r"(.*\D)?0*[1-9]\d*|(.* )?[a-z]")


class GroupList(NamedTuple):
    groups: dict[str, str]  # for each student in a group, by the roster's id, the group's name
    not_on_roster: list[str]


def read_groups(path: Path, roster: Roster) -> GroupList:
    table = read_table(path, [*GROUP, *STUDENT, *roster.lms_id_headings], expected=EXPECTED)
    group_column, lms_id_column = table.column(GROUP), table.column(roster.lms_id_headings)
    student_column = table.column(STUDENT) if lms_id_column is None else lms_id_column
    if group_column is None or student_column is None:
        raise CourseError(f"{path} does not say who is in which group. Give {EXPECTED}.")

    groups: dict[str, str] = {}
    not_on_roster = []
    spellings: dict[str, str] = {}
    for row in table.rows:
        who, written = id_from_cell(row[student_column]), " ".join(row[group_column].split())
        if NO_GROUP.fullmatch(" ".join(words(written))):
            continue
        group = spellings.setdefault(written.casefold(), written)
        if lms_id_column is None:
            ids = roster.directory.find(who)
        else:
            student = roster.directory.by_lms_id.get(who)
            ids = [student.id] if student else []
        if not ids and (guess := table.guessed_encoding or roster.table.guessed_encoding):
            raise table.error(
                row,
                f"{who!r} is not on the roster, or {guess} was the wrong guess for a name. "
                "Save both files as CSV UTF-8.",
            )
        if not ids:
            not_on_roster.append(f"{who!r} (line {row.line})")
        elif len(ids) > 1:
            raise table.error(row, f"{who!r} could be {' or '.join(ids)}. Use the id.")
        elif groups.setdefault(ids[0], group) != group:
            raise table.error(row, f"{who} is in {groups[ids[0]]} as well.")
    if not_on_roster and not groups:
        raise CourseError(f"{path} lists nobody from the roster. Give this course's groups.")
    # No list of words is complete. Among numbered groups, another word may mean "alone" too.
    sizes = Counter(groups.values())
    odd = [group for group in sizes if not NUMBERED.fullmatch(group.casefold())]
    if len(odd) == 1 and len(sizes) > 2 and sizes[odd[0]] > 1:
        raise CourseError(
            f"In {path}, {odd[0]!r} is not named like the other groups. If its {sizes[odd[0]]} "
            "students work alone, empty their cells. If they hand in together, add a number."
        )
    return GroupList(groups, not_on_roster)


def likely_partners(roster: Roster, senders: Collection[str]) -> dict[str, str]:
    """Those whom the roster's own column puts in a small group with somebody who handed in."""
    column = roster.table.column(GROUP)
    groups = {id_: " ".join(words(row[column])) for id_, row in roster.rows.items()}
    sizes, sent = Counter(groups.values()), {groups[id_] for id_ in senders}
    teams = {each for each in sent if sizes[each] <= LARGEST_TEAM and not NO_GROUP.fullmatch(each)}
    why = "the roster has them in a group that handed in, which --groups would count"
    return {id_: why for id_, group in groups.items() if group in teams}
