from datetime import UTC, datetime, timedelta

import pytest
from classroom import LAB as TINY
from classroom import configure, decide, grade, make_course, solved, submit
from downloads import CANVAS, LAB, MOODLE, PLAIN, empty_course, write, zipped
from nbgrader.api import Gradebook

from lsq_grader.core.errors import CourseError
from lsq_grader.core.submission import read_submission
from lsq_grader.gradebook.deadlines import Lateness, LatePolicy
from lsq_grader.gradebook.standings import standings
from lsq_grader.transfer.collect import collect

ZONE = 'c.Deadlines.timezone = "America/Chicago"'
DUE = 'c.Deadlines.due = {"lab01": "2027-01-22 17:00"}'
PAST, AHEAD = DUE.replace("2027", "2021"), DUE.replace("2027", "2999")
PENALTY = "c.Deadlines.percent_per_day = 10"
DUE_UTC = datetime(2027, 1, 22, 23)
CANVAS_FILES = {"een_4821_9001_a.ipynb": "1", "two_LATE_4822_9002_a.ipynb": "2"}
MOODLE_FILE = "Simulated 02_582_assignsubmission_file/a.ipynb"


@pytest.fixture
def policy(tmp_path):
    def policy(*settings, decisions=()):
        course = empty_course(tmp_path / "course", *settings)
        decide(course, *decisions)
        return LatePolicy(course, LAB)

    return policy


@pytest.fixture
def hand_in(tmp_path):
    def hand_in(files, roster, *settings):
        course = empty_course(tmp_path / "course", *settings)
        download = write(tmp_path / "download.zip", zipped(files))
        return course, collect(course, LAB, download, write(tmp_path / "roster.csv", roster))

    return hand_in


@pytest.mark.parametrize(
    ("minutes", "fraction"),
    [(-60, 0), (0, 0), (15.5, 0), (16, 0.1), (1440, 0.1), (1441, 0.2), (100_000, 1)],
)
def test_each_day_begun_costs_once_the_grace_is_over(policy, minutes, fraction):
    late = policy(ZONE, DUE, PENALTY, "c.Deadlines.grace_minutes = 15")
    lateness = late.lateness("s1", DUE_UTC + timedelta(minutes=minutes))
    assert (lateness.fraction, bool(lateness.explanation)) == (fraction, fraction > 0)


def test_the_student_reads_local_times(policy):
    assert policy(ZONE, DUE, PENALTY).lateness("s1", datetime(2027, 1, 24, 1)).explanation == (
        "Handed in 2027-01-23 19:00 CST, due 2027-01-22 17:00 CST. "
        "2 days begun at 10% a day takes 20% off."
    )


def test_summer_time_and_offsets(policy):
    assert policy(ZONE, DUE).due == DUE_UTC
    assert policy(ZONE, DUE.replace("01-22", "07-22")).due == datetime(2027, 7, 22, 22)
    assert policy(DUE.replace("17:00", "17:00 UTC+1")).due == datetime(2027, 1, 22, 16)


def test_an_extension_is_one_students(policy):
    late = policy(ZONE, DUE, PENALTY, decisions=["lab01,s1,extension,2027-01-25 17:00"])
    arrived = DUE_UTC + timedelta(days=3)
    assert [late.lateness(who, arrived).fraction for who in ("s1", "s2")] == [0, 0.3]


def test_an_extension_cannot_shorten_the_time(policy):
    with pytest.raises(CourseError, match="before lab01.* is due"):
        policy(ZONE, DUE, decisions=["lab01,s1,extension,2026-01-25 17:00"])


