"""Small edits to a function's text, each of which would undo one kind of slip.

Nothing here knows any exercise. The text is as `ast.unparse` writes it: one statement to a line.
"""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, product
from typing import Any

from lsq_kit.diagnosis.slips import Slip

Change = tuple[Slip, str]

SYMBOLS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.FloorDiv: "//"}
SYMBOLS |= {ast.Pow: "**", ast.MatMult: "@", ast.Mod: "%", ast.BitAnd: "&", ast.BitOr: "|"}
MISTAKEN_FOR = {"+": "- *", "-": "+ /", "*": "/ +", "/": "* //", "//": "/ %", "**": "*"}
MISTAKEN_FOR |= {"@": "*", "%": "//", "&": "|", "|": "&"}
SIMILAR = [
    "sum mean",
    "mean median",
    "std var",
    "any all",
    "sin cos",
    "min max argmin argmax",
    "max maximum",
    "min minimum",
    "minimum maximum",
    "sort argsort",
    "log log10 log2 exp",
    "zeros ones eye empty",
    "zeros_like ones_like empty_like",
    "hstack vstack column_stack array",
    "dot outer multiply",
    "diag trace",
    "abs sign",
    "inv pinv",
    "floor ceil",
]
REDUCTIONS = {"sum", "mean", "std", "var", "min", "max", "ptp", "norm", "any", "all"}
WITH_AXIS = REDUCTIONS | {"argmin", "argmax", "argsort", "delete", "insert", "append"}
WITH_AXIS |= {"concatenate", "stack"}
OPTIONS = {"svd": ["full_matrices=False", "compute_uv=False"], "argsort": ["kind='stable'"]}
OPTIONS |= {"vectorize": ["otypes=[float]"], "vander": ["increasing=True"], "cov": ["ddof=0"]}
UNWRAPPED = dict.fromkeys(["sqrt", "square"], Slip.POWER) | {"abs": Slip.ABSOLUTE}
KEYWORDS = {"dtype": Slip.INTEGER_ARRAY, "ddof": Slip.DIVISOR, "axis": Slip.AXIS}
KEYWORDS |= {"keepdims": Slip.AXIS}
# What may be missing around any value.
WRAPPERS = {
    Slip.SIGN: ["-{}"],
    Slip.TRANSPOSE: ["{}.T"],
    Slip.CONDITION: ["~{}"],
    Slip.ABSOLUTE: ["abs({})"],
    Slip.POWER: ["{} ** 2", "{} ** 0.5"],
    Slip.FACTOR: ["2 * {}", "{} / 2"],
    Slip.SHAPE: ["{}[0]", "{}[:, None]", "_np.ravel({})", "_np.diag({})", "_np.array({})"],
    Slip.INDEX: ["{} + 1", "{} - 1", "{}[1:]", "{}[:, 1:]", "{}[:, :-1]"],
    Slip.MISSING: [
        "_np.sum({})",
        "_np.mean({})",
        "_np.max({})",
        "{0} - {0}.mean(axis=0)",
        "_np.log({})",
        "_np.exp({})",
        "_np.linalg.inv({})",
        "1 / {}",
        "1 - {}",
    ],
}


