"""Read a student's code for what is nearly always a slip."""

import ast
import inspect
import linecache
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from tokenize import TokenError
from types import CodeType, FunctionType
from typing import Any

import numpy as np

from lsq_kit.diagnosis.slips import Finding, Slip

# These return something new, and leave their argument as it was.
NOT_IN_PLACE = ("np.append", "np.delete", "np.insert", "stack", ".astype", ".reshape", ".copy")
ERRORS = ("ValueError", "RuntimeError")


@dataclass(frozen=True)
class Definition:
    """A function of the notebook, with its text."""

    function: FunctionType
    tree: ast.FunctionDef
    lines: list[str]  # of its cell

    def line(self, node: Any) -> str:
        """As typed, with the lines that continue it, but without a block below it."""
        last = node.lineno if hasattr(node, "body") else node.end_lineno
        return " ".join(line.strip() for line in self.lines[node.lineno - 1 : last])

    @property
    def outside_names(self) -> list[ast.Name]:
        """Where it reads a name that it does not set itself."""
        own = _local_names(self.function.__code__)
        names = [node for node in ast.walk(self.tree) if isinstance(node, ast.Name)]
        return [node for node in names if node.id not in own]


def _local_names(code: CodeType) -> set[str]:
    inner = [each for each in code.co_consts if isinstance(each, CodeType)]
    return {*code.co_varnames, *code.co_cellvars}.union(*map(_local_names, inner))


def names_in(code: CodeType) -> set[str]:
    """The outside names that the code uses, also within comprehensions and inner functions."""
    inner = [each for each in code.co_consts if isinstance(each, CodeType)]
    return set(code.co_names).union(*map(names_in, inner))


def definitions(functions: Mapping[str, Callable[..., Any]]) -> dict[str, Definition]:
    """The functions, and then all of the notebook's that they call, as far as there is text."""
    found: dict[str, Definition] = {}
    waiting = list(functions.items())
    for called, each in waiting:
        if called not in found and (definition := _read(each)):
            found[called] = definition
            notebook = each.__globals__
            for node in definition.outside_names:
                if getattr(notebook.get(node.id), "__globals__", None) is notebook:
                    waiting.append((node.id, notebook[node.id]))
    return found


def _read(function: Any) -> Definition | None:
    if not isinstance(function, FunctionType):
        return None
    first = function.__code__.co_firstlineno
    lines = linecache.getlines(function.__code__.co_filename)
    try:
        text = "\n" * (first - 1) + "".join(inspect.getblock(lines[first - 1 :]))
        tree: Any = ast.parse(text).body[0]
    except (SyntaxError, IndexError, TokenError):
        return None
    is_plain = isinstance(tree, ast.FunctionDef) and not tree.decorator_list
    return Definition(function, tree, lines) if is_plain else None


def leftover_raise(definition: Definition) -> bool:
    """Is the stub's `raise` the only thing between the student and their code?"""
    body = definition.tree.body
    raises = [node for node in body if isinstance(node, ast.Raise)]
    is_stub = any("NotImplementedError" in ast.unparse(node) for node in raises)
    work = [
        node for node in body if node not in raises and not isinstance(node, ast.Expr | ast.Pass)
    ]
    return is_stub and bool(work)


def plain_slips(definition: Definition) -> Iterator[Finding]:
    """What explains a failure without further evidence."""
    notebook = definition.function.__globals__
    for name in definition.outside_names:
        if isinstance(value := notebook.get(name.id), np.ndarray) and value.size > 1:
            yield Finding(Slip.NOTEBOOK_VARIABLE, name.id, (definition.line(name),))
    for node in ast.walk(definition.tree):
        match node:
            case ast.For(body=body) | ast.While(body=body) if _always_returns(body):
                if not any(isinstance(each, ast.Continue) for each in ast.walk(node)):
                    yield Finding(Slip.RETURN_IN_LOOP, lines=(definition.line(body[-1]),))
            case ast.BinOp(_, ast.BitXor(), ast.Constant() | ast.BinOp()):
                yield Finding(Slip.CARET, lines=(definition.line(node),))
            case ast.BinOp(ast.Name() | ast.Constant(), ast.BitXor()):
                yield Finding(Slip.CARET, lines=(definition.line(node),))
            case ast.Return(ast.Call(ast.Name(error)) | ast.Name(error)) if error in ERRORS:
                yield Finding(Slip.ERROR_RETURNED, lines=(definition.line(node),))
            case ast.Expr(ast.Compare() | ast.BinOp()) if node is not definition.tree.body[-1]:
                yield Finding(Slip.DISCARDED, lines=(definition.line(node),))
            case ast.Expr(ast.Call(called)) if ast.unparse(called).endswith(NOT_IN_PLACE):
                yield Finding(Slip.DISCARDED, lines=(definition.line(node),))


def single_precision(definition: Definition) -> Iterator[Finding]:
    for node in ast.walk(definition.tree):
        match node:
            case ast.Attribute(_, "float32" | "single") | ast.Constant("float32"):
                yield Finding(Slip.SINGLE_PRECISION, lines=(definition.line(node),))


def _always_returns(body: list[ast.stmt]) -> bool:
    match body[-1:]:
        case [ast.If(_, then, otherwise)]:
            return _always_returns(then) and _always_returns(otherwise)
        case last:
            return any(isinstance(node, ast.Return) for node in last)


def second_names(definition: Definition) -> Iterator[Finding]:
    """`a = b` makes no copy, which matters if one of the two is then changed in place."""
    nodes = list(ast.walk(definition.tree))
    stored = [node for node in nodes if isinstance(getattr(node, "ctx", None), ast.Store)]
    bound = [node.id for node in stored if isinstance(node, ast.Name)]
    changed = {ast.unparse(node.value) for node in stored if isinstance(node, ast.Subscript)}
    for node in nodes:
        match node:
            case ast.Assign([ast.Name(new)], ast.Name(old)) if changed & {new, old}:
                if bound.count(new) == 1 and bound.count(old) <= 1:
                    yield Finding(Slip.SHARED_ARRAY, lines=(definition.line(node),))


def likely_slips(definition: Definition, needed: Collection[str]) -> Iterator[Finding]:
    """What is suspect, but can be harmless. `needed` names the arguments that it is given."""
    yield from second_names(definition)
    notebook = definition.function.__globals__
    for name in definition.outside_names:
        is_constant = name.id.isupper() and len(name.id) > 1
        if isinstance(notebook.get(name.id), int | np.integer) and not is_constant:
            yield Finding(Slip.NOTEBOOK_VARIABLE, name.id, (definition.line(name),))
    names = [node for node in ast.walk(definition.tree) if isinstance(node, ast.Name)]
    read = {node.id for node in names if isinstance(node.ctx, ast.Load)}
    yield from (Finding(Slip.UNUSED, name) for name in needed if name not in read)
