"""Call a student's function once, and note everything that happened."""

import dis
import inspect
import json
import sys
import traceback
import warnings
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from types import CodeType, FrameType, SimpleNamespace
from typing import Any

import numpy as np

from lsq_kit.plain import NotPlain, decode, encode

# Watching slows Python down. After this many events, we only read which packages the code names.
WATCHED_EVENTS = 10_000
WATCHED_DEPTH = 100  # watching an endless recursion can crash Python in a browser


@dataclass(frozen=True)
class Outcome:
    """What one call did."""

    value: Any = None
    error: str = ""  # the name of the exception's class
    detail: str = ""  # the exception's message, and the line that raised it
    not_plain: str = ""  # what was returned, if it was not numbers or text
    forbidden: str = ""  # the off-limits name that was called
    changed_input: bool = False

    @property
    def attempted(self) -> bool:
        return self.error != "NotImplementedError"

    def to_plain(self) -> dict[str, Any]:
        fields = {name: field for name, field in vars(self).items() if name != "value" and field}
        return fields | {"value": encode(self.value)}

    @classmethod
    def from_plain(cls, data: dict[str, Any]) -> "Outcome":
        return cls(
            value=decode(data.get("value")),
            error=str(data.get("error", ""))[:80],
            detail=str(data.get("detail", ""))[:600],
            not_plain=str(data.get("not_plain", ""))[:80],
            forbidden=str(data.get("forbidden", ""))[:80],
            changed_input=bool(data.get("changed_input")),
        )


def as_function(answer: Callable[..., Any]) -> Callable[..., Any]:
    """A class is tried as `Model(*settings)`, then `fit(X, y)`, then `predict(X_new)`."""
    if not isinstance(answer, type):
        return answer

    def fit_and_predict(*inputs: Any) -> Any:
        *settings, X, y, X_new = inputs
        model = answer(*settings)
        model.fit(X, y)
        return model.predict(X_new)

    vars(fit_and_predict)["model_class"] = answer
    fit_and_predict.__module__ = answer.__module__
    return fit_and_predict


def input_names(answer: Callable[..., Any], count: int) -> list[str]:
    """What to call the inputs of a case that has so many."""
    names = list(inspect.signature(answer).parameters)
    if isinstance(answer, type):
        return [*(names + ["setting"] * count)[: count - 3], "X", "y", "X_new"]
    return names[:count]


def own_functions(answer: Any) -> list[Any]:
    """A function itself, or the methods that a class defines."""
    answer = getattr(answer, "model_class", answer)
    parts = vars(answer).values() if isinstance(answer, type) else [answer]
    # A property and a static method each wrap a function.
    inner = [getattr(each, "fget", getattr(each, "__func__", each)) for each in parts]
    return [each for each in inner if hasattr(each, "__globals__")]


def call(function: Callable[..., Any], inputs: Any, forbidden: Collection[str] = ()) -> Outcome:
    """Call `function` on a fresh copy of the encoded `inputs`.

    `forbidden` names functions of NumPy or SciPy, as in "polyfit", and packages, as in "scipy.*".
    """
    function, arguments = as_function(function), decode(inputs, trusted=True)
    called: list[str] = []
    try:
        with (
            warnings.catch_warnings(action="ignore"),
            np.errstate(all="ignore"),
            _watch_for(forbidden, called, function),
        ):
            value = function(*arguments)
    except (Exception, SystemExit) as error:
        if not called:
            return Outcome(error=type(error).__name__, detail=_describe(error, function))
    if called:
        return Outcome(forbidden=called[0])
    try:
        after = json.dumps(encode(arguments))
        # Another version of pandas may have other names for the same types.
        changed = after != json.dumps(inputs) and after != json.dumps(
            encode(decode(inputs, trusted=True))
        )
    except NotPlain:
        changed = True
    try:
        return Outcome(value=decode(encode(value)), changed_input=changed)
    except NotPlain as error:
        return Outcome(not_plain=str(error))


@contextmanager
def _watch_for(forbidden: Collection[str], called: list[str], function: Any) -> Iterator[None]:
    """Stop at the first use of a package, or of a NumPy or SciPy function, named in `forbidden`."""
    remaining, depth = WATCHED_EVENTS, 0
    packages = {name.removesuffix(".*") for name in forbidden if name.endswith(".*")}
    forbidden = {name.removesuffix(".*") for name in forbidden}

    def watch(frame: FrameType, event: str, _: Any) -> None:
        nonlocal remaining, depth
        depth += (event == "call") - (event == "return")
        remaining = remaining - 1 if depth < WATCHED_DEPTH else 0
        if remaining == 0:
            sys.setprofile(None)
        if event != "call":
            return
        package = str(frame.f_globals.get("__name__")).partition(".")[0]
        in_library = package in ("numpy", "scipy") and package not in forbidden
        name = frame.f_code.co_name if in_library else package
        if name in forbidden:
            called.append(name)
            raise RuntimeError(f"{name} is off limits in this exercise")

    def on_import(name: str, *_: Any) -> None:
        if name in forbidden:
            sys.setprofile(watch)

    # A package cannot be called before it is imported, so until then there is nothing to watch.
    if any(name in sys.modules or name not in packages for name in forbidden):
        sys.setprofile(watch)
    finder = SimpleNamespace(find_spec=on_import)
    # A new list each time, because another thread may be partway through the old one.
    sys.meta_path = [finder, *sys.meta_path]
    try:
        yield
    finally:
        if sys.getprofile() is watch:
            sys.setprofile(None)
        sys.meta_path = [each for each in sys.meta_path if each is not finder]
        if remaining <= 0:
            called += sorted(_packages_in(function) & {*forbidden})


def _packages_in(function: Any) -> set[str]:
    """The packages that a function and its helpers import, or take something from."""
    own = own_functions(function)
    notebook = own[0].__globals__ if own else {}
    codes, packages = [each.__code__ for each in own], set()
    for code in codes:
        steps = dis.get_instructions(code)
        names = [step.argval for step in steps if step.opname in ("LOAD_GLOBAL", "IMPORT_NAME")]
        values = [notebook[name] for name in names if name in notebook]
        helpers = [each.__code__ for each in values if getattr(each, "__globals__", 0) is notebook]
        inner = [each for each in code.co_consts if isinstance(each, CodeType)]
        codes += {*helpers, *inner} - {*codes}
        modules = [getattr(each, "__module__", getattr(each, "__name__", "")) for each in values]
        packages |= {str(name).partition(".")[0] for name in [*modules, *names]}
    return packages & sys.modules.keys()


def _describe(error: BaseException, function: Callable[..., Any]) -> str:
    """The error's message, and the last line of the student's own code that led to it."""
    own_module = getattr(function, "__module__", None)
    frames = traceback.walk_tb(error.__traceback__)
    own = [(frame, line) for frame, line in frames if frame.f_globals.get("__name__") == own_module]
    source = traceback.StackSummary.extract(iter(own[-1:]))[0].line if own else ""
    return str(error)[:400] + (f"\nin the line: {source}" if source else "")
