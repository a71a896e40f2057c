"""A simulated class in which honest students have much in common, and copies to plant in it."""

import ast
import random
import re
from dataclasses import replace
from enum import StrEnum

from nbgrader import utils

from lsq_grader.authoring.assignment import Master
from lsq_grader.authoring.function_source import cell_source
from lsq_grader.authoring.records import Exercise, Function
from lsq_grader.reports.similarity.work import AnswerText, Work
from tools.mutants.mutation import mutants_of
from tools.similarity.code_styles import CodeStyle, renamed
from tools.similarity.prose_styles import commented, reworded, written_answer

SHARE_PLAIN = 0.35  # write the records' code letter for letter, without comments
SHARE_UNFINISHED = 0.1
UNLISTED_SLIPS = 12  # for each exercise


class Disguise(StrEnum):
    """All rename the variables. The last three remove the comments."""

    RENAMED = "variables renamed"
    COMMENTS_REWORDED = "comments reworded"
    COMMENTS_REMOVED = "comments removed"
    PROSE_REWORDED = "a fifth of the prose reworded"
    OWN_PROSE = "own prose"


FIVE_COPIES: list[Disguise] = [
    Disguise.RENAMED,
    *(each for each in Disguise if each is not Disguise.OWN_PROSE),
]


class Simulation:
    def __init__(self, master: Master) -> None:
        self._names = {each.name for each in master.exercises}
        self._sources = {each.name: self._ways_to_answer(each) for each in master.exercises}
        self._tasks = {each.name: each.solution.__doc__ or each.name for each in master.exercises}
        self._stubs = {cell.id: cell.source for cell in master.released.cells}
        cells = master.solved.cells
        self._questions = {
            cell.metadata.nbgrader.grade_id: (before.source, cell.source)
            for before, cell in zip(cells, cells[1:], strict=False)
            if utils.is_solution(cell) and cell.cell_type == "markdown"
        }

    def honest_class(self, size: int, chance: random.Random) -> dict[str, Work]:
        return {f"simulated{number:04}": self._honest(chance) for number in range(size)}

    def plant_copies(
        self, works: dict[str, Work], disguises: list[Disguise], chance: random.Random
    ) -> set[frozenset[str]]:
        """Each copier takes the work of any student who finished. Returns the pairs."""
        finished = [
            student
            for student, work in works.items()
            if not any("NotImplementedError" in answer.text for answer in work.values())
        ]
        chosen = chance.sample(finished, 2 * len(disguises))
        pairs = list(zip(chosen[::2], chosen[1::2], strict=True))
        for (author, copier), disguise in zip(pairs, disguises, strict=True):
            works[copier] = {
                title: _disguised(answer, works[copier][title], disguise, chance)
                for title, answer in works[author].items()
            }
        return set(map(frozenset, pairs))

    def _ways_to_answer(self, exercise: Exercise) -> tuple[list[str], list[str], list[str]]:
        """Right answers, known mistakes, and slips that no record lists."""

        def source(function: Function) -> str:
            others = self._names - {exercise.name}
            text = cell_source(function, name=exercise.name, available=others)
            return ast.unparse(ast.parse(text))

        right = [source(each) for each in [exercise.solution, *exercise.alternatives]]
        slips = [each.source for each in mutants_of(right[0], lambda _: False)]
        random.Random(0).shuffle(slips)
        return right, [source(each.function) for each in exercise.mistakes], slips[:UNLISTED_SLIPS]

    def _honest(self, chance: random.Random) -> Work:
        is_plain = chance.random() < SHARE_PLAIN
        style = CodeStyle({}, renames=False) if is_plain else CodeStyle.draw(chance)
        comments = 0 if is_plain else chance.choice([0, 0.2, 0.5, 0.9])
        weakness = chance.choice([0.03, 0.1, 0.2, 0.6])
        stops_early = chance.random() < SHARE_UNFINISHED
        done = chance.randrange(len(self._sources)) if stops_early else len(self._sources)
        work = {}
        for number, (name, (right, mistakes, slips)) in enumerate(self._sources.items()):
            if number >= done:
                work[name] = AnswerText(text=self._stubs[f"{name}-solution"])
                continue
            ways = right
            if chance.random() < weakness:
                ways = chance.choice([mistakes, mistakes, slips]) or right
            # The first way is the commonest.
            (source,) = chance.choices(ways, [1 / rank for rank in range(1, len(ways) + 1)])
            text = commented(style.write(source, chance), self._tasks[name], comments, chance)
            work[name] = AnswerText(text=text, wrong_result=source if ways is slips else "")
        for title, (question, model_answer) in self._questions.items():
            text = "" if stops_early else written_answer(question, model_answer, chance)
            work[title] = AnswerText(is_code=False, text=text)
        return work


def _disguised(
    answer: AnswerText, own: AnswerText, disguise: Disguise, chance: random.Random
) -> AnswerText:
    if not answer.is_code:
        if disguise is Disguise.PROSE_REWORDED:
            return replace(answer, text=reworded(answer.text, 0.2, chance))
        return own if disguise is Disguise.OWN_PROSE else answer
    code = answer.text
    if disguise is Disguise.COMMENTS_REWORDED:
        code = re.sub("# (.*)", lambda comment: f"# {reworded(comment[1], 0.6, chance)}", code)
    elif disguise is not Disguise.RENAMED:
        code = re.sub(" *# .*\n", "", code)
    return replace(answer, text=renamed(code, chance))
