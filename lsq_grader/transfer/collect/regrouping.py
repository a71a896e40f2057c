"""Work that was collected earlier follows those whom it belongs to, and not its folder."""

from collections.abc import Iterator

from lsq_grader.gradebook.aside import pass_on
from lsq_grader.gradebook.ledger import Attempt, ClassList, Owners
from lsq_grader.gradebook.people import is_lasting
from lsq_grader.transfer.collect.filing import Filing
from lsq_grader.transfer.collect.store import Changes

NO_OWNER = (
    "The work that was filed under them is a group's that no longer exists, so it counts for "
    "nobody. It is in collected/{lab}/attempts. To count it, collect it in a member's folder."
)
STAYS = (
    "They have left their group, and keep the work that came under their own name. If it is the "
    "group's, collect it again in a folder named after the group."
)


def move_work(before: ClassList, now: ClassList) -> list[tuple[str, str]]:
    """Refile each folder whose holder no longer shares it. Return what to ask the instructor."""
    attempts, changes, questions = now.ledger.attempts, Changes(now.course, now.lab), []
    teams = {
        holder: list(_rightful_teams(holder, attempts[holder], before, now))
        for holder in now.holders
        if holder in attempts
    }
    leaving = {each: attempts.pop(each) for each in teams if now.team_of(each) not in teams[each]}
    taken, successors = set(now.holders) - leaving.keys(), {}
    for holder, attempt in leaving.items():
        changes.set_aside(holder)
        members = (member for team in teams[holder] for member in team.members)
        if successor := next((each for each in members if each not in taken), None):
            changes.copy(holder, successor)
            attempts[successor], successors[holder] = attempt, successor
            taken.add(successor)
        else:
            questions.append((holder, NO_OWNER.format(lab=now.lab)))
    if leaving:
        pass_on(now.course, now.lab, successors)
        changes.commit(now.ledger, None)
    return questions


def _rightful_teams(
    holder: str, attempt: Attempt, before: ClassList, now: ClassList
) -> Iterator[Owners]:
    group = before.groups.get(before.id_of(holder))
    listed = [each for each in attempt.senders if now.id_of(each) in now.listed]
    if group is None or (listed and not attempt.by_group):
        yield from map(now.team_of, attempt.senders)
        return
    earlier = before.team_of(holder).members
    groups = {now.groups.get(now.id_of(each)): each for each in earlier}
    if group in groups:
        yield now.team_of(groups[group])
    elif len(earlier) == 1 or (len(groups) == 1 and None not in groups):  # it was only renamed
        yield now.team_of(holder)


def settle_what_stayed(before: ClassList, filing: Filing) -> None:
    """Call this once the download is filed: it may have shown whose an earlier folder is."""
    now, report = filing.class_list, filing.report
    attempts = now.ledger.attempts
    arrived = {each: attempts[each].digest for each in [*report.collected, *report.replaced]}
    arrived_by_name = {digest for each, digest in arrived.items() if is_lasting(each)}
    filed = report.filed
    for holder in sorted(attempts.keys() & now.holders & set(before.holders)):
        parted = set(map(now.id_of, before.team_of(holder).members))
        parted -= set(now.team_of(holder).members)
        is_anonymous = now.people.of(now.lab, holder).is_anonymous
        elsewhere = arrived_by_name if is_anonymous else set(map(arrived.get, parted))
        group = before.groups.get(holder)
        if holder not in filed and attempts[holder].digest in elsewhere:
            filing.set_aside(holder)
        elif not attempts[holder].by_group and any(now.groups.get(p) == group for p in parted):
            report.questions.append((holder, STAYS))
