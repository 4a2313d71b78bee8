"""All the tables of a server: loading them, adding one, and renewing a join code."""

import logging
import sqlite3
from collections.abc import Callable

from companion.storage.database_file import check
from companion.storage.errors import UNREADABLE, NotFound
from companion.storage.file_names import DATABASE
from companion.storage.folder import DataFolder
from companion.table.games import Games
from companion.table.keys import new_join_code
from companion.table.live_game import Services
from companion.table.table import Table

_log = logging.getLogger(__name__)


class Tables:
    def __init__(self, data: DataFolder, services: Services, equip: Callable[[Table], None]) -> None:
        """`equip` is given each table before anyone can reach it."""
        self._by_id: dict[int, Table] = {}
        self.games = Games(services, self._by_id)
        self._data, self._database, self._clock, self._equip = data, data.database, services.clock, equip
        for row in self._database.rows("SELECT * FROM tables ORDER BY id"):
            self._load(row)
        if not self._by_id:
            self.add("Table 1")

    @property
    def first(self) -> Table:
        return self.all()[0]

    def all(self) -> list[Table]:
        return list(self._by_id.values())

    def get(self, table_id: int | None) -> Table:
        if table_id not in self._by_id:
            raise NotFound("not-found", thing="table")
        return self._by_id[table_id]

    def add(self, name: str) -> Table:
        with self._database.transaction():
            box_id = self._database.run("INSERT INTO boxes DEFAULT VALUES").lastrowid
            insert = "INSERT INTO tables (name, join_code, box_id) VALUES (?, ?, ?) RETURNING *"
            (row,) = self._database.rows(insert, name, new_join_code(), box_id)
        return self._load(row)

    def renew_code(self, table: Table) -> None:
        """Every phone that joined with the old code becomes a spectator, and every seat is freed."""
        code = new_join_code()
        with table.lock.changing():
            with self._database.transaction():
                update = "UPDATE tables SET join_code = ?, renewals = renewals + 1 WHERE id = ?"
                self._database.run(update, code, table.id)
                self._database.run("DELETE FROM phones WHERE table_id = ?", table.id)
                unseat = "DELETE FROM seats WHERE game_id IN (SELECT id FROM games WHERE table_id = ?)"
                self._database.run(unseat, table.id)
            table.join_code, table.renewals = code, table.renewals + 1
            for channel in table.players_channels:
                channel.close()
            if table.game:
                table.game.seats.reload()
        for game in self.games.loaded():  # those phones may have had seats in other games too
            with game.lock.changing():
                game.seats.reload()

    def close_channels(self) -> None:
        for lock in {table.lock for table in self.all()} | {game.lock for game in self.games.loaded()}:
            lock.close_channels()

    def _load(self, row: sqlite3.Row) -> Table:
        table = Table(row, self._data, self._clock)
        self._equip(table)
        self._by_id[table.id] = table
        try:
            if row["game_id"]:
                table.play(self.games.get(row["game_id"]), "resumed")
        except UNREADABLE as error:
            check(self._data.path / DATABASE)
            # In a sound database it may be a later release's game, which is no reason to lose the rest.
            _log.error("Cannot resume the game at %s: %s", table.name, error)
            self._data.alerts.unreadable[table.id] = table.name
        return table
