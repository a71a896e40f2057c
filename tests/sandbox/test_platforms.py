"""Where confinement does not hold, nothing is graded. Limits hold on every system."""

import io
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil
import pytest
import systems
from classroom import LAB, grade, make_course, solved, submit
from rich.console import Console

from lsq_grader.cli.demo import week
from lsq_grader.core.errors import CourseError
from lsq_grader.core.incidents import Incident
from lsq_grader.core.reasons import StopKind
from lsq_grader.grading.whole_class import grade_class
from lsq_grader.reports.term.progress import describe_confinement
from lsq_grader.sandbox import launcher
from lsq_grader.sandbox.launcher import Confinement, Launcher, confinement
from lsq_grader.sandbox.protocol import Method
from lsq_grader.sandbox.session import Session

SPAWN = "c.Grader.start_method = 'spawn'"
with_landlock = pytest.mark.skipif(
    confinement().method is not Method.LANDLOCK, reason="it needs Landlock"
)
as_root = pytest.mark.skipif(not systems.can_be_other_users(), reason="it needs root")


@with_landlock
@pytest.mark.parametrize(
    ("kernel", "steps", "fault"),
    [
        ("ignores-landlock", [], "could read"),
        ("ignores-truncation", [], "could change a file"),
        ("ignores-scopes", [], "could signal"),
        ("", ["ignore_seccomp()"], "could use the network"),
    ],
)
def test_a_kernel_that_only_claims_to_confine_is_found_out(
    kernel, steps, fault, tmp_path, monkeypatch
):
    from py_landlock import get_abi_version

    if kernel and get_abi_version() < 6:
        pytest.skip("these kernels are simulated on one with ABI 6")
    systems.use(kernel, monkeypatch, *steps)
    with Launcher(make_course(tmp_path, SPAWN)) as started, pytest.raises(CourseError, match=fault):
        started.start({})


@with_landlock
@as_root
def test_without_landlock_a_course_that_every_user_can_read_is_refused(tmp_path, monkeypatch):
    systems.use("no-landlock", monkeypatch)
    monkeypatch.setenv("HOME", str(tmp_path))
    with tempfile.TemporaryDirectory() as folder:
        course = make_course(Path(folder), SPAWN)
        course.root.chmod(0o755)
        submit(course, "student", solved(course))
        with pytest.raises(CourseError, match=f"`chmod o= {folder}`"):
            grade(course)
        assert not course.autograded(LAB, "student").exists()
        with Launcher(course, trusted=True) as trusted, Session(trusted, {}, 100) as session:
            assert session.run_cell("import os; os.getuid()", 10).number == 0
        subprocess.run(["chmod", "o=", folder], check=True)
        with Launcher(course) as started, Session(started, {}, 100) as session:
            assert session.run_cell("import os; os.getuid()", 10).number > 60000


@with_landlock
def test_without_landlock_an_ordinary_user_is_refused(tmp_path, monkeypatch):
    systems.pretend("no-landlock", monkeypatch.setattr)
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    with pytest.raises(CourseError, match="no Landlock here, and you are not root"):
        Launcher(make_course(tmp_path))


@pytest.mark.skipif(sys.platform == "darwin", reason="Seatbelt is there")
def test_a_method_that_cannot_be_run_fails_closed(tmp_path, monkeypatch):
    monkeypatch.setattr(launcher, "confinement", lambda: Confinement(Method.SEATBELT, "Seatbelt"))
    with Launcher(make_course(tmp_path, SPAWN)) as started:  # noqa: SIM117
        with pytest.raises(CourseError, match="cannot be confined.*sandbox_init"):
            started.start({})


@pytest.mark.skipif(sys.platform == "darwin", reason="Seatbelt is there")
def test_status_and_the_demo_tell_of_a_method_that_cannot_be_run(tmp_path, monkeypatch):
    course = make_course(tmp_path / "course")
    assert "is confined by" in describe_confinement(course)
    monkeypatch.setattr(launcher, "confinement", lambda: Confinement(Method.SEATBELT, "Seatbelt"))
    assert re.search("cannot be confined.*sandbox_init", describe_confinement(course))

    whole_class = week.simulated_class
    monkeypatch.setattr(week, "simulated_class", lambda master: whole_class(master)[:1])
    console = Console(file=io.StringIO(), width=400)
    week.run_demo(tmp_path / "demo", 1, console)
    assert re.search("ran unconfined.*sandbox_init", console.file.getvalue().splitlines()[-1])


