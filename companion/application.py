"""Everything that one server keeps: its data folder, opened."""

import contextlib
import logging
import threading
from collections.abc import Iterator
from pathlib import Path

from companion.igloo_pop.box.box import Box
from companion.igloo_pop.training.trainer import Trainer
from companion.rules.schema import Json
from companion.station.pairing import Pairing
from companion.storage import layout as names
from companion.storage import opening
from companion.storage.alerts import Alerts
from companion.storage.backups import swap
from companion.storage.backups.access import admit_own_station
from companion.storage.backups.service import Keeper
from companion.storage.database import check, open_database, version_of
from companion.storage.errors import DISK_ERRORS, BackupError, NotFound, StorageError
from companion.storage.notes import Notes
from companion.table.games import Games, LiveGame
from companion.table.keys import Keys, Visitor, new_join_code, new_key, read_key, write_key
from companion.table.table import Table
from companion.words.language import t

_log = logging.getLogger(__name__)

_TICK_SECONDS = 0.5
# Garbled rows fail in all these ways.
_UNREADABLE = (StorageError, *DISK_ERRORS, NotFound, LookupError, TypeError, ValueError)


class Venue:
    """Hold `lock` while using anything in it. One table needs one small computer, and one lock."""

    def __init__(self, folder: Path, owner_key: str) -> None:
        self.lock = threading.Lock()
        self.closing = threading.Event()
        self.keeper = Keeper(self, folder)
        self._folder = folder
        self._open(owner_key)

    def _open(self, owner_key: str) -> None:
        with contextlib.ExitStack() as on_failure:
            self._database = database = open_database(self._folder / names.DATABASE)
            on_failure.callback(database.close)
            self._notes = Notes(database)
            self.alerts = Alerts(self._folder, self._notes)
            self.keys = Keys(database, self._notes, owner_key)
            self.pairing = Pairing(self.keys)
            self.games = Games(database)
            self.tables: dict[int, Table] = {}
            self.trainers: dict[int, Trainer] = {}
            self._boxes: dict[int, Box] = {}
            for (table_id,) in database.execute("SELECT id FROM tables ORDER BY id").fetchall():
                self._load_table(table_id)
            if not self.tables:
                self.add_table("Table 1")
            if self.own_station is None:
                admit_own_station(database, self._folder / names.STATION_KEY, self.first_table.id)
            on_failure.pop_all()

    @property
    def first_table(self) -> Table:
        return next(iter(self.tables.values()))

    @property
    def own_station(self) -> int | None:
        """The station whose key lies in the data folder. Revoking that would take a terminal to mend."""
        holder = self.keys.identify(read_key(self._folder / names.STATION_KEY))
        return holder.id if holder.role == "station" else None

    @property
    def writes(self) -> int:
        return self._database.total_changes

    def fingerprint(self) -> object:
        """Differs whenever there is something new to back up."""
        return self._database, self.writes, [box.calibration.takes.all for box in self._boxes.values()]

    def warnings(self) -> list[str]:
        return self.alerts.sentences()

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
            self.alerts.unreadable.pop(table.id, None)
            if table.game:
                game.seats.carry_over(table.game.seats)
            table.play(game)
        return game

    def submit(self, game: LiveGame, event: Json, visitor: Visitor) -> bool:
        if game.table_id is None:
            if added := game.submit(event, visitor):
                self._after_entry(game)
            return added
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
            # Those of phones that have since moved to another table too.
            unseat = "DELETE FROM seats WHERE game_id IN (SELECT id FROM games WHERE table_id = ?)"
            self._database.execute(unseat, (table.id,))
        table.join_code, table.renewals = code, table.renewals + 1
        self.trainers[table.id].channel.close()
        for game in list(self.games.loaded.values()):
            game.seats.reload()
            self.publish(game)

    @contextlib.contextmanager
    def unlocked(self, may_restore: bool = False) -> Iterator[None]:
        """For slow work that touches nothing shared. After a restore, all that its caller holds is stale."""
        database = self._database
        self.lock.release()
        try:
            yield
        finally:
            self.lock.acquire()
        if database is not self._database and not may_restore:
            raise BackupError(t("A backup was restored just now. Please try again."))

    @contextlib.contextmanager
    def refusing_writes(self) -> Iterator[None]:
        """Call it without the lock."""
        with self.lock:
            self._database.execute("PRAGMA query_only = ON")
        try:
            yield
        finally:
            with self.lock:
                self._database.execute("PRAGMA query_only = OFF")

    @contextlib.contextmanager
    def reopening(self) -> Iterator[None]:
        """Call it without the lock. The streams end, and each page opens a new one by itself."""
        with self.lock:
            self._let_go()
            self._database.close()
            try:
                yield
            finally:
                swap.finish(self._folder)
                version_of(self._folder / names.DATABASE)  # or a missing one would be made anew, in silence
                self._open(self.keys.owner_key)

    def close_streams(self) -> None:
        self.closing.set()
        with self.lock:
            self._let_go()

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        """The threads are waited for: one that is inside SciPy as Python exits aborts the process."""
        jobs = (self._keep_time, self._keep_models, self._keep_data)
        threads = [threading.Thread(target=job, daemon=True) for job in jobs]
        for thread in threads:
            thread.start()
        try:
            yield
        finally:
            self.close_streams()
            for thread in threads:
                thread.join()
            with self.lock:
                self._database.close()

    def _let_go(self) -> None:
        for table in self.tables.values():
            table.channel.close()
            table.owner_channel.close()
            table.box.calibration.close()
            self.trainers[table.id].channel.close()
        for game in self.games.loaded.values():
            game.channel.close()

    def _after_entry(self, game: LiveGame) -> None:
        if game.log.state.standing().finished:
            self.keeper.back_up_soon()
            if game.table_id is not None:
                self.alerts.game_ended(game.table_id)

    def _keep_time(self) -> None:
        """Tell the phones what no request brings: a station gone silent, a new model, or a full disk."""
        while not self.closing.wait(_TICK_SECONDS):
            with self.lock, contextlib.suppress(*DISK_ERRORS):
                self.alerts.look_at_disk(self.writes)
                for table in self.tables.values():
                    table.publish()
                    self.trainers[table.id].attend()

    def _keep_data(self) -> None:
        while not self.closing.wait(_TICK_SECONDS):
            try:
                self.keeper.attend()
            except Exception:  # noqa: BLE001 (one failure must not end all backups)
                _log.exception("Could not look after the data folder")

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
        table = Table(
            row["id"], row["name"], self._boxes[box_id], self._notes, self.alerts, self._after_entry
        )
        table.join_code, table.renewals = row["join_code"], row["renewals"]
        if row["game_id"]:
            try:
                table.play(self.games.get(row["game_id"]), resumed=True)
            except _UNREADABLE as error:
                check(self._folder / names.DATABASE)
                # In a sound database it may be a later release's game, which is no reason to lose the rest.
                _log.error("Cannot resume the game at %s: %s", table.name, error)
                table.game, self.alerts.unreadable[table.id] = None, table.name
        self.tables[table.id], self.trainers[table.id] = table, Trainer(table, self._database)
        return table


@contextlib.contextmanager
def open_venue(folder: Path, owner_key: str | None = None) -> Iterator[Venue]:
    """On first use this makes the owner's key, a table, and a key for a station on the same machine."""
    with opening.claimed(folder), contextlib.ExitStack() as stack:
        with opening.naming_failures(folder):
            opening.prepare(folder)
            key = owner_key or _owner_key(folder / names.OWNER_KEY)
            try:
                venue = Venue(folder, key)
            except _UNREADABLE:
                if not opening.recover_if_damaged(folder):
                    raise
                venue = Venue(folder, key)
            stack.enter_context(venue.running())
            if owner_key:
                with venue.lock:
                    venue.keys.note_owner()
        yield venue


def _owner_key(path: Path) -> str:
    if not read_key(path):
        write_key(path, new_key())
    return read_key(path)
