"""A web server on the loopback interface, and browser contexts that can reach nothing else."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from playwright.sync_api import Browser, BrowserContext

_CHROMIUMS_OWN = "content-autofill."  # it asks about any page that has a form


class Server(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self, folder: Path) -> None:
        super().__init__(("127.0.0.1", 0), partial(_Handler, directory=str(folder)))
        self.address = f"http://127.0.0.1:{self.server_port}/"
        self.substitutes: dict[str, Path] = {}  # by the end of an address, the file to send
        self.refused: list[str] = []  # what was asked of other hosts

    def new_context(self, browser: Browser, **options: Any) -> BrowserContext:
        """As the context's proxy, this server also sees what its workers ask of other hosts."""
        host = f"127.0.0.1:{self.server_port}"
        return browser.new_context(proxy={"server": host, "bypass": host}, **options)


class _Handler(SimpleHTTPRequestHandler):
    server: Server

    def parse_request(self) -> bool:
        if not super().parse_request():
            return False
        if not self.path.startswith("/"):
            if not self.path.startswith(_CHROMIUMS_OWN):
                self.server.refused.append(self.path)
            self.send_error(403)
            return False
        del self.headers["If-Modified-Since"]  # a substitute may be the older file
        return True

    def translate_path(self, path: str) -> str:
        found = [file for end, file in self.server.substitutes.items() if path.endswith(end)]
        return str(found[0]) if found else super().translate_path(path)

    def log_message(self, *_: Any) -> None:
        pass


@contextmanager
def serving(folder: Path) -> Iterator[Server]:
    with Server(folder) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
