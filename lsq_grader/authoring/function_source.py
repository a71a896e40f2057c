"""Write a function from the reference package as the text of a notebook cell."""

import ast
import dis
import inspect
import textwrap
from collections.abc import Collection, Iterator
from types import CodeType

from lsq_grader.authoring.records import Function
from lsq_grader.core.statements import parse


def cell_source(
    function: Function, *, name: str = "", available: Collection[str] = (), marked: bool = False
) -> str:
    """The definition without decorators, with its helpers and constants moved inside it.

    The notebook defines the names in `available` itself. If `marked`, nbgrader's solution
    markers enclose everything after the docstring.
    """
    function = inspect.unwrap(function)
    head, body = _head_and_body(function)
    head = head.replace(f"def {function.__name__}(", f"def {name or function.__name__}(", 1)
    helpers = "".join(_helpers(function, {*available, function.__name__}))
    body = textwrap.indent(helpers.replace("\n\n\n", "\n\n"), "    ") + body
    if marked:
        body = f"    ### BEGIN SOLUTION\n{body}    ### END SOLUTION\n"
    return (head + body).rstrip()


def _head_and_body(function: Function) -> tuple[str, str]:
    """The signature with the docstring, and the rest."""
    source = textwrap.dedent(inspect.getsource(function))
    tree = parse(source)
    node = tree.body[0] if tree else None
    assert isinstance(node, ast.FunctionDef)
    first_statement = node.body[0]
    has_docstring = bool(ast.get_docstring(node))
    head_end = first_statement.end_lineno if has_docstring else first_statement.lineno - 1
    lines = source.splitlines(keepends=True)
    return "".join(lines[node.lineno - 1 : head_end]), "".join(lines[head_end:])


def _helpers(function: Function, seen: set[str]) -> Iterator[str]:
    """Source for each function, module and constant that `function` names and `seen` lacks."""
    for name in _global_names(function.__code__):
        if name in seen or name not in function.__globals__:
            continue
        seen.add(name)
        value = function.__globals__[name]
        is_own_function = inspect.isfunction(value) and _package(value) == _package(function)
        if is_own_function:
            helper = inspect.unwrap(value)
            yield from _helpers(helper, seen)
            yield "\n" + "".join(_head_and_body(helper)) + "\n"
        elif inspect.ismodule(value) and name != "np":
            alias = "" if value.__name__ == name else f" as {name}"
            yield f"import {value.__name__}{alias}\n"
        elif isinstance(value, int | float | str | tuple | list | dict):
            yield f"{name} = {value!r}\n"


def _package(function: Function) -> str:
    return function.__module__.partition(".")[0]


def _global_names(code: CodeType) -> Iterator[str]:
    for instruction in dis.get_instructions(code):
        if instruction.opname == "LOAD_GLOBAL":
            yield instruction.argval
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _global_names(constant)
