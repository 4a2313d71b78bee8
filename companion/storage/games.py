"""A game's rows, read in one go so that they can be replayed without the server's lock."""

import sqlite3
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Self

from companion.history.results import Course
from companion.rules.log import Log
from companion.rules.refusals import Refusal
from companion.rules.schema import read_object
from companion.storage.errors import NotFound, StorageError
from companion.words import explain

# `Venue.unlocked`
Unlocked = Callable[[], AbstractContextManager[None]]


@dataclass(frozen=True)
class StoredGame:
    id: str
    table_id: int | None
    header: str
    events: list[tuple[str, float]]

    @classmethod
    def read(cls, database: sqlite3.Connection, game_id: str) -> Self:
        row = database.execute("SELECT * FROM games WHERE id = ?", (game_id,)).fetchone()
        if row is None:
            raise NotFound("not-found", thing="game")
        query = "SELECT event, took FROM events WHERE game_id = ? ORDER BY revision"
        events = list(map(tuple, database.execute(query, (game_id,))))
        return cls(game_id, row["table_id"], row["header"], events)

    def replay(self) -> tuple[Log, Course]:
        try:
            log = Log(read_object(self.header))
            course = Course().after(log.raw_header)
            for event, took in self.events:
                log.play(read_object(event))
                course = course.after(log.events[-1], took)
        except Refusal as refusal:
            raise StorageError(f"Game {self.id} is damaged in the database: {explain(refusal)}") from refusal
        return log, course
