"""Keeps today's join codes and keys through a restore, so that it neither locks out nor lets back in."""

import contextlib
import sqlite3
from pathlib import Path

from companion.storage.database import Database
from companion.storage.database_file import reading
from companion.storage.errors import Damaged


def carry_over(present: Path, restored: Database) -> None:
    """Copies who has access from the present database, as far as that can still be read."""
    with contextlib.suppress(Damaged, sqlite3.DatabaseError), reading(present) as now, restored.transaction():
        tables = now.execute("SELECT id, join_code, renewals FROM tables").fetchall()
        for table_id, code, renewals in tables:
            renew = "UPDATE tables SET join_code = ?1, renewals = ?2 WHERE id = ?3 AND renewals < ?2"
            renewed = restored.run(renew, code, renewals, table_id).rowcount
            if old_code := restored.value("SELECT join_code FROM tables WHERE id = ?", table_id):
                _merge(now, restored, "phones", table_id, only_these=bool(renewed))
                # With another code the backup is another machine's, whose stations were never revoked here.
                _merge(now, restored, "stations", table_id, only_these=old_code == code)
        owner = now.execute("SELECT name, value FROM notes WHERE name = 'has owner'")
        restored.run_each("REPLACE INTO notes VALUES (?, ?)", owner)


def _merge(
    now: sqlite3.Connection, restored: Database, holders: str, table_id: int, only_these: bool
) -> None:
    query = f"SELECT key_hash FROM {holders} WHERE table_id = ?"
    present = {key for (key,) in now.execute(query, (table_id,))}
    earlier = set(restored.column(query, table_id))
    insert = f"INSERT OR IGNORE INTO {holders} (table_id, key_hash) VALUES (?, ?)"
    restored.run_each(insert, [(table_id, key) for key in present - earlier])
    if only_these:
        restored.run_each(f"DELETE FROM {holders} WHERE key_hash = ?", [(k,) for k in earlier - present])
