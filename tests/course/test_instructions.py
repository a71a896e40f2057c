"""Code that the prose quotes works when a student types it into that notebook."""

import ast
import builtins
import re
from contextlib import suppress
from functools import reduce

import nbformat
import numpy as np
import pytest
from classroom import ROOT

NOTEBOOKS = sorted([*ROOT.glob("course/lectures/*.ipynb"), *ROOT.glob("release/*/*.ipynb")])
NOTEBOOKS += sorted(ROOT.glob("course/*.ipynb"))
# It quotes the notation of workings, which are read by a parser and are never run as Python.
NOTEBOOKS.remove(ROOT / "release" / "derivations" / "derivations.ipynb")


def bound_names(code):
    for node in ast.walk(ast.parse(code)):
        match node:
            case ast.Name(id=name, ctx=ast.Store()) | ast.arg(arg=name):
                yield name
            case ast.FunctionDef(name=name):
                yield name
            case ast.alias():
                yield node.asname or node.name.split(".")[0]


def quoted_code(prose):
    for text in re.findall(r"`([^`\n]+)`", prose):
        with suppress(SyntaxError):
            yield text, ast.parse(text)


def try_quoted_code(prose, code):
    """Run what brings its own import. Of the rest, look up every function that is called."""
    known = {*bound_names(code), *dir(builtins)}
    for text, tree in quoted_code(prose):
        if tree.body and isinstance(tree.body[0], ast.Import | ast.ImportFrom):
            exec(text, {})
            continue
        called = [ast.unparse(node.func) for node in ast.walk(tree) if isinstance(node, ast.Call)]
        for name in filter(re.compile(r"[\w.]+").fullmatch, called):
            first, *attributes = name.split(".")
            if first == "np":
                reduce(getattr, attributes, np)
            elif first not in known:
                raise NameError(f"`{text}` needs {first}, which the notebook does not define")


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_quoted_code_works_as_typed(path):
    cells = nbformat.read(path, 4).cells
    prose, code = (
        "\n".join(cell.source for cell in cells if cell.cell_type == kind)
        for kind in ("markdown", "code")
    )
    try_quoted_code(prose, code)


@pytest.mark.parametrize(
    ("prose", "error"),
    [
        ('Run `lsq_kit.describe("engel")`.', NameError),
        ('Run `describe("engel")`.', NameError),
        ('Run `from lsq_kit import describe; describe("angel")`.', ValueError),
        ("Use `np.linalg.least_squares(X, y)`.", AttributeError),
    ],
)
def test_a_faulty_instruction_is_noticed(prose, error):
    with pytest.raises(error):
        try_quoted_code(prose, "import numpy as np\nfrom lsq_kit import load")
