"""Random terms, played through the real grader and compared with the model in `term_model.py`.

Each term is a seeded random walk. LSQ_TERMS=60 plays sixty of them, and a failure prints its steps.
"""

import csv
import json
import os
import random
import re
import uuid
from dataclasses import replace
from itertools import count

import classroom
import nbformat
import pytest
from downloads import unzipped, write, zipped
from term_model import EXTENSION_DAYS, OUT_OF, Attempt, Item, Lab, Mark, Row, Student, Term

from lsq_grader.grading.whole_class import grade_class
from lsq_grader.marking.desk import Desk
from lsq_grader.reports.term.overview import read_overview
from lsq_grader.reports.term.totals import write_totals
from lsq_grader.sandbox.launcher import Launcher
from lsq_grader.transfer.collect import collect
from lsq_grader.transfer.export import export

TERMS = int(os.environ.get("LSQ_TERMS", 4))
STEPS = 30
SETTINGS = """
c.Deadlines.timezone = "UTC"
c.Deadlines.due = dict.fromkeys(["alone", "together"], "2020-01-22 17:00")
c.Deadlines.percent_per_day = 10
"""
PRIVATE_WORD = re.compile(r"(?:answer|comment|reason)\d+z")


class Walk:
    """Each step changes the model, and does what the instructor would then do."""

    def __init__(self, folder, seed):
        self.folder, self.random, self.serials = folder, random.Random(seed), count(1)
        self.course = classroom.make_course(folder / "course", SETTINGS)
        system = ("Moodle", "plain", "Canvas")[seed % 3]
        names = ["Twin", "Twin", "Red", "Green", "Blue", "Grey"]
        self.term = term = Term(system, self.random.random() < 0.5, [], [])
        term.students = [Student(n, f"{name} Sim", [self.new_id()]) for n, name in enumerate(names)]
        groups = {each: f"Team {each.number % 2 + 1}" for each in term.students[:4]}
        self.anchors = term.students[2:4]  # who never leave, so that no group is ever empty
        self.identities = {}
        for name, participant, its_groups in [("alone", 100, None), ("together", 200, groups)]:
            rubric = [self.new_item(points) for points in (0.5, 1.5, 2)]
            is_anonymous = system == "Moodle" and self.random.random() < 0.7
            term.labs.append(lab := Lab(name, participant, rubric, its_groups, is_anonymous))
            cells = [*classroom.ordinary_assignment()[:-1], classroom.written("explain", 4)]
            classroom.write_source(self.course.root, name, cells)
            self.write_rubric(lab)
        self.notebook = classroom.solved(self.course, "alone")
        self.ungraded = set()

    def play(self, launcher):
        self.launcher = launcher
        steps = [self.resubmit, self.mark] * 3 + [self.regroup, self.decide, self.edit_rubric] * 2
        steps += [self.collect_again, self.reject, self.change_id, self.export, self.check]
        for _ in range(STEPS):
            lab, step = self.random.choice(self.term.labs), self.random.choice(steps)
            for each in [step] if lab.collected else [self.begin, self.mark]:
                print(each.__name__, lab.name)
                each(lab)
        for lab in self.term.labs:
            self.export(lab)
        self.check(lab)

    def word(self, kind):
        return f"{kind}{next(self.serials)}z"

    def new_id(self):
        number = self.random.randrange(10, 99) * 1000 + next(self.serials)
        forms = {"Moodle": "s{}@example.edu", "plain": "00{}", "Canvas": "{}"}
        return forms[self.term.system].format(number)

    def new_item(self, points, identity=None):
        serial = next(self.serials)
        item = Item(identity or serial, points, f"Makes the point number {serial}.")
        self.identities[item.text] = item.identity
        return item

    def teams(self, lab):
        return list(dict.fromkeys(filter(None, map(lab.team, self.term.students))))

    # Work

    def begin(self, lab):
        is_first = not any(each.collected for each in self.term.labs)
        for team in self.random.sample(self.teams(lab), 2):
            self.hand_in(lab, team)
        (self.collect if is_first or self.random.random() < 0.5 else self.change_id)(lab)

    def hand_in(self, lab, team):
        earlier = lab.handed_in.setdefault(team, [])
        is_same = earlier and self.random.random() < 0.3
        answer = self.random.choice(earlier).answer if is_same else self.word("answer")
        points, days = self.random.choice([2, 5]), self.random.choice([0, 0, 0, 1, 3])
        lab.collected[team] = Attempt(next(self.serials), answer, points, days)
        earlier.append(lab.collected[team])

    def resubmit(self, lab):
        self.hand_in(lab, team := self.random.choice(self.teams(lab)))
        self.collect(lab, self.random.choice([None, [team]]))

    def reject(self, lab):
        team = self.random.choice(list(lab.collected))
        lab.collected[team] = self.random.choice(lab.handed_in[team])
        self.collect(lab, [team])

    def collect_again(self, lab):
        if self.term.system == "Canvas":
            self.random.choice(self.term.labs).excused_in_lms ^= {self.random.choice(self.anchors)}
        self.collect(lab, [self.random.choice(list(lab.collected))])

    def regroup(self, _):
        lab = self.term.labs[-1]
        movable = [each for each in self.term.students if each not in self.anchors]
        holders = self.course.submitters(lab.name)  # whose leaving matters most
        student = self.random.choice(movable + 4 * [s for s in movable if s.ids[-1] in holders])
        lab.groups[student] = self.random.choice(["Team 1", "Team 2", None])
        if lab.collected:
            self.random.choice([self.collect, self.collect_again, self.resubmit])(lab)
            if student.ids[-1] in holders:
                self.check(lab)

    def change_id(self, lab):
        student, term = self.random.choice(self.term.students), self.term
        if term.system == "plain" and self.random.random() < 0.4:  # as Excel saves it
            student.ids.append(student.ids[-1].lstrip("0"))
            return self.collect(lab)
        self.reveal()
        student.ids.append(self.new_id())
        self.collect(lab)
        if not term.shows_numbers:
            self.grade()
            rows = [row for row in self.table() if term.student_with(row["id"]) is student]
            assert sum(bool(row["points"]) for row in rows) <= 1
            term.joined.append((student.ids[-2], student.ids[-1]))
            write(self.course.root / "decisions.csv", term.decisions())
            self.collect(lab)

    def collect(self, lab, teams=None):
        files = {}
        for team in teams or lab.collected:
            attempt, sender = lab.collected[team], self.random.choice(self.term.members(lab, team))
            mean = 4 if attempt.code_points == 5 else 0
            classroom.cell(self.notebook, "mean").source = f"mean = {mean}  # {attempt.serial}"
            classroom.cell(self.notebook, "explain").source = f"It is {attempt.answer}."
            files[name := self.term.file_name(lab, team, sender)] = json.dumps(self.notebook)
            print(" ", name, attempt, [each.ids[-1] for each in self.term.members(lab, team)])
        has_list = lab.groups and self.term.system != "Moodle"
        groups = write(self.folder / "g.csv", self.term.groups_table(lab)) if has_list else None
        download = write(self.folder / "download.zip", zipped(files))
        assert not collect(self.course, lab.name, download, self.roster(lab), groups).unmatched
        self.ungraded.add(lab.name)

    def roster(self, lab):
        for each in (each for each in self.term.labs if each.collected):
            each.known_excused = set(each.excused_in_lms)
        return write(self.folder / "roster.csv", self.term.roster(lab, next(self.serials)))

    def reveal(self):
        for lab in (each for each in self.term.labs if each.is_anonymous):
            lab.is_anonymous = False
            if self.course.submitters(lab.name):
                self.random.choice([self.collect, self.export])(lab)

    def grade(self):
        for name in sorted(self.ungraded):
            grade_class(self.launcher, name, 1)
        self.ungraded.clear()

    # Marks

    def open_question(self, lab):
        """As a marker does, who also says which of a rubric's items were reworded."""
        self.grade()
        desk, key = Desk(self.course, lab.name), f"{lab.name}/explain"
        if key not in desk.questions:
            return None
        if unclear := desk.open(key)["unclear"]:
            same = {
                new: next(
                    (old for old in olds if self.identities[old] == self.identities[new]), new
                )
                for new, olds in unclear.items()
            }
            desk.confirm(key, same)
        return desk, key, desk.open(key)

    def mark(self, lab):
        if not (opened := self.open_question(lab)):
            return
        desk, key, question = opened
        for row in (each for each in question["rows"] if self.random.random() < 0.7):
            (answer,) = set(PRIVATE_WORD.findall(str(desk.answer(key, row["handle"]))))
            comment = self.word("comment")
            print(" ", answer, comment)
            if self.random.random() < 0.25:  # in Formgrader
                lab.marks[answer] = Mark(
                    comment, typed=(points := self.random.choice([0.25, 3.25]))
                )
                holder = desk.questions[key].answers[row["handle"]].student
                classroom.mark(self.course, holder, "explain", points, comment, lab.name)
                continue
            ticks = sorted(self.random.sample(range(3), self.random.randint(0, 3)))
            ticked = [lab.rubric[each] for each in ticks]
            seen = frozenset(item.identity for item in lab.rubric)
            lab.marks[answer] = Mark(comment, seen, frozenset(item.identity for item in ticked))
            award = {"points": sum(item.points for item in ticked), "out_of": 4, "ticks": ticks}
            sent = {"id": uuid.uuid4().hex, "question": key, "marker": "Simulated marker"}
            sent |= {"handle": row["handle"], "digest": row["digest"], "comment": comment}
            sent |= {"version": row["mark"]["version"], "time": "2020-02-01T12:00:00Z"}
            sent |= {"award": award | {"rubric": question["rubric"]}}
            assert desk.save([sent])[0]["status"] == "stored"

    def edit_rubric(self, lab):
        opened, before = self.open_question(lab), lab.rubric
        first, second, third = self.random.sample(before, 3)
        lab.rubric = self.random.choice(
            [
                [self.new_item(first.points, first.identity), second, third],
                [replace(first, points=second.points), replace(second, points=first.points), third],
                [self.new_item(first.points), self.new_item(second.points, second.identity), third],
            ]
        )
        print(" ", lab.rubric)
        if opened and self.random.random() < 0.5:
            desk, key, question = opened
            places = {item.identity: place for place, item in enumerate(before)}
            items = [{"points": item.points, "text": item.text} for item in lab.rubric]
            origins = [places.get(item.identity) for item in lab.rubric]
            desk.rubric(question=key, seen=question["rubric"], items=items, origins=origins)
        else:
            self.write_rubric(lab)

    def write_rubric(self, lab):
        path = self.course.source(lab.name) / f"{lab.name}.ipynb"
        notebook = nbformat.read(path, 4)
        items = "\n".join(f"- {item.points:g} points: {item.text}" for item in lab.rubric)
        classroom.cell(notebook, "explain").source = f"A model.\n\n**Marking scheme**\n\n{items}"
        nbformat.write(notebook, path)

    def decide(self, lab):
        self.reveal()
        student = self.random.choice(self.term.students)
        kind = self.random.choice(["grade", "excuse", "extension", "drop", *["handed in"] * 3])
        attempt = lab.collected.get(lab.team(student)) if kind == "handed in" else None
        values = {"grade": 4.5, "extension": EXTENSION_DAYS, "handed in": self.random.randint(0, 4)}
        row = Row(
            self.random.choice(student.ids), values.get(kind, ""), self.word("reason"), attempt
        )
        print(" ", kind, row)
        rival = {"grade": "excuse", "excuse": "grade"}.get(kind)
        if kind == "drop":
            student.dropped = not student.dropped
        elif kind != "handed in" and (student, kind) in lab.rows:
            del lab.rows[student, kind]
        elif kind != "handed in" or attempt:
            lab.rows.pop((student, rival), None)
            lab.rows = {
                key: r for key, r in lab.rows.items() if not attempt or r.attempt != attempt
            }
            lab.rows[student, kind] = row
        write(self.course.root / "decisions.csv", self.term.decisions())
        if attempt and self.random.random() < 0.6:  # chance alone seldom picks the same team again
            self.hand_in(lab, lab.team(student))
            self.collect(lab)
            self.mark(lab)
            self.check(lab)

    # What comes out

    def export(self, lab):
        self.open_question(lab)
        roster = self.roster(lab) if self.term.system == "Moodle" else None
        report = export(self.course, lab.name, roster, self.folder / "upload")
        got = self.term.uploaded(lab, report.grades_file.read_text(encoding="utf-8-sig"))
        entries = {each: self.term.entry(lab, each) for each in self.term.students}
        final = {each: entry for each, entry in entries.items() if not isinstance(entry, str)}
        grades = {each: float(cell) for each, cell in got.items() if cell != "EX"}
        if self.term.system == "Canvas" and lab.groups:  # which waits until partners' grades agree
            final = {each: final.get(each) for each in grades}
        assert grades == pytest.approx(final, abs=0.011)

        for name, page in unzipped(report.feedback_file.read_bytes()).items():
            for reader in self.term.readers_of(lab, name):
                assert set(PRIVATE_WORD.findall(page.decode())) <= self.term.may_read(lab, reader)
        for page in self.course.root.glob(f"feedback/*/{lab.name}/*.html"):
            words, owner = set(PRIVATE_WORD.findall(page.read_text())), page.parts[-3]
            by_number = {f"participant-{lab.participant(s)}": s for s in self.term.students}
            reader = by_number.get(owner) or self.term.student_with(owner)
            assert words and words <= self.term.may_read(lab, reader), owner
            if reader in final and (mark := lab.marks.get(lab.collected[lab.team(reader)].answer)):
                assert mark.comment in words

    def table(self):
        write_totals(self.course, read_overview(self.course), self.folder / "term.csv")
        with (self.folder / "term.csv").open(encoding="utf-8-sig") as file:
            return list(csv.DictReader(file))

    def check(self, _):
        self.reveal()
        for lab in (each for each in self.term.labs if each.collected):
            self.open_question(lab)
        rows = self.table()
        assert sorted(self.term.student_with(row["id"]).number for row in rows) == [*range(6)]
        for row in rows:
            student = self.term.student_with(row["id"])
            expected = {lab.name: self.term.entry(lab, student) for lab in self.term.labs}
            counted = [0 if each == "missing" else each for each in expected.values()]
            counted = [each for each in counted if not isinstance(each, str)]
            expected["points"] = sum(counted) if counted else ""
            expected["out_of"] = OUT_OF * len(counted) or ""
            got = {key: float(row[key]) if row[key][:1].isdigit() else row[key] for key in expected}
            for key, value in expected.items():
                assert got[key] == pytest.approx(value, abs=0.021), row


@pytest.mark.parametrize("seed", range(TERMS))
def test_a_random_term_comes_out_as_the_model_says(tmp_path, seed):
    walk = Walk(tmp_path, seed)
    with Launcher(walk.course) as launcher:
        walk.play(launcher)
