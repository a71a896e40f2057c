"""From an LMS download to `submitted/`."""

from lsq_grader.transfer.collect.report import CollectReport, print_report
from lsq_grader.transfer.collect.whole_download import collect

__all__ = ["CollectReport", "collect", "print_report"]
