"""Split a cell into top-level statements, so that one bad line does not cost the rest."""

import ast
import re
import symtable
import threading
import warnings
from collections.abc import Iterable, Iterator

_STARTS_A_BLOCK = re.compile(r"^(?![\s#)\]}]|$|(?:else|elif|except|finally)\b)", re.M)
# A decorator, or a long string with unindented lines, makes one statement of several blocks.
_MOST_BLOCKS = 30
# Before Python 3.11.8, parsing in two threads at once can raise SystemError.
_PARSER = threading.Lock()
# What the parser thinks of a student's escape sequences is of no interest to the instructor.
warnings.filterwarnings("ignore", module="<unknown>")


def parse(source: str | bytes) -> ast.Module | None:
    try:
        with _PARSER:
            return ast.parse(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def top_level(source: str | bytes) -> list[ast.stmt]:
    """Empty unless it is valid Python."""
    tree = parse(source)
    return tree.body if tree else []


def global_names(source: str) -> tuple[set[str], set[str]]:
    """The notebook's names that the code reads, in its functions too, and those that it sets."""
    try:
        top = symtable.symtable(source, "<unknown>", "exec")
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return set(), set()
    tables = [top]
    for table in tables:
        tables += table.get_children()
    symbols = [each for table in tables for each in table.get_symbols() if each.is_global()]
    return (
        {each.get_name() for each in symbols if each.is_referenced()},
        {each.get_name() for each in symbols if each.is_assigned() or each.is_imported()},
    )


def imports_in(nodes: Iterable[ast.AST]) -> Iterator[tuple[int, str, ast.alias]]:
    """The dots, the module and the name of each `from ..module import name` or `import name`."""
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from ((0, "", alias) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from ((node.level, node.module or "", alias) for alias in node.names)


def imported_name(alias: ast.alias) -> str:
    """The name that an import sets, which is `a` for `import a.b`."""
    return alias.asname or alias.name.partition(".")[0]


def split_statements(source: str) -> list[str]:
    """Pieces that join to `source`. A piece that is not valid Python stands alone."""
    if tree := parse(source):
        lines = source.split("\n")
        ends = [
            node.end_lineno
            for node, following in zip(tree.body, tree.body[1:], strict=False)
            if following.col_offset == 0
        ]
        *pieces, last = (
            "\n".join(lines[start:end])
            for start, end in zip([0, *ends], [*ends, None], strict=True)
        )
        return [piece + "\n" for piece in pieces] + [last]
    blocks = [block for block in _STARTS_A_BLOCK.split(source) if block]
    if len(blocks) > 2000:
        return blocks  # pasted data, which would take long to piece together
    pieces, start = [], 0
    while start < len(blocks):
        stops = range(start + 1, min(start + _MOST_BLOCKS, len(blocks)) + 1)
        stop = next((stop for stop in stops if parse("".join(blocks[start:stop]))), start + 1)
        pieces.append("".join(blocks[start:stop]))
        start = stop
    return pieces
