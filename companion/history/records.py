"""Records on their way out. A header takes along the game's identity, place in time and players."""

import json
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime

from companion.history.names import is_spelt_alike
from companion.history.players import Players
from companion.rules.header import without_history
from companion.rules.record import write_lines
from companion.rules.schema import Json
from companion.storage.database import Database
from companion.storage.errors import NotFound
from companion.storage.games import StoredGame

_LISTED_AT_ONCE = 500
_FACTS = """SELECT header, started_at, is_dated, sequence, seconds, has_ended OR game IS NULL AS is_placed,
        coalesce(tables.name, table_name) AS table_name
    FROM games LEFT JOIN plays ON plays.game_id = games.id LEFT JOIN tables ON tables.id = table_id
    WHERE games.id = ?"""


class Records:
    def __init__(self, database: Database) -> None:
        self._database, self._players = database, Players(database)

    def of(self, game_id: str, events: Iterable[Json]) -> bytes:
        return write_lines([self._header(game_id), *events])

    def all(self) -> Iterator[bytes]:
        """Oldest first, and with their secrets, so only the owner may have them."""
        query = "SELECT sequence, game_id FROM plays WHERE sequence > ? ORDER BY sequence LIMIT ?"
        sequence = 0
        while plays := self._database.rows(query, sequence, _LISTED_AT_ONCE):
            for sequence, game_id in plays:  # noqa: B007
                try:
                    yield self.of(game_id, map(json.loads, StoredGame.read(self._database, game_id).events))
                except NotFound:  # deleted meanwhile
                    continue

    def _header(self, game_id: str) -> Json:
        with self._database.transaction():
            if (game := self._database.row(_FACTS, game_id)) is None:
                raise NotFound("not-found", thing="game")
            header = without_history(json.loads(game["header"]))
            query = "SELECT seat, name, played_by FROM placings WHERE sequence = ?"
            for seat, name, played_by in self._database.rows(query, game["sequence"]):
                known_as = self._players.spelling(played_by or name)
                is_renamed = not is_spelt_alike(known_as, played_by or name)
                header["players"][seat] |= _given(
                    played_by=played_by, known_as=known_as if is_renamed else None
                )
            took = self._database.value("SELECT total(took) FROM events WHERE game_id = ?", game_id)
        started = datetime.fromtimestamp(game["started_at"], UTC)
        return {
            **header,
            **_given(
                id=game_id,
                started=f"{started:%Y-%m-%dT%H:%M:%SZ}" if game["is_dated"] else None,
                seconds=round(took) if game["seconds"] is not None or took else None,
                order=game["sequence"] if game["is_placed"] else None,
                table=game["table_name"],
            ),
        }


def _given(**fields: object) -> Json:
    return {name: value for name, value in fields.items() if value is not None}
