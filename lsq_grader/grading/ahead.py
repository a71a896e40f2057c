"""Use every core for a caller that asks for one submission at a time, as nbgrader does."""

from collections import deque
from collections.abc import Iterable
from concurrent.futures import Future, ThreadPoolExecutor

from lsq_grader.core.submission import read_submission
from lsq_grader.grading.engine import Engine, Graded


class GradingAhead:
    def __init__(self, engine: Engine, students: Iterable[str], jobs: int) -> None:
        """`students` are in the order in which they will be asked for."""
        self.engine, self._waiting, self._jobs = engine, deque(students), jobs
        self._threads = ThreadPoolExecutor(jobs)
        self._started: dict[str, Future[Graded]] = {}

    @property
    def is_finished(self) -> bool:
        return not self._waiting and not self._started

    def take(self, student: str) -> Graded:
        # Few are under way at once, so memory does not grow with the class.
        while self._waiting and len(self._started) <= 2 * self._jobs:
            following = self._waiting.popleft()
            self._started[following] = self._threads.submit(self._grade, following)
        if student in self._started:
            return self._started.pop(student).result()
        if student in self._waiting:
            self._waiting.remove(student)
        return self._grade(student)

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)

    def _grade(self, student: str) -> Graded:
        return self.engine.grade(read_submission(self.engine.course, self.engine.lab, student))
