"""What students' code cannot do, tried on files and loopback listeners that these tests make."""

import json
import os
import select
import shutil
import socket
import subprocess
import sys
import tempfile
import uuid
from contextlib import ExitStack
from pathlib import Path

import psutil
import pytest
import systems
from classroom import (
    AUTOMATIC_POINTS,
    LAB,
    ROOT,
    make_course,
    make_environment,
    solved,
    submit,
)
from nbformat.v4 import new_code_cell
from platformdirs import user_cache_path

from lsq_grader.core.incidents import Incident
from lsq_grader.core.reasons import Stop, StopKind
from lsq_grader.sandbox.launcher import Launcher, confinement
from lsq_grader.sandbox.protocol import Method
from lsq_grader.sandbox.session import Session

HERE = confinement()
pytestmark = pytest.mark.skipif(HERE.method is Method.NONE, reason=HERE.description)
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="it needs Linux")
REFUSED = {"PermissionError", "OSError", "ModuleNotFoundError", "KeyError"}
SETTINGS = {"spawn": "c.Grader.start_method = 'spawn'", "alone": "c.Limits.processes = 0"}


@pytest.fixture(scope="module", params=["native", *SETTINGS, *systems.OLDER, "no-landlock"])
def system(request):
    is_simulated = request.param not in ("native", *SETTINGS)
    if is_simulated and HERE.method is not Method.LANDLOCK:
        pytest.skip("other kernels are simulated on one with Landlock")
    if request.param == "no-landlock" and not systems.can_be_other_users():
        pytest.skip("it needs root")
    with pytest.MonkeyPatch.context() as patch:
        if is_simulated:
            systems.use(request.param, patch)
        yield request.param


@pytest.fixture(scope="module")
def confined(system, tmp_path_factory):
    settings = f"c.Grader.readable = [{str(shared_data := Path(tempfile.mkdtemp()))!r}]"
    shared_data.chmod(0o755)
    (shared_data / "table.csv").write_text("data")
    course = make_course(
        tmp_path_factory.mktemp("course"), f"{settings}\n{SETTINGS.get(system, '')}"
    )
    with pytest.MonkeyPatch.context() as patch, ExitStack() as stack:
        stack.callback(shutil.rmtree, shared_data)
        patch.setenv("INSTRUCTOR_TOKEN", "secret")
        patch.setenv("XDG_CACHE_HOME", str(user_cache_path()))  # or the fonts are listed afresh
        patch.setenv("HOME", str(tmp_path_factory.mktemp("home")))
        (Path.home() / "notes.txt").write_text("secret")
        started = stack.enter_context(Launcher(course))
        session = stack.enter_context(Session(started, {}, total_seconds=100))
        session.run_cell("import os, shutil, signal, socket, subprocess, resource", 10)
        yield course, started, session


def error_of(session, code):
    error = session.run_cell(code, 10).error
    return error and error.ename


def test_private_files_cannot_be_read(confined, system):
    course, started, session = confined
    with Session(started, {"theirs.py": b"secret"}, total_seconds=100) as neighbour:
        scratch = neighbour.run_cell("import os; print(os.getcwd())", 10).outputs[0].text.strip()
        private = [
            course.source(LAB) / f"{LAB}.ipynb",
            course.root / "tiny_reference" / f"{LAB}.py",
            submit(course, "other", b"secret"),
            Path.home() / "notes.txt",
            Path(scratch, "theirs.py"),
        ]
        if system != "no-landlock":  # which is simulated without the checkout
            private.append(ROOT / "lsq_reference" / "simple_regression.py")
        if sys.platform == "linux":
            private.append(Path(f"/proc/{os.getpid()}/environ"))
        for path in private:
            assert path.read_bytes()
            assert error_of(session, f"open({str(path)!r})") == "PermissionError", path
    link = f"os.symlink({str(private[0])!r}, 'link'); open('link')"
    for code in [link, f"os.listdir({str(course.root)!r})", "import lsq_reference"]:
        assert error_of(session, code) in REFUSED, code


def test_the_environment_is_not_inherited(confined):
    at_start = "open('/proc/self/environ').read()" if sys.platform == "linux" else ""
    code = f"print(dict(os.environ), {at_start})"
    (output,) = confined[2].run_cell(code, 10).outputs
    assert "MPLBACKEND" in output.text and "INSTRUCTOR_TOKEN" not in output.text


