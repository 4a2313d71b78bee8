"""Phones that follow a table's stream, and the example games that they watch."""

import itertools
import json
import selectors
import socket
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.served import Served

_TESTS = Path(__file__).parents[1] / "tests"


class _Phone:
    def __init__(self) -> None:
        self.has: tuple[str, int] | None = None  # a game and its revision
        self._unread = b""
        self._latest: dict[str, Any] = {}

    def take(self, received: bytes) -> None:
        """Brings its view up to date, as `changes.js` does."""
        *messages, self._unread = (self._unread + received).split(b"\n\n")
        for message in messages:
            kind, _, data = message.partition(b"data: ")
            if not data or b"event: ping" in kind:
                continue
            for path, value in json.loads(data) if b"event: changes" in kind else [([], json.loads(data))]:
                holder, step = self._latest, "view"
                for deeper in path:
                    holder, step = holder[step], deeper
                holder[step] = value
            shown = self._latest["view"]["game"]
            self.has = shown and (shown["id"], shown["revision"])


class Table:
    """A table with a phone on each seat, and the rest watching."""

    def __init__(self, server: Served, number: int, phones: int, whole_views: bool = False) -> None:
        self._server, self._number = server, number
        self._cookies = [server.join(number) for _ in range(phones)]
        self._selector = selectors.DefaultSelector()
        path = f"/_table/{number}/stream{'' if whole_views else '?page'}"
        for cookie in self._cookies:
            link = socket.create_connection(("127.0.0.1", server.port))
            link.sendall(f"GET {path} HTTP/1.1\r\nHost: igloo\r\nCookie: {cookie}\r\n\r\n".encode())
            self._selector.register(link, selectors.EVENT_READ, _Phone())

    def events(self, game: str) -> Iterator[tuple[str, int, Any]]:
        """Starts one example game after another. Gives each event with its game's id and its revision."""
        for record in itertools.cycle(_records(game)):
            header, *events = map(json.loads, record.read_bytes().splitlines())
            game_id = json.loads(self._server.ask("POST", f"/api/games?table={self._number}", header))["id"]
            for seat in range(len(header["players"])):
                seats = {"seats": [seat], "from_another": True}
                self._server.ask("PUT", f"/_table/games/{game_id}/seats", seats, self._cookies[seat])
            self._wait_for((game_id, 0))
            for revision, event in enumerate(events, start=1):
                yield game_id, revision, event

    def deliver(self, game_id: str, revision: int, event: Any) -> None:
        """Sends the event, and returns when every phone shows it. The answer is still to be read."""
        cookie = self._cookies[event.get("player", 0)]
        self._server.send("POST", f"/api/games/{game_id}/events", event, cookie)
        self._wait_for((game_id, revision))

    def close(self) -> None:
        for key in list(self._selector.get_map().values()):
            assert isinstance(key.fileobj, socket.socket)
            key.fileobj.close()

    def _wait_for(self, wanted: tuple[str, int]) -> None:
        behind = {key.data for key in self._selector.get_map().values() if key.data.has != wanted}
        while behind:
            if not (ready := self._selector.select(timeout=20)):
                raise RuntimeError("A phone never got the event.")
            for key, _ in ready:
                assert isinstance(key.fileobj, socket.socket)
                key.data.take(key.fileobj.recv(1 << 16))
                if key.data.has == wanted:
                    behind.discard(key.data)


def _records(game: str) -> list[Path]:
    if game == "igloo-igloo":  # its examples are one event each
        return [_TESTS / "released" / "record-1-referee.jsonl"]
    return sorted((_TESTS / "rules" / "examples").glob(f"game-{game}-*"))
