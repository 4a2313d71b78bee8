"""The data folder while a server has it open."""

import contextlib
import os
import shutil
from functools import partial
from pathlib import Path

from companion.storage.alerts import Alerts
from companion.storage.database import Database
from companion.storage.disk import stamp
from companion.storage.file_names import BOXES, DATABASE
from companion.storage.notes import Notes


class DataFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._held = contextlib.ExitStack()
        self._descriptor: int | None = None

    def open(self) -> None:
        """At the start, and again whenever a restore has replaced the database."""
        with contextlib.ExitStack() as held:
            self.database = held.enter_context(contextlib.closing(Database(self.path / DATABASE)))
            self.database.keep_mirror()
            self.notes = Notes(self.database)
            self.alerts = Alerts(self.path, self.database, self.notes)
            if os.name != "nt":  # Windows cannot open a folder, but neither will it rename one that is in use
                self._descriptor = os.open(self.path, os.O_RDONLY)
                held.callback(os.close, self._descriptor)
            self._held = held.pop_all()

    def close(self) -> None:
        self._descriptor = None
        self._held.close()

    def copy_boxes_if_moved(self, target: Path) -> bool:
        """Copies the boxes' files from the folder that was opened, if another now has its place.

        Its descriptor still reaches it after it has been renamed, or a disk has been mounted over it.
        """
        if self._descriptor is None:
            return False
        try:
            opened = os.fstat(self._descriptor)
            if (opened.st_dev, opened.st_ino) == stamp(self.path).identity:
                return False
            os.stat(BOXES, dir_fd=self._descriptor)
        except OSError:  # it has no boxes, or its disk has gone
            return False
        for name, _, files, folder in os.fwalk(BOXES, dir_fd=self._descriptor):
            (copies := target / Path(name).relative_to(BOXES)).mkdir(parents=True, exist_ok=True)
            for file in files:
                with (
                    contextlib.suppress(FileNotFoundError),
                    open(file, "rb", opener=partial(os.open, dir_fd=folder)) as source,
                    (copies / file).open("wb") as copy,
                ):
                    shutil.copyfileobj(source, copy)
        return True
