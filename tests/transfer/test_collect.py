import json
import os
import stat
import zipfile
from datetime import datetime
from itertools import count

import pytest
from downloads import (
    CANVAS,
    LAB,
    MOODLE,
    PLAIN,
    empty_course,
    files_in,
    printed,
    write,
    zipped,
)
from nbgrader.api import Gradebook

from lsq_grader.cli.demo.students import SimulatedStudent
from lsq_grader.cli.demo.week import write_canvas_download
from lsq_grader.core.collecting import NoTime
from lsq_grader.core.errors import CourseError
from lsq_grader.core.submission import read_submission
from lsq_grader.gradebook.deadlines import LatePolicy
from lsq_grader.gradebook.ledger import Ledger
from lsq_grader.transfer.collect import archive, collect, print_report

ONE = "éénsimulated_4821_9001_"
TWO = "02simulated_4822_9002_"


@pytest.fixture
def course(tmp_path):
    return empty_course(tmp_path / "course", "c.Limits.folder_mb = 1")


@pytest.fixture
def hand_in(tmp_path, course):
    def hand_in(files, roster=CANVAS, lab=LAB):
        download = write(tmp_path / "download.zip", zipped(files))
        return collect(course, lab, download, roster and write(tmp_path / "roster.csv", roster))

    return hand_in


@pytest.fixture
def work(course):
    return lambda student: files_in(course.submitted(LAB, student))


def test_a_canvas_download_accounts_for_every_file_and_student(course, hand_in, work):
    report = hand_in(
        {
            f"{ONE}lab (1).ipynb": "1",
            "02simulated_LATE_4822_9002_4821_7_lab-1.ipynb": "2",
            "02simulated_4822_text.html": "text",
            "dropped_5000_9003_4823_1_[red]lab.ipynb": "3",
            "studenttest_4999_9004_lab.ipynb": "4",
            "__MACOSX/._lab.ipynb": "",
        }
    )
    assert (report.system, report.collected, report.missing) == (
        "Canvas",
        ["4821", "4822"],
        ["4823"],
    )
    assert (report.matched_files, len(report.unmatched), len(report.ignored)) == (3, 2, 1)
    assert work("4821") == {"lab (1).ipynb": b"1"}
    assert work("4822") == {"4821_7_lab-1.ipynb": b"2", "text.html": b"text"}
    assert Ledger.load(course, LAB).students == ["4821", "4822", "4823"]
    assert report.needs_instructor
    text = printed(print_report, report)
    assert "[red]lab.ipynb: the Canvas ID 5000 is not on the roster" in text
    assert "4823 (Simulated 03)" in text
    with Gradebook(course.directory.db_url) as gradebook:
        assert gradebook.find_student("4821").last_name == "Één"
        assert len(gradebook.students) == 3


def test_canvas_without_a_roster_takes_only_names_with_one_reading(course, hand_in):
    files = [f"{ONE}a.ipynb", "team_7_4822_9002_a.ipynb", "LATE_anon_k3Xq9_9003_a.ipynb"]
    report = hand_in(dict.fromkeys(files, "x"), None)
    assert report.collected == ["4821", "anon_k3Xq9"]
    assert "7 or 4822" in report.unmatched[0][1]
    assert Ledger.load(course, LAB).students is None
    assert hand_in(dict.fromkeys(files, "x")).collected == ["4822"]


@pytest.mark.parametrize("joint", ["/", "_/", "_"])
def test_moodle_downloads_with_and_without_folders(hand_in, work, joint):
    report = hand_in(
        {
            f"Simulated Één_581_assignsubmission_file{joint}my_lab.ipynb": "1",
            f"Participant_582_assignsubmission_file{joint}x_581_assignsubmission_file_y": "2",
            f"Team 7_583_assignsubmission_file{joint}lab.ipynb": "a group's number",
            f"Default group_assignsubmission_file{joint}lab.ipynb": "no number",
        },
        MOODLE,
    )
    assert work("sim1@example.edu") == {"my_lab.ipynb": b"1"}
    assert list(work("sim2@example.edu").values()) == [b"2"]
    assert (report.missing, len(report.unmatched)) == (["sim3@example.edu"], 2)


def test_a_moodle_student_has_one_id_in_all_labs(course, hand_in):
    hand_in({"Simulated 02_582_assignsubmission_file/a.ipynb": "1"}, MOODLE)
    second = MOODLE.replace("Participant 5", "Participant 9")
    hand_in({"Simulated 02_982_assignsubmission_file/a.ipynb": "2"}, second, "lab02_planes")
    assert course.submitters(LAB) == course.submitters("lab02_planes") == ["sim2@example.edu"]


