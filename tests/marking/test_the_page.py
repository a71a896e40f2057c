"""A marker in a hurry, in Chromium."""

import json
import time
import urllib.error
import urllib.request

import pytest
from classroom import LAB, decide, feedback, grade, mark, run
from marked_class import SCHEME, Marker, editing_source, hand_in, marking_page

from lsq_grader.gradebook.standings import standings
from lsq_grader.transfer.export import export

NARROW = {"width": 1024, "height": 640}


def points(course, grade_id):
    return {name: each.marks[LAB][grade_id].points for name, each in standings(course, LAB).items()}


def go_to(marker, text):
    while text not in marker.reads("answer"):
        marker.press("ArrowRight")


def test_a_sitting(course, browser):
    with marking_page(course) as address, browser.new_context() as context:
        with pytest.raises(urllib.error.HTTPError, match="403"):
            urllib.request.urlopen(f"{address[:-5]}/overview", b"{}")
        requested = []
        context.on("request", lambda request: requested.append(request.url))
        marker = Marker(context, address, "Simulated A")

        def stored(grade_id):
            marker.wait_until_saved()
            return points(course, grade_id)

        # Nothing is stored by accident, and a student's text is inert.
        go_to(marker, "Since")
        marker.press("Enter")
        assert "Give a mark first" in marker.reads("hint")
        marker.press("1", "ArrowRight")
        assert "Press Enter to save" in marker.reads("hint")
        marker.press("Escape")
        for typed in ["2,5", "-1", "1e0", "1,000"]:
            marker.press("p", *typed, "Enter")
            assert "is not a mark from 0 to 2" in marker.reads("hint")
            marker.press("Escape", "Escape")
        assert set(stored("why").values()) == {None}
        assert marker.page.evaluate("window.ran") is None

        # Twins are marked once, a comment is reused, and both steps can be undone.
        marker.press("f", "2", "c", *"Why unique?", "Enter")
        assert "2 students wrote this" in marker.reads("about")
        marker.press("3", "c", *"uni", "ArrowDown", "Enter")
        assert stored("why") == {"first": 1, "twin": 1, "other": 1.5}
        assert standings(course, LAB)["twin"].comments == {LAB: {"why": "Why unique?"}}
        marker.press("u")
        assert stored("why") == {"first": None, "twin": None, "other": 1.5}

        # Formgrader gets there first, for one of the twins.
        mark(course, "twin", "why", 0.25)
        marker.press("3", "Enter")
        marker.page.wait_for_selector("#alarms >> text=Formgrader gave 0.25 points")
        assert marker.reads("status") == "NOT SAVED"
        assert points(course, "why") == {"first": 1, "twin": None, "other": 1.5}
        assert standings(course, LAB)["twin"].marks[LAB]["why"].given.points == 0.25
        marker.click("Use mine")
        assert stored("why") == {"first": 1, "twin": 1, "other": 1.5}

        # An item's new points reach every mark, and the notebook.
        marker.click("Edit rubric")
        marker.page.get_by_label("Item’s points").nth(2).fill("0,5")
        marker.click("Save the rubric")
        marker.page.wait_for_selector("text=add up to 1.5, but the question has 2")
        marker.page.get_by_label("Item’s points").nth(1).fill("1")
        marker.page.get_by_label("Item’s text").nth(2).fill("quite different words")
        marker.click("Save the rubric")
        marker.page.wait_for_selector("#items >> text=Quite different words")
        assert stored("why") == {"first": 0.5, "twin": 0.5, "other": 1}
        assert "Quite different words" in (course.source(LAB) / f"{LAB}.ipynb").read_text()

        # A mark that could not be sent outlives its tab.
        marker.press("ArrowLeft")
        go_to(marker, "Since")
        context.set_offline(True)
        marker.press("f")
        marker.page.keyboard.press("Enter")
        marker.page.wait_for_selector("#alarms >> text=NOT SAVED")
        assert marker.problems == []
        marker.page.close()
        context.set_offline(False)
        marker = Marker(context, address, "Simulated A")
        assert stored("why")["other"] == 2

        # `lsq grade` can run meanwhile, and a mark for the old answer is then refused.
        marker.click("more 0/3")
        go_to(marker, "Less.")
        hand_in(course, "other", "Squares are nice.", "Much better now.")
        assert grade(course).graded == ["other"]
        marker.press("1", "Enter")
        marker.page.wait_for_selector("#alarms >> text=The answer has changed")
        assert set(points(course, "more").values()) == {None}
        marker.click("Close")
        marker.page.on("dialog", lambda dialog: dialog.accept())
        marker.click("Full marks for everyone")
        assert set(stored("more").values()) == {3}

        assert marker.problems == []
        assert all(url.startswith((address, "data:")) for url in requested)


