"""What a lab needs: self-checks, data sets and a plotting style."""

from lsq_kit.datasets import describe, load
from lsq_kit.handin.report import check_notebook
from lsq_kit.plots import show, use_style
from lsq_kit.selfcheck import check, ready

__all__ = ["check", "check_notebook", "describe", "load", "ready", "show", "use_style"]
