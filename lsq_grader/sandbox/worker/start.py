"""Where a student's process starts: forked from a warm parent, or spawned afresh.

This module never imports the solutions, and never sees a student's files before it forks.
"""

import gc
import json
import os
import shutil
import socket
import sys
from pathlib import Path
from typing import IO, NoReturn

import matplotlib.pyplot as plt
import numpy as np

from lsq_grader.core.machine import COLLECT_GARBAGE_EVERY
from lsq_grader.sandbox.protocol import Policy, Started
from lsq_grader.sandbox.worker.confine import Confiner
from lsq_grader.sandbox.worker.figures import cropped_png
from lsq_grader.sandbox.worker.home import move_into
from lsq_grader.sandbox.worker.interpreter import Interpreter
from lsq_grader.sandbox.worker.shell import Shell, make_shell


def main() -> None:
    """The arguments are the policy's path, and either a scratch folder or "fork"."""
    policy_path, scratch = sys.argv[1:]
    confiner = Confiner(Policy(**json.loads(Path(policy_path).read_bytes())))
    gc.set_threshold(COLLECT_GARBAGE_EVERY)
    shell = make_shell()
    if scratch == "fork":
        _warm_up()
        try:
            _fork_on_request(shell, confiner)
        finally:
            shutil.rmtree(Path(policy_path).parent, ignore_errors=True)
    else:
        _serve(shell, confiner, scratch, open(os.dup(0), "rb"), open(os.dup(1), "wb"))  # noqa: SIM115


def _warm_up() -> None:
    """Pay once for the imports and caches that a first figure needs."""
    figure, axes = plt.subplots(layout="constrained")
    axes.scatter(*np.random.default_rng(0).random((2, 3)), label=r"$\hat y_0$")
    axes.semilogy([1e-6, 1e3])
    axes.legend()
    cropped_png(figure)
    plt.close(figure)
    gc.collect()
    gc.freeze()


def _fork_on_request(shell: Shell, confiner: Confiner) -> None:
    """Each request is a scratch folder and a socket. This ends when the grader does."""
    control = socket.socket(fileno=0)
    running: set[int] = set()
    while (request := socket.recv_fds(control, 4096, 1))[0]:
        scratch, (channel,), _, _ = request
        if (child := os.fork()) == 0:
            control.detach()
            os.setsid()
            _serve(shell, confiner, os.fsdecode(scratch), open(channel, "rb"), open(channel, "wb"))  # noqa: SIM115
        os.close(channel)
        running = {child} | {pid for pid in running if os.waitpid(pid, os.WNOHANG)[0] == 0}


def _serve(
    shell: Shell, confiner: Confiner, scratch: str, requests: IO[bytes], replies: IO[bytes]
) -> NoReturn:
    try:
        nowhere = os.open(os.devnull, os.O_RDWR)
        for standard in (0, 1, 2):
            os.dup2(nowhere, standard)
        move_into(scratch)
        interpreter = Interpreter(shell, confiner.policy, requests, replies)
        failure = confiner.confine(scratch)
        interpreter.send(Started(os.getpid(), failure))
        if not failure:
            interpreter.serve()
    finally:
        os._exit(0)
