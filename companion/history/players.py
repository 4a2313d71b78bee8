"""Players, who are known from one game to the next by their names."""

import json
import unicodedata
from collections.abc import Sequence
from typing import cast

from companion.rules.header import COLOURS
from companion.storage.database import Database

# What the set-up form calls a seat that was given no name, in each language.
COLOUR_NAMES = frozenset({*COLOURS, "rouge", "vert", "noir", "jaune", "bleu", "blanc"})

_RECENT_GAMES = 20
_RECENT_PLAYERS = 12


class PlayedTogether(Exception):
    """Two names that sat in one game are not one person."""


def fold(name: str) -> str:
    """Gives one key for all spellings that differ only in case, spacing or Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", name).casefold()).split())


def is_guest(name: str) -> bool:
    return fold(name) in COLOUR_NAMES


class Players:
    """Call the methods that write inside a transaction."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def name(self, player_id: int) -> str | None:
        return cast(str | None, self._database.value("SELECT name FROM players WHERE id = ?", player_id))

    def find(self, name: str) -> int | None:
        query = "SELECT player_id FROM spellings WHERE folded = ?"
        return cast(int | None, self._database.value(query, fold(name)))

    def spelling(self, name: str) -> str:
        """That name as the owner spells it."""
        return self.name(self.find(name) or 0) or name.strip()

    def recent(self, table_id: int) -> list[str]:
        """The players of the table's latest games, newest first."""
        games = "SELECT * FROM games WHERE table_id = ? AND json_valid(header) ORDER BY rowid DESC LIMIT ?"
        renamed = "SELECT name FROM plays JOIN placings USING (sequence) WHERE game_id = ? ORDER BY seat"
        names: dict[str, str] = {}
        for game in self._database.rows(games, table_id, _RECENT_GAMES):
            # The history may not have read a game of database version 1 yet.
            first_names = [player["name"] for player in json.loads(game["header"])["players"]]
            for name in map(self.spelling, self._database.column(renamed, game["id"]) or first_names):
                if not is_guest(name):
                    names.setdefault(fold(name), name)
        return list(names.values())[:_RECENT_PLAYERS]

    def seat(self, names: Sequence[str]) -> list[int | None]:
        """Each seat's player. None for a guest, and for namesakes, whom nothing tells apart."""
        found = [None if is_guest(name) else self.find(name) or self._add(name) for name in names]
        return [player if found.count(player) == 1 else None for player in found]

    def rename(self, player_id: int, name: str) -> None:
        """The old spelling goes on meaning this player."""
        self._database.run("UPDATE players SET name = ? WHERE id = ?", name, player_id)
        self._database.run("REPLACE INTO spellings VALUES (?, ?)", fold(name), player_id)

    def merge(self, player_id: int, into: int) -> None:
        together = """SELECT 1 FROM placings AS one JOIN placings AS other USING (sequence)
            WHERE one.player_id = ? AND other.player_id = ?"""
        if self._database.rows(together, player_id, into):
            raise PlayedTogether
        for table in ("placings", "spellings"):
            self._database.run(f"UPDATE {table} SET player_id = ? WHERE player_id = ?", into, player_id)
        self._database.run("DELETE FROM players WHERE id = ?", player_id)

    def forget_idle(self) -> None:
        """Deletes the players who have no game left."""
        self._database.run(
            "DELETE FROM players WHERE NOT EXISTS (SELECT 1 FROM placings WHERE player_id = players.id)"
        )

    def _add(self, name: str) -> int | None:
        player_id = self._database.run("INSERT INTO players (name) VALUES (?)", name.strip()).lastrowid
        self._database.run("INSERT INTO spellings VALUES (?, ?)", fold(name), player_id)
        return player_id
