"""Key presses and waiting for each written answer, in `lsq mark` and in Formgrader.

python -m tools.marking_speed [--students 1000] [--answers 40] [--keep DIR]
"""

import argparse
import json
import os
import random
import re
import shutil
import socket
import statistics
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from nbgrader.api import Gradebook
from playwright.sync_api import Page, sync_playwright

from lsq_grader.authoring.assignment import notebook_bytes
from lsq_grader.authoring.schemes import read_schemes
from lsq_grader.cli.demo.marker import with_varied_answers
from lsq_grader.cli.demo.students import solve
from lsq_grader.core.course import Course
from lsq_grader.core.files import digest_of, write_atomically
from lsq_grader.core.submission import read_submission
from lsq_grader.gradebook.database import open_gradebook
from lsq_grader.gradebook.structure import register_assignment
from lsq_grader.grading.engine import Engine, Graded
from lsq_grader.grading.whole_class import save
from lsq_grader.release.new_course import init_course
from lsq_grader.sandbox.launcher import Launcher

LAB, QUESTION, ITEMS, ITEM_POINTS = "lab01_simple_regression", "equal-incomes", 6, 0.5
EARNED = 0.7  # the chance of each item
READING_SECONDS = 1.0  # far less than anybody needs
SCRIPTS = Path(sys.executable).parent

# From the key press to the frame that shows the next answer.
STOPWATCH = """() => {
  let pressed;
  addEventListener("keydown", (event) => (pressed = event.timeStamp), true);
  window.waits = [];
  new MutationObserver(() => requestAnimationFrame(() => waits.push(performance.now() - pressed)))
    .observe(document.getElementById("answer"), { childList: true });
}"""
# Formgrader's keys work only once MathJax has come from the internet. This one takes no time.
INSTANT_MATHJAX = """window.MathJax = { Hub: {
  Config() {}, Queue() {}, Startup: { signal: { Interest: (tell) => setTimeout(tell, 0, "End") } },
} };"""
FITS = """() => ["answer", "evidence", "scheme"].map((id) => document.getElementById(id))
  .every((part) => part.scrollHeight <= part.clientHeight + 1)"""


def make_class(root: Path, size: int) -> Course:
    """The code is right, and runs once. Every student's written answers are different."""
    course = init_course(root, only=LAB)
    schemes, file = read_schemes(course, LAB), f"{LAB}.ipynb"
    with Launcher(course, trusted=True) as launcher, open_gradebook(course) as database:
        engine = Engine(launcher, LAB)
        register_assignment(engine.scorer.assignment)
        solved = notebook_bytes(solve(engine.assignment.masters[0]))
        first = None
        for student in (f"simulated-{number:04}" for number in range(size)):
            varied = with_varied_answers(solved, schemes, seed=student)
            write_atomically(course.submitted(LAB, student) / file, varied)
            submission = read_submission(course, LAB, student)
            first = first or engine.grade(submission)
            save(engine, database, student, _copy_of(first, varied, submission.digest))
    return course


def _copy_of(graded: Graded, handed_in: bytes, digest: str) -> Graded:
    def grade_id(cell: dict[str, Any]) -> str:
        return cell["metadata"].get("nbgrader", {}).get("grade_id", "")

    texts = {grade_id(cell): cell["source"] for cell in json.loads(handed_in)["cells"]}
    result = graded.result.model_copy(update={"content": digest, "work": digest}, deep=True)
    notebook = json.loads(graded.files[f"{LAB}.ipynb"])
    for cell in notebook["cells"]:
        if "typed" in cell["metadata"]["lsq"]:
            text = f"{texts[grade_id(cell)]} So $k = {int(digest[:5], 16)}$."
            cell["source"] = cell["metadata"]["lsq"]["typed"] = text
            result.notebooks[LAB].answers[grade_id(cell)] = digest_of(text)
    return replace(graded, result=result, files={f"{LAB}.ipynb": json.dumps(notebook).encode()})


def judgements(count: int) -> list[list[int]]:
    chance = random.Random(0)
    return [[n for n in range(1, ITEMS + 1) if chance.random() < EARNED] for _ in range(count)]


