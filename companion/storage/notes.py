"""Small things that the server remembers across a restart."""

import json
from typing import Any

from companion.storage.database import Database


class Notes:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._values: dict[str, str] = dict(map(tuple, database.rows("SELECT name, value FROM notes")))

    def get(self, name: str) -> Any:
        return json.loads(self._values.get(name, "null"))

    def set(self, name: str, value: Any) -> None:
        if (text := json.dumps(value)) != self._values.get(name):
            self._database.run("REPLACE INTO notes VALUES (?, ?)", name, text)
            self._values[name] = text