@dataclass(frozen=True)
class Edit:
    slip: Slip
    nodes: list[Any]  # several, where the same slip is repeated
    text: str  # what takes the place of each
    adds: bool = False  # it puts something in, where most edits alter what is there
    moved: Any = None  # the statement to point at, if the edit moves one

    @property
    def subject(self) -> str:
        """What it replaces, in the student's own words."""
        match self.nodes[0]:
            case ast.BinOp(op=op) if self.slip in (Slip.OPERATOR, Slip.ENTRYWISE):
                return SYMBOLS[type(op)]
            case ast.AugAssign(op=op):
                return SYMBOLS.get(type(op), "") + "="
            case ast.Assign():
                return "="
            case ast.Attribute(attr=name) if self.slip is Slip.FUNCTION:
                return name
        return _text(self.nodes[0])

    def apply(self, lines: list[bytes]) -> bytes:
        """Positions in a syntax tree count bytes, not characters."""
        lines = lines.copy()
        for node in sorted(self.nodes, key=lambda node: (-node.lineno, -node.col_offset)):
            before = lines[node.lineno - 1][: node.col_offset]
            after = lines[node.end_lineno - 1][node.end_col_offset :]
            text = self.text.replace("\n", "\n" + " " * node.col_offset)
            text = f"({text})" if isinstance(node, ast.expr) and not _is_index(node) else text
            lines[node.lineno - 1 : node.end_lineno] = [before + text.encode() + after]
        return b"\n".join(lines)


@dataclass(frozen=True)
class Vocabulary:
    """What an edit may put in, beside the function's own names."""

    sizes: list[str]  # of the inputs, such as `X.shape[0]`
    numbers: list[str]  # the arguments that are single numbers
    helpers: list[str]  # the earlier exercises


def edits_of(function: ast.FunctionDef, words: Vocabulary) -> Iterator[Edit]:
    nodes = [node for statement in function.body for node in ast.walk(statement)]
    stored = [node for node in nodes if isinstance(getattr(node, "ctx", None), ast.Store)]
    called = {node.func for node in nodes if isinstance(node, ast.Call)}
    # What is being filled is left alone: a list that is put into itself has no end.
    lists = {f.value for f in called if isinstance(f, ast.Attribute) and f.attr == "append"}
    filled = lists | {node.value for node in stored if isinstance(node, ast.Subscript)}
    own = [each.arg for each in function.args.args]
    own += [node.id for node in stored if isinstance(node, ast.Name)]
    names = [name for name in dict.fromkeys(own) if name not in map(_text, lists)]
    read = {node.id for node in nodes if isinstance(node, ast.Name) and node not in stored}
    factors = words.numbers + words.sizes[:1] + [name for name in names if name not in read]
    parts = [_text(n) for n in nodes if isinstance(n, ast.Subscript) and "shape" not in _text(n)]
    values = names + list(dict.fromkeys(parts))[:4]
    # An inner function's own arguments are no variables of the notebook, and no slip either.
    inner = {node.arg for node in nodes if isinstance(node, ast.arg)}.difference(own)
    arguments = {node for node in nodes if isinstance(node, ast.Name) and node.id in inner}
    not_values = {*stored, *called, *filled, *arguments}
    repeated = defaultdict(list)
    for node in nodes:
        if not hasattr(node, "lineno") or _text(node) in ("np", "np.linalg") or _is_builder(node):
            continue
        altered = [
            *_of_operators(node),
            *_of_calls(node),
            *_of_indices(node),
            *_of_statements(node),
        ]
        added: list[Change] = []
        if isinstance(node, ast.Assign | ast.Return) and node.value:
            altered += [*_swapped_names(node, names), *_left_as_it_was(node, names)]
            added += _whole_value(node, values)
        elif node in called:
            altered += _similar_functions(_text(node), words.helpers)
        elif isinstance(node, ast.expr) and node not in not_values and not _is_index(node):
            altered += _of_values(node, values, own, words.sizes)
            added += _additions(node, factors, names)
        for adds, changes in [(False, altered), (True, added)]:
            for slip, text in changes:
                yield Edit(slip, [node], text, adds)
                for line in (node.lineno, None):  # throughout its line, or the whole function
                    if line or not (adds and isinstance(node, ast.Name)):
                        repeated[slip, text, adds, _text(node), line].append(node)
    for (slip, text, adds, *_), places in repeated.items():
        if len(places) > 1:
            yield Edit(slip, places, text, adds)
    for statements in (getattr(node, "body", None) for node in [function, *nodes]):
        yield from _moves(statements) if isinstance(statements, list) else []


