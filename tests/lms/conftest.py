import pytest

from lsq_grader.core import tables


@pytest.fixture
def misguessing(monkeypatch):
    """Niccolò is read as Niccolς, as happens with some short rosters."""
    monkeypatch.setattr(
        tables, "likeliest_encoding", lambda content, _: "cp1253" if b"\xf2" in content else "utf-8"
    )