# Each reply is late, and waits for `gate` if there is one. The page asks for news more often.
SLOW_NETWORK = """
const [fetchAtOnce, every] = [window.fetch, window.setInterval];
window.fetch = async (...request) => {
  const response = await fetchAtOnce(...request);
  await new Promise((resume) => setTimeout(resume, 100));
  window.isHeld = Boolean(window.gate);
  await window.gate;
  return response;
};
window.setInterval = (task) => every(task, 2000);
"""


def go_on(marker):
    marker.wait()
    time.sleep(0.5)
    marker.press("Escape")
    assert "did nothing" not in marker.reads("alarms")


def test_typing_without_pause(course, browser):
    hand_in(course, "long", "A long one.\n\n" * 200, "Long.")
    grade(course)
    with marking_page(course) as address, browser.new_context(viewport=NARROW) as context:
        context.add_init_script(SLOW_NETWORK)
        marker = Marker(context, address, "Simulated A")
        keyboard = marker.page.keyboard

        def given():
            marker.wait_until_saved()
            return sorted(each for each in points(course, "why").values() if each is not None)

        # The typing begins before the answer is there, and goes on long after.
        marker.page.reload()
        keyboard.type("0c")
        while not marker.has_answer:
            keyboard.type("a", delay=50)
        keyboard.type(" far off\n125\n", delay=20)
        assert "before the answer was on screen" in marker.reads("alarms")
        assert "0ca" in marker.reads("alarms") and "far off↵125↵" in marker.reads("alarms")
        assert given() == [] and marker.reads("marker") == "Simulated A"
        go_on(marker)

        # A comment that was begun without C is no row of shortcuts.
        keyboard.type("off the mark\n")
        assert "A comment begins with C" in marker.reads("alarms") and given() == []
        go_on(marker)

        go_to(marker, "A long one")
        marker.press("PageDown")
        assert marker.page.evaluate("document.getElementById('answer').scrollTop") > 0
        save = marker.page.get_by_role("button", name="Save, next").bounding_box()
        assert save["x"] + save["width"] <= 1024 and save["y"] + save["height"] <= 640

        # Points need no P, and the keys for the next answer wait for that answer.
        marker.page.evaluate("void (gate = new Promise((open) => (openGate = open)))")
        while not marker.page.evaluate("window.isHeld"):
            time.sleep(0.05)
        keyboard.type("1.25\nf\n")
        marker.page.evaluate("openGate()")
        assert "did nothing: f↵" in marker.reads("alarms") and given() == [1.25]
        go_on(marker)

        # Another marker turns the rubric round in the middle of a comment.
        go_to(marker, "Since")
        with browser.new_context() as elsewhere:
            second = Marker(elsewhere, address, "Simulated B")
            keyboard.type("1cSee x**2")
            second.click("Edit rubric")
            second.page.get_by_role("button", name="Remove").nth(1).click()
            second.page.get_by_label("Item’s points").nth(0).fill("1")
            second.page.get_by_label("Item’s text").nth(0).fill("Wholly other words.")
            second.click("Save the rubric")
            second.page.wait_for_selector("#items >> text=Wholly other words")
        with marker.page.expect_response("**/take"):
            keyboard.type(" + y**2")
        keyboard.type(" and __init__\n", delay=50)
        marker.wait()
        assert given() == [1, 1.25]
        assert "Wholly other words" in marker.reads("items")
        assert marker.problems == []
    assert "See x**2 + y**2 and __init__" in feedback(course, "other")


