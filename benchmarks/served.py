"""A real `igloo serve` on loopback, for the benchmarks to time."""

import compileall
import http.client
import json
import os
import re
import socket
import subprocess
import sys
import time
from pathlib import Path
from typing import Any, Self

import companion

_KEY = "the-benchmarks-key"


class Served:
    def __init__(self, data: Path) -> None:
        compileall.compile_dir(Path(companion.__file__).parent, quiet=1)  # as an install would have
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port: int = free.getsockname()[1]
        command = [sys.executable, "-m", "companion", "serve", "--host", "127.0.0.1"]
        spawned = time.perf_counter()
        self.process = subprocess.Popen(
            [*command, "--port", str(self.port), "--data", str(data)],
            stdout=subprocess.DEVNULL,
            env=os.environ | {"IGLOO_OWNER_KEY": _KEY},
        )
        self._connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)
        while not self._answers():
            time.sleep(0.005)
        self.startup_seconds = time.perf_counter() - spawned

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.process.terminate()
        self.process.wait()

    def ask(self, method: str, path: str, body: Any = None, cookie: str | None = None) -> bytes:
        """As the owner, or as the phone with that cookie."""
        self.send(method, path, body, cookie)
        return self.answer().read()

    def send(self, method: str, path: str, body: Any = None, cookie: str | None = None) -> None:
        who = {"Authorization": f"Bearer {_KEY}"} if cookie is None else {"Cookie": cookie}
        sent = None if body is None else json.dumps(body).encode()
        self._connection.request(method, path, sent, {"Content-Type": "application/json", **who})

    def answer(self) -> http.client.HTTPResponse:
        response = self._connection.getresponse()
        if response.status >= 400:
            raise RuntimeError(f"{response.status}: {response.read().decode()}")
        return response

    def join(self) -> str:
        """A new phone's cookie."""
        self.send("GET", re.findall(r"/join/\w+", self.ask("GET", "/owner").decode())[0], cookie="")
        with self.answer() as response:
            response.read()
            return response.headers["Set-Cookie"].partition(";")[0]

    def resident_mib(self) -> float:
        status = Path(f"/proc/{self.process.pid}/status").read_text(encoding="ascii")
        return int(re.findall(r"VmRSS:\s+(\d+)", status)[0]) / 1024

    def _answers(self) -> bool:
        if self.process.poll() is not None:
            raise RuntimeError("The server did not start.")
        try:
            self.ask("GET", "/join")
        except ConnectionRefusedError:
            self._connection.close()
            return False
        return True
