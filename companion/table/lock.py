"""A table's lock, which also does the publishing, so that no change can go untold."""

import contextlib
import threading
import weakref
from collections.abc import Iterator
from typing import TYPE_CHECKING

from companion.storage.database import Database

if TYPE_CHECKING:
    from companion.table.channel import Channel


class TableLock:
    """Guards one table with its games, station and box. Never hold those of two tables at once."""

    def __init__(self, database: Database) -> None:
        self.channels: weakref.WeakSet[Channel] = weakref.WeakSet()
        self._database = database
        self._lock = threading.RLock()
        self._is_changing = False

    @contextlib.contextmanager
    def reading(self) -> Iterator[None]:
        with self._lock:
            self._database.require_open()
            yield

    @contextlib.contextmanager
    def changing(self) -> Iterator[None]:
        """Publishes when the outermost block ends, even by a refusal, which may follow a change."""
        with self.reading():
            is_nested, self._is_changing = self._is_changing, True
            try:
                yield
            finally:
                self._is_changing = is_nested
                if not is_nested:
                    for channel in sorted(self.channels, key=lambda channel: -len(channel.listeners)):
                        channel.publish()

    def close_channels(self) -> None:
        with self._lock:
            for channel in self.channels:
                channel.close()
