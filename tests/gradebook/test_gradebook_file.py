"""A course has one gradebook, in its folder, and trouble with it is given its true cause."""

import pytest
import sqlalchemy as sql
from classroom import ORDINARY, configure, make_course, run, solved, submit
from nbgrader.api import Gradebook, Student

from lsq_grader.authoring.assignment import Assignment
from lsq_grader.core.course import Course
from lsq_grader.core.errors import CourseError
from lsq_grader.gradebook.database import open_gradebook
from lsq_grader.gradebook.standings import standings
from lsq_grader.gradebook.structure import register_assignment


def test_nbgrader_and_lsq_share_a_gradebook_in_an_odd_folder(tmp_path):
    course = make_course(tmp_path / "why? #1 at 100%41")
    register_assignment(Assignment(course, ORDINARY))
    submit(course, "s1", solved(course, ORDINARY), ORDINARY)
    run(course.root, "nbgrader", "autograde", ORDINARY)
    assert standings(course, ORDINARY)["s1"].score == 5
    assert list(tmp_path.iterdir()) == [course.root] and (course.root / "gradebook.db").is_file()


def test_marks_that_an_earlier_version_put_outside_are_not_lost(tmp_path):
    new = make_course(tmp_path / "why?")
    (new.root / "nbgrader_config.py").write_text("")
    old = Course.open(new.root)
    with pytest.raises(CourseError, match="gradebook_url"):
        standings(old, ORDINARY)

    with open_gradebook(new) as database:
        database.add(Student(id="s1"))
        database.commit()
    (new.root / "gradebook.db").rename(tmp_path / "why")
    with Gradebook(old.directory.db_url) as gradebook:
        assert gradebook.find_student("s1")
    assert list(standings(old, ORDINARY)) == ["s1"]
    with pytest.raises(CourseError, match="Move that file"):
        standings(new, ORDINARY)


def test_a_full_or_read_only_disk_is_not_blamed_on_the_gradebook(tmp_path):
    course = make_course(tmp_path)
    with pytest.raises(CourseError, match="Free some space"), open_gradebook(course) as database:
        database.execute(sql.text("PRAGMA max_page_count = 1"))
        database.add(Student(id="s1", email="x" * 100_000))
        database.commit()

    url = f"sqlite:///file:{tmp_path}/gradebook.db?mode=ro&uri=true"
    read_only = configure(tmp_path, f"c.CourseDirectory.db_url = {url!r}")
    with pytest.raises(CourseError, match="is read-only"):
        register_assignment(Assignment(read_only, ORDINARY))

    (tmp_path / "gradebook.db").write_text("Not a database. " * 100)
    with pytest.raises(CourseError, match="from a backup"):
        standings(course, ORDINARY)