def test_a_plain_folder_is_matched_by_id_login_or_name(tmp_path, course, work):
    folder = tmp_path / "work"
    for name in ["00701/sub/a.ipynb", "lab01 simulated_02.ipynb", "sim3_and_sim1.ipynb", "x.ipynb"]:
        write(folder / name, "x")
    report = collect(course, LAB, folder, write(folder / "class.csv", PLAIN))
    assert (report.collected, report.missing) == (["00701", "00702"], ["00703"])
    assert work("00701") == {"sub/a.ipynb": b"x"}
    assert dict(report.unmatched)["sim3_and_sim1.ipynb"] == "it could belong to 00701 or 00703"
    assert (len(report.unmatched), report.ignored) == (2, ["class.csv"])


def test_namesakes_and_small_numbers_are_not_guessed(hand_in):
    roster = "id,name\n1,Simulated Twin\n2,Simulated Twin\n007,Simulated 07\n07,Simulated 08\n"
    files = ["Simulated Twin.ipynb", "lab 1.ipynb", "7.ipynb", "2_lab.ipynb", "007.ipynb"]
    report = hand_in(dict.fromkeys(files, "x"), roster)
    assert (report.collected, len(report.unmatched)) == (["007", "2"], 3)


def test_a_zipped_plain_folder_needs_no_roster(hand_in, work):
    report = hand_in({"download/s1/a.ipynb": "1", "download/s2.ipynb": "2", "notes.txt": ""}, None)
    assert (report.collected, len(report.unmatched)) == (["s1", "s2"], 1)


def test_leading_zeros_that_excel_dropped_come_back(course, hand_in):
    through_excel = PLAIN.replace("0070", "70")
    assert hand_in({"00701_lab.ipynb": "1"}, through_excel).collected == ["00701"]
    report = hand_in({"Simulated Een.ipynb": "2"}, through_excel, "lab02_planes")
    assert report.collected == ["00701"]


def test_a_zip_of_the_lab_folder_is_unpacked_without_clutter(hand_in, work):
    inside = ["lab.ipynb", "data/x.csv", "lsq_kit/plots.py", ".ipynb_checkpoints/lab.ipynb"]
    own_zip = zipped(
        {f"lab01/{name}": "x" for name in [*inside, "timestamp.txt"]} | {"__MACOSX/._lab01": ""}
    )
    hand_in({f"{ONE}lab01.ZIP": own_zip, f"{TWO}a.ipynb": "2", f"{TWO}Timestamp.txt": "2020"})
    assert work("4821") == {"lab.ipynb": b"x", "data/x.csv": b"x"}
    assert work("4822") == {"a.ipynb": b"2"}


def test_files_with_one_name_are_both_kept(hand_in, work):
    hand_in({f"{ONE}a.ipynb": "1", "éénsimulated_4821_9009_A.ipynb": "2"})
    assert work("4821") == {"a.ipynb": b"1", "A (2).ipynb": b"2"}


def test_accents_in_a_zip_that_does_not_declare_them(tmp_path, course):
    content = zipped({"Simulated XXXXn_581_assignsubmission_file/a.ipynb": "1"})
    download = write(tmp_path / "d.zip", content.replace(b"XXXX", "Éé".encode()))
    report = collect(course, LAB, download, write(tmp_path / "r.csv", MOODLE))
    assert report.collected == ["sim1@example.edu"]


def zipped_by_windows(name, encoding):
    """zipfile itself writes every name that is not ASCII as UTF-8."""
    written = name.encode(encoding)
    stand_in = "X" * len(written)
    return zipped({stand_in: "x"}, zipfile.ZIP_STORED).replace(stand_in.encode(), written)


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        ("données.csv", "cp850"),
        ("größe.csv", "cp437"),
        ("данные.csv", "cp866"),
        ("数据.csv", "gbk"),
    ],
)
def test_a_students_zip_from_windows_explorer_keeps_its_names(hand_in, work, name, encoding):
    hand_in({f"{ONE}lab.zip": zipped_by_windows(name, encoding)})
    assert list(work("4821")) == [name]


def test_a_download_from_windows_explorer_is_matched_by_name(tmp_path, course):
    download = write(tmp_path / "d.zip", zipped_by_windows("Jürgen Müller/a.ipynb", "cp850"))
    roster = write(tmp_path / "r.csv", "id,name\ns1,Jürgen Müller\n".encode("cp1252"))
    report = collect(course, LAB, download, roster)
    assert report.collected == ["s1"]
    assert "(Jürgen Müller), save it as CSV UTF-8" in report.notes[0]