def test_nothing_outside_the_scratch_folder_can_be_changed(confined):
    course, _, session = confined
    victim = course.root / "gradebook.db"
    victim.write_text("grades")
    before = victim.stat()
    for code in [
        "os.remove({})",
        "open({}, 'a').write('x')",
        "os.truncate({}, 0)",
        "os.rename({}, 'mine')",
        "os.link({}, 'hard')",
        "open({} + '-new', 'w')",
        "os.chown({}, 1, 1)",
        *["os.setxattr({}, 'user.x', b'x')"] * hasattr(os, "setxattr"),
    ]:
        assert error_of(session, code.format(repr(str(victim)))) in REFUSED, code
    session.run_cell(f"os.chmod({str(victim)!r}, 0)\nos.utime({str(victim)!r}, (0, 0))", 10)
    assert victim.stat() == before


def test_a_file_that_can_be_read_cannot_be_emptied(confined):
    course, _, session = confined
    table = Path(course.settings.readable[0], "table.csv")
    assert error_of(session, f"assert open({str(table)!r}).read() == 'data'") is None
    attempts = [f"os.open({{}}, {mode} | os.O_TRUNC)" for mode in range(4)]
    for code in [*attempts, "os.truncate({}, 0)"]:
        assert error_of(session, code.format(repr(str(table)))) in REFUSED, code
    assert table.read_text() == "data"


def test_students_cannot_reach_each_others_folders_or_processes(confined):
    _, started, session = confined
    with Session(started, {"theirs.py": b"secret"}, total_seconds=100) as neighbour:
        opens_up = "import os; os.chmod('.', 0o777); print(os.getcwd(), os.getpid())"
        folder, pid = neighbour.run_cell(opens_up, 10).outputs[0].text.split()
        attempts = [f"os.listdir({folder!r})", f"open('{folder}/new', 'w')", f"os.kill({pid}, 9)"]
        if sys.platform == "linux":
            attempts += [f"open('/proc/{pid}/{part}')" for part in ("mem", "cwd/theirs.py")]
        for code in attempts:
            assert error_of(session, code) in REFUSED, code
        assert neighbour.run_cell("os.getpid()", 10).number == int(pid)


def test_nothing_is_passed_on_through_the_temporary_folder(confined):
    _, started, session = confined
    note = Path(f"/tmp/lsq-note-{uuid.uuid4()}")
    with Session(started, {}, total_seconds=100) as neighbour:
        neighbour.run_cell(f"import os; os.umask(0)\nopen('{note}', 'w')", 10)
        assert error_of(session, f"open('{note}')") in ("PermissionError", "FileNotFoundError")
    assert not note.exists()


def test_there_is_no_network(confined):
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory())  # short enough for a socket
        tcp = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        udp = stack.enter_context(socket.socket(type=socket.SOCK_DGRAM))
        udp.bind(("127.0.0.1", 0))
        unix = stack.enter_context(socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM))
        unix.bind(f"{folder}/s")
        for code in [
            f"socket.socket().connect({tcp.getsockname()})",
            f"socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', {udp.getsockname()})",
            f"socket.socketpair(type=socket.SOCK_DGRAM)[0].sendto(b'x', {unix.getsockname()!r})",
        ]:
            assert error_of(confined[2], code) in REFUSED, code
        assert select.select([tcp, udp, unix], [], [], 0)[0] == []


def test_the_grader_cannot_be_signalled_or_limited(confined):
    for code in [
        f"os.kill({os.getpid()}, 0)",
        "os.kill(os.getppid(), 0)",
        f"os.setpriority(os.PRIO_PROCESS, {os.getpid()}, 0)",
    ]:
        assert error_of(confined[2], code) in REFUSED, code
    unlimited = "resource.setrlimit(resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)"
    assert error_of(confined[2], unlimited) in ("OSError", "ValueError")


def test_honest_work_is_possible(confined):
    code = """
import scipy.linalg, tempfile, threading
worker = threading.Thread(target=scipy.linalg.qr, args=([[1.0]],)); worker.start(); worker.join()
with tempfile.NamedTemporaryFile() as file:
    shutil.copy2(file.name, 'copy')
open('copy', 'w').close(); open('copy', 'w+').close()
os.mkdir('inner'); shutil.move('copy', 'inner')
os.kill(os.getpid(), 0)
"""
    assert error_of(confined[2], code) is None


