"""In a browser, NumPy's integers have 32 bits by default. The grader's have 64.

So that a tick means the same in both, a function is checked with an `np` that makes 64-bit arrays.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from types import ModuleType
from typing import Any

import numpy as np

ARE_NARROW = np.dtype(int).itemsize < 8
MAKERS = ["arange", "array", "asarray", "empty", "eye", "full", "ones", "zeros"]


def _widened(make: Callable[..., np.ndarray]) -> Callable[..., np.ndarray]:
    @wraps(make)
    def make_wide(*arguments: Any, **options: Any) -> np.ndarray:
        if options.get("dtype") is int:
            options["dtype"] = np.int64
        array = make(*arguments, **options)
        is_by_default = array.dtype == np.int32 and options.get("dtype") is None
        return array.astype(np.int64) if is_by_default else array

    return make_wide


_WIDE_NUMPY = ModuleType("numpy")
vars(_WIDE_NUMPY).update(vars(np) | {name: _widened(getattr(np, name)) for name in MAKERS})


@contextmanager
def wide_integers(function: Callable[..., Any]) -> Iterator[None]:
    """For the time being, give the function's notebook that `np`. NumPy itself stays as it is."""
    notebook = getattr(function, "__globals__", {}) if ARE_NARROW else {}
    names = [name for name, value in notebook.items() if value is np]
    notebook.update(dict.fromkeys(names, _WIDE_NUMPY))
    try:
        yield
    finally:
        notebook.update(dict.fromkeys(names, np))


def with_narrow_inputs(function: Callable[..., Any]) -> Callable[..., Any]:
    """For a second try: in a browser, some NumPy functions refuse 64-bit counts and positions."""

    def call_narrow(*arguments: Any) -> Any:
        narrow = [each.astype(int) if _fits(each) else each for each in arguments]
        result = function(*narrow)
        for given, used in zip(arguments, narrow, strict=True):
            if given is not used:
                given[...] = used  # so that a change to an input is still noticed
        return result

    return call_narrow


def _fits(value: Any) -> bool:
    is_wide = isinstance(value, np.ndarray) and value.dtype == np.int64
    return is_wide and bool((abs(value) < 2**31).all())
