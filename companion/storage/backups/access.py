"""Keeps today's tables, codes and keys through a restore, so that it neither locks out nor lets back in."""

import contextlib
import sqlite3
from pathlib import Path

from companion.rules.schema import Json
from companion.storage.database import Database
from companion.storage.database_file import reading
from companion.storage.errors import Damaged
from companion.storage.games import close_games

# For a present database of an earlier version.
_TABLE_DEFAULTS = {"renewals": 0, "is_removed": 0}
_KEYS = "SELECT key_hash FROM phones UNION SELECT key_hash FROM stations UNION SELECT join_code FROM tables"


def carry_over(present: Path, restored: Database) -> None:
    """Copies who has access from the present database, as far as that can still be read."""
    with contextlib.suppress(Damaged, sqlite3.DatabaseError), reading(present) as now, restored.transaction():
        now.row_factory = sqlite3.Row
        tables = [_TABLE_DEFAULTS | dict(row) for row in now.execute("SELECT * FROM tables")]
        phones, stations = (
            dict(map(tuple, now.execute(f"SELECT key_hash, table_id FROM {holders}")))
            for holders in ("phones", "stations")
        )
        # Another server's backup shares no key or code with this one. Its printed codes go on working.
        is_ours = not {key for (key,) in now.execute(_KEYS)}.isdisjoint(restored.column(_KEYS))
        for table in tables:
            earlier = restored.row("SELECT * FROM tables WHERE id = ?", table["id"])
            if earlier is None:
                _add_table(restored, table)
                continue
            is_renewed = is_ours and table["renewals"] > earlier["renewals"]
            if is_renewed:
                _renew(restored, table, earlier["game_id"], phones)
            if is_renewed or table["join_code"] == earlier["join_code"]:
                _revoke(restored, "stations", table["id"], but=stations)
        for holders, holding in (("phones", phones), ("stations", stations)):
            restored.run_each(
                f"""INSERT INTO {holders} (key_hash, table_id)
                    SELECT ?, id FROM tables WHERE id = ? AND NOT is_removed
                    ON CONFLICT (key_hash) DO UPDATE SET table_id = excluded.table_id""",
                holding.items(),
            )
        owner = now.execute("SELECT name, value FROM notes WHERE name = 'has owner'")
        restored.run_each("REPLACE INTO notes VALUES (?, ?)", map(tuple, owner))


def _add_table(restored: Database, table: Json) -> None:
    """One that was added after the backup stays, with an empty box."""
    box_id = restored.run("INSERT INTO boxes DEFAULT VALUES").lastrowid
    kept = [table[column] for column in ("id", "name", "join_code", "renewals", "is_removed")]
    insert = (
        "INSERT INTO tables (id, name, join_code, renewals, is_removed, box_id) VALUES (?, ?, ?, ?, ?, ?)"
    )
    restored.run(insert, *kept, box_id)


def _renew(restored: Database, table: Json, game_id: str | None, phones: dict[str, int]) -> None:
    """The backup's party has left, unless its game was kept. A table that was removed since comes back."""
    renew = "UPDATE tables SET join_code = ?, renewals = ?, is_removed = min(is_removed, ?) WHERE id = ?"
    restored.run(renew, table["join_code"], table["renewals"], table["is_removed"], table["id"])
    close_games(restored, table["id"], but=game_id if game_id == table["game_id"] else None)
    _revoke(restored, "phones", table["id"], but=phones)


def _revoke(restored: Database, holders: str, table_id: int, but: dict[str, int]) -> None:
    earlier = restored.column(f"SELECT key_hash FROM {holders} WHERE table_id = ?", table_id)
    restored.run_each(
        f"DELETE FROM {holders} WHERE key_hash = ?", [(key,) for key in earlier if key not in but]
    )
