"""Work that is put off until the history is looked at: reading games of version 1, and rating games again."""

import logging
import math
import time

from companion.history.ledger import Ledger
from companion.history.results import Result
from companion.storage.database import Database
from companion.storage.errors import NotFound, StorageError
from companion.storage.games import StoredGame

_log = logging.getLogger(__name__)

_READ_AT_ONCE = 10
_TALLIED_AT_ONCE = 100


class Backlog:
    def __init__(self, database: Database, ledger: Ledger) -> None:
        self._database = database
        self._ledger = ledger

    def work_off(self, seconds: float = math.inf) -> bool:
        """Works in short transactions, between which the tables play on. Returns whether all is done."""
        deadline = time.monotonic() + seconds
        query = "SELECT game_id FROM plays WHERE game IS NULL AND finished = 0 ORDER BY sequence LIMIT ?"
        while True:
            if unread := self._database.column(query, _READ_AT_ONCE):
                self.read(unread)
            elif self._ledger.tallies.advance(_TALLIED_AT_ONCE) < _TALLIED_AT_ONCE:
                return True
            if time.monotonic() > deadline:
                return False
            time.sleep(0.001)  # or this thread would get the database's lock again before any other

    def read(self, game_ids: list[str]) -> None:
        """Replays those of the games that the history has not read yet."""
        results = {game_id: self._result(game_id) for game_id in filter(self._is_unread, game_ids)}
        with self._database.transaction():
            # One that ended, reopened or was deleted meanwhile has been seen to.
            for game_id in filter(self._is_unread, results):
                if result := results[game_id]:
                    self._ledger.write(game_id, result)
                else:
                    self._ledger.remove(game_id)

    def _is_unread(self, game_id: str) -> bool:
        return bool(self._database.value("SELECT game IS NULL FROM plays WHERE game_id = ?", game_id))

    def _result(self, game_id: str) -> Result | None:
        try:
            stored = StoredGame.read(self._database, game_id)
            log = stored.replay()
        except (NotFound, StorageError) as error:
            _log.warning("Left out of the history: %s", error)
            return None
        return Result(log.header, log.state.standing(), stored.seconds)
