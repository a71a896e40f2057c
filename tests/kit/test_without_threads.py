"""The kit's ways in a browser, as far as CPython can take them."""

import base64
import sys

import matplotlib.pyplot as plt
import numpy as np
import pytest

from lsq_kit import guard, integers, show
from lsq_kit.guard import TooLong, within

LOOPS = [
    "while True: pass",
    "while True:\n    try:\n        while True: np.ones(2)\n    except: pass",
    "def f(n): return n and f(n - 1) + f(n - 1)\nf(99)",
    "within(1000, lambda: [0 for _ in iter(int, 1)])",
]


@pytest.mark.skipif(sys.version_info < (3, 12), reason="needs sys.monitoring")
@pytest.mark.parametrize("loop", LOOPS)
def test_an_endless_loop_is_stopped_without_a_thread(monkeypatch, loop):
    monkeypatch.setattr(guard, "HAS_THREADS", False)
    monkeypatch.setattr(guard.threading, "Thread", None)
    with pytest.raises(TooLong):
        within(0.05, lambda: exec(loop, {"np": np, "within": within}))
    assert within(1000, lambda: sum(n for n in range(4))) == 6


def test_a_function_is_checked_with_wide_integers(monkeypatch):
    monkeypatch.setattr(integers, "ARE_NARROW", True)
    notebook = {"np": np, "years": np.array([1947], np.int32)}
    exec("def power(): return np.array(years) ** 4", notebook)
    with integers.wide_integers(notebook["power"]):
        assert notebook["power"]() == 1947**4
    assert notebook["np"] is np and notebook["power"]() < 0


def test_a_figure_is_sent_as_text(monkeypatch):
    sent = []
    monkeypatch.setattr("IPython.display.display", lambda data, **_: sent.append(data))
    plt.plot([0, 1])
    show("A line")
    assert base64.b64decode(sent[0]["image/png"].encode()).startswith(b"\x89PNG")