def _text(node: Any) -> str:
    if not hasattr(node, "text"):
        node.text = ast.unparse(node)
    return node.text


def _held(node: Any) -> str:
    return f"({_text(node)})"


def _is_builder(node: Any) -> bool:
    """`np.r_` and its kin look like endless sequences once they are parted from their index."""
    owner = node.value if isinstance(node, ast.Subscript) else node
    return isinstance(owner, ast.Attribute) and owner.attr.endswith(("_", "grid"))


def _is_index(node: Any) -> bool:
    """Slices, which cannot stand in brackets."""
    return any(isinstance(each, ast.Slice) for each in [node, *getattr(node, "elts", [])])


def _with(node: Any, **fields: Any) -> str:
    parts = dict(ast.iter_fields(node)) | fields
    return ast.unparse(ast.copy_location(type(node)(**parts), node))


def _swaps(items: list) -> Iterator[list]:
    for i, j in combinations(range(len(items)), 2):
        swapped = items.copy()
        swapped[i], swapped[j] = items[j], items[i]
        yield swapped


def _of_operators(node: Any) -> Iterator[Change]:
    match node:
        case ast.BinOp(left, op, right) if symbol := SYMBOLS.get(type(op)):
            a, b = _held(left), _held(right)
            for other in MISTAKEN_FOR[symbol].split():
                slip = Slip.SIGN if {symbol, other} == {"+", "-"} else Slip.OPERATOR
                # Turning `k + 1` into `k * 1` only drops the 1, which has a better name below.
                if not (b == "(1)" and other in ("*", "/")):
                    yield slip, f"{a} {other} {b}"
            yield from _matrix_operations(node, a, symbol, b)
            if symbol == "*" and b == "(2)":
                yield Slip.OPERATOR, f"{a} ** 2"
            if symbol in ("-", "/", "@"):
                yield Slip.SIGN if symbol == "-" else Slip.ORDER, f"{b} {symbol} {a}"
            dropped = {"**": Slip.POWER, "*": Slip.FACTOR, "/": Slip.FACTOR}
            is_count = symbol in "+-" and b == "(1)"
            slip = Slip.INDEX if is_count else dropped.get(symbol, Slip.SURPLUS)
            yield from [(slip, a), (slip, b)]
            if isinstance(left, ast.BinOp) and (inner := SYMBOLS.get(type(left.op))):
                yield (
                    Slip.BRACKETS,
                    f"{_held(left.left)} {inner} ({_held(left.right)} {symbol} {b})",
                )
            if isinstance(right, ast.BinOp) and (inner := SYMBOLS.get(type(right.op))):
                first, second = _held(right.left), _held(right.right)
                yield Slip.BRACKETS, f"({a} {symbol} {first}) {inner} {second}"
            if (call := _unary_call(left)) is not None:
                yield Slip.BRACKETS, call[0].replace("□", f"({_held(call[1])} {symbol} {b})")
        case ast.UnaryOp(op, operand):
            yield Slip.SIGN if isinstance(op, ast.USub) else Slip.CONDITION, _text(operand)
        case ast.Compare(left, [_], [right]):
            for symbol in ["<", "<=", ">", ">=", "==", "!="]:
                yield Slip.CONDITION, f"{_held(left)} {symbol} {_held(right)}"
        case ast.BoolOp(op, values):
            word = " or " if isinstance(op, ast.And) else " and "
            yield Slip.CONDITION, word.join(map(_held, values))
            yield from ((Slip.CONDITION, _text(value)) for value in values)
        case ast.AugAssign(target, op, value) if symbol := SYMBOLS.get(type(op)):
            a, b = _text(target), _held(value)
            yield Slip.SHARED_ARRAY, f"{a} = {a} {symbol} {b}"
            yield Slip.OPERATOR, f"{a} = {b}"
            yield Slip.SIGN, f"{a} {symbol}= -{b}"
        case ast.Assign([target], value):
            yield Slip.OPERATOR, f"{_text(target)} = {_text(target)} + {_held(value)}"
            yield Slip.SHARED_ARRAY, f"{_text(target)} = {_held(value)}.copy()"
            if isinstance(value, ast.Call | ast.BinOp):
                yield Slip.INTEGER_ARRAY, f"{_text(target)} = {_held(value)}.astype(float)"
                # The slice fails on a single number, which selects no rows.
                yield Slip.MASK, f"{_text(target)} = {_held(value)}.astype(bool)[:]"
            if not isinstance(value, ast.BinOp) and isinstance(target, ast.Name):
                yield Slip.INITIAL, f"{_text(target)} = 0.0 * {_held(value)}"


