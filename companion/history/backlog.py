"""Work that is put off until the history is looked at: games of version 1, and rating games again."""

import logging
import math
import sqlite3
import time

from companion.history.ledger import Ledger
from companion.history.results import Result, fingerprint
from companion.storage.errors import StorageError
from companion.storage.games import StoredGame, Unlocked

_log = logging.getLogger(__name__)

_READ_AT_ONCE = 10
_TALLIED_AT_ONCE = 100


def let_others_in(unlocked: Unlocked) -> None:
    """A lock that is taken back at once goes to the same thread again."""
    with unlocked():
        time.sleep(0.001)


class Backlog:
    def __init__(self, database: sqlite3.Connection, ledger: Ledger) -> None:
        self._database = database
        self._ledger = ledger

    def work_off(self, unlocked: Unlocked, seconds: float = math.inf) -> bool:
        """In short turns, between which the tables play on. Returns whether it is all done."""
        deadline = time.monotonic() + seconds
        while self._read_some(unlocked) or self._tally():
            if time.monotonic() > deadline:
                return False
            let_others_in(unlocked)
        return True

    def holds(self, game_id: str) -> bool:
        query = "SELECT 1 FROM plays WHERE game_id = ? AND game IS NULL"
        return self._database.execute(query, (game_id,)).fetchone() is not None

    def read(self, game_ids: list[str], unlocked: Unlocked) -> None:
        stored = [StoredGame.read(self._database, game_id) for game_id in game_ids]
        with unlocked():
            results = {game.id: _result(game) for game in stored}
        with self._database:
            # One that ended, reopened or was deleted meanwhile has been seen to.
            for game_id in filter(self.holds, results):
                if result := results[game_id]:
                    self._ledger.write(game_id, result)
                else:
                    self._ledger.remove(game_id)

    def _read_some(self, unlocked: Unlocked) -> bool:
        query = "SELECT game_id FROM plays WHERE game IS NULL AND finished = 0 ORDER BY sequence LIMIT ?"
        if unread := [game_id for (game_id,) in self._database.execute(query, (_READ_AT_ONCE,))]:
            self.read(unread, unlocked)
        return bool(unread)

    def _tally(self) -> bool:
        with self._database:
            return self._ledger.tallies.advance(_TALLIED_AT_ONCE) == _TALLIED_AT_ONCE


def _result(stored: StoredGame) -> Result | None:
    try:
        log, course = stored.replay()
    except StorageError as error:
        _log.warning("Left out of the history: %s", error)
        return None
    standing = log.state.standing()
    return Result(log.header, standing, course.seconds, fingerprint(log) if standing.finished else None)
