"""Read one line of working into trees. The parser knows this notation, and no other Python."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

LONGEST_LINE = 400  # characters
DEEPEST = 40  # operations inside one another
LARGEST = 500  # symbols and operations in one side, with its names written out

SIZED = ("eye", "ones", "zeros", "ones_like", "zeros_like", "len", "size", "shape")
OF_ONE = ("sum", "mean", "var", "std", "norm", "abs", "sign", "sqrt", "square", "T", "inv", "pinv")
OF_TWO = ("grad", "solve", "@", "outer", "max", "min", "shape", "*", "**")
ARGUMENTS = dict.fromkeys([*SIZED, *OF_ONE, "diag", "trace"], 1) | dict.fromkeys(OF_TWO, 2)
SYNONYMS = {"dot": "@", "matmul": "@", "inner": "@", "transpose": "T", "identity": "eye"}
SYNONYMS |= {"maximum": "max", "minimum": "min", "absolute": "abs", "average": "mean"}
SYNONYMS |= {"multiply": "*", "power": "**"}
ADVICE = {
    "^": "Write a power with `**`, and a transpose with `.T`.",
    "'": "Write a transpose with `.T`.",
    "|": "Write `abs(a)` or `norm(v)`.",
    "[": "There are no indices or lists here. Work with whole vectors, as in `sum(u * v)`.",
    **dict.fromkeys("<>", "Inequalities are not checked. Put this one after a `#`."),
}

_TOKEN = re.compile(
    r"(?:(?:np|numpy|linalg)\.)*(?P<name>[A-Za-z_]\w*)"
    r"|(?P<number>(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)|(?P<sign>\*\*|==|\S)",
    re.ASCII,
)


class Fault(Exception):
    """Why a line is not accepted. A typing error also has the column at which it was noticed."""

    def __init__(self, message: str, column: int | None = None) -> None:
        super().__init__(message)
        self.column = column


@dataclass(frozen=True)
class Node:
    """An operation and its operands. A name that stands for a formula has that as its one part."""

    kind: str  # "number", "name", "negative", an operator or a function
    parts: tuple["Node", ...] = ()
    text: str = ""  # of a number or a name

    @cached_property
    def size(self) -> int:
        return 1 + sum(part.size for part in self.parts)

    @cached_property
    def depth(self) -> int:
        return 1 + max((part.depth for part in self.parts), default=0)

    def walk(self) -> Iterator["Node"]:
        """Every node that the value depends on: `len(v)` does not depend on the entries of v."""
        yield self
        for part in () if self.kind in SIZED else self.parts:
            yield from part.walk()

    def terms(self) -> list["Node"]:
        """What is added or subtracted, without the signs."""
        if self.kind in ("+", "-", "negative", "name") and self.parts:
            return [term for part in self.parts for term in part.terms()]
        return [] if self.kind == "number" and not float(self.text) else [self]


Sides = tuple[Node, ...]
ZERO, TWO = Node("number", text="0"), Node("number", text="2")


def read(line: str, names: Mapping[str, Node], first: int = 0) -> Sides:
    """The expressions between a line's equals signs, from the column `first` onwards."""
    if len(line) > LONGEST_LINE:
        raise Fault(f"A line may have at most {LONGEST_LINE} characters.")
    parser = _Parser(line, names, first)
    sides = [parser.sum()]
    while parser.take("=", "=="):
        sides.append(parser.sum())
    parser.expect("")
    return tuple(sides)


class _Parser:
    """One method for each level of precedence, which is Python's."""

    def __init__(self, line: str, names: Mapping[str, Node], first: int) -> None:
        self.names, self.nesting = names, 0
        found = _TOKEN.finditer(line, first)
        tokens = [(each.lastgroup, each[each.lastgroup or 0], each.start()) for each in found]
        self.ahead = [("end", "", len(line)), *reversed(tokens)]

    def take(self, *wanted: str) -> str:
        return self.ahead.pop()[1] if self.ahead[-1][1] in wanted else ""

    def expect(self, wanted: str) -> None:
        kind, text, _ = self.ahead[-1]
        if text == wanted:
            self.ahead.pop()
        elif kind in ("name", "number") or text == "(":
            raise self.fault("An operator is missing here. Write a product with `*` or `@`.")
        else:
            raise self.fault(f"`{wanted}` is missing here." if wanted else "This does not belong.")

    def fault(self, message: str) -> Fault:
        _, text, column = self.ahead[-1]
        if not text.isascii():
            message = "Use plain letters and signs, such as `theta` and `-`."
        return Fault(ADVICE.get(text, message), column)

    def node(self, kind: str, *parts: Node) -> Node:
        node = Node(kind, parts)
        if node.depth > DEEPEST or node.size > LARGEST:
            raise Fault("This line is too long or too deeply nested. Take a smaller step.")
        return node

    def sum(self) -> Node:
        left = self.product()
        while operator := self.take("+", "-"):
            left = self.node(operator, left, self.product())
        return left

    def product(self) -> Node:
        left = self.signed()
        while operator := self.take("*", "/", "@"):
            left = self.node(operator, left, self.signed())
        return left

    def signed(self) -> Node:
        self.nesting += 1
        if self.nesting > DEEPEST:
            raise self.fault("This line is too deeply nested. Take a smaller step.")
        if sign := self.take("+", "-"):
            node = self.node("negative", self.signed()) if sign == "-" else self.signed()
        else:
            node = self.atom()
            while self.take("."):
                node = self.call(node)
            if self.take("**"):
                node = self.node("**", node, self.signed())
        self.nesting -= 1
        return node

    def atom(self) -> Node:
        kind, text, _ = self.ahead[-1]
        if kind == "number":
            return Node("number", text=self.take(text))
        if text in self.names:
            return self.names[self.take(text)]
        if kind == "name" and self.ahead[-2][1] == "(":
            return self.call()
        if kind == "name":
            known = ", ".join(name for name, node in self.names.items() if name == node.text)
            raise self.fault(f"`{text}` is not a name in this problem, which has {known}.")
        if not self.take("("):
            raise self.fault("A name, a number or a bracket is missing here.")
        inside = self.sum()
        self.expect(")")
        return inside

    def call(self, *arguments: Node) -> Node:
        """A function such as `sum(v)`. For `v.sum()` or `v.T`, v is already among the arguments."""
        _, text, column = self.ahead[-1]
        name = SYNONYMS.get(text, text)
        if name not in ARGUMENTS or not text.isidentifier():
            raise self.fault("The notation has no such function.")
        self.take(text)
        if name == "shape" and self.take("["):
            arguments += (self.sum(),)
            self.expect("]")
        elif not (arguments and text in ("T", "size")):
            arguments += self.arguments()
        match name, arguments:
            case "norm", (vector, Node("number", text="2")):
                return self.node("norm", vector)
            case "norm", (vector, Node("number", text="1")):
                return self.node("sum", self.node("abs", vector))
            case "square", (base,):
                return self.node("**", base, TWO)
            case "solve", (matrix, right):
                return self.node("@", self.node("inv", matrix), right)
        if len(arguments) != ARGUMENTS[name]:
            count = "one argument" if ARGUMENTS[name] == 1 else "two arguments"
            raise Fault(f"Here `{text}` takes {count}.", column)
        return self.node(name, *arguments)

    def arguments(self) -> Sides:
        if not self.take("("):
            raise self.fault("`(` is missing here.")
        if self.take(")"):
            return ()
        found = [self.sum()]
        while self.take(","):
            if self.take("ord"):
                self.expect("=")
            found.append(self.sum())
        self.expect(")")
        return tuple(found)
