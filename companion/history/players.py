"""Players, who are known from one game to the next by their names."""

import json
import sqlite3
import unicodedata
from collections.abc import Sequence

from companion.rules.header import COLOURS

# What the set-up form calls a seat that was given no name, in each language.
COLOUR_NAMES = frozenset({*COLOURS, "rouge", "vert", "noir", "jaune", "bleu", "blanc"})

_RECENT_GAMES = 20
_RECENT_PLAYERS = 12


class PlayedTogether(Exception):
    """Two names that sat in one game are not one person."""


def fold(name: str) -> str:
    """The same for spellings that differ only in case, spacing or Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", name).casefold()).split())


def is_guest(name: str) -> bool:
    return fold(name) in COLOUR_NAMES


class Players:
    """What writes here runs in its caller's transaction."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def name(self, player_id: int) -> str | None:
        row = self._database.execute("SELECT name FROM players WHERE id = ?", (player_id,)).fetchone()
        return None if row is None else str(row["name"])

    def find(self, name: str) -> int | None:
        query = "SELECT player_id FROM spellings WHERE folded = ?"
        row = self._database.execute(query, (fold(name),)).fetchone()
        return None if row is None else int(row["player_id"])

    def recent(self, table_id: int) -> list[str]:
        """Those of the table's latest games, newest first, as the owner spells them."""
        query = (
            "SELECT header FROM games WHERE table_id = ? AND json_valid(header) ORDER BY rowid DESC LIMIT ?"
        )
        names: dict[str, str] = {}
        for (header,) in self._database.execute(query, (table_id, _RECENT_GAMES)).fetchall():
            for player in json.loads(header)["players"]:
                name = self.name(self.find(player["name"]) or 0) or player["name"].strip()
                if not is_guest(name):
                    names.setdefault(fold(name), name)
        return list(names.values())[:_RECENT_PLAYERS]

    def seat(self, names: Sequence[str]) -> list[int | None]:
        """None for a guest, and for namesakes in one game, since nothing tells which of them is which."""
        found = [None if is_guest(name) else self.find(name) or self._add(name) for name in names]
        return [player if found.count(player) == 1 else None for player in found]

    def rename(self, player_id: int, name: str) -> None:
        """The old spelling goes on meaning this player."""
        self._database.execute("UPDATE players SET name = ? WHERE id = ?", (name, player_id))
        self._database.execute("REPLACE INTO spellings VALUES (?, ?)", (fold(name), player_id))

    def merge(self, player_id: int, into: int) -> None:
        together = """SELECT 1 FROM placings AS one JOIN placings AS other USING (sequence)
            WHERE one.player_id = ? AND other.player_id = ?"""
        if self._database.execute(together, (player_id, into)).fetchone():
            raise PlayedTogether
        for table in ("placings", "spellings"):
            self._database.execute(f"UPDATE {table} SET player_id = ? WHERE player_id = ?", (into, player_id))
        self._database.execute("DELETE FROM players WHERE id = ?", (player_id,))

    def forget_idle(self) -> None:
        """A name does not outlast its last game."""
        self._database.execute(
            "DELETE FROM players WHERE NOT EXISTS (SELECT 1 FROM placings WHERE player_id = players.id)"
        )

    def _add(self, name: str) -> int | None:
        player_id = self._database.execute("INSERT INTO players (name) VALUES (?)", (name.strip(),)).lastrowid
        self._database.execute("INSERT INTO spellings VALUES (?, ?)", (fold(name), player_id))
        return player_id
