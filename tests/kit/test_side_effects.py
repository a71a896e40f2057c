"""The search for a slip runs a function a thousand times, so it must never repeat a side effect."""

import sys
from pathlib import Path

import numpy as np
import pytest

from lsq_kit import check
from lsq_kit.diagnosis.slips import Slip
from lsq_kit.selfcheck import CheckFailed
from tools.diagnoses import run_cell

LAB = Path(__file__).parents[2] / "release" / "lab01_simple_regression"
ANSWER = """
def sum_of_squares(x, y, theta0, theta1{}):
    {}
    return np.sum((y - theta0 - theta1 * y) ** 2)
"""
SAVES = "np.savez_compressed('out', x)"


@pytest.fixture
def checked(tmp_path, monkeypatch):
    """The slips that are named. Only the search can find that a variable is the wrong one."""
    (tmp_path / "checks.json").write_bytes((LAB / "checks.json").read_bytes())
    monkeypatch.chdir(tmp_path)

    def checked(before, line, parameter=""):
        notebook = {"np": np, "__name__": "notebook"}
        run_cell(before + ANSWER.format(parameter, line), notebook)
        with pytest.raises(CheckFailed) as failure:
            check(notebook["sum_of_squares"])
        return [each.slip for each in failure.value.findings]

    return checked


@pytest.mark.parametrize(
    ("before", "line", "parameter"),
    [
        ("", SAVES, ""),
        ("", "x.tofile('out')", ""),
        ("", "x.dump('out')", ""),
        ("", "getattr(np, 'save')('out', x)", ""),
        ("", "np.lib.format.open_memmap('out', 'w+', shape=(1,))", ""),
        ("", "from numpy import savez_compressed as sum_; sum_('out', x)", ""),
        ("", "import math, os; os.remove('out') if False else 0", ""),
        ("", "np.linalg.solve = np.linalg.solve", ""),
        ("from numpy import savez_compressed as mean", "mean('out', x)", ""),
        ("from scipy import io", "io.savemat('out', {'x': x})", ""),
        ("from functools import partial\nkeep = partial(np.save, 'out')", "keep(x)", ""),
        ("keep = np.vectorize(lambda v: np.save('out', v) or 0)", "keep(x)", ""),
        ("tools = {'keep': [np.save]}", "tools['keep'][0]('out', x)", ""),
        ("tools = np.array([np.save])", "tools[0]('out', x)", ""),
        ("", "keep('out', x)", ", keep=np.savez_compressed"),
        (f"def keep(x):\n    {SAVES}", "keep(x)", ""),
        (f"def keep(x):\n    {SAVES}", "list(map(keep, [x]))", ""),
        (f"keep = lambda x: {SAVES}", "keep(x)", ""),
        ("log = []\nnote = log.append", "note(x)", ""),
        ("draw = np.random.default_rng(0).random", "draw()", ""),
        ("numbers = (n for n in range(9999))", "next(numbers)", ""),
        ("import itertools\nnumbers = itertools.count()", "next(numbers)", ""),
        ("disk = [np.memmap('out', mode='w+', shape=1)]", "disk[0][0] += 1", ""),
        ("import sys", "print(x, file=sys.stderr)", ""),
    ],
)
def test_code_that_may_have_an_effect_is_not_searched(
    checked, monkeypatch, before, line, parameter
):
    experiments = []
    monkeypatch.setattr(sys, "settrace", experiments.append)  # each experiment begins with it
    assert Slip.VARIABLE not in checked(before, line, parameter)
    assert not experiments


@pytest.mark.parametrize(
    ("before", "line"),
    [
        ("import numpy.linalg as la", "la.norm(theta0)"),
        ("from numpy.linalg import norm as length", "length(theta0)"),
        ("", "from scipy.special import expit; import math; expit(math.pi)"),
        ("seen = {'all': []}", "seen['all'].append(theta0)"),
        ("from collections.abc import Callable\ndef twice(f: Callable):\n    return 2", "twice(0)"),
    ],
)
def test_code_that_only_computes_is_searched(checked, before, line):
    assert checked(before, line) == [Slip.VARIABLE]
