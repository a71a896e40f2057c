"""What the zip's two scripts run. The arguments are the /autograder folder, and maybe --check."""

import sys
from pathlib import Path

from lsq_grader.core.machine import prepare_process

if __name__ == "__main__":
    prepare_process()
    from lsq_grader.transfer.gradescope import run

    (run.check if "--check" in sys.argv else run.grade)(Path(sys.argv[1]).resolve())
