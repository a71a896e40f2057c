"""Check a derivation line by line, on random numbers. The working is read, and never executed."""

from lsq_kit.derivations.judging import Judgement, judge
from lsq_kit.derivations.problem import Problem, Waypoint
from lsq_kit.derivations.showing import present, try_working

__all__ = ["Judgement", "Problem", "Waypoint", "judge", "present", "try_working"]
