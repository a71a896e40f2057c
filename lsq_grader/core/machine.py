"""How the work is fitted to the computer."""

import gc
import os
import sys

# Submissions are graded side by side, so threads within one would only compete.
ONE_THREAD = {
    f"{library}_THREADS": "1"
    for library in ("OMP_NUM", "OPENBLAS_NUM", "MKL_NUM", "VECLIB_MAXIMUM")
}

# In new objects. Python's 700 has it search for garbage all through an import or a figure.
COLLECT_GARBAGE_EVERY = 10_000


def prepare_process() -> None:
    """For a program of ours, before its heavy imports."""
    os.environ.update(ONE_THREAD)
    gc.set_threshold(COLLECT_GARBAGE_EVERY)
    # jsonschema imports this if it can, which takes over a second, for a format no notebook uses.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
