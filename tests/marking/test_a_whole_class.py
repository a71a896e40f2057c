"""Two markers at the page and one with a packet mark a simulated class of 60, in Chromium."""

import base64
import csv
import gzip
import random
import re
from collections import Counter

from classroom import LAB, feedback, grade, run
from marked_class import NEEDS_A_PACKAGE, Marker, course_with_rubric, hand_in, marking_page

from lsq_grader.gradebook.database import read_gradebook
from lsq_grader.gradebook.marks import read_history

# What a simulated student may say, with the key that ticks it and what it is worth.
POINTS_MADE = {"smooth": ("1", 0.5), "unique": ("2", 0.5), "closed form": ("3", 1)}
SCREEN = {"width": 1280, "height": 800}


def simulate_class(course):
    """Each student's total, worked out from what they are made to write."""
    chance, totals = random.Random(13), {}
    for number in range(60):
        student = f"s{number:02}"
        made = [point for point in POINTS_MADE if chance.random() < 0.6]
        why = f"It is {' and '.join(made) or 'traditional'}."
        why += f" See $x_{{{number}}}$." if number % 3 else ""  # the others have twins
        worth = chance.choice([0, 0.5, 1.25, 2.5, 3])
        more = f"This deserves {worth:g}, says number {number % 40}.".replace(".5", ",5")
        code, automatic = {}, 6
        if number == 7:
            code, automatic = {"total": NEEDS_A_PACKAGE}, 5 + 0.75
        if number == 8:
            why, more, made, worth = "YOUR ANSWER HERE", "YOUR ANSWER HERE", [], 0
        if number == 9:
            more, worth = "YOUR ANSWER HERE", 0
        hand_in(course, student, why, more, **code)
        totals[student] = automatic + sum(POINTS_MADE[point][1] for point in made) + worth
    return totals


def keys_for(marker):
    """Judge the answer from what is on the screen."""
    answer = marker.reads("answer")
    if "Left for the marker" in answer:
        assert "not installed here" in answer and "import not_installed_here" in answer
        return [*"0,75", "Enter"]
    if marker.reads("items"):
        assert "the mean is 2.33" in marker.reads("evidence")
        return [
            *([key for point, (key, _) in POINTS_MADE.items() if point in answer] or "0"),
            "Enter",
        ]
    worth = re.search(r"deserves (\S+), says", answer)
    return [*(worth[1] if worth else "0"), "Enter"]


def mark_some(marker, count):
    for _ in range(count):
        marker.press(*keys_for(marker))


def unpacked(packet):
    """The page, and the students' work that it holds in compressed form."""
    page, card = packet.read_text(), re.compile(r'"(H4sI[^"]+)"')
    work = [gzip.decompress(base64.b64decode(each)).decode() for each in card.findall(page)]
    return card.sub("", page), " ".join(work)


def test_the_export_equals_the_sums(tmp_path, browser):
    course = course_with_rubric(tmp_path / "course")
    totals = simulate_class(course)
    grade(course)
    run(course.root, "lsq", "mark", LAB, "--packets", 4, "--output", tmp_path)
    (packet,) = tmp_path.glob("*packet-1-*.html")
    assert "closed form" in unpacked(packet)[1]
    assert not re.search(r"\bs\d\d\b", " ".join(unpacked(packet)))

    # The assistant is offline, and closes the tab half-way.
    home = browser.new_context(viewport=SCREEN, offline=True)
    assistant = Marker(home, packet.as_uri(), "Simulated assistant")
    mark_some(assistant, 5)
    assistant.page.close()
    assistant = Marker(home, packet.as_uri(), "Simulated assistant")
    assert assistant.reads("position").startswith("Answer 6 of")
    while assistant.has_answer:
        mark_some(assistant, 1)
    with assistant.page.expect_download() as download:
        assistant.page.click("#download")
    download.value.save_as(tmp_path / "marks.json")
    home.close()

    with marking_page(course) as address:
        offices = [browser.new_context(viewport=SCREEN) for _ in range(2)]
        first = Marker(offices[0], address, "Simulated A")
        assert "Out in packets" in first.reads("done")
        imported = run(course.root, "lsq", "mark", LAB, "--import", tmp_path / "marks.json")
        assert "Already there: 0." in imported
        first.click("Mark them here instead")  # the other three packets never come back
        second = Marker(offices[1], address, "Simulated B")
        assert first.page.is_hidden("#names")

        mark_some(first, 2)
        first.wait_until_saved()
        offices[0].set_offline(True)
        for key in keys_for(first):
            first.page.keyboard.press(key)
        first.page.wait_for_selector("#alarms >> text=NOT SAVED")
        mark_some(second, 3)
        offices[0].set_offline(False)
        first.wait_until_saved()
        first.wait()

        for tab in ("why", "more", "total"):
            for marker in (first, second):
                marker.click(re.compile(f"^{tab} "))
            while at_work := [marker for marker in (first, second) if marker.has_answer]:
                for marker in at_work:
                    mark_some(marker, 1)
            for marker in (first, second):
                marker.wait_until_saved()
        assert [first.reads("alarms"), second.reads("alarms")] == ["", ""]
        assert first.problems + second.problems + assistant.problems == []
        for office in offices:
            office.close()
    assert "60 graded" in course.report(LAB).read_text()

    run(course.root, "lsq", "export", LAB, "--output", "upload")
    with (course.root / "upload" / "grades.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.reader(file))
    assert {row[0]: float(row[rows[0].index("score")]) for row in rows[1:]} == totals

    with read_gradebook(course) as database:
        places, marks = zip(*read_history(database, LAB), strict=True)
    assert {each.marker for each in marks} == {f"Simulated {x}" for x in ("A", "B", "assistant")}
    assert set(Counter(places).values()) == {1}
    assert len({each.id for each in marks}) < len(marks) - 15  # twins were marked once
    page = feedback(course, "s01")
    assert "Says that the minimum is unique." in page
    assert "scheme-secret" not in page and "advice-secret" not in page
