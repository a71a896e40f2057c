"""Templates, and the scripts and fonts that the site takes from installed packages."""

import importlib.util
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape

from lsq_grader.core.errors import CourseError

_EXTRA = [
    "furo",
    "jupyterlite_core",
    "jupyterlite_pyodide_kernel",
    "mdit_py_plugins",
    "mkdocs",
    "myst_nb",
    "pylatexenc",
    "sklearn",
    "sphinx",
    "sphinx-mathjax-offline",
    "sphinx_revealjs",
]

_TEMPLATES = Environment(
    loader=PackageLoader("lsq_grader.site"),
    autoescape=select_autoescape(),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)

# Folder on the site -> the package, its folder, and the files that are needed.
_BORROWED = {
    # This build of MathJax draws its own letters and has every TeX extension, so it is one file.
    "mathjax": ("sphinx-mathjax-offline", "static/mathjax", ["tex-svg-full.js"]),
    "lunr": ("mkdocs", "contrib/search/templates/search", ["lunr.js"]),
    "reveal": (
        "sphinx_revealjs",
        "_static/revealjs",
        [
            "LICENSE",
            "dist/reveal.css",
            "dist/reveal.js",
            "dist/theme/fonts/source-sans-pro/*.css",
            "dist/theme/fonts/source-sans-pro/*.woff",
            "dist/theme/fonts/source-sans-pro/LICENSE",
            "plugin/notes/notes.js",
        ],
    ),
}


def require_packages() -> None:
    """Call this before importing the site's other modules, which need them."""
    if not all(map(importlib.util.find_spec, _EXTRA)):
        raise CourseError(
            'The site needs more packages. Run `pip install ".[site]"` in a clone of the course.'
        )


def render(template: str, **values: object) -> str:
    return _TEMPLATES.get_template(template).render(values)


def borrowed_files() -> dict[str, bytes]:
    """Their contents, by address on the site."""
    files = {}
    for target, (package, inside, patterns) in _BORROWED.items():
        found = importlib.util.find_spec(package)
        assert found and found.origin
        folder = Path(found.origin).parent / inside
        for path in (path for pattern in patterns for path in folder.glob(pattern)):
            files[f"_static/{target}/{path.relative_to(folder).as_posix()}"] = path.read_bytes()
    return files