def test_formgraders_due_date_counts_only_where_the_file_has_none(tmp_path):
    course = make_course(tmp_path / "course")
    submit(course, "s1", solved(course))
    grade(course)
    with Gradebook(course.directory.db_url) as gradebook:
        gradebook.update_or_create_assignment(TINY, duedate=datetime(2020, 1, 1))
        gradebook.update_or_create_submission(TINY, "s1", extension=timedelta(days=2))
    assert standings(course, TINY)["s1"].due == datetime(2020, 1, 3)
    course = configure(course.root, "c.Deadlines.due = {'lab': '2020-02-01 00:00Z'}")
    assert standings(course, TINY)["s1"].due == datetime(2020, 2, 3)


@pytest.mark.parametrize(
    ("due", "arrived", "fraction"),
    [
        ("2026-10-31 20:00", "2026-11-01 19:30-05:00", 0.1),
        ("2026-10-31 20:00", "2026-11-01 20:01-05:00", 0.2),
        ("2027-03-13 20:00", "2027-03-14 20:30-04:00", 0.2),
        ("2026-11-01 01:45-04:00", "2026-11-01 01:15-05:00", 0.1),
    ],
)
def test_days_follow_the_courses_clock(policy, due, arrived, fraction):
    zone, due = ZONE.replace("Chicago", "New_York"), f"c.Deadlines.due = {{'lab01': '{due}'}}"
    arrived = datetime.fromisoformat(arrived).astimezone(UTC).replace(tzinfo=None)
    assert policy(zone, due, PENALTY).lateness("s1", arrived).fraction == fraction


@pytest.mark.parametrize(
    ("setting", "fraction"),
    [
        ("percent_per_day = {'lab01': 25, '*': 5}", 0.25),
        ("percent_per_day = {'lab02': 25, '*': 5}", 0.05),
        ("percent_per_day = {'lab02': 25}", 0),
        ("grace_minutes = {'lab01': 90}", 0),
        ("grace_minutes = {'lab02': 90}", 0.1),
    ],
)
def test_the_penalty_can_differ_between_assignments(policy, setting, fraction):
    late = policy(ZONE, DUE, PENALTY, f"c.Deadlines.{setting}")
    assert late.lateness("s1", DUE_UTC + timedelta(hours=1)).fraction == fraction


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("c.Deadlines.percent_a_day = 10", "percent_a_day.*does not exist"),
        ("c.Deadline.percent_per_day = 10", "Spell it c.Deadlines"),
        ("c.Deadlines.percent_per_day = 110", "wrong setting"),
        ("c.Deadlines.percent_per_day = {'lab01': 110}", "wrong setting"),
        ("c.Deadlines.percent_per_day = {'lab09': 10}", "percent_per_day.*not an assignment"),
        ("c.Deadlines.grace_minutes = 'ten'", "wrong setting"),
        ("c.Deadlines.extensions = {'lab01': {}}", "decisions.csv.*lab01,4821,extension,"),
        ("c.Deadlines.handed_in = {'lab01': {}}", "decisions.csv.*lab01,4821,handed in,"),
        ("c.Deadlines.timezone = 'Chicago'", "'Chicago' is unknown"),
        ("c.Deadlines.timezone = ''", "has no time zone"),
        (DUE.replace("lab01", "lab09"), "not an assignment"),
        (DUE.replace("lab01", "lab"), "several assignments"),
        (DUE.replace(" 17:00", ""), "time of day"),
        (DUE.replace("2027-01-22", "1/2/2027"), "day or the month first"),
        (DUE.replace("17:00", "17:00 IST"), "abbreviates"),
        (DUE.replace("01-22 17:00", "11-07 01:30"), "clocks change"),
    ],
)
def test_a_bad_setting_is_named_in_one_line(policy, setting, message):
    with pytest.raises(CourseError, match=message) as error:
        policy(ZONE, DUE, setting)
    assert "\n" not in str(error.value)


