"""Code as its author wrote it, in a form that is the same on every computer and in every Python."""

import ast
from collections.abc import Collection, Iterator
from functools import cache
from pathlib import Path

from lsq_grader.core.statements import global_names, imported_name, imports_in, top_level


def outline(node: object, remarks: Collection[object] = ()) -> object:
    """The syntax without docstrings, hints or these remarks. `ast.dump` differs between Pythons."""
    match node:
        case ast.Expr(value=ast.Constant()) | ast.keyword(arg="hints"):
            return None
        case ast.Constant(value=value):
            return None if value in remarks else ascii(value)
        case ast.JoinedStr(values=values):  # Pythons cut an f-string's text in different places
            pieces = (str(v.value) if isinstance(v, ast.Constant) else [v] for v in values)
            return outline([each for piece in pieces for each in piece])
        case ast.AST():
            fields = {name: outline(value, remarks) for name, value in ast.iter_fields(node)}
            return type(node).__name__, {name: value for name, value in fields.items() if value}
        case list():
            return [each for item in node if (each := outline(item, remarks))]
    return node


def code_behind(module: Path, top: Path, own: Collection[str]) -> list[ast.stmt]:
    """A module's statements, and just those that it needs of the `own` packages in `top`."""
    statements, setters = cache(_statements), cache(lambda path: _setters(statements(path)))
    found = [(module, each) for each in statements(module)]
    for path, statement in found:
        wanted = [] if path == module else [(path, name) for name in _reads(statement)]
        for source, name in _imported(statement, path, top):
            if source.relative_to(top).parts[0].removesuffix(".py") not in own:
                continue
            wanted.append((source, name))
            if name == "*":  # any name or attribute that the importer mentions may be meant
                nodes = (node for each in statements(path) for node in ast.walk(each))
                names = {getattr(node, "attr", getattr(node, "id", "")) for node in nodes}
                wanted += [(source, each) for each in names]
        for source, name in wanted:
            needed = setters(source).get(name) or setters(source).get("*", [])
            found += [(source, each) for each in needed if (source, each) not in found]
    found.sort(key=lambda pair: (pair[0].parts, statements(pair[0]).index(pair[1])))
    return [statement for _, statement in found]


def _statements(path: Path) -> list[ast.stmt]:
    """With an import of its own for each imported name."""
    statements: list[ast.stmt] = []
    for each in top_level(path.read_bytes()):
        if isinstance(each, ast.ImportFrom):
            statements += [ast.ImportFrom(each.module, [name], each.level) for name in each.names]
        else:
            statements.append(each)
    return statements


def _setters(statements: list[ast.stmt]) -> dict[str, list[ast.stmt]]:
    """Any line that reads a variable may change it: it could be a list, or a random generator."""
    setters: dict[str, list[ast.stmt]] = {}
    variables: set[str] = set()
    for statement in statements:
        match statement:
            case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
                names = {name}
            case ast.Import(names=aliases) | ast.ImportFrom(names=aliases):
                names = set(map(imported_name, aliases))
            case _:
                stored = global_names(ast.unparse(statement))[1]
                variables |= stored
                names = stored | (_reads(statement) & variables)
        for name in names:
            setters.setdefault(name, []).append(statement)
    return setters


def _reads(statement: ast.stmt) -> set[str]:
    return global_names(ast.unparse(statement))[0]


def _imported(statement: ast.stmt, path: Path, top: Path) -> Iterator[tuple[Path, str]]:
    """Each module that the statement imports from, with the name that it takes, or "*"."""
    for dots, module, alias in imports_in(ast.walk(statement)):
        base = (path.parents[dots - 1] if dots else top).joinpath(*module.split("."))
        for stem, name in [(base, alias.name), (base.joinpath(*alias.name.split(".")), "*")]:
            files = (Path(f"{stem}.py"), stem / "__init__.py")
            yield from ((file, name) for file in files if top in file.parents and file.is_file())
