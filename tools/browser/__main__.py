"""Time a student's first visit, from the click on "Open in the browser" to the first tick.

    python -m tools.browser

It builds a site of lab 01 alone, serves it from this machine, and opens it in a new profile each
time. The student types at once, so all the time is the page's.
"""

import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

from tools.browser.runtime import runtime_folder
from tools.browser.server import serving
from tools.browser.student import Student

VISITS = 5
ANSWER = "def residuals(x, y, theta0, theta1):\n    return y - theta0 - theta1 * x"


def build_site(root: Path) -> Path:
    lsq = Path(sys.executable).with_name("lsq")
    subprocess.run([lsq, "init", root], check=True, capture_output=True)
    shutil.rmtree(root / "course/lectures")
    with (root / "nbgrader_config.py").open("a") as config:
        config.write(
            f"c.Site.assignments = ['lab01*']\nc.Site.pyodide = {str(runtime_folder())!r}\n"
        )
    subprocess.run([lsq, "site"], cwd=root, check=True, capture_output=True)
    return root / "site"


def time_visit(page: Page) -> dict[str, float]:
    student, start, seconds = Student(page), time.perf_counter(), {}
    page.get_by_role("link", name="Open in the browser").click()
    student.wait_for_notebook()
    seconds["to the notebook"] = time.perf_counter() - start
    student.write("residuals-solution", ANSWER)
    assert "✓" in student.run("setup", "residuals-solution", "residuals-check")
    seconds["to the first tick"] = time.perf_counter() - start

    for name, answer in [
        ("a right", ANSWER),
        ("a wrong", ANSWER.replace("y - theta0", "y + theta0")),
    ]:
        student.write("residuals-solution", answer)
        student.run("residuals-solution")
        start = time.perf_counter()
        student.run("residuals-check")
        seconds[f"to check {name} answer"] = time.perf_counter() - start
    return seconds


def main() -> None:
    visits = []
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        chromium = shutil.which("chromium") or shutil.which("google-chrome")
        with serving(build_site(Path(scratch, "course"))) as server:
            for _ in range(int(sys.argv[1]) if sys.argv[1:] else VISITS):
                with playwright.chromium.launch(executable_path=chromium) as browser:
                    page = server.new_context(browser).new_page()
                    page.set_default_timeout(300_000)
                    page.goto(f"{server.address}downloads.html")
                    visits.append(time_visit(page))
    for name in visits[0]:
        times = [visit[name] for visit in visits]
        print(f"{name}: {statistics.median(times):.1f} s ({min(times):.1f} to {max(times):.1f})")


if __name__ == "__main__":
    main()