def test_work_and_its_time_arrive_together_wherever_collecting_is_killed(tmp_path, monkeypatch):
    class Killed(BaseException):
        pass

    def hand_in(course, work, hour):
        roster = f"id,submitted\ns1,2027-01-22 {hour}:00\ns2,2027-01-22 {hour}:00\n"
        download = zipped({"s1/a.ipynb": work, "s2/a.ipynb": "the same"})
        collect(course, LAB, write(tmp_path / "d.zip", download), write(tmp_path / "r.csv", roster))

    def state(course):
        LatePolicy(course, LAB)  # as every command that grades or exports does
        attempts = Ledger.load(course, LAB).attempts
        first, second = (read_submission(course, LAB, each) for each in ("s1", "s2"))
        times = [first.timestamp, second.timestamp, attempts["s1"].time, attempts["s2"].time]
        return first.files["a.ipynb"], {time.hour for time in times}

    def killing(move, moves, last):
        def wrapped(*arguments, **options):
            if next(moves) == last:
                raise Killed
            return move(*arguments, **options)

        return wrapped

    seen = set()
    for last in count():
        course = empty_course(tmp_path / f"course{last}", "c.Deadlines.timezone = 'UTC'")
        hand_in(course, "on time", 16)
        with monkeypatch.context() as patch:
            moves = count()
            for name in ("rename", "replace"):
                patch.setattr(os, name, killing(getattr(os, name), moves, last))
            try:
                hand_in(course, "late", 18)
                break
            except Killed:
                pass
        try:
            assert state(course) == (b"on time", {16})
            seen.add("untouched")
        except CourseError as error:
            assert "was interrupted" in str(error)
            seen.add("refused")
        hand_in(course, "late", 18)
        assert state(course) == (b"late", {18})
        earlier = files_in(course.root / "collected" / LAB / "attempts")
        assert sorted(earlier) == ["s1/1/a.ipynb", "s1/1/timestamp.txt"]
    assert seen == {"untouched", "refused"}


def test_a_copied_assignment_may_hand_out_the_originals_notebook(course, hand_in):
    for lab in ("quiz", "quiz_makeup"):
        write(course.source(lab) / "quiz.ipynb", "{}")
    files = {f"{ONE}quiz.ipynb": "1", f"{TWO}quiz-1.ipynb": "2"}
    assert len(hand_in(files, lab="quiz_makeup").collected) == 2
    with pytest.raises(CourseError, match="named after quiz"):
        hand_in(files)


def test_a_ledger_in_format_1_keeps_its_reasons_and_names(course):
    def attempt(system, **fields):
        return {"system": system, "digest": "d", "why_no_time": "Some sentence."} | fields

    attempts = {
        "late": attempt("Canvas", marked_late=True, downloaded_names=["a"]),
        "in time": attempt("Canvas", why_no_time=""),
        "blank": attempt("plain"),
        "old": attempt("Moodle", outdated_time="2027-01-22T16:00:00"),
    }
    ledger = json.dumps({"format": 1, "students": None, "attempts": attempts})
    write(course.root / "collected" / LAB / "ledger.json", ledger)
    late, in_time, blank, old = Ledger.load(course, LAB).attempts.values()
    assert (late.why_no_time, late.downloaded_names) == (NoTime.MARKED_LATE, {"late": ["a"]})
    assert (in_time.why_no_time, in_time.marked_on_time) == (None, True)
    assert (blank.why_no_time, blank.marked_on_time) == (NoTime.NOT_IN_ROSTER, False)
    assert (old.why_no_time, old.outdated_time) == (
        NoTime.ROSTER_OUTDATED,
        datetime(2027, 1, 22, 16),
    )


def test_collecting_twice_is_harmless_and_keeps_corrections(course, hand_in, work):
    hand_in({f"{ONE}a.ipynb": "1"})
    write(course.submitted(LAB, "4821") / "a.ipynb", "corrected")
    report = hand_in({f"{ONE}a.ipynb": "1"}, None)
    assert (report.unchanged, report.missing) == (["4821"], ["4822", "4823"])
    assert not report.needs_instructor
    assert work("4821") == {"a.ipynb": b"corrected"}


def test_no_attempt_is_ever_destroyed(course, hand_in, work):
    write(course.submitted(LAB, "4821") / "a.ipynb", "by hand")
    hand_in({f"{ONE}a.ipynb": "first", f"{TWO}a.ipynb": "2"})
    report = hand_in({f"{ONE}b.ipynb": "second"})
    assert (report.replaced, report.kept, report.missing) == (["4821"], ["4822"], ["4823"])
    assert work("4821") == {"b.ipynb": b"second"}

    report = hand_in({f"{ONE}a.ipynb": "first"})
    assert "older" in report.questions[0][1]
    assert files_in(course.root / "collected" / LAB / "attempts" / "4821") == {
        "1/a.ipynb": b"by hand",
        "2/a.ipynb": b"first",
        "3/b.ipynb": b"second",
    }


