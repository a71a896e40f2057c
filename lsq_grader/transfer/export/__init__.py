"""From the gradebook to the files that an LMS takes."""

from lsq_grader.transfer.export.report import ExportReport, print_report
from lsq_grader.transfer.export.upload_files import export

__all__ = ["ExportReport", "export", "print_report"]