@contextmanager
def running(course: Course, *command: str) -> Iterator[Any]:
    environment = os.environ | {"PATH": f"{SCRIPTS}{os.pathsep}{os.environ['PATH']}"}
    with subprocess.Popen(
        command, cwd=course.root, env=environment, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as server:
        try:
            yield server
        finally:
            server.kill()  # or `lsq mark` would write the whole class's feedback


def in_lsq_mark(course: Course, page: Page, count: int) -> tuple[list[int], list[float], str]:
    start, presses, fitting = time.monotonic(), [], 0
    with running(course, "lsq", "mark", LAB, "--no-browser", "--port", "0") as server:
        page.goto(server.stdout.readline().split()[-1].decode())
        page.click("#start")
        page.wait_for_selector("body[data-state=marking]")
        startup = time.monotonic() - start
        page.get_by_role("button", name=re.compile(f"^{QUESTION}")).click()
        page.wait_for_selector("body[data-state=marking]")
        page.evaluate(STOPWATCH)
        for earned in judgements(count):
            time.sleep(READING_SECONDS)
            fitting += page.evaluate(FITS)
            missed = [item for item in range(1, ITEMS + 1) if item not in earned]
            keys = [*min([*map(str, earned)] or ["0"], ["f", *map(str, missed)], key=len), "Enter"]
            presses.append(len(keys))
            for key in keys:
                page.keyboard.press(key)
            page.wait_for_selector("body[data-state=marking]")
        page.wait_for_selector("#status:text('All saved')")
        waits = [milliseconds / 1000 for milliseconds in page.evaluate("waits")]
    return presses, waits, f"{fitting} of {count} fit the screen; it started in {startup:.0f} s"


def in_formgrader(course: Course, page: Page, count: int) -> tuple[list[int], list[float], str]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    address, presses, waits = f"http://127.0.0.1:{port}", [], []
    with Gradebook(course.directory.db_url) as gradebook:
        first = min(each.id for each in gradebook.notebook_submissions(LAB, LAB))
    token = digest_of(random.random())
    options = [f"--port={port}", "--ip=127.0.0.1", f"--IdentityProvider.token={token}"]
    with running(course, "jupyter", "server", *options, "--allow-root") as server:
        while server.poll() is None:
            with suppress(OSError), urllib.request.urlopen(f"{address}/api"):
                break
            time.sleep(0.2)
        page.route(lambda url: not url.startswith(address), lambda route: route.abort())
        page.add_init_script(INSTANT_MATHJAX)
        page.goto(f"{address}/login")
        page.fill("#password_input", token)
        page.click("#login_submit")
        page.goto(f"{address}/formgrader/submissions/{first}/")
        page.wait_for_load_state("networkidle")
        page.focus(f"input#{QUESTION}")
        for earned in judgements(count):
            time.sleep(READING_SECONDS)
            keys = [*f"{ITEM_POINTS * len(earned):g}", "Control+."]
            presses.append(len(keys))
            page.wait_for_function("formgrader.grades.loaded")
            page.keyboard.press("Control+a")  # not counted: it matters only over an earlier mark
            for key in keys[:-1]:
                page.keyboard.press(key)
            start = time.monotonic()
            page.keyboard.press(keys[-1])
            page.wait_for_selector(f"text=Submission {len(presses) + 1} /", state="attached")
            page.wait_for_selector(f"input#{QUESTION}:focus")
            waits.append(time.monotonic() - start)
        depth = page.evaluate("document.activeElement.getBoundingClientRect().top")
        depth += page.evaluate("scrollY + document.body.scrollTop")
    return presses, waits, f"the answer is {depth:,.0f} pixels down the page"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=1000)
    parser.add_argument("--answers", type=int, default=40)
    parser.add_argument("--keep", type=Path, help="make the class here, or reuse it")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        root = options.keep or Path(scratch) / "course"
        course = Course.open(root) if root.exists() else make_class(root, options.students)
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        print("| | Key presses, mean (most) | Wait, s: median (longest) | |\n|---|---|---|---|")
        for name, measure, count in [
            ("`lsq mark`", in_lsq_mark, options.answers),
            ("Formgrader", in_formgrader, options.answers // 4),
        ]:
            page = browser.new_page(viewport={"width": 1280, "height": 800})
            page.set_default_timeout(90_000)
            presses, waits, remark = measure(course, page, count)
            print(
                f"| {name} | {statistics.mean(presses):.1f} ({max(presses)}) "
                f"| {statistics.median(waits):.3f} ({max(waits):.3f}) | {remark} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
