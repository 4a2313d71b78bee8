"""A Wi-Fi network as the owner types it, and the folder in which the server leaves it for `joining.py`."""

import json
import os
import re
import tempfile
import unicodedata
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Literal, TypedDict, cast

from companion.sentence import sentence

VISIT_MINUTES = 10  # A phone must reach the box on the new network within this time.

State = Literal[
    "joining", "joined", "wrong-password", "not-found", "no-address", "unreached", "off", "failed"
]


class BadNetwork(Exception):
    """Its one argument is a sentence, which never repeats what was typed."""


@dataclass(frozen=True, repr=False)
class Network:
    name: str
    password: str  # empty for an open network

    def __post_init__(self) -> None:
        if any(unicodedata.category(letter) in ("Cc", "Cs") for letter in self.name + self.password):
            raise BadNetwork(sentence("A Wi-Fi name or password cannot hold a line break or a control code."))
        if not 1 <= len(self.name.encode()) <= 32:
            raise BadNetwork(sentence("A Wi-Fi name has 1 to 32 letters, or fewer with accents."))
        is_raw_key = re.fullmatch("[0-9A-Fa-f]{64}", self.password)
        if self.password and not is_raw_key and not 8 <= len(self.password.encode()) <= 63:
            raise BadNetwork(sentence("A Wi-Fi password has 8 to 63 letters. An open network has none."))

    def profile(self, label: str, uuid: str, *, wpa3_only: bool, autoconnect: bool) -> str:
        """Describes the network in NetworkManager's keyfile format."""
        lines = [
            "[connection]",
            f"id={label}",
            f"uuid={uuid}",
            "type=wifi",
            f"autoconnect={str(autoconnect).lower()}",
            "[wifi]",
            # As a list of bytes, since a name such as "1;2;" would be taken for one.
            "ssid=" + "".join(f"{byte};" for byte in self.name.encode()),
            "hidden=true",  # asks for it by name, which finds an ordinary network too
        ]
        if self.password:
            escaped = self.password.replace("\\", "\\\\").replace(" ", "\\s")
            lines += ["[wifi-security]", f"key-mgmt={'sae' if wpa3_only else 'wpa-psk'}", f"psk={escaped}"]
        return "\n".join([*lines, "[ipv4]", "method=auto", "may-fail=false", "[ipv6]", "method=auto", ""])


class News(TypedDict):
    name: str
    state: State


class Mailbox:
    """The folder by which the server and the joining service talk. It is in memory, and in no backup."""

    def __init__(self, folder: Path) -> None:
        self._request = folder / "wifi-request"  # igloo-wifi.path watches for it
        self._outcome = folder / "wifi-outcome"
        self._unvisited = folder / "wifi-unvisited"

    def ask(self, network: Network) -> bool:
        """Returns False if another network is being tried. Asking twice for one is asking once."""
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
    """Writes a file so that no reader or power cut finds half of it. A link at `path` is not followed."""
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
