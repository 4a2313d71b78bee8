"""All the tables of a server: loading, adding, renaming and removing them, and renewing a join code."""

import logging
import sqlite3
import threading
import uuid
from collections.abc import Callable

from companion.history.players import fold, is_readable
from companion.rules.refusals import Illegal, Malformed
from companion.storage.database_file import check
from companion.storage.errors import UNREADABLE, NotFound
from companion.storage.file_names import DATABASE
from companion.storage.folder import DataFolder
from companion.storage.games import close_games
from companion.table.games import Games
from companion.table.keys import new_join_code, revoke_phones
from companion.table.live_game import Services
from companion.table.table import Table

_log = logging.getLogger(__name__)


class Tables:
    def __init__(self, data: DataFolder, services: Services, equip: Callable[[Table], None]) -> None:
        """`equip` is given each table before anyone can reach it."""
        self._by_id: dict[int, Table] = {}
        self._removed: dict[int, Table] = {}  # since the start, so they are equipped already
        self._naming = threading.Lock()
        self.games = Games(services, self._by_id)
        self._data, self._database, self._clock, self._equip = data, data.database, services.clock, equip
        for row in self._database.rows("SELECT * FROM tables WHERE NOT is_removed ORDER BY id"):
            self._load(row)
        if not self._by_id:
            self.add("Table 1")

    @property
    def first(self) -> Table:
        """The table that the server's own station reports for."""
        return self.all()[0]

    def all(self) -> list[Table]:
        return [table for _, table in sorted(self._by_id.items())]

    def get(self, table_id: int | None) -> Table:
        if table_id not in self._by_id:
            raise NotFound("not-found", thing="table")
        return self._by_id[table_id]

    def add(self, name: str) -> Table:
        """Adds a table. If one of that name was removed, it comes back with its box."""
        with self._naming:
            name = self._valid_name(name)
            with self._database.transaction():
                removed = self._database.rows("SELECT id, name FROM tables WHERE is_removed ORDER BY id DESC")
                if table_id := next((row["id"] for row in removed if fold(row["name"]) == fold(name)), None):
                    update = "UPDATE tables SET name = ?, is_removed = 0 WHERE id = ? RETURNING *"
                    (row,) = self._database.rows(update, name, table_id)
                else:
                    box_id = self._database.run("INSERT INTO boxes DEFAULT VALUES").lastrowid
                    insert = """INSERT INTO tables (name, join_code, box_id, identity)
                        VALUES (?, ?, ?, ?) RETURNING *"""
                    (row,) = self._database.rows(insert, name, new_join_code(), box_id, uuid.uuid4().hex)
            if table := self._removed.pop(row["id"], None):
                table.name, self._by_id[table.id] = name, table
            return table or self._load(row)

    def rename(self, table: Table, name: str) -> None:
        with self._naming, table.lock.changing():
            name = self._valid_name(name, table)
            self._database.run("UPDATE tables SET name = ? WHERE id = ?", name, table.id)
            table.name = name

    def remove(self, table: Table) -> None:
        """Revokes the keys of its phones and stations. Its games stay in the history."""
        with self._naming:
            if table is self.first:
                raise Illegal("first-table")
            self.renew_code(table)
            with self._database.transaction():
                self._database.run("UPDATE tables SET is_removed = 1 WHERE id = ?", table.id)
                self._database.run("DELETE FROM stations WHERE table_id = ?", table.id)
            self._removed[table.id] = self._by_id.pop(table.id, table)
        table.lock.close_channels()

    def renew_code(self, table: Table, keep_game: bool = False) -> None:
        """Every phone that joined becomes a spectator. Whoever joins next finds the table empty."""
        code = new_join_code()
        with table.lock.changing():
            kept = table.game if keep_game else None
            with self._database.transaction():
                update = "UPDATE tables SET join_code = ?, renewals = renewals + 1 WHERE id = ?"
                self._database.run(update, code, table.id)
                close_games(self._database, table.id, but=kept.id if kept else None)
                revoke_phones(self._database, table.id)
            table.join_code, table.renewals = code, table.renewals + 1
            for channel in table.players_channels:
                channel.close()
            for game in self.games.loaded():
                if game.table_id == table.id:
                    game.is_closed, game.follows_another = game is not kept, False
            if kept is None:
                table.clear()
        for game in self.games.loaded():  # those phones may have had seats in other games too
            with game.lock.changing():
                game.seats.reload()
                game.seats.forget_requests()

    def close_channels(self) -> None:
        for lock in {table.lock for table in self.all()} | {game.lock for game in self.games.loaded()}:
            lock.close_channels()

    def _valid_name(self, name: str, own: Table | None = None) -> str:
        if not is_readable(name):
            raise Malformed("bad-table-name")
        for other in self.all():
            if other is not own and fold(other.name) == fold(name):
                raise Illegal("table-name-taken", table=other.name)
        return name.strip()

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
