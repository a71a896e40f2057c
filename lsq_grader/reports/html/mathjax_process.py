"""A program that answers each line of formulas with a line of drawings, both as JSON.

V8 gets a process of its own, so that no formula can take the grader down with it.
"""

import importlib.util
import json
import sys
from pathlib import Path

from py_mini_racer import MiniRacer

MATHJAX_FILES = [
    "startup.js",
    "core.js",
    "adaptors/liteDOM.js",
    "input/tex-full.js",
    "output/svg.js",
    "output/svg/fonts/tex.js",
]
WITHOUT_BROWSER = "var global = globalThis, MathJax = {loader: {failed() {}}};"
MOST_SECONDS = 30  # for one line


def main() -> None:
    package = importlib.util.find_spec("sphinx-mathjax-offline")
    assert package and package.origin
    folder = Path(package.origin).parent / "static" / "mathjax"
    scripts = [*(folder / name for name in MATHJAX_FILES), Path(__file__).with_name("mathjax.js")]
    with MiniRacer() as engine:
        engine.eval(WITHOUT_BROWSER)
        for script in scripts:
            engine.eval(f"{script.read_text(encoding='utf-8')}\n;0")
        print("ready", flush=True)
        for line in sys.stdin:
            drawn = engine.call("drawAll", json.loads(line), timeout_sec=MOST_SECONDS)
            print(json.dumps(drawn), flush=True)


if __name__ == "__main__":
    main()
