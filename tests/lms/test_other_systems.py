"""Brightspace and Blackboard."""

import json
from datetime import datetime

import classroom
import pytest
from downloads import (
    BLACKBOARD,
    BRIGHTSPACE,
    LAB,
    PLAIN,
    empty_course,
    files_in,
    unzipped,
    write,
    zipped,
)

from lsq_grader.core.errors import CourseError
from lsq_grader.core.submission import read_submission
from lsq_grader.gradebook.deadlines import LatePolicy
from lsq_grader.gradebook.standings import standings
from lsq_grader.lms.detect import read_roster
from lsq_grader.lms.groups import read_groups
from lsq_grader.transfer.collect import collect
from lsq_grader.transfer.export import export

ATTEMPT = "attempt_2027-01-22-13-05-07"


@pytest.fixture
def course(tmp_path):
    return empty_course(tmp_path / "course", "c.Deadlines.timezone = 'UTC'")


@pytest.fixture
def hand_in(tmp_path, course):
    def hand_in(files, roster):
        download = write(tmp_path / "download.zip", zipped(files))
        return collect(course, LAB, download, roster and write(tmp_path / "roster.csv", roster))

    return hand_in


@pytest.mark.parametrize("joint", ["/", " - ", "_"])
@pytest.mark.parametrize(
    ("name", "time"),
    [
        ("Simulated Één", "Jan 22, 2027 105 PM"),
        ("Één, Simulated", "Jan 22, 2027 0105 PM"),
        ("sim1 - Simulated Één", "22 January 2027 1305"),
        ("00701_Één_Simulated", "Jan 22, 2027 105 PM"),
        ("Simulated Één", "22 januari, 2027 1305"),
        ("Simulated Één", "22 janv. 2027 13 h 05"),
        ("Simulated Één", "22 de enero de 2027 105 p. m."),
    ],
)
def test_brightspace_names_give_the_student_and_the_time(course, hand_in, joint, name, time):
    files = {f"40417-88120 - {name} - {time}{joint}my - lab.ipynb": "1", "index.html": ""}
    report = hand_in(files, BRIGHTSPACE)
    assert (report.system, report.collected, report.ignored) == (
        "Brightspace",
        ["sim1"],
        ["index.html"],
    )
    submission = read_submission(course, LAB, "sim1")
    assert submission.files["my - lab.ipynb"] == b"1"
    assert submission.timestamp == datetime(2027, 1, 22, 13, 5)


def test_brightspace_may_join_all_parts_with_underscores(course, hand_in):
    name = "1234-5678 - A00111111_Één_Simulated_Oct 4, 2026 941 AM_hw_1.ipynb"
    hand_in({name: "1"}, BRIGHTSPACE.replace("#00701", "#A00111111"))
    submission = read_submission(course, LAB, "sim1")
    assert "hw_1.ipynb" in submission.files
    assert submission.timestamp == datetime(2026, 10, 4, 9, 41)


@pytest.mark.parametrize(
    ("name", "roster", "student"),
    [
        ("1-9 - Simulated 02 - 4 października 2026 0941/a.ipynb", BRIGHTSPACE, "sim2"),
        ("1-9 - Simulated 02 - 04-10-2026 0941/a.ipynb", PLAIN, "00702"),
        ("Simulated 02, late/a.ipynb", BRIGHTSPACE, "sim2"),
        ("Lab 1_sim3_poging_2027-01-22-13-05-07_a.ipynb", BLACKBOARD, "00703"),
    ],
    ids=["Polish", "digits", "by hand", "Dutch Blackboard"],
)
def test_work_with_no_readable_time_waits_where_a_penalty_applies(
    course, hand_in, name, roster, student
):
    assert hand_in({name: "1"}, roster).collected == [student]
    due = "c.Deadlines.due = {'lab01': '2026-01-01 17:00Z'}"
    assert not LatePolicy(empty_course(course.root, due), LAB).lateness(student, None).unknown
    penalised = empty_course(course.root, due, "c.Deadlines.percent_per_day = 10")
    assert f"{student},handed in" in LatePolicy(penalised, LAB).lateness(student, None).question


