"""A game's rows in the database: its header and its events."""

import hashlib
import json
import secrets
import time
from dataclasses import dataclass
from typing import Self

from companion.rules.log import Log
from companion.rules.refusals import Refusal
from companion.rules.schema import Json, read_object
from companion.storage.database import Database
from companion.storage.errors import NotFound, StorageError
from companion.words import explain


@dataclass(frozen=True)
class StoredGame:
    id: str
    table_id: int | None
    header: str
    events: list[str]
    seconds: float  # of play
    is_closed: bool

    @classmethod
    def read(cls, database: Database, game_id: str) -> Self:
        with database.transaction():
            game = database.row("SELECT * FROM games WHERE id = ?", game_id)
            rows = database.rows(
                "SELECT event, took FROM events WHERE game_id = ? ORDER BY revision", game_id
            )
        if game is None:
            raise NotFound("not-found", thing="game")
        events, seconds = [row["event"] for row in rows], sum(row["took"] for row in rows)
        return cls(game_id, game["table_id"], game["header"], events, seconds, bool(game["is_closed"]))

    def replay(self) -> Log:
        """Plays the events through the rules. This can take seconds, so hold no table's lock."""
        try:
            log = Log(read_object(self.header))
            for event in self.events:
                log.play(read_object(event))
        except Refusal as refusal:
            raise StorageError(f"Game {self.id} is damaged in the database: {explain(refusal)}") from refusal
        return log


def add_game(
    database: Database, header: Json, table_id: int | None, started_at: float, game_id: str | None = None
) -> str:
    """Stores a game, makes it that table's current one, and returns its id."""
    game_id = game_id or secrets.token_hex(8)
    insert = "INSERT INTO games (id, table_id, header, started_at) VALUES (?, ?, ?, ?)"
    database.run(insert, game_id, table_id, json.dumps(header), started_at)
    database.run("UPDATE tables SET game_id = ? WHERE id = ?", game_id, table_id)
    return game_id


def add_events(
    database: Database, game_id: str, first_revision: int, events: list[str], sent_by: str, took: float = 0.0
) -> None:
    """Stores events. The seconds that they `took` all count for the first."""
    rows = (
        (game_id, first_revision + n, event, sent_by, time.time(), 0.0 if n else took)
        for n, event in enumerate(events)
    )
    database.run_each("INSERT INTO events VALUES (?, ?, ?, ?, ?, ?)", rows)


def close_games(database: Database, table_id: int, but: str | None = None) -> None:
    """Closes a table's games, all `but` one, so that only the owner may change them."""
    database.run("UPDATE games SET is_closed = 1 WHERE table_id = ? AND id IS NOT ?", table_id, but)
    database.run("UPDATE tables SET game_id = ? WHERE id = ?", but, table_id)


def delete_game(database: Database, game_id: str) -> None:
    database.run("DELETE FROM events WHERE game_id = ?", game_id)
    database.run("DELETE FROM seats WHERE game_id = ?", game_id)
    if not database.run("DELETE FROM games WHERE id = ?", game_id).rowcount:
        raise NotFound("not-found", thing="game")
    database.run("INSERT OR IGNORE INTO deleted_games VALUES (?)", id_hash(game_id))


def was_deleted(database: Database, game_id: str) -> bool:
    return bool(database.value("SELECT 1 FROM deleted_games WHERE id_hash = ?", id_hash(game_id)))


def id_hash(game_id: str) -> str:
    """Hashes a deleted game's id, so that nothing of that game stays readable."""
    return hashlib.sha256(game_id.encode()).hexdigest()
