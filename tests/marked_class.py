"""A tiny lab with a rubric, a class that has answered it, and a simulated marker at a browser."""

import re
import signal
import subprocess
from contextlib import contextmanager

import nbformat
from classroom import (
    ENVIRONMENT,
    LAB,
    SCRIPTS,
    cell,
    make_course,
    solved,
    submit,
    tiny_lab,
    write_source,
    written,
)
from nbformat.v4 import new_code_cell, new_markdown_cell

SCHEME = """Model answer, with a scheme-secret.

**Marking scheme**

- 0.5 points: (a) Says that squares are smooth.
- 0.5 points: (a) Says that the minimum is unique.
- 1 point: (b) Gives the closed form $\\bar x$.

Be kind: an advice-secret."""
NEEDS_A_PACKAGE = "def total(x):\n    import not_installed_here\n    return float(x.sum())"


def course_with_rubric(root):
    """`why` has a rubric and 2 points. `more` has none, and 3 points."""
    course = make_course(root)
    cells = tiny_lab()
    cells[-1].source = SCHEME
    cells.insert(-2, new_code_cell("print('the mean is', data.mean())", id="table"))
    cells += [new_markdown_cell("## Another\n\nSay more.", id="ask-more"), written("more", 3)]
    write_source(root, LAB, cells)
    return course


def hand_in(course, student, why, more="YOUR ANSWER HERE", **code):
    notebook = solved(course, **code)
    cell(notebook, "why").source, cell(notebook, "more").source = why, more
    submit(course, student, notebook)


@contextmanager
def editing_source(course, grade_id):
    path = course.source(LAB) / f"{LAB}.ipynb"
    notebook = nbformat.read(path, 4)
    yield cell(notebook, grade_id)
    nbformat.write(notebook, path)


@contextmanager
def marking_page(course, **environment):
    """The address of a running `lsq mark`, which is ended as Ctrl-C would end it."""
    command = [SCRIPTS / "lsq", "mark", LAB, "--no-browser", "--port", "0"]
    with subprocess.Popen(
        command, cwd=course.root, env=ENVIRONMENT | environment, stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            yield re.search(r"http\S+", server.stdout.readline())[0]
        finally:
            server.send_signal(signal.SIGINT)
            printed = server.communicate()[0]
    assert server.returncode == 0, printed


class Marker:
    def __init__(self, context, address, name):
        self.page, self.problems = context.new_page(), []
        self.page.set_default_timeout(120_000)
        self.page.on("pageerror", lambda error: self.problems.append(error))
        self.page.on("console", lambda line: "Policy" in line.text and self.problems.append(line))
        self.page.goto(address)
        if self.page.is_visible("#name"):
            self.page.fill("#name", name)
            self.page.keyboard.press("Enter")
        self.wait()

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
        self.wait()

    def click(self, text):
        self.page.get_by_role("button", name=text).click()
        self.wait()

    def wait(self):
        self.page.wait_for_selector("body:not([data-state=loading])")

    def wait_until_saved(self):
        self.page.wait_for_selector("#status:text('All saved')")

    def reads(self, part):
        return self.page.inner_text(f"#{part}")

    @property
    def has_answer(self):
        return self.page.get_attribute("body", "data-state") == "marking"