def test_work_that_is_sent_again_by_hand_keeps_its_time(course, hand_in):
    hand_in({"1-9 - Simulated 02 - Jan 2, 2027 900 AM/a.ipynb": "damaged"}, BRIGHTSPACE)
    hand_in({"sim2/a.ipynb": "whole"}, None)
    assert read_submission(course, LAB, "sim2").timestamp == datetime(2027, 1, 2, 9)


def test_a_blackboard_attempt_with_only_text_is_not_missing(course, hand_in):
    files = {
        f"Lab 1_sim1_{ATTEMPT}.txt": "Submission Field:\nMy notebook is at this link.",
        "Lab 1_sim3_attempt_2027-01-21-09-00-00_a.ipynb": "3",
        f"Lab 1_sim3_{ATTEMPT}.txt": "Submission Field:\nPlease see my email.",
    }
    report = hand_in(files, BLACKBOARD)
    assert standings(course, LAB)["00701"].status == "needs attention"
    assert b"this link" in read_submission(course, LAB, "00701").files["receipt.txt"]
    assert read_submission(course, LAB, "00703").timestamp == datetime(2027, 1, 21, 9)
    assert "an attempt with no file" in report.unmatched[0][1]


def test_namesakes_with_an_unmatched_file_get_no_zero(course, hand_in):
    senders = ["1-9 - Simulated Één", "2-9 - Simulated 02"]
    files = {f"{each} - Jan 22, 2027 900 AM/a.ipynb": "x" for each in senders}
    hand_in(files, BRIGHTSPACE.replace(",03,", ",02,"))
    assert all("could be theirs" in standings(course, LAB)[id_].cause for id_ in ("sim2", "sim3"))


@pytest.mark.parametrize("folder", ["{}", "1-9 - {} - Jan 22, 2027 900 AM"])
def test_a_misguessed_name_costs_no_grade(course, hand_in, tmp_path, misguessing, folder):
    roster = "id,name\ns1,Niccolò Simulated\ns2,Other Simulated\ns3,Absent Simulated\n"
    other = {folder.format("Other Simulated") + "/a.ipynb": "2"}
    assert "was read as" in " ".join(hand_in(other, roster.encode("cp1252")).notes)
    listed = read_roster(tmp_path / "roster.csv")
    assert listed.students[0].first_name != "Niccolò"

    hand_in(other | {folder.format("Niccolò Simulated") + "/a.ipynb": "1"}, None)
    everybody = standings(course, LAB)
    assert "CSV UTF-8" in everybody["s1"].cause and everybody["s3"].status == "missing"
    groups = write(tmp_path / "groups.csv", "name,group\nNiccolò Simulated,A\ns2,A\n")
    with pytest.raises(CourseError, match="wrong guess"):
        read_groups(groups, listed)


def test_the_latest_notebook_counts_and_a_later_data_file_does_not_cost_it(course, hand_in):
    sender = "40417-88120 - Simulated Één - Jan 22, 2027"
    files = {
        f"{sender} 900 AM/draft.ipynb": "draft",
        f"{sender} 900 AM/x.csv": "old",
        f"{sender} 1000 AM/final.ipynb": "final",
        f"{sender} 100 PM/x.csv": "new",
    }
    assert len(hand_in(files, BRIGHTSPACE).superseded) == 2
    work = files_in(course.submitted(LAB, "sim1"))
    assert work.pop("timestamp.txt").startswith(b"2027-01-22 13:00")
    assert work == {"final.ipynb": b"final", "x.csv": b"new"}


def test_brightspace_never_guesses_between_namesakes(hand_in):
    senders = ["1-9 - Simulated Één", "2-9 - Simulated 02", "4-9 - Simulated", "5-9 - Team 7"]
    files = {f"{each} - Jan 22, 2027 900 AM/a.ipynb": "x" for each in senders}
    report = hand_in(files, BRIGHTSPACE.replace(",03,", ",02,"))
    assert (report.collected, len(report.unmatched)) == (["sim1"], 3)
    # The second has left the course, so the roster shows no namesake.
    files["6-9 - Simulated 02 - Jan 23, 2027 900 AM/a.ipynb"] = "y"
    assert hand_in(files, BRIGHTSPACE).missing == ["sim2", "sim3"]


