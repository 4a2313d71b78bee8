"""Starting, loading and deleting live games."""

import contextlib
import threading
import weakref
from collections import deque
from collections.abc import Mapping

from companion.history.results import Result
from companion.rules.log import Log
from companion.rules.refusals import Illegal
from companion.rules.schema import Json
from companion.storage.games import StoredGame, add_game, delete_game
from companion.table.live_game import LiveGame, Services
from companion.table.lock import TableLock
from companion.table.table import Table

_KEPT_IN_MEMORY = 64


class Games:
    def __init__(self, services: Services, tables: Mapping[int, Table]) -> None:
        self._services, self._database, self._tables = services, services.database, tables
        # A game stays loaded while a table or a stream holds it, so there are never two of one game.
        self._loaded: weakref.WeakValueDictionary[str, LiveGame] = weakref.WeakValueDictionary()
        self._recent: deque[LiveGame] = deque(maxlen=_KEPT_IN_MEMORY)
        self._loading: weakref.WeakValueDictionary[str, threading.Lock] = weakref.WeakValueDictionary()
        self._guard = threading.Lock()  # of the two dictionaries

    def loaded(self) -> list[LiveGame]:
        with self._guard:
            return list(self._loaded.values())

    def start(self, header: Json, table: Table | None, after: str | None = None) -> LiveGame:
        """Refused unless `after`, if it is given, is the id of the table's game, or "" for none."""
        with table.lock.changing() if table else contextlib.nullcontext():
            if table and after not in (None, table.game.id if table.game else ""):
                raise Illegal("stale")
            log = Log(header)
            with self._database.transaction():
                game_id = add_game(self._database, header, table.id if table else None)
                self._services.ledger.follow(game_id, Result(log.header, log.state.standing(), 0.0, None))
            game = self.get(game_id)
            if table:
                table.play(game, "new")
            return game

    def get(self, game_id: str) -> LiveGame:
        """A stored game is replayed, which holds up only those who want that same game."""
        with self._loading_lock(game_id):
            return self._loaded.get(game_id) or self._load(StoredGame.read(self._database, game_id))

    def before(self, game: LiveGame) -> str | None:
        """The id of the game that this one followed at its table."""
        query = """SELECT id FROM games WHERE table_id = ? AND rowid < (SELECT rowid FROM games WHERE id = ?)
            ORDER BY rowid DESC LIMIT 1"""
        return next(iter(self._database.column(query, game.table_id, game.id)), None)

    def delete(self, game_id: str) -> None:
        """Not for a table's current game."""
        with self._loading_lock(game_id):
            game = self._loaded.get(game_id)
            with game.lock.reading() if game else contextlib.nullcontext():
                with self._database.transaction():
                    self._services.ledger.remove(game_id)
                    self._services.ledger.players.forget_idle()
                    delete_game(self._database, game_id)
                if game:
                    game.is_deleted = True
                    game.channel.close()
            with self._guard:
                self._loaded.pop(game_id, None)

    def _loading_lock(self, game_id: str) -> threading.Lock:
        with self._guard:
            return self._loading.setdefault(game_id, threading.Lock())

    def _load(self, stored: StoredGame) -> LiveGame:
        table = self._tables.get(stored.table_id or 0)
        lock = table.lock if table else TableLock(self._database)
        game = LiveGame(stored.id, stored.table_id, stored.replay(), stored.seconds, lock, self._services)
        if table:
            game.follows_another = self.before(game) is not None
            table.assist(game, "earlier")
        return self._keep(game)

    def _keep(self, game: LiveGame) -> LiveGame:
        with self._guard:
            self._loaded[game.id] = game
            self._recent.append(game)
        return game
