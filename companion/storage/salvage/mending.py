"""Making the rows that were saved agree with each other, with a backup's in the gaps."""

import contextlib
import secrets
import sqlite3
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, Literal

from companion.storage.salvage.pages import Pages
from companion.storage.salvage.rows import copy_rows, has_rowid, listed, table_names, without_triggers

_WORTH_SAVING = ("tables", "games", "events")

# What the history derives from the games, and how to have it do so again when it is next looked at.
# The games' order and the seats that the owner gave away cannot be derived, so they stay.
_DERIVED = {"tallies", "totals"}
_DERIVE_AGAIN = """
    DELETE FROM placings WHERE played_by IS NULL;
    DELETE FROM tallies;
    UPDATE plays SET game = NULL, finished = 0;
    INSERT OR IGNORE INTO plays (sequence, game_id)
        SELECT CAST(1000 * started_at AS INTEGER) + rowid, id FROM games;
    INSERT OR IGNORE INTO plays (game_id) SELECT id FROM games ORDER BY rowid;
    DELETE FROM totals;
"""
_DERIVED_FROM = {"games", "events", "plays", "placings", "players", "spellings"}

# An event means nothing without all of those before it.
_END_GAMES_AT_GAPS = """
    DELETE FROM events WHERE (game_id, revision) IN (
        SELECT game_id, revision FROM (
            SELECT game_id, revision, row_number() OVER (PARTITION BY game_id ORDER BY revision) AS place
            FROM events
        ) WHERE revision != place
    )
"""


def salvage(
    damaged: Path, target: Path, backup: Callable[[], Path | None]
) -> Literal["repaired", "salvaged"] | None:
    """Writes a sound database of this version, and says whether it is whole. None if it has nothing.

    `backup` gives a sound database of this version, and is asked only if rows are missing.
    """
    with Pages(damaged) as pages, contextlib.closing(sqlite3.connect(target)) as database:
        database.executescript("PRAGMA journal_mode = MEMORY; PRAGMA synchronous = OFF;")
        lacking = copy_rows(pages, database)
        database.commit()
        if not any(_column(database, f"SELECT 1 FROM {name} LIMIT 1") for name in _WORTH_SAVING):
            return None
        saved_tables = _column(database, "SELECT id FROM tables")
        if lacking - _DERIVED and (earlier := backup()):
            _fill(database, lacking - _DERIVED, earlier)
        _restore_tables(database, saved_tables)
        if "events" in lacking:
            database.execute(_END_GAMES_AT_GAPS)
        _drop_orphans(database)
        if lacking & (_DERIVED | _DERIVED_FROM):
            database.executescript(_DERIVE_AGAIN)
            _drop_orphans(database)
        database.commit()
    return "salvaged" if lacking - _DERIVED else "repaired"


def _fill(database: sqlite3.Connection, lacking: set[str], backup: Path) -> None:
    database.execute("ATTACH ? AS backup", [str(backup)])
    with without_triggers(database):
        for table in lacking.intersection(table_names(database)):
            names = _column(database, "SELECT name FROM pragma_table_info(?)", table)
            columns = listed(names + ["rowid"] * has_rowid(database, table))
            database.execute(
                f"INSERT OR IGNORE INTO {table} ({columns}) SELECT {columns} FROM backup.{table}"
            )


def _restore_tables(database: sqlite3.Connection, saved: list[int]) -> None:
    """A table whose row is lost comes back with its box and its latest game, and if need be a new code."""
    query = "SELECT table_id FROM games WHERE table_id NOT NULL UNION SELECT table_id FROM stations"
    for table_id in {*_column(database, query), *_column(database, "SELECT id FROM tables")} - set(saved):
        code = "".join(secrets.choice("23456789ABCDEFGHJKMNPQRSTUVWXYZ") for _ in range(8))
        insert = "INSERT OR IGNORE INTO tables (id, box_id, name, join_code) VALUES (?, ?, ?, ?)"
        database.execute(insert, (table_id, table_id, f"Table {table_id}", code))
        latest = "SELECT id FROM games WHERE table_id = ?1 ORDER BY rowid DESC"
        database.execute(f"UPDATE tables SET game_id = ({latest}) WHERE id = ?1", [table_id])
    database.execute("INSERT OR IGNORE INTO boxes (id) SELECT box_id FROM tables")


def _drop_orphans(database: sqlite3.Connection) -> None:
    """A reference to a lost row is cleared or, where it is required, its own row goes too."""
    check = 'SELECT DISTINCT "table", fkid FROM pragma_foreign_key_check'
    while broken := database.execute(check).fetchall():
        for table, key in broken:
            _drop_orphans_of(database, table, key)


def _drop_orphans_of(database: sqlite3.Connection, table: str, key: int) -> None:
    query = 'SELECT "table", "from", "to" FROM pragma_foreign_key_list(?) WHERE id = ? ORDER BY seq'
    (parent, *_), columns, named = zip(*database.execute(query, (table, key)), strict=True)
    primary = _column(database, "SELECT name FROM pragma_table_info(?) WHERE pk ORDER BY pk", parent)
    targets = named if all(named) else primary
    orphans = f"""{_all_set(columns)} AND ({listed(columns)})
        NOT IN (SELECT {listed(targets)} FROM {parent} WHERE {_all_set(targets)})"""
    if columns[0] in _column(database, "SELECT name FROM pragma_table_info(?) WHERE NOT pk", table):
        database.execute(f'UPDATE OR IGNORE {table} SET "{columns[0]}" = NULL WHERE {orphans}')
    database.execute(f"DELETE FROM {table} WHERE {orphans}")


def _all_set(columns: Iterable[str]) -> str:
    return " AND ".join(f'"{column}" NOT NULL' for column in columns)


def _column(database: sqlite3.Connection, query: str, *values: object) -> list[Any]:
    return [value for (value,) in database.execute(query, values)]
