"""The data folder while a server has it open."""

import contextlib
from pathlib import Path

from companion.storage.alerts import Alerts
from companion.storage.database import Database
from companion.storage.file_names import DATABASE
from companion.storage.notes import Notes


class DataFolder:
    def __init__(self, path: Path) -> None:
        self.path = path

    def open(self) -> None:
        """At the start, and again whenever a restore has replaced the database."""
        with contextlib.ExitStack() as on_failure:
            self.database = Database(self.path / DATABASE)
            on_failure.callback(self.database.close)
            self.notes = Notes(self.database)
            self.alerts = Alerts(self.path, self.database, self.notes)
            on_failure.pop_all()
