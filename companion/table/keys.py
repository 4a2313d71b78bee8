"""Who someone is: the owner, a phone that joined a table, a station, or a spectator."""

import hashlib
import os
import re
import secrets
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from companion.storage.database import Database
from companion.storage.errors import NotFound
from companion.storage.file_names import OWNER_KEY, STATION_KEY
from companion.storage.folder import DataFolder

# No two of these look alike. Eight of them are too many to guess over a network.
_CODE_LETTERS = "23456789ABCDEFGHJKMNPQRSTUVWXYZ"
_CODE_LENGTH = 8
# This is put before the hash of a phone's key, so that the key opens nothing but the phone keeps its seats.
_REVOKED = "turned out "


@dataclass(frozen=True)
class Visitor:
    role: Literal["owner", "code", "phone", "station", "spectator"] = "spectator"
    table_id: int | None = None
    id: int | None = None
    # The owner's browser is a phone too, and sees only its own seats: the owner may be playing.
    sees_all: bool = False
    is_phone: bool = False  # a station that is a player's phone

    @property
    def phone(self) -> int | None:
        return self.id if self.role in ("phone", "owner") else None

    def __str__(self) -> str:
        return self.role if self.id is None else f"{self.role} {self.id}"

    def plays_at(self, table_id: int | None) -> bool:
        return self.role == "owner" or (self.role in ("code", "phone") and self.table_id == table_id)


class Keys:
    def __init__(self, data: DataFolder, owner_key: str) -> None:
        self.owner_key = owner_key
        self._database, self._notes, self._station_key = data.database, data.notes, data.path / STATION_KEY

    @property
    def has_owner(self) -> bool:
        """Whether anyone holds the key: it was chosen by hand, or a phone has signed in or paired."""
        return bool(self._notes.get("has owner"))

    def note_owner(self) -> None:
        self._notes.set("has owner", True)

    def identify(self, key: str) -> Visitor:
        digest = _hash(key)
        if secrets.compare_digest(digest, _hash(self.owner_key)):
            return Visitor("owner", sees_all=True)
        if row := self._database.row("SELECT * FROM phones WHERE key_hash = ?", digest):
            return Visitor("phone", row["table_id"], row["id"])
        if row := self._database.row("SELECT * FROM stations WHERE key_hash = ?", digest):
            return Visitor("station", row["table_id"], row["id"])
        code = "".join(filter(str.isalnum, key)).upper()
        if table_id := self._database.value(
            "SELECT id FROM tables WHERE join_code = ? AND NOT is_removed", code
        ):
            return Visitor("code", table_id)
        return Visitor()

    def add_phone(self, table_id: int) -> str:
        return self._add("phones", table_id, new_key())

    def reinstate_phone(self, key: str, table_id: int) -> bool:
        """Makes a revoked phone's key work again. Returns False if it is no such key."""
        update = "UPDATE OR REPLACE phones SET key_hash = ?1, table_id = ?2 WHERE key_hash = ?3 || ?1"
        return self._database.run(update, _hash(key), table_id, _REVOKED).rowcount > 0

    def move_phone(self, phone_id: int, table_id: int) -> None:
        """Moves a phone to another table. It keeps its id, so its seats are waiting if it comes back."""
        self._database.run("UPDATE phones SET table_id = ? WHERE id = ?", table_id, phone_id)

    def add_station(self, table_id: int, request_id: str | None = None) -> str:
        """Returns the new station's key. A request that is sent again gets the same one."""
        key = _hash(f"{self.owner_key} {table_id} {request_id}")[:32] if request_id else new_key()
        with self._database.transaction():
            return key if self.identify(key).role == "station" else self._add("stations", table_id, key)

    @property
    def own_station(self) -> int | None:
        """The station on the server's machine, whose key lies in the data folder."""
        holder = self.identify(read_key(self._station_key))
        return holder.id if holder.role == "station" else None

    def admit_own_station(self, table_id: int) -> None:
        """Registers the key in the data folder. An old one is kept, as a running station reads it once."""
        if self.own_station is None:
            if not re.fullmatch(r"[0-9a-f]{32}", read_key(self._station_key)):
                write_key(self._station_key, new_key())
            self._add("stations", table_id, read_key(self._station_key))

    def stations(self, table_id: int) -> list[int]:
        return self._database.column("SELECT id FROM stations WHERE table_id = ?", table_id)

    def remove_station(self, table_id: int, station_id: int) -> None:
        if station_id not in self.stations(table_id):
            raise NotFound("not-found", thing="station")
        self._database.run("DELETE FROM stations WHERE id = ?", station_id)

    def _add(self, holders: str, table_id: int, key: str) -> str:
        self._database.run(f"INSERT INTO {holders} (table_id, key_hash) VALUES (?, ?)", table_id, _hash(key))
        return key


def revoke_phones(database: Database, table_id: int) -> None:
    """Revokes a table's phones. One with a seat in an open game gets that seat back if it joins again."""
    seated = "SELECT phone_id FROM seats JOIN games ON games.id = game_id WHERE NOT is_closed"
    database.run(f"DELETE FROM phones WHERE table_id = ? AND id NOT IN ({seated})", table_id)
    update = "UPDATE phones SET key_hash = ?1 || key_hash WHERE table_id = ?2 AND key_hash NOT LIKE ?1 || '%'"
    database.run(update, _REVOKED, table_id)


def stored_owner_key(folder: Path) -> str:
    """Reads the key from the data folder, where it is made on first use."""
    if not read_key(folder / OWNER_KEY):
        write_key(folder / OWNER_KEY, new_key())
    return read_key(folder / OWNER_KEY)


def new_key() -> str:
    return secrets.token_hex(16)


def new_join_code() -> str:
    return "".join(secrets.choice(_CODE_LETTERS) for _ in range(_CODE_LENGTH))


def read_key(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace").strip() if path.exists() else ""


def write_key(path: Path, key: str) -> None:
    with open(path, "w", encoding="utf-8", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(key + "\n")
        file.flush()
        os.fsync(file.fileno())


def _hash(key: str) -> str:
    return hashlib.sha256(key.encode(errors="replace")).hexdigest()