def test_a_pool_of_new_pythons_is_noticed_since_seatbelt_may_stop_them(started):
    code = "import multiprocessing\nmultiprocessing.get_context('spawn').Process().start()"
    with Session(started, {}, total_seconds=100) as session:
        assert Incident.STARTS_PROCESS in session.run_cell(code, 30).incidents


def test_where_code_cannot_be_confined_the_instructor_has_to_opt_in(tmp_path, monkeypatch):
    monkeypatch.setattr(launcher, "confinement", lambda: Confinement(Method.NONE, "no way"))
    course = make_course(tmp_path, SPAWN)
    submit(course, "student", solved(course, total="def total(x):\n    import os; os._exit(1)"))
    with pytest.raises(CourseError, match="allow_unconfined"):
        grade(course)
    assert grade_class(Launcher(course, trusted=True), LAB, 1).standings["student"].score == 5
    course.settings.allow_unconfined = True
    assert grade(course).graded == ["student"]


GRADER = """
from pathlib import Path
from lsq_grader.core.course import Course
from lsq_grader.sandbox.launcher import Launcher
from lsq_grader.sandbox.session import Session
session = Session(Launcher(Course.open(Path.cwd())), {}, 100)
fork = "import os, time\\nif os.fork() == 0: time.sleep(99); os._exit(0)\\nos.getpid()"
print(int(session.run_cell(fork, 10).number), flush=True)
session.run_cell("time.sleep(99)", 99)
"""


@pytest.mark.parametrize("system", ["native", "spawn", pytest.param("no-landlock", marks=as_root)])
def test_no_process_outlives_a_grader_that_is_killed(system, tmp_path):
    make_course(tmp_path, SPAWN if system == "spawn" else "")
    steps = ["install_for_everybody(True)", "remove_landlock()"] * (system == "no-landlock")
    command = systems.python_that(*steps, then=GRADER)
    environment = os.environ | ({"HOME": str(tmp_path)} if steps else {})
    with subprocess.Popen(command, cwd=tmp_path, env=environment, stdout=subprocess.PIPE) as grader:
        notebook = psutil.Process(int(grader.stdout.readline()))
        (child,), scratch = notebook.children(), Path(notebook.cwd())
        notebook.parent().kill()  # the warm parent, if there is one
        grader.kill()
    assert systems.has_ended(notebook) and systems.has_ended(child)
    shutil.rmtree(scratch.parent)


@pytest.fixture(scope="module")
def started(tmp_path_factory):
    with Launcher(make_course(tmp_path_factory.mktemp("course"))) as started:
        yield started


@pytest.mark.parametrize("code", ["time.sleep(9999)", "while True: time.sleep(0.1)"])
def test_sleep_is_stopped_where_every_process_seems_to_run(started, code, monkeypatch):
    monkeypatch.setattr(psutil.Process, "status", lambda _: psutil.STATUS_RUNNING)
    with Session(started, {}, total_seconds=100) as session:
        assert session.run_cell(f"import time\n{code}", 0.5).stop.kind is StopKind.TIME


@pytest.mark.skipif(sys.platform != "linux", reason="it needs Linux")
def test_waiting_for_a_processor_does_not_count_as_time_used(started):
    """The code gets about a fiftieth of a core, so it takes far longer than its limit."""
    with Session(started, {}, total_seconds=100) as session:
        pid = int(session.run_cell("import os, time; os.getpid()", 10).number)
        core = {min(os.sched_getaffinity(0))}
        rival = subprocess.Popen([sys.executable, "-c", "while True: pass"])
        try:
            os.sched_setaffinity(rival.pid, core)
            os.sched_setaffinity(pid, core)
            os.setpriority(os.PRIO_PROCESS, pid, 19)
            Path(f"/proc/{pid}/autogroup").exists() and Path(f"/proc/{pid}/autogroup").write_text(
                "19"
            )
            wait = "end = time.monotonic() + 2\nwhile time.monotonic() < end: pass"
            assert not session.run_cell(wait, 0.5).stop
        finally:
            rival.kill()
            rival.wait()
