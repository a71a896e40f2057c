"""The value of a tree on given numbers. It is NumPy's, but for broadcasting that hides a slip."""

from collections.abc import Callable
from typing import Any

import numpy as np

from lsq_kit.derivations.notation import Fault, Node

Values = dict[str, Any]  # by name: a NumPy float or array, or an int for a size such as N

# No size in a problem is 1, so this shape can stand for an identity of whatever size fits.
ANY_SIZE = (1, 1)
NUDGE = 1e-30

# Written so that they carry an imaginary part along, which `_gradient` needs.
FUNCTIONS: dict[str, Callable[..., Any]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "**": np.power,
    "negative": np.negative,
    "T": lambda a: a.T,
    "sum": lambda a: a.sum(),
    "mean": lambda a: a.sum() / a.size,
    "var": lambda a: ((a - a.mean()) ** 2).mean(),
    "std": lambda a: np.sqrt(FUNCTIONS["var"](a)),
    "norm": lambda a: np.sqrt((a * a).sum()),
    "abs": lambda a: a * np.sign(a.real),
    "sign": lambda a: np.sign(a.real),
    "sqrt": np.sqrt,
    "max": np.maximum,
    "min": np.minimum,
    "pinv": lambda a: np.linalg.pinv(np.asarray_chkfinite(a)),
    "outer": lambda a, b: np.einsum("i,j->ij", a, b),
    "diag": lambda a: np.einsum("i,ij->ij", a, np.eye(len(a))),
    "trace": np.trace,
    "eye": np.eye,
    "ones": np.ones,
    "zeros": np.zeros,
    "ones_like": np.ones_like,
    "zeros_like": np.zeros_like,
    "len": lambda a: np.float64(len(a)),
    "size": lambda a: np.float64(a.size),
    "shape": lambda a, axis: np.float64(a.shape[int(axis.real)]),
}


def evaluate(node: Node, values: Values) -> Any:
    kind = node.kind
    if kind == "number":
        return np.float64(node.text)
    if kind == "name":
        value = evaluate(node.parts[0], values) if node.parts else values[node.text]
        return np.float64(value) if isinstance(value, int) else value
    if kind == "grad":
        return _gradient(node.parts[0], node.parts[1], values)
    operands = [evaluate(part, values) for part in node.parts]
    if kind == "@":
        return _product(operands[0], operands[1], values)
    if kind == "inv":
        return _inverse(operands[0], values)
    if kind in ("+", "-", "*", "/", "**", "max", "min"):
        operands = _entry_by_entry(kind, operands[0], operands[1], values)
    try:
        if kind in ("eye", "ones", "zeros"):  # only in the problem's own sizes
            operands = [values[_size_names(values)[operands[0]]]]
        return FUNCTIONS[kind](*operands)
    except (ArithmeticError, LookupError, TypeError, ValueError):
        raise Fault(f"`{kind}` cannot be applied to that.") from None


def alike(a: Any, b: Any, values: Values) -> tuple[Any, Any]:
    """Two values that are to be added or compared. A plain 0 fits any shape, and `I` any square."""
    if a.shape == b.shape or _is_zero(a) or _is_zero(b):
        return a, b
    if a.ndim == b.ndim == 2 and ANY_SIZE in (a.shape, b.shape):
        rows, columns = max(a.shape, b.shape)
        if rows == columns:
            return (a * np.eye(rows), b) if a.shape == ANY_SIZE else (a, b * np.eye(rows))
    raise Fault(f"The shapes do not fit: {_shape(a, values)} against {_shape(b, values)}.")


def _entry_by_entry(kind: str, a: Any, b: Any, values: Values) -> list[Any]:
    if kind == "/" and b.ndim == 2:
        raise Fault("There is no dividing by a matrix. Multiply by an inverse, on the proper side.")
    if kind == "**" and a.ndim == 2:
        raise Fault("`**` works entry by entry. For a matrix, write `inv(A)` or `A @ A`.")
    if kind in ("+", "-") and {a.ndim, b.ndim} == {0, 2} and not (_is_zero(a) or _is_zero(b)):
        raise Fault("A number is added to a matrix. NumPy would add it to every entry.")
    if kind == "*" and a.ndim and b.ndim and a.shape != b.shape:
        shapes = f"{_shape(a, values)} and {_shape(b, values)}"
        raise Fault(f"`*` works entry by entry, and the shapes {shapes} do not fit.")
    return list(alike(a, b, values)) if a.ndim and b.ndim else [a, b]


def _product(a: Any, b: Any, values: Values) -> Any:
    if not (a.ndim and b.ndim):
        if _is_zero(a) or _is_zero(b):
            return np.float64(0)
        raise Fault("One side of an `@` is a single number. Multiply by a number with `*`.")
    if ANY_SIZE in (a.shape, b.shape):
        return a[0, 0] * b if a.shape == ANY_SIZE else a * b[0, 0]
    if a.shape[-1] != b.shape[0]:
        raise Fault(f"The shapes do not fit: {_shape(a, values)} @ {_shape(b, values)}.")
    return a @ b


def _inverse(a: Any, values: Values) -> Any:
    if not a.ndim:
        return 1 / a
    if a.shape != (len(a), len(a)):
        raise Fault(f"Only a square matrix has an inverse, and this is {_shape(a, values)}.")
    if not np.isfinite(a).all() or np.linalg.matrix_rank(a, 1e-10 * np.abs(a).max()) < len(a):
        raise Fault("A matrix is inverted that need not have an inverse.")
    return np.linalg.inv(a)


def _gradient(function: Node, variable: Node, values: Values) -> Any:
    """f(t + ih) is f(t) + ih f'(t) for a tiny h, so the imaginary part gives every digit of f'."""
    point = values.get(variable.text)
    if point is None or isinstance(point, int) or point.ndim > 1:
        raise Fault("The second argument of `grad` names the variable: a number or a vector.")
    if any(node.kind == "grad" for node in function.walk()):
        raise Fault("One `grad` cannot stand inside another.")
    nudges = 1j * NUDGE * np.eye(point.size).reshape(-1, *point.shape)
    results = np.array([evaluate(function, values | {variable.text: point + h}) for h in nudges])
    if results.ndim > 1:
        raise Fault("`grad` takes a single number, such as a loss, and not a vector or a matrix.")
    return results.imag.reshape(point.shape) / NUDGE


def _is_zero(a: Any) -> bool:
    return not a.ndim and a == 0


def _size_names(values: Values) -> dict[int, str]:
    return {size: name for name, size in values.items() if isinstance(size, int)}


def _shape(a: Any, values: Values) -> str:
    if a.shape in ((), ANY_SIZE):
        return "`I`" if a.ndim else "a number"
    names = [_size_names(values)[size] for size in a.shape]
    return f"({', '.join(names)}{',' * (a.ndim == 1)})"
