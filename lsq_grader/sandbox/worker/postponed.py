"""Note a provided cell's calls such as `plt.plot(x, y)`, and make them only when they are needed.

Building a figure takes longer than most cells compute. If the grader knows the picture that these
calls give, they are never made. Any other use of pyplot makes them first, in their order. If one
fails then, the error comes too late, so the grader runs the cell again with nothing postponed.
"""

import ast
import builtins
import functools
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

import matplotlib.pyplot as plt
import numpy as np
from matplotlib import rcParams

_POSTPONE = "__lsq_postpone__"
# These change nothing but the current figure. The first kind only place their arguments on it, so
# that nearly the same numbers give nearly the same picture. Others may print a number.
_PLACING = ["plot", "scatter", "bar", "errorbar", "fill_between", "vlines", "hlines"]
_PLACING += ["axhline", "axvline", "semilogx", "semilogy", "loglog"]
_OTHERS = ["text", "title", "xlabel", "ylabel", "legend", "grid", "axis", "xlim", "ylim"]
_OTHERS += ["xticks", "yticks", "xscale", "yscale", "minorticks_off"]
_DRAWING = {name: getattr(plt, name) for name in [*_PLACING, *_OTHERS]}
# All the rest of pyplot reaches a figure through these.
_WAYS_TO_A_FIGURE = ("gcf", "figure", "close", "get_fignums")


class PlotCall(NamedTuple):
    name: str
    arguments: tuple[Any, ...]
    keywords: dict[str, Any]

    @property
    def places_its_arguments(self) -> bool:
        return self.name in _PLACING


class Postponed:
    def __init__(self) -> None:
        self.is_on = self.has_failed = False
        self._calls: list[PlotCall] = []
        self._style: dict[Any, Any] = {}  # as it was at those calls
        self._open_figures = plt.get_fignums

    def install(self) -> None:
        setattr(builtins, _POSTPONE, self._postpone)
        for name in _WAYS_TO_A_FIGURE:
            setattr(plt, name, self._after_catching_up(getattr(plt, name)))

    @property
    def calls(self) -> list[PlotCall]:
        if self._calls and self._style != current_style():
            self._catch_up()
        return self._calls

    def forget(self) -> None:
        self._calls = []

    def _postpone(self, function: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> None:
        name, calls = getattr(function, "__name__", ""), self.calls
        if self.is_on and function is _DRAWING.get(name) and not self._open_figures():
            with suppress(TypeError):
                copies = {key: _copy(value) for key, value in keywords.items()}
                calls.append(PlotCall(name, _copy(arguments), copies))
                self._style = current_style()
                return
        function(*arguments, **keywords)

    def _catch_up(self) -> None:
        calls, self._calls = self._calls, []
        now = current_style()
        with plt.rc_context({name: old for name, old in self._style.items() if now[name] != old}):
            try:
                for name, arguments, keywords in calls:
                    _DRAWING[name](*arguments, **keywords)
            except Exception:
                self.has_failed = True
                raise

    def _after_catching_up(self, function: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(function)
        def wrapped(*arguments: Any, **keywords: Any) -> Any:
            if self._calls:
                self._catch_up()
            return function(*arguments, **keywords)

        return wrapped


def current_style() -> dict[Any, Any]:
    return dict(dict.items(rcParams))  # its own `items` is far slower


def _copy(value: Any) -> Any:
    """Of plain data, which the cell may change before the call is made. Else raises TypeError."""
    if type(value) in (list, tuple):
        return type(value)(map(_copy, value))
    if type(value) is np.ndarray and value.dtype.kind in "biufU":
        return value.copy()
    if value is None or isinstance(value, str | int | float | range | np.integer):
        return value
    raise TypeError


def postpone_in(statements: list[ast.stmt]) -> None:
    """Rewrite the calls whose results are unused."""
    for statement in statements:
        match statement:
            case ast.If() | ast.For() | ast.While():
                postpone_in([*statement.body, *statement.orelse])
            case ast.Expr(ast.Call(ast.Attribute(ast.Name(), name)) as call) if name in _DRAWING:
                call.args.insert(0, call.func)
                call.func = ast.copy_location(ast.Name(_POSTPONE, ast.Load()), call.func)