def test_an_older_canvas_download_is_pointed_out(hand_in):
    hand_in({"een_4821_9005_a.ipynb": "second"})
    assert "older" in hand_in({"een_4821_9001_a.ipynb": "first"}).questions[0][1]
    assert not hand_in({"een_4821_9005_a.ipynb": "second"}).needs_instructor


def test_late_work_sent_again_outside_canvas_stays_late(hand_in):
    hand_in({"een_LATE_4821_9001_a.zip": "broken"})
    report = hand_in({"sim1/a.ipynb": "by email"}, None)
    assert report.replaced == ["4821"] and "Canvas marks 1 as late" in report.notes[0]


def test_the_same_canvas_download_does_not_undo_work_sent_by_email(hand_in, work):
    hand_in({f"{ONE}a.ipynb": "blank"})
    hand_in({"sim1/a.ipynb": "by email"})
    assert hand_in({f"{ONE}a.ipynb": "blank"}).unchanged == ["4821"]
    assert work("4821") == {"a.ipynb": b"by email"}
    assert hand_in({"een_4821_9009_a.ipynb": "newer"}).replaced == ["4821"]


def test_another_assignments_download_replaces_nothing(hand_in, work):
    hand_in({f"{ONE}{LAB}.ipynb": "1", f"{TWO}lab02_planes.ipynb": "2"})
    with pytest.raises(CourseError, match="named after lab02_planes"):
        hand_in({f"{ONE}lab02_planes-1.ipynb": "other", f"{TWO}lab02_planes.ipynb": "other"})
    assert work("4821") == {f"{LAB}.ipynb": b"1"}


def test_an_assignment_may_be_named_like_the_start_of_another(course, hand_in):
    write(course.source("lab01") / "lab01.ipynb", "{}")
    assert len(hand_in({f"{ONE}{LAB}.ipynb": "1", f"{TWO}{LAB}.ipynb": "2"}).collected) == 2


def test_an_old_zip_does_not_take_the_time_of_a_newer_worksheet(course, hand_in):
    def hour():
        return Ledger.load(course, LAB).attempts["sim1@example.edu"].time.hour

    name, newer = "Simulated Één_581_assignsubmission_file/a.ipynb", MOODLE.replace("4:41", "9:41")
    hand_in({name: "first"}, MOODLE)
    assert "download it again" in hand_in({name: "first"}, newer).questions[0][1]
    assert hour() == 16
    assert not hand_in({name: "second"}, newer).needs_instructor
    assert hour() == 21


NAMESAKES = """\
id,name,email
2027,Simulated Red,red@example.edu
green,Simulated Green,g1@example.edu
2029,Green Simulant,g2@example.edu
blue,Simulated Blue,b@example.edu
2023-1-60-123,Simulated White,w@example.edu
"""


@pytest.mark.parametrize(
    ("name", "owner"),
    [
        ("red_a_lab1", None),
        ("red_lab1", "2027"),
        ("2023-1-60-123_lab1", "2023-1-60-123"),
        ("Green S lab1", None),
        ("Green Simulant lab1", "2029"),
        ("somebody_2027-01-22", None),
        ("blue_2027-01-22", "blue"),
        ("g2_lab1", "2029"),
    ],
)
def test_a_part_of_a_name_is_matched_only_if_it_can_mean_nobody_else(hand_in, name, owner):
    report = hand_in({f"{name}.ipynb": "1", "green.ipynb": "2"}, NAMESAKES)
    assert report.inferred == ([(name, owner)] if owner else [])
    assert len(report.unmatched) == (owner is None)


def link():
    info = zipfile.ZipInfo("a.ipynb")
    info.external_attr = (stat.S_IFLNK | 0o777) << 16
    return zipped({info: "../../../source"})