def _matrix_operations(node: ast.BinOp, a: str, symbol: str, b: str) -> Iterator[Change]:
    """What the symbols of a printed formula mean, where NumPy reads them otherwise."""
    if symbol in ("*", "@"):
        yield Slip.OUTER, f"_np.outer({a}, {b})"
    if symbol == "*":
        yield Slip.ENTRYWISE, f"{a} @ {b}"
        yield Slip.ENTRYWISE, re.sub(r"(?<!\b\d) \* ", " @ ", _text(node))
    if symbol == "/":
        yield Slip.ENTRYWISE, f"_np.linalg.inv({b})" + ("" if a in ("(1)", "(1.0)") else f" @ {a}")
    if symbol == "**":
        yield Slip.ENTRYWISE, f"_np.linalg.inv({a})" if "-" in b else f"{a}.T @ {a}"


def _unary_call(node: Any) -> tuple[str, ast.expr] | None:
    """For `f(a, ...)` or `a.f(...)`: the call with □ in place of `a`, and `a` itself."""
    hole = ast.Name("□")
    match node:
        case ast.Call(ast.Name("len" | "range")):
            return None
        case ast.Call(ast.Attribute(owner, name)) if _text(owner) not in (
            "np",
            "np.linalg",
            "math",
        ):
            return _with(node, func=ast.Attribute(hole, name)), owner
        case ast.Call(_, [first, *others]):
            return _with(node, args=[hole, *others]), first
    return None


def _similar_functions(function: str, helpers: list[str]) -> Iterator[Change]:
    owner, dot, name = function.rpartition(".")
    for group in [*map(str.split, SIMILAR), helpers]:
        prefix = owner + dot if owner or group is helpers else "_np."
        yield from ((Slip.FUNCTION, prefix + other) for other in group if name in group)


def _of_calls(node: Any) -> Iterator[Change]:
    if isinstance(node, ast.keyword) and node.arg == "axis":
        yield from ((Slip.AXIS, f"axis={axis}") for axis in [0, 1, 2, None])
    if not isinstance(node, ast.Call):
        return
    owner, _, name = _text(node.func).rpartition(".")
    start = _text(node)[:-1] + (", " if node.args or node.keywords else "")
    if name in WITH_AXIS:
        options = ["keepdims=True", "axis=0", "axis=1", "axis=-1", "axis=1, keepdims=True"]
        yield from ((Slip.AXIS, f"{start}{option})") for option in options)
    yield from ((Slip.OPTION, f"{start}{option})") for option in OPTIONS.get(name, []))
    for keyword in node.keywords:
        slip = KEYWORDS.get(str(keyword.arg), Slip.OPTION)
        yield slip, _with(node, keywords=[each for each in node.keywords if each is not keyword])
    yield from ((Slip.ORDER, _with(node, args=swapped)) for swapped in _swaps(node.args))
    if name == "range":
        yield from [(Slip.INDEX, f"{_text(node)}[::-1]"), (Slip.INDEX, f"{_text(node)}[1:]")]
        counted = [each.id for each in ast.walk(node) if isinstance(each, ast.Name)]
        yield from ((Slip.INDEX, f"_np.unique({each})") for each in counted[1:])
    if name in ("isclose", "allclose") and len(node.args) > 1:
        yield Slip.CONDITION, f"{start}rtol=0, atol=0)"
    if name == "append" and len(node.args) == 1:
        yield Slip.SHARED_ARRAY, f"{owner}.append(_np.copy({_text(node.args[0])}))"
    if name == "norm":
        yield Slip.OPTION, f"{start}ord=1)"
    if call := _unary_call(node):
        around, inside = call
        for kept in [inside, *node.args[1:2]]:
            yield UNWRAPPED.get(name, Slip.SURPLUS), _text(kept)
        if isinstance(inside, ast.BinOp) and (symbol := SYMBOLS.get(type(inside.op))):
            a, b = _held(inside.left), _held(inside.right)
            yield Slip.BRACKETS, f"{around.replace('□', a)} {symbol} {b}"
        if inner := _unary_call(inside):
            yield Slip.BRACKETS, inner[0].replace("□", around.replace("□", _held(inner[1])))