def test_canvas_late_work_is_asked_about_and_not_penalised(hand_in, policy):
    _, report = hand_in(CANVAS_FILES, CANVAS, ZONE, DUE, PENALTY)
    assert [student for student, _ in report.questions] == ["4822"]
    assert policy(ZONE, DUE, PENALTY).lateness("4821", None) == Lateness()
    assert policy(ZONE, DUE).lateness("4822", None) == Lateness()

    unknown = policy(ZONE, DUE, PENALTY).lateness("4822", None)
    assert unknown.fraction == 0
    assert "4822,handed in" in unknown.question
    answer = ["lab01,4822,handed in,2027-01-23 18:00"]
    assert policy(ZONE, DUE, PENALTY, decisions=answer).lateness("4822", None).fraction == 0.2


def test_a_time_from_the_exchange_outranks_the_old_late_marker(hand_in, policy):
    hand_in(CANVAS_FILES, CANVAS)
    assert policy(ZONE, DUE, PENALTY).lateness("4822", DUE_UTC) == Lateness()


def test_students_in_decisions_are_checked_against_the_roster(hand_in, policy):
    hand_in(CANVAS_FILES, CANVAS)
    extension = "lab01,%s,extension,2027-01-25 17:00"
    for spelling in (4822, "sim2", "Simulated 02"):
        assert list(policy(ZONE, decisions=[extension % spelling]).extensions) == ["4822"]
    with pytest.raises(CourseError, match="'4282' is not on the roster"):
        policy(ZONE, decisions=[extension % 4282])


def test_moodles_time_waits_for_a_zone_and_needs_no_second_collection(hand_in, policy):
    course, _ = hand_in({MOODLE_FILE: "1"}, MOODLE)
    assert read_submission(course, LAB, "sim2@example.edu").timestamp is None
    assert "timezone" in policy(PENALTY).lateness("sim2@example.edu", None, DUE_UTC).question
    assert policy(ZONE, DUE, PENALTY).lateness("sim2@example.edu", None).fraction == 0.2

    course, report = hand_in({MOODLE_FILE: "1"}, MOODLE, ZONE)
    assert report.unchanged == ["sim2@example.edu"]
    assert read_submission(course, LAB, "sim2@example.edu").timestamp == datetime(2027, 1, 24)


def test_new_work_does_not_get_the_time_from_an_old_worksheet(hand_in):
    hand_in({MOODLE_FILE: "1"}, MOODLE, ZONE, DUE, PENALTY)
    for _ in range(2):
        _, report = hand_in({MOODLE_FILE: "2"}, MOODLE, ZONE, DUE, PENALTY)
        assert "fresh roster" in report.questions[0][1]
    _, report = hand_in({MOODLE_FILE: "2"}, MOODLE.replace("6:00", "9:00"), ZONE, DUE, PENALTY)
    assert not report.needs_instructor


def test_a_plain_roster_may_give_times(hand_in):
    files = {"00701.ipynb": "1", "00702.ipynb": "2"}
    roster = "id,submitted\n00701,2027-01-22 17:00\n00702,\n00703,\n"
    course, report = hand_in(files, roster, ZONE, PAST, PENALTY)
    assert read_submission(course, LAB, "00701").timestamp == DUE_UTC
    assert [student for student, _ in report.questions] == ["00702"]


def test_work_with_no_time_is_on_time_if_it_was_collected_before_it_was_due(hand_in):
    assert not hand_in({"00701.ipynb": "1"}, PLAIN, ZONE, AHEAD, PENALTY)[1].needs_instructor
    due = f"c.Deadlines.due = {{'lab01': '{datetime.now(UTC)}'}}"
    _, report = hand_in({"00701.ipynb": "1", "00702.ipynb": "2"}, PLAIN, ZONE, due, PENALTY)
    assert [student for student, _ in report.questions] == ["00702"]
    _, report = hand_in({"00701.ipynb": "changed"}, PLAIN, ZONE, due, PENALTY)
    assert [student for student, _ in report.questions] == ["00701"]


