"""What the search may run a thousand times: code that names only what is known to just compute.

Anything else might draw, write a file or change an object of the notebook, and is not searched.
"""

import ast
import builtins
import collections.abc
import itertools
import math
import sys
from types import ModuleType
from typing import Any

import numpy as np

_MODULES = """
    collections.abc copy fractions functools itertools math typing
    numpy numpy.lib.stride_tricks numpy.linalg numpy.polynomial numpy.polynomial.chebyshev
    numpy.polynomial.legendre numpy.polynomial.polynomial numpy.random numpy.typing
    scipy scipy.linalg scipy.optimize scipy.spatial scipy.spatial.distance scipy.special scipy.stats
"""
MODULES = _MODULES.split()

# The search swallows what `print` prints, and restores the state of `np.random`.
_BUILTINS = """
    abs all any bool callable complex dict divmod enumerate filter float format frozenset hasattr
    int isinstance iter len list map max min next pow print range repr reversed round set slice
    sorted str sum tuple type zip
"""

# What may follow a dot or `import`. It is judged by its name, whichever object it belongs to.
_NUMPY = """
    all allclose amax amin any append apply_along_axis arange argmax argmin argpartition argsort
    argwhere around array array_equal array_split asanyarray asarray ascontiguousarray
    asfortranarray asmatrix atleast_1d atleast_2d average bincount block broadcast_arrays
    broadcast_to c_ choose clip column_stack compress concat concatenate convolve copy copyto
    corrcoef correlate count_nonzero cov cumprod cumsum delete diag diag_indices diag_indices_from
    diagflat diff digitize dot dstack ediff1d einsum empty empty_like errstate expand_dims eye
    fill_diagonal flatnonzero flip fliplr flipud fromfunction fromiter full full_like geomspace
    gradient histogram hsplit hstack identity in1d indices inner insert interp intersect1d isclose
    isin isscalar ix_ kron lexsort linspace logspace matrix max mean median meshgrid min moveaxis
    nan_to_num nanargmax nanargmin nanmax nanmean nanmedian nanmin nanstd nansum nanvar ndenumerate
    ndim ndindex newaxis nonzero ones ones_like pad partition percentile piecewise poly1d polyfit
    polyval ptp put put_along_axis quantile r_ ravel repeat reshape resize roll round row_stack s_
    searchsorted select setdiff1d shape size sliding_window_view sort split squeeze stack std sum
    swapaxes take take_along_axis tile transpose trapezoid tri tril tril_indices triu triu_indices
    union1d unique unravel_index vander var vdot vectorize vsplit vstack where zeros zeros_like
    ArrayLike NDArray bool bool_ double dtype finfo float16 float32 float64 floating iinfo int32
    int64 int_ integer intp issubdtype longdouble ndarray number result_type
    A A1 I T accumulate astype at eps fill flat flatten imag item kind mT real reduce reduceat tiny
    tolist view Chebyshev Legendre Polynomial chebval chebvander coef convert fit legvander
    polyvander Generator RandomState choice default_rng integers normal permutation rand randint
    randn random seed shuffle standard_normal uniform
"""
_SCIPY = """
    cdf cdist cho_factor cho_solve expit least_squares log_expit logit logsumexp lu lu_factor
    lu_solve minimize pdist ppf sf softmax solve_triangular squareform success t toeplitz x
"""
_PYTHON = """
    Fraction as_integer_ratio cache clear count deepcopy discard extend get index is_integer items
    join keys lower lru_cache partial pop remove reverse setdefault strip update upper values
"""
NAMES = {
    *f"{_NUMPY} {_SCIPY} {_PYTHON}".split(),
    *".".join(MODULES).split("."),
    *(name for name, value in vars(np).items() if isinstance(value, np.ufunc)),
    *(name for name in [*vars(math), *vars(itertools)] if not name.startswith("_")),
    *np.linalg.__all__,
    *collections.abc.__all__,
    *["Any", "Dict", "List", "Optional", "Tuple", "Union"],
}
BUILTINS = {
    name: value
    for name, value in vars(builtins).items()
    if name in _BUILTINS.split() or (isinstance(value, type) and issubclass(value, BaseException))
}


def is_harmless_code(tree: ast.AST) -> bool:
    """Judge what it imports and what follows its dots. Its variables are judged by their values."""
    return all(map(_is_harmless_node, ast.walk(tree)))


def _is_harmless_node(node: ast.AST) -> bool:
    match node:
        case ast.Attribute(_, name, ast.Load()):
            return name in NAMES
        case ast.Attribute(_, name):  # `np.sum = 0` would change NumPy for the whole notebook
            return name in ("shape", "flat")
        case ast.Import(modules):
            return all(each.name in MODULES for each in modules)
        case ast.ImportFrom(module, names):
            return module in MODULES and all(each.name in NAMES for each in names)
    return True


def is_data(value: Any) -> bool:
    """Does a deep copy of it share nothing with the notebook?"""
    if type(value) in (list, tuple, set):
        return all(map(is_data, value))
    if type(value) is dict:
        return all(map(is_data, value.items()))
    if type(value) is np.ndarray or isinstance(value, np.generic):
        return not value.dtype.hasobject
    return value is None or type(value) in (bool, int, float, str, range, np.random.Generator)


def is_harmless_tool(value: Any) -> bool:
    """Is it one of the modules or functions above, whatever the notebook calls it?"""
    if isinstance(value, ModuleType):
        return value.__name__ in MODULES
    modules = [vars(sys.modules[name]) for name in MODULES if name in sys.modules]
    tools = [module[name] for module in modules for name in NAMES & module.keys()]
    return any(value is each for each in [*tools, *BUILTINS.values()])