def _of_indices(node: Any) -> Iterator[Change]:
    match node:
        case ast.Attribute(owner, "T"):
            yield Slip.TRANSPOSE, _text(owner)
        case ast.Tuple(items) | ast.List(items) if len(items) <= 4:
            slip = Slip.TRANSPOSE if _is_index(node) else Slip.ORDER
            for swapped in _swaps(items):
                text = ", ".join(map(_text, swapped))
                yield slip, f"[{text}]" if isinstance(node, ast.List) else text
        case ast.Slice(lower, upper):
            yield from ((Slip.INDEX, text) for text in [":", "1:", ":-1"])
            yield Slip.INDEX, _with(node, lower=None)
            yield Slip.INDEX, _with(node, upper=None)
            if lower and upper:
                yield Slip.INDEX, f"{_text(lower)}:{_held(lower)} + {_held(upper)}"
        case ast.Subscript(owner, index):
            yield Slip.INDEX, _text(owner)
            if isinstance(index, ast.Tuple):
                yield Slip.INDEX, f"{_text(node)[:-1]}:]"
            else:
                yield Slip.TRANSPOSE, f"{_held(owner)}[:, {_text(index)}]"
                yield from ((Slip.INDEX, f"{_held(owner)}.{end}()") for end in ["min", "max"])


def _of_values(node: Any, names: list[str], own: list[str], sizes: list[str]) -> Iterator[Change]:
    match node:
        case ast.Name(name):
            slip = Slip.VARIABLE if name in own else Slip.NOTEBOOK_VARIABLE
            others = names if name in own else names + sizes
            yield from ((slip, other) for other in others if other != name)
        case ast.Constant(bool(flag)):
            yield Slip.OPTION, str(not flag)
        case ast.Constant(int(number)):
            slip = Slip.INDEX if number < 2 else Slip.NUMBER
            yield from ((slip, str(other)) for other in [number - 1, number + 1, -1])
            yield Slip.INTEGER_ARRAY, str(float(number))
            yield from ((Slip.NUMBER, other) for other in names + sizes)
        case ast.Constant(float(number)):
            others = ["0.0", "1.0", "1e-12", "_np.pi", str(number * 2), *names]
            yield from ((Slip.NUMBER, other) for other in others)
        case ast.Call(ast.Name("len")) | ast.Subscript(ast.Attribute(_, "shape")):
            yield from ((Slip.VARIABLE, size) for size in sizes)


