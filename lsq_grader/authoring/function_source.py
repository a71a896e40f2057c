"""Write a function or a class from the reference package as the text of a notebook cell."""

import ast
import dis
import inspect
import linecache
import textwrap
from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache
from types import CodeType
from typing import Any

from lsq_grader.authoring.records import Function
from lsq_grader.core.errors import CourseError
from lsq_grader.core.statements import imported_name, imports_in, top_level
from lsq_kit.calling import own_functions


def cell_source(
    function: Function, *, name: str = "", available: Collection[str] = (), marked: bool = False
) -> str:
    """The definition without decorators, with its helpers and constants moved inside it.

    The notebook defines the names in `available` itself. If `marked`, nbgrader's solution
    markers enclose everything after the docstring of the function, or of each method.
    """
    function = inspect.unwrap(function)
    lines, node, bodies = _read(function)
    seen = {*available, function.__name__}
    above = "".join(_definitions(_names_in_head(node), function, seen, is_shown=marked))
    for method, code in reversed(bodies):
        first = method.body[0]
        start = first.end_lineno if ast.get_docstring(method) else first.lineno - 1
        helpers = "".join(_definitions(_global_names(code), function, set(seen)))
        indent = " " * first.col_offset
        body = textwrap.indent(helpers.replace("\n\n\n", "\n\n"), indent)
        body += "".join(lines[start : method.end_lineno])
        if marked:
            body = f"{indent}### BEGIN SOLUTION\n{body}{indent}### END SOLUTION\n"
        lines[start : method.end_lineno] = [body]
    text = "".join(lines[node.lineno - 1 :])
    text = text.replace(f" {function.__name__}", f" {name or function.__name__}", 1)
    return f"{above}\n\n{text}".strip()


@lru_cache(maxsize=16)
def solutions_source(*solutions: Function) -> str:
    """A lab's solutions as one cell."""
    names = [solution.__name__ for solution in solutions]
    sources = [cell_source(solution, available=names) for solution in solutions]
    return "\n".join(["import numpy as np", *sources])


def _read(function: Any) -> tuple[list[str], Any, list[tuple[ast.FunctionDef, CodeType]]]:
    """Its lines and their tree, and the function or each method with its code."""
    own = {each.__name__: each.__code__ for each in map(inspect.unwrap, own_functions(function))}
    if isinstance(function, type):
        # `inspect` finds a class through its module, which is no longer loaded.
        lines, statements = _module_of(function)
        nodes = [each for each in statements if getattr(each, "name", "") == function.__name__]
    else:
        source = textwrap.dedent(inspect.getsource(function))
        lines, nodes = source.splitlines(keepends=True), top_level(source)
    parts = nodes[-1].body if nodes and isinstance(nodes[-1], ast.ClassDef) else nodes
    methods = [each for each in parts if isinstance(each, ast.FunctionDef)]
    if not methods or any(m.body[0].lineno == m.lineno or m.name not in own for m in methods):
        raise CourseError(f"Write {function.__name__} with plain defs, each body below its head.")
    bodies = [(method, own[method.name]) for method in methods]
    return lines[: nodes[-1].end_lineno], nodes[-1], bodies


def _definitions(
    names: Iterable[str], function: Any, seen: set[str], *, is_shown: bool = False
) -> Iterator[str]:
    """Source for each of these names that `seen` lacks, and the module of `function` has."""
    for name in names:
        if name in seen or name == "np" or name not in _globals(function):
            continue
        seen.add(name)
        value = _globals(function)[name]
        is_definition = inspect.isfunction(value) or isinstance(value, type)
        if is_definition and _package(value) == _package(function) and not is_shown:
            helper = inspect.unwrap(value)
            lines, node, bodies = _read(helper)
            inner = [each for _, code in bodies for each in _global_names(code)]
            yield from _definitions([*_names_in_head(node), *inner], helper, seen)
            yield "\n" + "".join(lines[node.lineno - 1 :]) + "\n"
        elif isinstance(value, int | float | str | tuple | list | dict | None):
            yield f"{name} = {value!r}\n"
        elif imports := "".join(_imports(name, function)):
            yield imports
        else:
            raise CourseError(
                f"{function.__name__} names {name}, which cannot be copied into its cell. "
                "Make that inside the function, or pass it in as an input."
            )


def _imports(name: str, function: Any) -> Iterator[str]:
    """As its module has them, unless they are from the package that students do not get."""
    for dots, module, alias in imports_in(_module_of(function)[1]):
        is_own = dots or (module or alias.name).partition(".")[0] == _package(function)
        if name == imported_name(alias) and not is_own:
            start = f"from {module} " if module else ""
            yield f"{start}import {ast.unparse(alias)}\n"


def _names_in_head(node: ast.AST) -> Iterator[str]:
    """Those that a definition needs at once: in annotations, defaults and base classes."""
    if isinstance(node, ast.Name):
        yield node.id
    skipped = [*getattr(node, "decorator_list", [])]
    skipped += node.body if isinstance(node, ast.FunctionDef) else []
    for child in ast.iter_child_nodes(node):
        if child not in skipped:
            yield from _names_in_head(child)


def _globals(function: Any) -> dict[str, Any]:
    return next((inspect.unwrap(each).__globals__ for each in own_functions(function)), {})


def _module_of(function: Any) -> tuple[list[str], list[Any]]:
    lines = linecache.getlines(_globals(function).get("__file__", ""))
    return lines, top_level("".join(lines))


def _package(function: Any) -> str:
    return function.__module__.partition(".")[0]


def _global_names(code: CodeType) -> Iterator[str]:
    for instruction in dis.get_instructions(code):
        if instruction.opname == "LOAD_GLOBAL":
            yield instruction.argval
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _global_names(constant)
