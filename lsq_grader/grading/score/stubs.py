"""Tell a stub from a solution. Many courses keep only stubs in `source/`."""

import ast
import re

from lsq_grader.core.statements import split_statements, top_level

_ASKS_FOR_CODE = re.compile(r"#.*\b(your (code|answer|solution)|todo|fixme)\b", re.IGNORECASE)
_PLACEHOLDERS = {"None", "...", "0", "0.0", "-1", "False", "''", "[]", "{}", "()", "NotImplemented"}


def is_stub(source: str) -> bool:
    """Is there a place in this code where the solution has yet to be written?"""
    if _ASKS_FOR_CODE.search(source):
        return True
    statements = [node for piece in split_statements(source) for node in top_level(piece)]
    nodes = [node for statement in statements for node in ast.walk(statement)]
    bodies = [node.body for node in nodes if isinstance(node, ast.FunctionDef)]
    rest = [node for node in statements if not isinstance(node, ast.Import | ast.ImportFrom)]
    only_imports = statements and not rest
    if not only_imports:
        bodies.append(rest)
    return any(_gives_up(body) or all(map(_is_placeholder, body)) for body in bodies)


def _gives_up(body: list[ast.stmt]) -> bool:
    return any(ast.unparse(node).startswith("raise NotImplementedError") for node in body)


def _is_placeholder(statement: ast.stmt) -> bool:
    match statement:
        case ast.Pass() | ast.Expr(value=ast.Constant()):
            return True
        case ast.Return(value=value) | ast.Assign(targets=[ast.Name()], value=value):
            return value is None or ast.unparse(value) in _PLACEHOLDERS
    return False
