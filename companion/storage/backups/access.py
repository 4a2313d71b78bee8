"""A restore takes the games back, but not who may play them."""

import contextlib
import re
import sqlite3
from pathlib import Path

from companion.storage.database import reading
from companion.storage.errors import Damaged
from companion.table.keys import _hash, new_key, read_key, write_key


def carry_over(present: Path, restored: sqlite3.Connection) -> None:
    """Phones and stations keep their places, and those turned out stay out, as far as can still be read."""
    with contextlib.suppress(Damaged, sqlite3.DatabaseError), reading(present) as now, restored:
        tables = now.execute("SELECT id, join_code, renewals FROM tables").fetchall()
        for table_id, code, renewals in tables:
            renew = "UPDATE tables SET join_code = ?1, renewals = ?2 WHERE id = ?3 AND renewals < ?2"
            renewed = restored.execute(renew, (code, renewals, table_id)).rowcount
            if row := restored.execute("SELECT join_code FROM tables WHERE id = ?", (table_id,)).fetchone():
                _merge(now, restored, "phones", table_id, only_these=bool(renewed))
                # With another code the backup is another machine's, whose stations were never revoked here.
                _merge(now, restored, "stations", table_id, only_these=row[0] == code)
        owner = now.execute("SELECT name, value FROM notes WHERE name = 'has owner'")
        restored.executemany("REPLACE INTO notes VALUES (?, ?)", owner)


def admit_own_station(database: sqlite3.Connection, key_file: Path, table_id: int) -> None:
    """By the key that it has, if any: a running station does not read the file again."""
    if not re.fullmatch(r"[0-9a-f]{32}", read_key(key_file)):
        write_key(key_file, new_key())
    with database:
        row = (table_id, _hash(read_key(key_file)))
        database.execute("INSERT INTO stations (table_id, key_hash) VALUES (?, ?)", row)


def _merge(
    now: sqlite3.Connection, restored: sqlite3.Connection, holders: str, table_id: int, only_these: bool
) -> None:
    query = f"SELECT key_hash FROM {holders} WHERE table_id = ?"
    present, earlier = ({row[0] for row in side.execute(query, (table_id,))} for side in (now, restored))
    insert = f"INSERT OR IGNORE INTO {holders} (table_id, key_hash) VALUES (?, ?)"
    restored.executemany(insert, [(table_id, key) for key in present - earlier])
    if only_these:
        restored.executemany(f"DELETE FROM {holders} WHERE key_hash = ?", [(k,) for k in earlier - present])