BAD_ZIPS = {
    "leaves the folder": zipped({"../../escaped.ipynb": "x"}),
    "/escaped.ipynb has a path": zipped({"/escaped.ipynb": "x"}),
    "C:/escaped.ipynb has a path": zipped({"C:\\escaped.ipynb": "x"}),
    "is a link": link(),
    "over 1 MB": zipped({"a.ipynb": bytes(1_000_001)}),
    "more than 2,000 files": zipped({f"{n}": "" for n in range(2001)}, zipfile.ZIP_STORED),
    "not a zip": zipped({"a.ipynb": "x"})[:40],
    "damaged in its zip": zipped({"a.ipynb": "sound"}, zipfile.ZIP_STORED).replace(b"sou", b"rou"),
    "unusual way": zipped({"a.ipynb": "x"}, zipfile.ZIP_BZIP2),
    "too long": zipped({"x" * 300: "x"}),
    "nothing in it": zipped({}),
}


@pytest.mark.parametrize("cause", BAD_ZIPS)
def test_a_bad_zip_stops_only_its_student_and_hides_their_old_attempt(
    tmp_path, course, hand_in, work, cause
):
    hand_in({f"{ONE}a.ipynb": "old"})
    for _ in range(2):
        report = hand_in({f"{ONE}lab.zip": BAD_ZIPS[cause], f"{TWO}a.ipynb": "2"})
        assert cause in report.refused["4821"]
    assert report.needs_instructor and work("4822") == {"a.ipynb": b"2"}
    assert list(work("4821")) == ["NOT_COLLECTED.txt"]
    assert cause in read_submission(course, LAB, "4821").problem.subject
    assert files_in(course.root / "collected" / LAB / "attempts") == {"4821/1/a.ipynb": b"old"}
    assert not list(tmp_path.rglob("escaped*"))


def test_a_notebook_put_in_by_hand_settles_a_refusal(course, hand_in):
    hand_in({f"{ONE}lab.zip": "broken"})
    write(course.submitted(LAB, "4821") / "a.ipynb", "sent again")
    assert not read_submission(course, LAB, "4821").problem
    assert not hand_in({f"{ONE}lab.zip": "broken"}).needs_instructor


def test_links_in_a_folder_are_not_followed(tmp_path, course):
    write(tmp_path / "work" / "00701" / "a.ipynb", "1")
    (tmp_path / "work" / "00701" / "answers").symlink_to(course.source(LAB))
    (tmp_path / "work" / "00702").symlink_to(course.source(LAB))
    report = collect(course, LAB, tmp_path / "work", write(tmp_path / "r.csv", PLAIN))
    assert [("is a link" in why) for why in report.refused.values()] == [True, True]


@pytest.mark.parametrize(
    ("files", "roster", "message"),
    [
        ({}, CANVAS, "holds no submissions"),
        ({f"{ONE}a.ipynb": "1"}, MOODLE, "comes from Canvas"),
        ({"other_77_9001_a.ipynb": "1"}, CANVAS, "No file .* can be matched"),
        ({f"../{ONE}a.ipynb".replace("4821", "77"): "1"}, CANVAS, "leaves the folder"),
        ({"Simulated 02_582_assignsubmission_file/a.ipynb": "1"}, None, "grading worksheet"),
        ({"Simulated 02_982_assignsubmission_file/a.ipynb": "1"}, MOODLE, "this assignment's"),
    ],
    ids=range(6),
)
def test_a_download_that_does_not_fit_changes_nothing(course, hand_in, files, roster, message):
    before = files_in(course.root)
    with pytest.raises(CourseError, match=message):
        hand_in(files, roster)
    assert files_in(course.root) == before


def test_what_is_no_download_is_refused(tmp_path, course, hand_in, monkeypatch):
    for download, message in [
        (tmp_path / "absent.zip", "does not exist"),
        (write(tmp_path / "page.zip", "<html>"), "cannot be opened as a zip"),
        (course.root, "overlaps"),
    ]:
        with pytest.raises(CourseError, match=message):
            collect(course, LAB, download, None)
    monkeypatch.setattr(archive, "MAX_DOWNLOAD_FILES", 1)
    with pytest.raises(CourseError, match="Collect it in parts"):
        hand_in({f"{ONE}a.ipynb": "1", f"{TWO}a.ipynb": "2"})


def test_a_ledger_from_a_newer_version_is_not_misread(course):
    write(course.root / "collected" / LAB / "ledger.json", '{"format": 99}')
    with pytest.raises(CourseError, match="newer version"):
        Ledger.load(course, LAB)


def test_the_demos_download_is_one_that_collect_takes(tmp_path, course, work):
    students = [
        SimulatedStudent("1", "Simulated 01", {"a.ipynb": b"1"}),
        SimulatedStudent("2", "Simulated 02"),
    ]
    report = collect(course, LAB, *write_canvas_download(tmp_path / "canvas", LAB, 20, students))
    assert (report.system, report.collected, report.missing) == ("Canvas", ["1"], ["2"])
    assert report.names["1"] == "Simulated 01"