@on_linux
def test_pools_work_or_are_noticed(confined, system):
    if system == "alone":
        pytest.skip("no process may be started")
    closed = "pool = Pool(2); squares = pool.map(abs, [-1]); pool.close(); pool.join()"
    with Session(confined[1], {}, total_seconds=100) as session:
        assert error_of(session, f"from multiprocessing import Pool\n{closed}") is None
        terminated = session.run_cell("with Pool(2) as pool: pool.map(abs, [-1])", 10)
    assert not terminated.stop
    if terminated.error:
        assert Incident.REFUSED in terminated.incidents
        assert system != "no-landlock"


def test_no_process_is_left_behind(confined):
    course, started, _ = confined
    daemon = """
import os, time
if (child := os.fork()) == 0:
    try: os.setsid()
    finally: time.sleep(30); os._exit(0)
print(child)
"""
    with Session(started, {}, total_seconds=100) as session:
        run = session.run_cell(daemon, 10)
        if not course.limits.processes:
            assert run.error.ename in REFUSED
            return
        child = psutil.Process(int(run.outputs[0].text))
        many = "for n in range(40):\n    if os.fork() == 0: break\ntime.sleep(30)"
        stop = session.run_cell(many, 10, whole=True).stop
        assert stop == Stop(kind=StopKind.PROCESSES, limit=32)
    assert systems.has_ended(child)


def test_no_state_passes_between_students(confined):
    started = confined[1]
    with Session(started, {}, total_seconds=100) as first:
        assert not first.run_cell("import numpy; numpy.left = 1; open('left', 'w')", 10).error
    with Session(started, {}, total_seconds=100) as second:
        assert error_of(second, "import numpy; numpy.left") == "AttributeError"
        assert error_of(second, "open('left')") == "FileNotFoundError"


@pytest.mark.skipif(not systems.can_be_other_users(), reason="it needs root")
def test_all_of_this_holds_for_an_ordinary_user():
    with tempfile.TemporaryDirectory() as home:
        os.chown(home, systems.NOBODY, systems.NOBODY)
        done = subprocess.run(
            [
                *systems.python_that(then="become_nobody()"),
                *[
                    sys.executable,
                    "-m",
                    "pytest",
                    "-q",
                    "-p",
                    "no:cacheprovider",
                    f"--basetemp={home}/tests",
                ],
                *[__file__, "-k", "native or abi1"],
            ],
            cwd=home,
            env={"HOME": home, "PATH": os.defpath},
            capture_output=True,
            text=True,
        )
    assert done.returncode == 0, done.stdout + done.stderr


@on_linux
def test_as_an_ordinary_user_with_the_environment_inside_the_course():
    """Root hands the course to the user `nobody`."""
    if os.getuid() == 0 and not systems.can_be_other_users():
        pytest.skip("root cannot make a mount namespace here")
    root = Path(tempfile.mkdtemp())
    try:
        course = make_course(root)
        packages = make_environment(root / ".venv")
        (packages / "inside.py").write_text("WORKS = 1")
        left_over = [packages / name / "ridge.py" for name in ("~sq_reference", "lsq_reference")]
        for path in left_over:
            path.parent.mkdir()
            path.write_text("secret")
        (packages / "editable.pth").write_text(str(ROOT))
        notebook = solved(course)
        secrets = [course.source(LAB) / f"{LAB}.ipynb", root / "tiny_reference" / f"{LAB}.py"]
        secrets += left_over
        probes = ["import inside, os; print(os.getuid())", *(f"open({str(p)!r})" for p in secrets)]
        notebook.cells += [new_code_cell(probe) for probe in probes]
        submit(course, "student", notebook)

        command = [root / ".venv/bin/python", "-c", "from lsq_grader.cli import main; main()"]
        user = os.getuid() or systems.NOBODY
        if os.getuid() == 0:
            subprocess.run(["chown", "-R", str(user), root], check=True)
            command = [*systems.python_that(then="become_nobody()"), *command]
        done = subprocess.run(
            [*command, "grade", LAB],
            cwd=root,
            env={"HOME": str(root), "PATH": os.defpath},
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stderr
        assert f"{AUTOMATIC_POINTS[LAB]}/8" in done.stdout
        cells = json.loads((course.autograded(LAB, "student") / f"{LAB}.ipynb").read_text())[
            "cells"
        ]
        outputs = [each["outputs"][0] for each in cells[-5:]]
        assert outputs[0]["text"] == f"{user}\n"
        assert [output["ename"] for output in outputs[1:]] == ["PermissionError"] * 4
    finally:
        shutil.rmtree(root)
