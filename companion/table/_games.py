"""Live games: each event is checked by the rules, then stored, and only then told to listeners."""

import json
import secrets
import sqlite3
import time
import weakref
from collections import deque

from companion._words import explain
from companion.rules._log import Log
from companion.rules._record import write_record
from companion.rules._refusals import Refusal
from companion.rules._schema import Json, read_object
from companion.table._channel import Channel
from companion.table._errors import NotFound, NotYours, StorageError
from companion.table._keys import Visitor
from companion.table._seats import Seats, Sight
from companion.table._views import latest_view, state_view

_KEPT_IN_MEMORY = 64
_LONGEST_WAIT_SECONDS = 7200.0  # longer between two events, and the table had gone to bed


class LiveGame:
    def __init__(self, database: sqlite3.Connection, game_id: str, table_id: int | None, log: Log) -> None:
        self.id = game_id
        self.table_id = table_id
        self.log = log
        self.seats = Seats(database, game_id, log)
        self.channel = Channel(self.view, self.seats.sight)
        self._database = database
        self._last_event = time.monotonic()

    def submit(self, event: Json, sender: Visitor) -> bool:
        """Returns False, and adds nothing, for an event whose id is already stored."""
        if self.log.has_seen(event):
            return False
        step = self.seats.check(event, sender)
        self.seats.follow_secret(step, sender)
        now = time.monotonic()
        took = now - self._last_event if now - self._last_event <= _LONGEST_WAIT_SECONDS else 0.0
        with self._database:
            row = (self.id, self.log.revision + 1, json.dumps(event), str(sender), time.time(), took)
            self._database.execute("INSERT INTO events VALUES (?, ?, ?, ?, ?, ?)", row)
        self._last_event = now
        self.log.append(step)
        self.channel.publish()
        return True

    def preview(self, event: Json, sender: Visitor) -> Json:
        """The game as it would be after that event, unless that would give a look at a secret."""
        sight, after = self.seats.sight(sender), self.seats.check(event, sender).after
        if any(map(sight.hides, self.log.seats_with_secrets() - self.log.seats_with_secrets(after))):
            raise NotYours("would-reveal")
        return state_view(self.log, after, sight)

    def record(self, reader: Visitor) -> bytes:
        if any(map(self.seats.sight(reader).hides, self.log.seats_with_secrets())):
            raise NotYours("record-has-secrets")
        return write_record(self.log)

    def senders(self, first: int, last: int) -> list[tuple[int, str]]:
        """By revision, newest first."""
        query = "SELECT revision, sent_by FROM events WHERE game_id = ? AND revision BETWEEN ? AND ?"
        return sorted(map(tuple, self._database.execute(query, (self.id, first, last))), reverse=True)

    def view(self, sight: Sight) -> Json:
        return {
            "id": self.id,
            **state_view(self.log, self.log.state, sight),
            "taken": list(self.seats.phones),
            "latest": latest_view(self.log, sight),
        }


class Games:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        # A game stays loaded while a table or a stream holds it, so there are never two of one game.
        self.loaded: weakref.WeakValueDictionary[str, LiveGame] = weakref.WeakValueDictionary()
        self._recent: deque[LiveGame] = deque(maxlen=_KEPT_IN_MEMORY)

    def create(self, header: Json, table_id: int | None) -> LiveGame:
        """Also makes it that table's current game."""
        game = LiveGame(self._database, secrets.token_hex(8), table_id, Log(header))
        with self._database:
            row = (game.id, table_id, json.dumps(header), time.time())
            self._database.execute("INSERT INTO games VALUES (?, ?, ?, ?)", row)
            self._database.execute("UPDATE tables SET game_id = ? WHERE id = ?", (game.id, table_id))
        return self._keep(game)

    def get(self, game_id: str) -> LiveGame:
        return self.loaded.get(game_id) or self._keep(self._load(game_id))

    def _load(self, game_id: str) -> LiveGame:
        row = self._database.execute("SELECT * FROM games WHERE id = ?", (game_id,)).fetchone()
        if row is None:
            raise NotFound("not-found", thing="game")
        query = "SELECT event FROM events WHERE game_id = ? ORDER BY revision"
        try:
            log = Log(read_object(row["header"]))
            for (event,) in self._database.execute(query, (game_id,)).fetchall():
                log.play(read_object(event))
        except Refusal as refusal:
            raise StorageError(f"Game {game_id} is damaged in the database: {explain(refusal)}") from refusal
        return LiveGame(self._database, game_id, row["table_id"], log)

    def _keep(self, game: LiveGame) -> LiveGame:
        self.loaded[game.id] = game
        self._recent.append(game)
        return game
