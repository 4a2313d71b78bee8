"""Opens the application on a data folder, and opens it anew after a restore or when it comes back."""

import contextlib
import threading
import time
from collections.abc import Iterator
from pathlib import Path

from companion.application import Application
from companion.clock import Clock
from companion.igloo_pop.box.box import open_every_box
from companion.stickers.photo_queue import PhotoQueue
from companion.storage import opening
from companion.storage.backups import swap
from companion.storage.backups.restoring import Restorer
from companion.storage.backups.service import BackupService
from companion.storage.database_file import version_of
from companion.storage.errors import UNREADABLE, Damaged
from companion.storage.file_names import DATABASE
from companion.storage.folder import DataFolder
from companion.table.keys import kept_owner_key


class Runtime:
    def __init__(self, folder: Path, claim: opening.Claim, owner_key: str, clock: Clock) -> None:
        self.folder, self.clock = folder, clock
        self._data, self._owner_key = DataFolder(folder), owner_key
        self._reopening = threading.Lock()
        self._claim, self._restorer = claim, Restorer(folder, open_every_box, self._closed)
        self.backups = BackupService(self._data, self._restorer, self._reopen, clock)
        self.photos = PhotoQueue(clock)  # it holds no data, so it outlasts a restore
        self._open()

    @property
    def application(self) -> Application:
        """Waits while a restore replaces it. The one from before refuses all further use."""
        with self._reopening:
            return self._application

    def close(self) -> None:
        self._data.database.close()
        self._application.tables.close_channels()  # each page opens a new stream by itself
        for box in list(self._application.boxes.values()):
            box.microphones.close()

    def _open(self) -> None:
        with contextlib.ExitStack() as on_failure:
            self._data.open()
            on_failure.callback(self._data.database.close)
            self._application = Application(
                self._data, self.backups, self.photos, self._owner_key, self.clock
            )
            on_failure.pop_all()

    def _reopen(self) -> None:
        """Goes on once a data folder that went is back, or from memory if only the database went."""
        database = self._data.database
        if self._claim.is_held and database.has_lost_its_files():
            self._restorer.recover(Damaged(f"{self.folder / DATABASE} was deleted or replaced."), database)
        elif (self.folder / DATABASE).exists():
            self._claim.take()
            with self._closed():
                opening.prepare(self.folder, Restorer(self.folder, open_every_box))

    @contextlib.contextmanager
    def _closed(self) -> Iterator[None]:
        with self._reopening:
            self.close()
            try:
                yield
            finally:
                swap.finish(self._data.path)
                version_of(self._data.path / DATABASE)  # or a missing one would be made anew, in silence
                self._open()


@contextlib.contextmanager
def open_runtime(
    folder: Path, owner_key: str | None = None, clock: Clock = time.monotonic
) -> Iterator[Runtime]:
    """On first use this makes the owner's key, a table, and a key for a station on the same machine."""
    with opening.claimed(folder) as claim, contextlib.ExitStack() as stack:
        with opening.naming_failures(folder):
            restorer = Restorer(folder, open_every_box)
            opening.prepare(folder, restorer)
            key = owner_key or kept_owner_key(folder)
            try:
                with opening.upgrading(folder):
                    runtime = Runtime(folder, claim, key, clock)
            except UNREADABLE:
                if not restorer.recover_if_damaged():
                    raise
                runtime = Runtime(folder, claim, key, clock)
            stack.callback(runtime.close)
            stack.callback(runtime.photos.close)
            if owner_key:
                runtime.application.keys.note_owner()
        yield runtime
