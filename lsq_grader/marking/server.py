"""Serve the marking page on this computer alone, at an address that holds a secret token."""

import asyncio
import getpass
import json
import secrets
import signal
import socket
from collections.abc import Callable
from typing import Any

from pydantic import ValidationError
from tornado import httpserver, netutil, web

from lsq_grader.core.errors import CourseError
from lsq_grader.core.files import digest_of
from lsq_grader.marking import views
from lsq_grader.marking.desk import Desk

# A browser keeps unsent marks by port, so a restarted server should have the same one.
USUAL_PORT = 8642
_ENDINGS = [
    getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if name in dir(signal)
]
_MOVING_ABOUT = ("overview", "progress", "open", "answer", "take", "leave", "recall")
_REQUESTS = (*_MOVING_ABOUT, "save", "decline", "rubric", "confirm")


class _Handler(web.RequestHandler):
    def initialize(self, desk: Desk, token: str) -> None:
        self.desk, self.token = desk, token

    def set_default_headers(self) -> None:
        self.set_header("Cache-Control", "no-store")
        self.set_header("Referrer-Policy", "no-referrer")
        self.set_header("X-Content-Type-Options", "nosniff")
        self.set_header("X-Frame-Options", "DENY")

    def prepare(self) -> None:
        token = self.path_args[0] or ""
        if not secrets.compare_digest(token.encode(), self.token.encode()):
            self._refuse(403, "This address is out of date. Open the one that `lsq mark` printed.")

    def get(self, _token: str, _request: str) -> None:
        desk = self.desk
        data = {"id": digest_of(desk.course.root, desk.lab), "login": getpass.getuser()}
        self.write(views.page(desk.lab, "server", data))

    def post(self, _token: str, request: str) -> None:
        if request not in _REQUESTS:
            return self._refuse(404, "There is no such request.")
        try:
            reply = getattr(self.desk, request)(**json.loads(self.request.body))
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
    handlers = {ending: signal.getsignal(ending) for ending in _ENDINGS}
    try:
        asyncio.run(_serve(desk, _listen(port), announce))
    finally:
        for ending, handler in handlers.items():
            signal.signal(ending, handler)


async def _serve(desk: Desk, sockets: list[socket.socket], announce: Callable[[str], None]) -> None:
    token = secrets.token_urlsafe(24)
    routes: Any = [(r"/([^/]*)/?(\w*)", _Handler, {"desk": desk, "token": token})]
    server = httpserver.HTTPServer(web.Application(routes, log_function=lambda _: None))
    server.add_sockets(sockets)
    stopped, loop = asyncio.Event(), asyncio.get_running_loop()
    for ending in _ENDINGS:  # on Windows, the event loop itself takes no signal handlers
        signal.signal(ending, lambda *_: loop.call_soon_threadsafe(stopped.set))
    announce(f"http://127.0.0.1:{sockets[0].getsockname()[1]}/{token}/")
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
