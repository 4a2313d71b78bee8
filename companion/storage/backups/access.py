"""Keeps today's tables, codes and keys through a restore, so that it neither locks out nor lets back in."""

import contextlib
import sqlite3
from pathlib import Path
from typing import cast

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
        tables = [_TABLE_DEFAULTS | dict(row) for row in now.execute("SELECT * FROM tables ORDER BY id")]
        phones, stations = (
            dict(map(tuple, now.execute(f"SELECT key_hash, table_id FROM {holders}")))
            for holders in ("phones", "stations")
        )
        # Another server's backup shares no key or code with this one. Its printed codes go on working.
        is_ours = not {key for (key,) in now.execute(_KEYS)}.isdisjoint(restored.column(_KEYS))
        ids = {}  # each table's id in the restored database
        first = restored.value("SELECT min(id) FROM tables")
        for table in tables:
            if earlier := _earlier_self(restored, table, is_ours):
                if table["join_code"] != earlier["join_code"]:
                    _renew(restored, table, earlier, phones)
                _revoke(restored, "stations", earlier["id"], but=stations)
                ids[table["id"]] = earlier["id"]
            else:
                successor = _named(restored, str(table["name"])) or (first if table is tables[0] else None)
                ids[table["id"]] = successor or _add_table(restored, table)
        for holders, holding in (("phones", phones), ("stations", stations)):
            restored.run_each(
                f"""INSERT INTO {holders} (key_hash, table_id)
                    SELECT ?, id FROM tables WHERE id = ? AND NOT is_removed
                    ON CONFLICT (key_hash) DO UPDATE SET table_id = excluded.table_id""",
                [(key, ids.get(table_id)) for key, table_id in holding.items()],
            )
        owner = now.execute("SELECT name, value FROM notes WHERE name = 'has owner'")
        restored.run_each("REPLACE INTO notes VALUES (?, ?)", map(tuple, owner))


def _earlier_self(restored: Database, table: Json, is_ours: bool) -> sqlite3.Row | None:
    """The same table in the backup. An id alone says little, since every server counts from 1."""
    query = """SELECT * FROM tables WHERE join_code = ?1 OR (?2 AND id = ?3 AND renewals < ?4)
        ORDER BY join_code != ?1"""
    return restored.row(query, table["join_code"], is_ours, table["id"], table["renewals"])


def _named(restored: Database, name: str) -> int | None:
    query = "SELECT id FROM tables WHERE name = ? COLLATE NOCASE AND NOT is_removed"
    return cast(int | None, restored.value(query, name))


def _add_table(restored: Database, table: Json) -> int:
    """One that the backup lacks stays, with an empty box, and with its id if that is free."""
    box_id = restored.run("INSERT INTO boxes DEFAULT VALUES").lastrowid
    is_taken = restored.value("SELECT 1 FROM tables WHERE id = ?", table["id"])
    kept = [table[column] for column in ("name", "join_code", "renewals", "is_removed")]
    insert = """INSERT INTO tables (id, name, join_code, renewals, is_removed, box_id)
        VALUES (?, ?, ?, ?, ?, ?) RETURNING id"""
    return int(restored.value(insert, None if is_taken else table["id"], *kept, box_id))


def _renew(restored: Database, table: Json, earlier: sqlite3.Row, phones: dict[str, int]) -> None:
    """The backup's party has left, unless its game was kept.

    A table that was removed since comes back, and so does its code if only the removal renewed it.
    """
    if not (table["is_removed"] > earlier["is_removed"] and table["renewals"] == earlier["renewals"] + 1):
        renew = "UPDATE tables SET join_code = ?, renewals = ?, is_removed = min(is_removed, ?) WHERE id = ?"
        restored.run(renew, table["join_code"], table["renewals"], table["is_removed"], table["id"])
    close_games(
        restored, table["id"], but=table["game_id"] if earlier["game_id"] == table["game_id"] else None
    )
    _revoke(restored, "phones", table["id"], but=phones)


def _revoke(restored: Database, holders: str, table_id: int, but: dict[str, int]) -> None:
    earlier = restored.column(f"SELECT key_hash FROM {holders} WHERE table_id = ?", table_id)
    restored.run_each(
        f"DELETE FROM {holders} WHERE key_hash = ?", [(key,) for key in earlier if key not in but]
    )
