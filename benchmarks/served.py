"""A real `igloo serve` on loopback, for the benchmarks to time and to kill."""

import compileall
import http.client
import json
import os
import re
import subprocess
import sys
import threading
import time
from pathlib import Path
from typing import Any, Self

import companion

_KEY = "the-benchmarks-key"
OWNER = {"Authorization": f"Bearer {_KEY}"}


class Served:
    """Starts a server on a free port, and waits for a first answer. Each thread has its own connection."""

    def __init__(self, data: Path) -> None:
        compileall.compile_dir(Path(companion.__file__).parent, quiet=1)  # as an install would have
        command = [sys.executable, "-m", "companion", "serve", "--host", "127.0.0.1", "--port", "0"]
        self.spawned = time.perf_counter()
        self.process = subprocess.Popen(
            [*command, "--data", str(data)],
            stdout=subprocess.PIPE,
            encoding="utf-8",
            env=os.environ | {"IGLOO_OWNER_KEY": _KEY},
        )
        links = (
            link for line in self.process.stdout or () for link in re.findall(r":(\d+)(/join/\w+)", line)
        )
        port, path = next(links, (0, ""))
        if not port:
            raise RuntimeError("The server did not start.")
        self.port, self._first_join_path, self._thread = int(port), str(path), threading.local()
        self.ask("GET", "/_owner/tables")
        self.startup_seconds = time.perf_counter() - self.spawned

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.process.terminate()
        self.process.communicate()

    def hang_up(self) -> None:
        """The next request connects afresh, as it must after a long pause."""
        self._connection.close()

    def ask(self, method: str, path: str, body: Any = None, cookie: str | None = None) -> bytes:
        """Sends a request as the owner, or as the phone with that cookie, and returns the answer."""
        self.send(method, path, body, cookie)
        return self.answer().read()

    def send(self, method: str, path: str, body: Any = None, cookie: str | None = None) -> None:
        who = OWNER if cookie is None else {"Cookie": cookie}
        sent = None if body is None else json.dumps(body).encode()
        self._connection.request(method, path, sent, {"Content-Type": "application/json", **who})

    def answer(self) -> http.client.HTTPResponse:
        response = self._connection.getresponse()
        if response.status >= 400:
            raise RuntimeError(f"{response.status}: {response.read().decode()}")
        return response

    def join_path(self, table: int = 1) -> str:
        if table == 1:
            return self._first_join_path
        paths = dict.fromkeys(re.findall(r"/join/\w+", self.ask("GET", "/owner").decode()))
        return str(list(paths)[table - 1])

    def join(self, table: int = 1) -> str:
        """Joins the table as a new phone, fetches the table's page, and returns the phone's cookie."""
        self.send("GET", self.join_path(table), cookie="")
        with self.answer() as response:
            response.read()
        cookie = response.headers["Set-Cookie"].partition(";")[0]
        self.ask("GET", response.headers["Location"], cookie=cookie)
        return cookie

    def resident_mib(self, figure: str = "VmRSS") -> float:
        """Now, or with `VmHWM` at its peak."""
        status = Path(f"/proc/{self.process.pid}/status").read_text(encoding="ascii")
        return int(re.findall(rf"{figure}:\s+(\d+)", status)[0]) / 1024

    @property
    def _connection(self) -> http.client.HTTPConnection:
        if not hasattr(self._thread, "connection"):
            self._thread.connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)
        connection: http.client.HTTPConnection = self._thread.connection
        return connection