def test_blackboard_names_give_the_student_and_the_time(course, hand_in):
    files = {
        f"Lab_1_sim1_{ATTEMPT}_my_lab.ipynb": "new",
        f"Lab_1_sim1_{ATTEMPT}.txt": "Name: Simulated Één (sim1)",
        "Lab_1_sim1_attempt_2027-01-21-09-00-00_draft.ipynb": "old",
        f"Lab_1_sim_2_{ATTEMPT}_a.ipynb": "2",
        f"Lab_1_x_sim3_{ATTEMPT}_a.ipynb": "x_sim3 has left, and is not sim3",
    }
    report = hand_in(files, BLACKBOARD)
    assert (report.system, report.collected) == ("Blackboard", ["00701", "00702"])
    assert (report.missing, len(report.unmatched)) == (["00703"], 1)
    submission = read_submission(course, LAB, "00701")
    assert sorted(submission.files) == ["my_lab.ipynb", "timestamp.txt"]
    assert submission.timestamp == datetime(2027, 1, 22, 13, 5, 7)


def test_both_need_a_roster_but_take_a_plain_one(hand_in):
    for name in [f"Lab 1_00702_{ATTEMPT}_a.ipynb", "1-9 - Simulated 02 - Jan 2, 2027 900 AM/a"]:
        with pytest.raises(CourseError, match="Give --roster"):
            hand_in({name: "x"}, None)
    assert hand_in({f"Lab 1_00702_{ATTEMPT}_a.ipynb": "x"}, PLAIN).collected == ["00702"]
    assert hand_in({"1-9 - Simulated 03 - Jan 2, 2027 900 AM/a": "x"}, PLAIN).collected == ["00703"]


def test_a_blackboard_column_of_percentages_is_refused(tmp_path):
    roster = read_roster(write(tmp_path / "r.csv", BLACKBOARD.replace("Score", "Percentage")))
    with pytest.raises(CourseError, match="display it as Score"):
        roster.grade_column(LAB, None)


def test_each_gets_its_own_heading_and_keys_back(tmp_path):
    course, lab = classroom.make_course(tmp_path / "course"), classroom.LAB
    folder = "40417-88120 - Simulated Één - Jan 22, 2027 105 PM"
    files = {f"{folder}/a.ipynb": json.dumps(classroom.solved(course))}
    brightspace = write(tmp_path / "brightspace.csv", BRIGHTSPACE)
    collect(course, lab, write(tmp_path / "d.zip", zipped(files)), brightspace)
    classroom.grade(course, jobs=1)
    classroom.mark(course, "sim1", "why", 0)

    report = export(course, lab, None, tmp_path / "upload", "Lab 1")
    assert report.grades_file.read_text().splitlines() == [
        "OrgDefinedId,Username,Lab 1 Points Grade <Numeric MaxPoints:20 Weight:10>,"
        "End-of-Line Indicator",
        "#00701,#sim1,15,#",
    ]
    assert list(unzipped(report.feedback_file.read_bytes())) == [f"{folder}/{lab}.html"]

    blackboard = write(tmp_path / "gc.xls", BLACKBOARD.replace(",", "\t").encode("utf-16"))
    report = export(course, lab, blackboard, tmp_path / "upload", "660123")
    assert report.grades_file.read_text(encoding="utf-8").splitlines() == [
        '"Last Name","First Name","Username","Student ID","Lab 1 [Total Pts: 20 Score] |660123"',
        '"Één","Simulated","sim1","00701","15"',
    ]
    assert report.excused == ["00702"]


def test_a_partner_gets_no_zero_because_the_groups_were_not_given(course, hand_in):
    hand_in({"s1.ipynb": "1"}, "id,group\ns1,A\ns2,A\ns3,B\n")
    everybody = standings(course, LAB)
    assert "--groups" in everybody["s2"].cause and everybody["s3"].status == "missing"