def test_one_row_settles_all_the_work_that_is_there_with_no_time(hand_in):
    files = {"00701.ipynb": "1", "00702.ipynb": "2"}
    assert not hand_in(files, PLAIN, ZONE, PAST)[1].needs_instructor
    course, report = hand_in(files, PLAIN, ZONE, PAST, PENALTY)
    assert ["with * for the student" in question for _, question in report.questions] == [True] * 2

    decide(course, "lab01,*,handed in,2021-01-22T17:00", "lab01,00702,handed in,2021-01-23T09:00")
    _, report = hand_in(files | {"00703.ipynb": "1"}, PLAIN, ZONE, PAST, PENALTY)
    assert [student for student, _ in report.questions] == ["00703"]
    assert "*" not in report.questions[0][1]
    policy = LatePolicy(course, LAB)
    assert policy.lateness("00701", None) == Lateness()
    assert policy.lateness("00702", None).fraction == 0.1
    assert list(standings(course, LAB)) == ["00701", "00702", "00703"]


def test_the_row_for_everybody_does_not_excuse_what_canvas_calls_late(hand_in):
    course, _ = hand_in(CANVAS_FILES, CANVAS, ZONE, AHEAD, PENALTY)
    decide(course, "lab01,*,handed in,2021-01-22T17:00")
    assert "this is late" in LatePolicy(course, LAB).lateness("4822", None).question


def test_a_handed_in_row_belongs_to_one_attempt(hand_in, tmp_path):
    def collect_attempt(number):
        files = {f"two_LATE_4822_900{number}_a.ipynb": f"attempt {number}"}
        course, report = hand_in(files, CANVAS, ZONE, DUE, PENALTY)
        return LatePolicy(course, LAB), report

    course, _ = hand_in({"two_LATE_4822_9001_a.ipynb": "attempt 1"}, CANVAS)
    decide(course, "lab01,4822,handed in,2027-01-23T09:00")
    assert collect_attempt(1)[0].lateness("4822", None).fraction == 0.1
    for _ in range(2):
        policy, report = collect_attempt(2)
        assert "earlier attempt" in policy.lateness("4822", None).question
        assert report.needs_instructor and not policy.rulings("4822")
        decide(course, "lab01,04822,handed in,2027-01-23 9:00:00")  # as a spreadsheet saves it
    assert collect_attempt(1)[0].lateness("4822", None).fraction == 0.1

    collect_attempt(2)
    decide(course, "lab01,4822,handed in,2027-01-25T09:00")
    assert collect_attempt(2)[0].lateness("4822", None).fraction == 0.3


def test_a_later_attempt_with_a_time_of_its_own_takes_that(hand_in):
    course, _ = hand_in({MOODLE_FILE: "1"}, MOODLE, ZONE, DUE, PENALTY)
    decide(course, "lab01,sim2,handed in,2027-01-22T16:00")
    later = MOODLE.replace("Saturday, 23", "Monday, 25")
    course, report = hand_in({MOODLE_FILE: "2"}, later, ZONE, DUE, PENALTY)
    assert "earlier attempt" in report.questions[0][1]
    assert LatePolicy(course, LAB).lateness("sim2@example.edu", None).fraction == 0.4


def test_a_handed_in_row_stays_with_the_groups_work(tmp_path):
    course = empty_course(tmp_path / "course", ZONE, DUE, PENALTY)
    download = write(tmp_path / "d.zip", zipped({"A/a.ipynb": "1", "B/a.ipynb": "2"}))
    for members in ("00701,A\n00702,A\n00703,B", "00701,B\n00702,A\n00703,B"):
        groups = write(tmp_path / "groups.csv", f"id,group\n{members}")
        collect(course, LAB, download, write(tmp_path / "r.csv", PLAIN), groups)
        decide(course, "lab01,00701,handed in,2027-01-23T09:00")
    policy = LatePolicy(course, LAB)
    assert [policy.lateness(id_, None).fraction for id_ in ("00702", "00703")] == [0.1, 0]
