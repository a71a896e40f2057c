"""Serve the marking page on this computer alone, at an address that holds a secret token."""

import asyncio
import getpass
import json
import secrets
import signal
import socket
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any

from pydantic import ValidationError
from tornado import httpserver, netutil, web

from lsq_grader.core.errors import CourseError
from lsq_grader.core.files import digest_of
from lsq_grader.gradebook.standings import standings
from lsq_grader.marking import views
from lsq_grader.marking.desk import Desk
from lsq_grader.reports.class_report import write_report

# A browser keeps unsent marks by port, so a restarted server should have the same one.
USUAL_PORT = 8642
QUIET_SECONDS = 20  # without a new mark, before the class report is written again
_REQUESTS = ("overview", "progress", "open", "answer", "take", "leave", "recall", "save", "rubric")


class _Sitting:
    def __init__(self, desk: Desk) -> None:
        self.desk, self.token = desk, secrets.token_urlsafe(24)
        self._worker = ThreadPoolExecutor(1)
        self._report_due: asyncio.TimerHandle | None = None

    async def answer(self, request: str, arguments: dict[str, Any]) -> Any:
        loop, method = asyncio.get_running_loop(), getattr(self.desk, request)
        reply = await loop.run_in_executor(self._worker, lambda: method(**arguments))
        if request in ("save", "rubric"):
            if self._report_due:
                self._report_due.cancel()
            self._report_due = loop.call_later(
                QUIET_SECONDS, loop.run_in_executor, None, self._write_report
            )
        return reply

    def finish(self) -> None:
        self._worker.shutdown()

    def _write_report(self) -> None:
        course, lab = self.desk.course, self.desk.lab
        with suppress(CourseError, OSError):  # the end of the sitting tries again, and says why
            write_report(course, lab, standings(course, lab).values())


class _Handler(web.RequestHandler):
    def initialize(self, sitting: _Sitting) -> None:
        self.sitting = sitting

    def set_default_headers(self) -> None:
        self.set_header("Cache-Control", "no-store")
        self.set_header("Referrer-Policy", "no-referrer")
        self.set_header("X-Content-Type-Options", "nosniff")
        self.set_header("X-Frame-Options", "DENY")

    def prepare(self) -> None:
        token = self.path_args[0] or ""
        if not secrets.compare_digest(token.encode(), self.sitting.token.encode()):
            self._refuse(403, "This address is out of date. Open the one that `lsq mark` printed.")

    def get(self, _token: str, _request: str) -> None:
        desk = self.sitting.desk
        data = {"id": digest_of(desk.course.root, desk.lab), "login": getpass.getuser()}
        self.write(views.page(desk.lab, "server", data))

    async def post(self, _token: str, request: str) -> None:
        if request not in _REQUESTS:
            return self._refuse(404, "There is no such request.")
        try:
            reply = await self.sitting.answer(request, json.loads(self.request.body))
        except (ValidationError, json.JSONDecodeError):
            return self._refuse(400, "The server cannot read this request.")
        except (CourseError, OSError) as error:
            return self._refuse(409, str(error))
        self.set_header("Content-Type", "application/json")
        self.write(json.dumps(reply))

    def _refuse(self, status: int, why: str) -> None:
        self.set_status(status)
        self.set_header("Content-Type", "text/plain; charset=utf-8")
        self.finish(why)


def serve(desk: Desk, port: int | None, announce: Callable[[str], None]) -> None:
    """Until Ctrl-C. `announce` is given the page's address."""
    sitting = _Sitting(desk)
    try:
        asyncio.run(_serve(sitting, _listen(port), announce))
    finally:
        sitting.finish()


async def _serve(
    sitting: _Sitting, sockets: list[socket.socket], announce: Callable[[str], None]
) -> None:
    routes: Any = [(r"/([^/]*)/?(\w*)", _Handler, {"sitting": sitting})]
    server = httpserver.HTTPServer(web.Application(routes, log_function=lambda _: None))
    server.add_sockets(sockets)
    stopped = asyncio.Event()
    for ending in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        asyncio.get_running_loop().add_signal_handler(ending, stopped.set)
    announce(f"http://127.0.0.1:{sockets[0].getsockname()[1]}/{sitting.token}/")
    await stopped.wait()
    server.stop()
    await server.close_all_connections()


def _listen(port: int | None) -> list[socket.socket]:
    try:
        return netutil.bind_sockets(USUAL_PORT if port is None else port, "127.0.0.1")
    except OSError as error:
        if port is None:
            return _listen(0)
        raise CourseError(f"Port {port} cannot be used: {error.strerror}. Try another.") from None
