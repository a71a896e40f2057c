"""`c.Site` in `nbgrader_config.py`."""

from traitlets import Int, List, Unicode
from traitlets.config import Configurable


class Site(Configurable):
    # Being released is not enough, because a bare `lsq release` releases an exam too.
    assignments = List(
        Unicode(),
        ["lab[0-9][0-9]_*", "derivations", "quiz", "project"],
        help="Patterns for the released assignments to publish, in the order to list them.",
    ).tag(config=True)
    frames = Int(300, min=1, help="The most frames to draw for one slider cell.").tag(config=True)
    pyodide = Unicode(
        "", help="An unpacked Pyodide distribution, to publish in place of using its CDN."
    ).tag(config=True)
