"""The folder through which the server and the joining service talk. It is in memory, and in no backup."""

import json
import os
import tempfile
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Literal, TypedDict, cast

from companion.wifi.network import Network

State = Literal[
    "joining", "joined", "wrong-password", "not-found", "no-address", "unreached", "off", "failed"
]


class News(TypedDict):
    name: str
    state: State


class Mailbox:
    def __init__(self, folder: Path) -> None:
        self._request = folder / "wifi-request"  # igloo-wifi.path watches for it
        self._outcome = folder / "wifi-outcome"
        self._unvisited = folder / "wifi-unvisited"

    def ask(self, network: Network) -> bool:
        """False if another network is being tried. Asking twice for one is asking once."""
        try:
            write_whole(self._request, json.dumps(asdict(network)), 0o640, place=os.link)
        except FileExistsError:
            return self.request() == network
        return True

    def request(self) -> Network | None:
        text = _read(self._request)
        return Network(**json.loads(text)) if text else None

    def news(self) -> News | None:
        if network := self.request():
            return {"name": network.name, "state": "joining"}
        return cast(News | None, json.loads(_read(self._outcome) or "null"))

    def tell(self, network: Network, state: State) -> None:
        write_whole(self._outcome, json.dumps({"name": network.name, "state": state}), 0o644)

    def await_visit(self) -> None:
        write_whole(self._unvisited, "", 0o644)

    def note_visit(self) -> None:
        self._unvisited.unlink(missing_ok=True)

    def was_visited(self) -> bool:
        return not self._unvisited.exists()


def write_whole(path: Path, text: str, mode: int, place: Callable[[Path, Path], None] = os.replace) -> None:
    """Neither a reader nor a power cut finds half of it, and a link at `path` is not followed."""
    handle, name = tempfile.mkstemp(dir=path.parent, prefix=".")
    draft = Path(name)
    try:
        with os.fdopen(handle, "w", encoding="utf-8") as file:
            file.write(text)
            file.flush()
            os.fsync(handle)
        draft.chmod(mode)
        place(draft, path)
    finally:
        draft.unlink(missing_ok=True)


def _read(path: Path) -> str | None:
    flags = os.O_RDONLY | getattr(os, "O_NOFOLLOW", 0)  # only a Pi has a mailbox, but Windows imports this
    try:
        with os.fdopen(os.open(path, flags), encoding="utf-8") as file:
            return file.read()
    except FileNotFoundError:
        return None
