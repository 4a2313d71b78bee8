"""Live games: each event is checked by the rules, then stored, and only then told to listeners."""

import contextlib
import json
import secrets
import sqlite3
import time
import weakref
from collections import deque

from companion.history.backlog import Backlog
from companion.history.ledger import Ledger
from companion.history.past_games import Shelf
from companion.history.results import Course, Result, fingerprint
from companion.rules.log import Log, Step
from companion.rules.record import read_record, write_record
from companion.rules.refusals import Illegal
from companion.rules.schema import Json
from companion.storage.errors import NotFound, NotYours
from companion.storage.games import StoredGame, Unlocked
from companion.table.channel import Channel
from companion.table.keys import Visitor
from companion.table.seats import Seats, Sight
from companion.views import latest_view, says, state_view
from companion.words.language import spoken

_KEPT_IN_MEMORY = 64
_LONGEST_WAIT_SECONDS = 7200.0  # longer between two events, and the table had gone to bed
_ADD_GAME = "INSERT INTO games VALUES (?, ?, ?, ?)"
_ADD_EVENT = "INSERT INTO events VALUES (?, ?, ?, ?, ?, ?)"


class LiveGame:
    def __init__(
        self, database: sqlite3.Connection, game_id: str, table_id: int | None, log: Log, course: Course
    ) -> None:
        self.id = game_id
        self.table_id = table_id
        self.log = log
        self.seats = Seats(database, game_id, log)
        self.channel = Channel(self.view, self.seats.sight)
        self._database = database
        self._course = course
        self._views: dict[tuple[tuple[int, ...], str], Json] = {}
        self._last_event = time.monotonic()

    def submit(self, event: Json, sender: Visitor) -> bool:
        """Returns False, and adds nothing, for an event whose id is already stored."""
        if self.log.has_seen(event):
            return False
        step = self._check(event, sender)
        self.seats.follow_secret(step, sender)
        now = time.monotonic()
        took = now - self._last_event if now - self._last_event <= _LONGEST_WAIT_SECONDS else 0.0
        course = self._course.after(event, took)
        with self._database:
            row = (self.id, self.log.revision + 1, json.dumps(event), str(sender), time.time(), took)
            self._database.execute(_ADD_EVENT, row)
            self._tell_history(step, course)
        self._last_event, self._course = now, course
        self.log.append(step)
        self._views.clear()
        self.channel.publish()
        return True

    def preview(self, event: Json, sender: Visitor) -> Json:
        """The game as it would be after that event, unless that would give a look at a secret."""
        sight, after = self.seats.sight(sender), self._check(event, sender).after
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
        """Made once a revision for all who see the same and speak the same language."""
        if (audience := (sight.sees, spoken.get())) not in self._views:
            shown = state_view(self.log, self.log.state, sight)
            self._views[audience] = {"id": self.id, **shown, "latest": latest_view(self.log, sight)}
        return {**self._views[audience], "mine": sight.mine, "taken": list(self.seats.phones)}

    def _check(self, event: Json, sender: Visitor) -> Step:
        try:
            return self.seats.check(event, sender)
        except Illegal as refusal:
            if refusal.code == "breaks-later":  # a phone knows an entry by its words, not by its number
                revision = refusal.facts["revision"]
                refusal.facts["revision"] = (
                    f"{revision} ({says(self.log, revision, self.seats.sight(sender))})"
                )
            raise

    def _tell_history(self, step: Step, course: Course) -> None:
        was_over, standing = self.log.state.standing().finished, step.after.standing()
        if was_over or standing.finished:
            result = Result(self.log.header, standing, course.seconds, course.fingerprint)
            Ledger(self._database).follow(self.id, result, just_ended=not was_over)


class Games:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        # A game stays loaded while a table or a stream holds it, so there are never two of one game.
        self.loaded: weakref.WeakValueDictionary[str, LiveGame] = weakref.WeakValueDictionary()
        self._recent: deque[LiveGame] = deque(maxlen=_KEPT_IN_MEMORY)
        self.ledger = Ledger(database)
        self.backlog = Backlog(database, self.ledger)
        self.shelf = Shelf(database)

    def create(self, header: Json, table_id: int | None) -> LiveGame:
        """Also makes it that table's current game."""
        log = Log(header)
        game = LiveGame(self._database, secrets.token_hex(8), table_id, log, Course().after(header))
        with self._database:
            self._database.execute(_ADD_GAME, (game.id, table_id, json.dumps(header), time.time()))
            self._database.execute("UPDATE tables SET game_id = ? WHERE id = ?", (game.id, table_id))
            self.ledger.follow(game.id, Result(log.header, log.state.standing(), 0.0, None))
        return self._keep(game)

    def get(self, game_id: str, unlocked: Unlocked = contextlib.nullcontext) -> LiveGame:
        while (game := self.loaded.get(game_id)) is None:
            stored = StoredGame.read(self._database, game_id)
            with unlocked():
                log, course = stored.replay()
            # Without the lock, another request may have loaded, changed or deleted it.
            if game_id not in self.loaded and StoredGame.read(self._database, game_id) == stored:
                return self._keep(LiveGame(self._database, game_id, stored.table_id, log, course))
        return game

    def before(self, game: LiveGame) -> str | None:
        """The id of the game that this one followed at its table."""
        query = """SELECT id FROM games WHERE table_id = ? AND rowid < (SELECT rowid FROM games WHERE id = ?)
            ORDER BY rowid DESC LIMIT 1"""
        row = self._database.execute(query, (game.table_id, game.id)).fetchone()
        return None if row is None else str(row["id"])

    def add_record(self, record: bytes, unlocked: Unlocked) -> tuple[str, bool]:
        """The game's id, and False if it was here already."""
        game_id, now = secrets.token_hex(8), time.time()
        with unlocked():
            log = read_record(record)
            known_by = fingerprint(log)
            rows = [(game_id, n, json.dumps(event), "owner", now, 0) for n, event in enumerate(log.events, 1)]
        if twin := self.ledger.with_fingerprint(known_by):
            return twin, False
        with self._database:
            self._database.execute(_ADD_GAME, (game_id, None, json.dumps(log.raw_header), now))
            self._database.executemany(_ADD_EVENT, rows)
            self.ledger.follow(game_id, Result(log.header, log.state.standing(), None, known_by))
        return game_id, True

    def delete(self, game_id: str) -> None:
        """Not for a table's current game."""
        with self._database:
            self.ledger.remove(game_id)
            self.ledger.players.forget_idle()
            self._database.execute("DELETE FROM events WHERE game_id = ?", (game_id,))
            self._database.execute("DELETE FROM seats WHERE game_id = ?", (game_id,))
            if not self._database.execute("DELETE FROM games WHERE id = ?", (game_id,)).rowcount:
                raise NotFound("not-found", thing="game")
        if game := self.loaded.pop(game_id, None):
            game.channel.close()

    def _keep(self, game: LiveGame) -> LiveGame:
        self.loaded[game.id] = game
        self._recent.append(game)
        return game
