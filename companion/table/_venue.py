"""Everything that one server keeps: its data folder, opened."""

import contextlib
import logging
import sqlite3
import threading
from collections.abc import Iterator
from pathlib import Path

from filelock import FileLock, Timeout

from companion import _data_folder as names
from companion.rules._schema import Json
from companion.table._box import Box
from companion.table._database import open_database
from companion.table._errors import DISK_ERRORS, NotFound, StorageError
from companion.table._games import Games, LiveGame
from companion.table._keys import Keys, Visitor, new_join_code, new_key, read_key, write_key
from companion.table._notes import Notes
from companion.table._pairing import Pairing
from companion.table._table import Table

_log = logging.getLogger(__name__)

_TICK_SECONDS = 0.5


class Venue:
    """Hold `lock` while using anything in it. One table needs one small computer, and one lock."""

    def __init__(self, folder: Path, database: sqlite3.Connection, owner_key: str) -> None:
        self.lock = threading.Lock()
        self.closing = threading.Event()
        self._notes = Notes(database)
        self.keys = Keys(database, self._notes, owner_key)
        self.pairing = Pairing(self.keys)
        self.games = Games(database)
        self.tables: dict[int, Table] = {}
        self._folder = folder
        self._database = database
        self._boxes: dict[int, Box] = {}
        for (table_id,) in database.execute("SELECT id FROM tables ORDER BY id").fetchall():
            self._load_table(table_id)

    @property
    def first_table(self) -> Table:
        return next(iter(self.tables.values()))

    @property
    def own_station(self) -> int | None:
        """The station whose key lies in the data folder. Revoking that would take a terminal to mend."""
        holder = self.keys.identify(read_key(self._folder / names.STATION_KEY))
        return holder.id if holder.role == "station" else None

    def warnings(self) -> list[str]:
        return []

    def table(self, table_id: int | None) -> Table:
        if table_id not in self.tables:
            raise NotFound("not-found", thing="table")
        return self.tables[table_id]

    def add_table(self, name: str) -> Table:
        """With a box of its own."""
        with self._database:
            box_id = self._database.execute("INSERT INTO boxes DEFAULT VALUES").lastrowid
            insert = "INSERT INTO tables (name, join_code, box_id) VALUES (?, ?, ?)"
            table_id = self._database.execute(insert, (name, new_join_code(), box_id)).lastrowid
        return self._load_table(table_id)

    def start_game(self, header: Json, table: Table | None) -> LiveGame:
        game = self.games.create(header, table.id if table else None)
        if table:
            if table.game:
                game.seats.carry_over(table.game.seats)
            table.play(game)
        return game

    def submit(self, game: LiveGame, event: Json, visitor: Visitor) -> bool:
        if game.table_id is None:
            return game.submit(event, visitor)
        table = self.table(game.table_id)
        added = table.submit(game, event, visitor)
        table.publish()
        return added

    def publish(self, game: LiveGame) -> None:
        game.channel.publish()
        if game.table_id is not None:
            self.table(game.table_id).publish()

    def renew_code(self, table: Table) -> None:
        """Every phone that joined with the old one is a spectator again."""
        code = new_join_code()
        with self._database:
            update = "UPDATE tables SET join_code = ?, renewals = renewals + 1 WHERE id = ?"
            self._database.execute(update, (code, table.id))
            self._database.execute("DELETE FROM phones WHERE table_id = ?", (table.id,))
        table.join_code, table.renewals = code, table.renewals + 1
        for game in list(self.games.loaded.values()):
            game.seats.reload()
            self.publish(game)

    @contextlib.contextmanager
    def unlocked(self) -> Iterator[None]:
        """For slow work that touches nothing shared."""
        self.lock.release()
        try:
            yield
        finally:
            self.lock.acquire()

    def close_streams(self) -> None:
        self.closing.set()
        with self.lock:
            for table in self.tables.values():
                table.channel.close()
                table.owner_channel.close()
            for game in self.games.loaded.values():
                game.channel.close()

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        """The threads are waited for: one that is inside SciPy as Python exits aborts the process."""
        threads = [threading.Thread(target=job, daemon=True) for job in (self._keep_time, self._keep_models)]
        for thread in threads:
            thread.start()
        try:
            yield
        finally:
            self.close_streams()
            for box in self._boxes.values():
                box.calibration.close()
            for thread in threads:
                thread.join()

    def _keep_time(self) -> None:
        """Tell the phones what no request brings: a station gone silent, or a new model."""
        while not self.closing.wait(_TICK_SECONDS):
            with self.lock:
                for table in self.tables.values():
                    table.publish()

    def _keep_models(self) -> None:
        while not self.closing.wait(_TICK_SECONDS):
            for box in list(self._boxes.values()):
                try:
                    box.calibration.catch_up()
                except Exception:  # noqa: BLE001 (one box must not end the fitting of all)
                    _log.exception("Could not fit the model of box %s", box.id)

    def _load_table(self, table_id: int | None) -> Table:
        row = self._database.execute("SELECT * FROM tables WHERE id = ?", (table_id,)).fetchone()
        box_id = row["box_id"]
        if box_id not in self._boxes:
            self._boxes[box_id] = Box(self._database, box_id, self._folder / names.BOXES / str(box_id))
        table = Table(row["id"], row["name"], self._boxes[box_id], self._notes)
        table.join_code, table.renewals = row["join_code"], row["renewals"]
        if row["game_id"]:
            table.play(self.games.get(row["game_id"]), resumed=True)
        self.tables[table.id] = table
        return table


@contextlib.contextmanager
def open_venue(folder: Path, owner_key: str | None = None) -> Iterator[Venue]:
    """On first use this makes the owner's key, a table, and a key for a station on the same machine."""
    with contextlib.ExitStack() as stack:
        try:
            folder.mkdir(parents=True, exist_ok=True, mode=0o700)
            stack.enter_context(FileLock(folder / names.LOCK, timeout=0))
            database = stack.enter_context(contextlib.closing(open_database(folder / names.DATABASE)))
            venue = Venue(folder, database, owner_key or _owner_key(folder / names.OWNER_KEY))
            if owner_key:
                venue.keys.note_owner()
            if not venue.tables:
                venue.add_table("Table 1")
            if venue.own_station is None:
                write_key(folder / names.STATION_KEY, venue.keys.add_station(venue.first_table.id))
        except Timeout:
            raise StorageError(f"Another `igloo serve` is using the data folder {folder}.") from None
        except DISK_ERRORS as error:
            raise StorageError(
                f"Cannot use the data folder {folder}: {getattr(error, 'strerror', error)}."
            ) from error
        stack.enter_context(venue.running())
        yield venue


def _owner_key(path: Path) -> str:
    if not read_key(path):
        write_key(path, new_key())
    return read_key(path)
