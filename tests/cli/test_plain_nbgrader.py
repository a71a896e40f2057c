"""nbgrader's own commands, exchange and Formgrader, with the project's configuration."""

import csv
import getpass
import json
import socket
import subprocess
import time
import urllib.request
from contextlib import suppress

import pytest
from classroom import (
    ENVIRONMENT,
    LAB,
    SCRIPTS,
    SECRETS,
    cell,
    configure,
    feedback,
    grade,
    make_course,
    run,
    solved,
    submit,
)
from nbgrader.api import Gradebook

from lsq_grader.authoring.assignment import Assignment
from lsq_grader.release.handout import drift, write_release

WRONG = "def centre(x):\n    return x - np.median(x)"


def rows(path):
    with path.open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def test_the_commands_give_the_same_files_and_scores_as_lsq(tmp_path):
    ours, theirs = (make_course(tmp_path / name) for name in ("ours", "theirs"))
    run(theirs.root, "nbgrader", "generate_assignment", LAB)
    assert not [path for path in drift(Assignment(theirs, LAB)) if "release" in path.parts[-3:]]
    assert (theirs.release(LAB) / "lsq_kit" / "selfcheck.py").is_file()

    for course in (ours, theirs):
        submit(course, "right", solved(course))
        submit(course, "wrong", solved(course, centre=WRONG))
        submit(course, "renamed", solved(course), name="lab (1).ipynb")
        submit(course, "cut", b'{"cells": [')
    with Gradebook(theirs.directory.db_url) as gradebook:
        gradebook.add_student("absent", first_name="=1+1", last_name="Simulated, 05")
    expected = grade(ours).standings

    assert "cut needs attention" in run(theirs.root, "nbgrader", "autograde", LAB, status=1)
    run(theirs.root, "nbgrader", "generate_feedback", LAB)
    run(theirs.root, "nbgrader", "export")
    exported = {row["student_id"]: row for row in rows(theirs.root / "grades.csv")}
    assert {student: (row["score"], row["status"]) for student, row in exported.items()} == {
        "right": ("6.0", "needs marking"),
        "wrong": ("5.0", "needs marking"),
        "renamed": ("6.0", "needs marking"),
        "cut": ("", "needs attention"),
        "absent": ("", "missing"),
    }
    assert exported["absent"]["first_name"] == "'=1+1"
    assert exported["absent"]["last_name"] == "Simulated, 05"
    with Gradebook(theirs.directory.db_url) as gradebook:
        for student in ("right", "wrong", "renamed"):
            assert gradebook.find_submission(LAB, student).score == expected[student].score
            assert feedback(theirs, student) == feedback(ours, student)


def test_validate_fails_unsolved_exercises_and_passes_solved_ones(tmp_path):
    course = make_course(tmp_path)
    write_release(Assignment(course, LAB))
    folder = course.release(LAB)
    (folder / "solved.ipynb").write_text(json.dumps(solved(course)))
    blank, done = run(folder, "nbgrader", "validate", f"{LAB}.ipynb", "solved.ipynb").split(
        "Success"
    )
    assert "VALIDATION FAILED ON 4 CELL(S)" in blank and blank.count("not attempted") == 3
    assert "passes all the tests" in done


def test_a_round_trip_through_the_exchange(tmp_path):
    (tmp_path / "exchange").mkdir(mode=0o777)
    settings = f"c.Exchange.root = '{tmp_path}/exchange'\nc.Exchange.cache = '{tmp_path}/cache'"
    course = make_course(tmp_path / "course", settings)
    home = tmp_path / "student"
    home.mkdir()
    (home / "nbgrader_config.py").write_text(
        f"{settings}\nc.CourseDirectory.course_id = 'least-squares'"
    )
    write_release(Assignment(course, LAB))
    run(course.root, "nbgrader", "release_assignment", LAB)
    run(home, "nbgrader", "fetch_assignment", LAB)
    received = b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file())
    assert b"def check(" in received
    assert not [secret for secret in SECRETS if secret.encode() in received]

    (home / LAB / f"{LAB}.ipynb").write_text(json.dumps(solved(course, centre=WRONG)))
    run(home, "nbgrader", "submit", LAB)
    run(course.root, "nbgrader", "collect", LAB)
    submit(course, "0_emailed", solved(course))
    assert grade(course).standings[getpass.getuser()].score == 5
    configure(course.root, "c.Deadlines.due = {'lab': '2999-01-01 17:00Z'}")
    refusal = run(course.root, "nbgrader", "release_feedback", LAB, status=1)
    assert "Feedback waits" in refusal
    run(course.root, "nbgrader", "release_feedback", LAB, "--ReleaseFeedback.now=True")
    run(home, "nbgrader", "fetch_feedback", LAB)
    (page,) = (home / LAB / "feedback").glob("*/*.html")
    assert "That takes away the median." in page.read_text()