def _additions(node: Any, factors: list[str], names: list[str]) -> Iterator[Change]:
    match node:
        case ast.BinOp(left, ast.MatMult(), right):
            for name, symbol in product(names, "@*"):
                yield Slip.FACTOR, f"{_held(left)} @ ({name} {symbol} {_held(right)})"
        case ast.Compare(left, [ast.Lt() | ast.LtE() | ast.Gt() | ast.GtE()], [right]):
            for name in names:
                relative = ast.parse(f"{_held(right)} * _np.max(abs({name}))", mode="eval").body
                yield Slip.TOLERANCE, _with(node, comparators=[relative])
        case ast.Attribute():
            yield Slip.NOT_CALLED, f"{_text(node)}()"
        case ast.Call(ast.Name("range"), [_, _]):
            yield from ((Slip.INDEX, f"{_text(node)[:-1]}, {step})") for step in [*factors, -1])
    if isinstance(node, ast.Constant | ast.Tuple | ast.Compare | ast.Starred | ast.Lambda):
        return
    value = _held(node)
    for slip, wrappers in WRAPPERS.items():
        yield from ((slip, wrapper.format(value)) for wrapper in wrappers)
    for factor in factors:
        yield from [(Slip.FACTOR, f"{value} * {factor}"), (Slip.FACTOR, f"{value} / {factor}")]


def _swapped_names(node: Any, names: list[str]) -> Iterator[Change]:
    start, words = _text(node).removesuffix(_text(node.value)), re.split(r"\b", _text(node.value))
    for a, b in combinations([name for name in names if name in words], 2):
        yield Slip.ORDER, start + "".join({a: b, b: a}.get(word, word) for word in words)


def _left_as_it_was(node: Any, names: list[str]) -> Iterator[Change]:
    """A statement may rework a value that needs no work."""
    start, words = _text(node).removesuffix(_text(node.value)), re.split(r"\b", _text(node.value))
    if isinstance(node.value, ast.Call | ast.BinOp | ast.Subscript):
        yield from ((Slip.SURPLUS, start + name) for name in names if name in words)


def _whole_value(node: Any, values: list[str]) -> Iterator[Change]:
    """A statement's value may lack a last operation, with any value that is at hand."""
    start = _text(node).removesuffix(_text(node.value))
    for value, symbol in product(values, "*/+-"):
        slip = Slip.FACTOR if symbol in "*/" else Slip.MISSING
        yield slip, f"{start}{_held(node.value)} {symbol} {value}"


def _of_statements(node: Any) -> Iterator[Change]:
    if isinstance(node, ast.Break | ast.Continue):
        yield from ((Slip.CONDITION, word) for word in ["break", "continue"])
    if isinstance(node, ast.Assign | ast.AugAssign | ast.If):
        yield Slip.SURPLUS, "pass"


def _moves(statements: list[Any]) -> Iterator[Edit]:
    """Move one statement past others, or into or out of a block."""
    for (i, first), (j, second) in combinations(enumerate(statements), 2):
        span = ast.copy_location(ast.Pass(), first)
        span.end_lineno, span.end_col_offset = second.end_lineno, second.end_col_offset
        a, between, b = _text(first), [_text(each) for each in statements[i + 1 : j]], _text(second)
        orders = [(first, [*between, b, a]), (second, [b, a, *between])]
        if isinstance(second, ast.For | ast.While):
            orders.append((first, [*between, _with(second, body=[first, *second.body])]))
        if not between and isinstance(first, ast.For | ast.While | ast.If):
            orders.append((second, [_with(first, body=[*first.body, second])]))
        # Below a `return`, a statement would only be cut out.
        for moved, order in [] if isinstance(second, ast.Return) else orders:
            yield Edit(Slip.PLACEMENT, [span], "\n".join(order), moved=moved)
        if not between and isinstance(first, ast.If) and isinstance(second, ast.If):
            yield Edit(Slip.CONDITION, [span], f"{a}\nel{b}", moved=second)
    for block in statements:
        if isinstance(block, ast.For | ast.While | ast.If) and len(body := block.body) > 1:
            after = f"{_with(block, body=body[:-1])}\n{_text(body[-1])}"
            before = f"{_text(body[0])}\n{_with(block, body=body[1:])}"
            yield Edit(Slip.PLACEMENT, [block], after, moved=body[-1])
            yield Edit(Slip.PLACEMENT, [block], before, moved=body[0])
