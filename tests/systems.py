"""Make one of the tests' own processes see another Linux, or be another user."""

import ctypes
import errno
import os
import site
import subprocess
import sys
import time
from functools import cache
from pathlib import Path

ROOT = Path(__file__).parents[1]
NOBODY = 65534
OLDER = ["abi1", "abi2", "abi3", "abi4", "abi5", "rhel9"]
_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_CLONE_NEWNS, _MS_BIND, _MS_REC, _MS_PRIVATE = 0x20000, 0x1000, 0x4000, 0x40000


def python_that(*steps, then, python=sys.executable):
    """A command that takes steps from this module, and then runs some code."""
    load = f"import runpy; globals().update(runpy.run_path({__file__!r}))"
    return [str(python), "-P", "-c", "\n".join([load, *steps, then])]


def pretend(kernel, replace=setattr):
    """Answer Landlock's system calls as that kernel does. The real one enforces what is left."""
    from py_landlock import AccessFs, landlock_sys
    from py_landlock.abi import get_supported_fs

    real = landlock_sys.get_syscall()
    version = int(kernel[3:]) if kernel.startswith("abi") else 6

    def fail(code):
        ctypes.set_errno(code)
        return -1

    def syscall(number, *arguments):
        if kernel == "no-landlock":
            return fail(errno.ENOSYS)
        if number == _CREATE_RULESET and arguments[0] is None:
            return version
        if number == _CREATE_RULESET:
            asked = arguments[0]._obj
            unknown_rights = asked.handled_access_fs & ~int(get_supported_fs(version))
            if unknown_rights or (asked.scoped and kernel in OLDER):
                return fail(errno.EINVAL)
            asked = type(asked).from_buffer_copy(asked)
            if kernel == "ignores-truncation":
                asked.handled_access_fs &= ~int(AccessFs.TRUNCATE)
            if kernel == "ignores-scopes":
                asked.scoped = 0
            return real(number, ctypes.byref(asked), *arguments[1:])
        if number == _ADD_RULE and kernel == "ignores-truncation":
            arguments[2]._obj.allowed_access &= ~int(AccessFs.TRUNCATE)
        if number == _RESTRICT_SELF and kernel == "ignores-landlock":
            return 0
        return real(number, *arguments)

    replace(landlock_sys, "get_syscall", lambda: syscall)


def remove_landlock():
    """For good, and from all that this process starts."""
    import pyseccomp

    calls = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
    for number in (_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF):
        calls.add_rule(pyseccomp.ERRNO(errno.ENOSYS), number)
    calls.load()


def ignore_seccomp():
    import pyseccomp

    empty, export = pyseccomp.SyscallFilter(pyseccomp.ALLOW), pyseccomp.SyscallFilter.export_bpf
    pyseccomp.SyscallFilter.export_bpf = lambda _, file: export(empty, file)


def install_for_everybody(hide_checkout=False):
    """In a mount namespace of its own, put this Python within any user's reach, as under /opt."""
    libc = ctypes.CDLL(None, use_errno=True)

    def mount(source, target, kind, flags, options=None):
        if libc.mount(source.encode(), bytes(target), kind, ctypes.c_ulong(flags), options):
            raise OSError(ctypes.get_errno(), f"cannot mount on {target}")

    if libc.unshare(_CLONE_NEWNS):
        raise OSError(ctypes.get_errno(), "no mount namespace")
    mount("none", Path("/"), None, _MS_REC | _MS_PRIVATE)
    project = [ROOT / "lsq_grader", ROOT / "lsq_kit"] if hide_checkout else [ROOT]
    borrowed = [path for path in sys.path if path.endswith("site-packages")]
    wanted = [sys.base_prefix, sys.prefix, *site.getsitepackages(), *borrowed, *project]
    folders = sorted({Path(path).resolve() for path in wanted if os.path.isdir(path)})
    handles = {path: os.open(path, os.O_PATH) for path in folders}
    in_the_way = {each for path in folders for each in path.parents if not each.stat().st_mode & 1}
    for folder in sorted(in_the_way | ({ROOT} if hide_checkout else set())):
        if folder.exists():
            mount("none", folder, b"tmpfs", 0, b"mode=755")
    for path, handle in handles.items():
        if not path.exists():
            path.mkdir(parents=True)
            mount(f"/proc/self/fd/{handle}", path, None, _MS_BIND)
        os.close(handle)
    if hide_checkout:  # of which an editable install copies a part
        for copy in filter(Path.exists, (Path(path, "lsq_grader") for path in borrowed)):
            mount("none", copy, b"tmpfs", 0, b"mode=700")


def become_nobody():
    """Then run the command in the arguments."""
    install_for_everybody()
    os.setgroups([])
    os.setgid(NOBODY)
    os.setuid(NOBODY)
    os.execv(sys.argv[1], sys.argv[1:])


def has_ended(process):
    """A killed process can take a moment to go."""
    import psutil

    for _ in range(300):
        try:
            if process.status() == psutil.STATUS_ZOMBIE:
                return True
        except psutil.NoSuchProcess:
            return True
        time.sleep(0.1)
    return False


@cache
def can_be_other_users():
    if sys.platform != "linux" or os.geteuid():
        return False
    return subprocess.run(python_that("install_for_everybody()", then="")).returncode == 0


def use(kernel, patch, *steps):
    """Until the patch is undone, this process and the sandbox's see that kernel."""
    from lsq_grader.sandbox import backends

    if kernel == "no-landlock":
        steps = ("install_for_everybody(hide_checkout=True)", "remove_landlock()", *steps)
    elif kernel:
        steps = (f"pretend({kernel!r})", *steps)
    if kernel:
        pretend(kernel, patch.setattr)
    patch.setattr(backends, "_WORKER", python_that(*steps, then=backends._WORKER[-1]))
