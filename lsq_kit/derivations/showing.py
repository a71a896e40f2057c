"""Show a judged working: typeset, and with its first wrong line in words."""

import builtins
import re
import textwrap
from dataclasses import dataclass

from lsq_kit.derivations.judging import Judgement, judge
from lsq_kit.derivations.notation import Fault, Node, read
from lsq_kit.derivations.problem import Problem

GREEK = ("alpha", "beta", "gamma", "delta", "eta", "theta", "lambda", "mu", "sigma")
# For each operation: its TeX, how tightly it binds, and how tightly each operand has to.
SUM, PRODUCT, POWER, ATOM = range(4)
TEX = {
    "+": ("{} + {}", SUM, (SUM, PRODUCT)),
    "-": ("{} - {}", SUM, (SUM, PRODUCT)),
    "negative": ("-{}", PRODUCT, (PRODUCT,)),
    "*": (r"{} \cdot {}", PRODUCT, (PRODUCT, POWER)),
    "@": (r"{}\,{}", PRODUCT, (PRODUCT, POWER)),
    "/": (r"\dfrac{{{}}}{{{}}}", POWER, (SUM, SUM)),
    "**": ("{}^{{{}}}", POWER, (ATOM, SUM)),
    "T": (r"{}^\top", POWER, (ATOM,)),
    "inv": ("{}^{{-1}}", POWER, (ATOM,)),
    "pinv": ("{}^+", POWER, (ATOM,)),
    "norm": (r"\left\lVert {} \right\rVert", ATOM, (SUM,)),
    "abs": (r"\left\lvert {} \right\rvert", ATOM, (SUM,)),
    "sqrt": (r"\sqrt{{{}}}", ATOM, (SUM,)),
    "eye": ("I_{{{}}}", ATOM, (SUM,)),
    "sum": (r"{{\textstyle\sum}} {}", POWER, (ATOM,)),
    "grad": (r"\nabla_{{{1}}} {0}", POWER, (ATOM, SUM)),
}


def tex(node: Node, tightness: int = SUM) -> str:
    if node.kind in ("name", "number"):
        return _name(node.text) if node.kind == "name" else node.text
    if node.kind not in TEX:
        return rf"\operatorname{{{node.kind.replace('_', ' ')}}}({', '.join(map(tex, node.parts))})"
    template, binds, needs = TEX[node.kind]
    operands = list(map(tex, node.parts, needs))
    if binds == SUM and operands[1].startswith("-"):
        operands[1] = rf"\left({operands[1]}\right)"
    text = template.format(*operands)
    return rf"\left({text}\right)" if binds < tightness else text


def _name(name: str) -> str:
    match = re.fullmatch(r"([A-Za-z]+)_?([A-Za-z0-9]*)", name)
    if not match:
        return rf"\mathit{{{name.replace('_', ' ')}}}"
    stem, rest = match.groups()
    stem = f"\\{stem}" if stem in GREEK else stem if len(stem) == 1 else rf"\mathit{{{stem}}}"
    if rest in ("hat", "bar"):
        return rf"\{rest}{{{stem}}}"
    return rf"{stem}_{{\mathrm{{{rest}}}}}" if rest else stem


@dataclass(frozen=True)
class Typeset:
    judgement: Judgement

    def _repr_latex_(self) -> str:
        problem, wrong = self.judgement.problem, self.judgement.first_wrong
        rows = [rf"\text{{start}} & & {' = '.join(map(tex, read(problem.start, problem.names)))} &"]
        for line in self.judgement.lines:
            is_checked = not wrong or line.number < wrong.number
            mark = r"\color{green}{\checkmark}" if is_checked else ""
            mark = r"\color{red}{\boldsymbol\times}" if line is wrong else mark
            formula = "{} = " * line.continues + " = ".join(map(tex, line.sides)) or r"\ldots"
            names = [problem.title(at) for at in sorted(line.forms) if is_checked]
            rows.append(rf"{line.number} & {mark} & {formula} & \text{{{', '.join(names)}}}")
        return "$$\\begin{array}{rcll}\n" + " \\\\[4pt]\n".join(rows) + "\n\\end{array}$$"

    def __repr__(self) -> str:
        return "\n".join(f"{line.number:2}  {line.text}" for line in self.judgement.lines)


def present(judgement: Judgement) -> str:
    """Display the working. Return what is wrong with it or missing from it, if anything is."""
    getattr(builtins, "display", print)(Typeset(judgement))  # Jupyter provides `display`
    if wrong := judgement.first_wrong:
        lines = [f"look at line {wrong.number}.", "", *textwrap.wrap(str(wrong.fault), 88), ""]
        return "\n".join(lines + [f"    {text}" for text in wrong.quoted])
    if missing := judgement.still_to_do:
        return f"no line is wrong, but there is more to do.\n\n{textwrap.fill(missing, 88)}"
    return ""


def try_working(working: str, **shapes: str) -> None:
    """Check any chain of equal expressions against its first line, with shapes such as X="N p"."""
    start, _, rest = working.strip().partition("\n")
    try:
        trouble = present(judge(Problem(start.partition("#")[0], shapes), rest))
    except Fault as fault:
        trouble = f"look at the start.\n\n{fault}"
    print(f"✗ Not yet: {trouble}" if trouble else "✓ Every line follows.")