def test_an_edited_rubric_is_confirmed_once_and_a_second_look_keeps_the_adjustment(course, browser):
    with marking_page(course) as address, browser.new_context() as context:
        marker = Marker(context, address, "Simulated A")
        for text, keys in [("Since", "1p0,75\n"), ("smooth", "12\n")]:
            go_to(marker, text)
            marker.page.keyboard.type(keys)
            marker.wait()
        marker.wait_until_saved()

        def edit(scheme, choice):
            with editing_source(course, "why") as cell:
                cell.source = scheme
            assert set(points(course, "why").values()) == {None}
            marker.page.reload()
            marker.wait()
            marker.click("Say what changed")
            marker.page.get_by_label(choice).check()
            marker.click("Confirm")
            marker.page.wait_for_selector("#unclear", state="hidden")
            marker.wait()

        reworded = SCHEME.replace("Says that squares are smooth", "Knows about derivatives")
        edit(reworded, "It rewords")
        assert points(course, "why") == {"first": 1, "twin": 1, "other": 0.75}

        edit(reworded.replace("is unique", "is not unique"), "It is a new item")
        assert set(points(course, "why").values()) == {None}
        go_to(marker, "Since")
        marker.press("2", "Enter")
        go_to(marker, "smooth")
        marker.press("Enter")
        marker.wait_until_saved()
        assert points(course, "why") == {"first": 0.5, "twin": 0.5, "other": 1.25}
        assert marker.problems == []


def test_conflicts_and_a_regrade_request(course, browser, tmp_path):
    run(course.root, "lsq", "mark", LAB, "--packets", 1, "--output", tmp_path)
    with browser.new_context() as home:
        assistant = Marker(home, next(tmp_path.glob("*.html")).as_uri(), "Simulated assistant")
        go_to(assistant, "smooth")
        assistant.press("3")  # and no Enter
        with assistant.page.expect_download() as download:
            assistant.page.click("#download")
        download.value.save_as(file := tmp_path / "marks.json")
    assert [each["award"]["points"] for each in json.loads(file.read_text())["decisions"]] == [1, 1]
    mark(course, "first", "why", 0.25)
    mark(course, "twin", "why", 0.5)
    run(course.root, "lsq", "mark", LAB, "--import", file, status=1)
    mark(course, "first", "more", 0)
    assert points(course, "why") == {"first": None, "twin": None, "other": None}
    assert "two marks for why" in export(course, LAB, None, tmp_path / "upload").held_back["first"]

    with marking_page(course) as address, browser.new_context() as context:
        marker = Marker(context, address, "Simulated A")
        conflict = marker.page.locator("#alarms > div", has_text="Simulated assistant gave 1 point")
        conflict.filter(has_text="gave 0.25").get_by_text("Keep the stored one").click()
        conflict.filter(has_text="gave 0.5").get_by_text("Use Simulated assistant’s").click()
        marker.page.wait_for_selector("#alarms > div", state="detached")
        marker.wait_until_saved()
        assert points(course, "why") == {"first": 0.25, "twin": 1, "other": None}
        marker.page.reload()
        marker.wait()
        assert marker.reads("alarms") == ""
        assert "first" in export(course, LAB, None, tmp_path / "upload").exported

        marker.press("g", *"oth", "Enter")
        marker.click("centre: 1 of 2")
        assert "That takes away the median" in marker.reads("answer")
        marker.press(*"1.5", "Escape", "c", *"Agreed.", "Enter")
        marker.wait_until_saved()
        assert points(course, "centre-check") == {"first": 2, "twin": 2, "other": 1.5}
        marker.press("p", "Backspace", "Enter")
        marker.wait_until_saved()
        assert points(course, "centre-check")["other"] == 1
        marker.press("u")
        marker.wait_until_saved()

        # An undo that comes too late leaves the stored mark on screen.
        marker.click("more: – of 3")
        marker.press("2", "Enter")
        marker.wait_until_saved()
        mark(course, "other", "more", 3)
        marker.press("u")
        marker.click("Keep the stored one")
        marker.wait_until_saved()
        assert marker.page.input_value("#points") == "3"
        assert marker.problems == []
    page = feedback(course, "other")
    assert "The marker gave 1.5, and the grader 1." in page and "Agreed." in page


def test_a_score_can_be_changed_where_nothing_needs_a_marker(course, browser):
    decide(course, f"{LAB},,waive,why", f"{LAB},,waive,more")
    with marking_page(course) as address, browser.new_context() as context:
        marker = Marker(context, address, "Simulated A")
        assert "Nothing needs a marker" in marker.reads("done")
        marker.press("g", *"twin", "Enter")
        marker.press("0", "Enter")
        marker.wait_until_saved()
        marker.click("Back to the class")
        assert points(course, "centre-check") == {"first": 2, "twin": 0, "other": 1}
        assert marker.problems == [] and not marker.has_answer
