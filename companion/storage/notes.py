"""Small things that the server remembers across a restart."""

import json
import sqlite3
from typing import Any


class Notes:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        self._values: dict[str, str] = dict(map(tuple, database.execute("SELECT name, value FROM notes")))

    def get(self, name: str) -> Any:
        return json.loads(self._values.get(name, "null"))

    def set(self, name: str, value: Any) -> None:
        if (text := json.dumps(value)) != self._values.get(name):
            with self._database:
                self._database.execute("REPLACE INTO notes VALUES (?, ?)", (name, text))
            self._values[name] = text