@pytest.fixture
def formgrader(tmp_path):
    """A course, and the address of a Jupyter server that runs in it."""
    course = make_course(tmp_path / "course")
    write_release(Assignment(course, LAB))
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    options = [f"--port={port}", "--ip=127.0.0.1", "--IdentityProvider.token=test", "--allow-root"]
    with subprocess.Popen(
        [SCRIPTS / "jupyter", "server", *options, "--ServerApp.port_retries=0"],
        cwd=course.root,
        env=ENVIRONMENT | {"JUPYTER_RUNTIME_DIR": str(tmp_path / "runtime")},
        stderr=subprocess.DEVNULL,
    ) as server:
        try:
            address = f"http://127.0.0.1:{port}"
            while server.poll() is None:
                with suppress(OSError), urllib.request.urlopen(f"{address}/api"):
                    break
                time.sleep(0.2)
            yield course, address
        finally:
            server.terminate()


SCRIPT = "window.ran = true"
HOSTILE = f"""Since $a<b$, <script>{SCRIPT}</script><img src=x onerror="{SCRIPT}">

<svg onload="{SCRIPT}"></svg> [link](javascript:{SCRIPT.replace(" ", "")}) ![](http://127.0.0.1:9/x)

</div></textarea>
"""


def hostile_notebook(course):
    markup = f"<script>{SCRIPT}</script>"
    code = f"""def total(x):
    raise ValueError({markup!r})
from IPython.display import HTML, Javascript, Markdown
display(HTML({markup!r}), Javascript({SCRIPT!r}), Markdown({markup!r}))
print({markup!r})
total(1)"""
    notebook = solved(course, total=code)
    cell(notebook, "why").source = HOSTILE
    cell(notebook, "why").metadata.nbgrader.grade_id = markup
    return notebook


def test_marking_in_formgrader_reaches_the_export_and_the_feedback(formgrader, browser):
    course, address = formgrader
    submit(course, "s1", hostile_notebook(course), name="renamed.ipynb")
    page = browser.new_page()
    page.set_default_timeout(120_000)
    page.route(lambda url: not url.startswith(address), lambda route: route.abort())
    page.goto(f"{address}/login")
    page.fill("#password_input", "test")
    page.click("#login_submit")
    page.goto(f"{address}/formgrader/manage_submissions/{LAB}")
    page.click("td.autograde a")
    page.wait_for_selector("#success-modal")

    with Gradebook(course.directory.db_url) as gradebook:
        submission = gradebook.find_submission_notebook(LAB, LAB, "s1")
        assert submission.score == 5
        page.goto(f"{address}/formgrader/submissions/{submission.id}/")
    page.wait_for_load_state("networkidle")
    assert "scheme-secret" in page.inner_text("body")
    assert page.evaluate("window.ran") is None
    for field, text in [("input#why", "1.5"), ("#why-comment", "Say <why>, too.")]:
        page.fill(field, text)
        with page.expect_response(lambda response: response.request.method == "PUT"):
            page.press(field, "Tab")

    run(course.root, "lsq", "export", LAB, "--output", "upload")
    assert [float(row["score"]) for row in rows(course.root / "upload" / "grades.csv")] == [6.5]
    assert "Say &lt;why&gt;, too." in feedback(course, "s1")
    assert "scheme-secret" not in feedback(course, "s1")


def test_pages_are_self_contained_inert_and_fit_a_phone(tmp_path, browser):
    course = make_course(tmp_path)
    submit(course, "<b onclick=x>", hostile_notebook(course))
    report = grade(course).report
    # Without the pages' own security policy, to show that the content is harmless as well.
    page = browser.new_page(viewport={"width": 360, "height": 700}, bypass_csp=True)
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(report.as_uri())
    fits = "document.documentElement.scrollWidth <= innerWidth"
    assert page.evaluate(fits)
    page.get_by_role("link", name="<b onclick=x>").first.click()
    assert page.evaluate(fits)
    page.click("tr:target a")
    page.wait_for_selector("text=Feedback on")
    assert page.evaluate(fits) and page.evaluate("window.ran") is None
    assert page.locator("script, [onload], [onerror], [onclick], [href^=javascript]").count() == 0
    assert page.locator(".math > svg").count() == 2 and "\\frac" not in page.inner_text("body")
    assert len(requests) == 2
