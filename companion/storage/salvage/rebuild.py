"""Copies every readable row of a damaged database into a new one, and fills the gaps from a backup."""

import contextlib
import json
import secrets
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from types import NoneType
from typing import Any, Literal, NamedTuple

from companion.storage.database_file import JSON_COLUMNS, empty_database
from companion.storage.formats import VERSION, migration_to
from companion.storage.games import id_hash
from companion.storage.salvage.sqlite_file import Pages, Record, Trees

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

# A backup must not bring back a deleted game, or a phone whose table has had a new join code since.
_NOT_DELETED_SINCE = {
    "games": " WHERE id_hash(id) NOT IN (SELECT id_hash FROM main.deleted_games)",
    "phones": """ WHERE table_id NOT IN (
        SELECT id FROM main.tables AS now JOIN backup.tables AS old USING (id)
        WHERE now.join_code != old.join_code)""",
}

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
    """Copies from the backup the rows that the damaged tables lack, but none known to be deleted since."""
    database.execute("ATTACH ? AS backup", [str(backup)])
    database.create_function("id_hash", 1, id_hash)
    with without_triggers(database):
        for table in lacking.intersection(table_names(database)):
            names = _column(database, "SELECT name FROM pragma_table_info(?)", table)
            columns = listed(names + ["rowid"] * has_rowid(database, table))
            database.execute(
                f"INSERT OR IGNORE INTO {table} ({columns}) SELECT {columns} FROM backup.{table}"
                + _NOT_DELETED_SINCE.get(table, "")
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


_COUNTERS = "sqlite_sequence"
_TYPES = {"INTEGER": (int,), "INT": (int,), "REAL": (float, int), "TEXT": (str,), "BLOB": (bytes,)}


class _Column(NamedTuple):
    name: str
    kind: str
    is_required: bool
    has_default: bool
    key: int

    @property
    def types(self) -> tuple[type, ...]:
        types = _TYPES.get(self.kind, (int, float, str, bytes))
        return types if self.is_required else (*types, NoneType)

    @property
    def is_always_stored(self) -> bool:
        return self.is_required and not self.has_default


class _Table:
    """One table of the new database. It recognises its own records by their shape, and inserts them."""

    def __init__(self, database: sqlite3.Connection, name: str) -> None:
        self.name, self._database = name, database
        self._has_rowid = has_rowid(database, name)
        query = 'SELECT name, type, "notnull" OR pk, dflt_value NOT NULL, pk FROM pragma_table_info(?)'
        columns = {row[0]: _Column(*row) for row in database.execute(query, [name])}
        key_first = database.execute("SELECT name FROM pragma_index_xinfo(?)", [name])
        stored = list(columns.values()) if self._has_rowid else [columns[each] for (each,) in key_first]
        self._names, self._types = [column.name for column in stored], [column.types for column in stored]
        # A row from before a column was added ends without it.
        self._fewest = max((n for n, column in enumerate(stored, 1) if column.is_always_stored), default=1)
        self._json = self._names.index(JSON_COLUMNS[name]) if name in JSON_COLUMNS else len(stored)
        keys = [column for column in stored if column.key]
        self._rowid_at = None
        if self._has_rowid and [key.kind for key in keys] == ["INTEGER"]:  # it is stored only as the rowid
            self._rowid_at = stored.index(keys[0])
            self._types[self._rowid_at] = (NoneType,)

    def fits(self, record: Record) -> bool:
        rowid, values = record
        if (rowid is not None) != self._has_rowid or not self._fewest <= len(values) <= len(self._types):
            return False
        if not all(map(isinstance, values, self._types)):
            return False
        try:
            if self._json < len(values) and isinstance(text := values[self._json], str):
                json.loads(text)
        except ValueError:
            return False
        return True

    def insert(self, records: Iterable[Record | None]) -> bool:
        """Inserts the records that fit, and returns whether all of them did."""
        is_whole = True
        for record in records:
            if record is None or not self.fits(record):
                is_whole = False
                continue
            row = dict(zip(self._names, record.values, strict=False))
            if self._has_rowid:
                row["rowid" if self._rowid_at is None else self._names[self._rowid_at]] = record.rowid
            try:
                statement = f"INSERT INTO {self.name} ({listed(row)}) VALUES (?{', ?' * (len(row) - 1)})"
                self._database.execute(statement, list(row.values()))
            except sqlite3.IntegrityError:
                is_whole = False
        return is_whole


def copy_rows(pages: Pages, database: sqlite3.Connection) -> set[str]:
    """Fills an empty database, and migrates it. Returns the names of the tables that may lack rows."""
    trees = Trees(pages)
    schema = _read_schema(trees)
    version = pages.user_version if 1 <= pages.user_version <= VERSION else _likeliest_version(schema)
    database.executescript("\n".join(map(migration_to, range(1, version + 1))))
    walks = {name: trees.walk(root) for name, (root, _) in schema.items() if root}
    # The counters come first, or inserting the rows would make a second one for each table.
    tables = [_Table(database, name) for name in (_COUNTERS, *table_names(database))]
    with without_triggers(database):
        lacking = []
        for table in tables:
            reached, is_whole = walks.get(table.name, ([], False))
            if not table.insert(record for page in reached for record in trees.records(page)) or not is_whole:
                lacking.append(table)
        lacking = [table for table in lacking if table.name != _COUNTERS]
        for page in trees.unreached() if lacking else ():
            records = list(filter(None, trees.records(page)))
            owners = [table for table in lacking if all(map(table.fits, records))]
            if len(owners) == 1:  # a guess could make a phone's key a station's
                owners[0].insert(records)
    for number in range(version + 1, VERSION + 1):
        database.executescript(migration_to(number))
    database.execute(f"PRAGMA user_version = {VERSION}")
    return {table.name for table in lacking}


def table_names(database: sqlite3.Connection) -> list[str]:
    query = "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%'"
    return [name for (name,) in database.execute(query)]


def listed(columns: Iterable[str]) -> str:
    return '"' + '", "'.join(columns) + '"'


def has_rowid(database: sqlite3.Connection, table: str) -> bool:
    return not database.execute("SELECT 1 FROM pragma_index_info(?)", [table]).fetchall()


@contextlib.contextmanager
def without_triggers(database: sqlite3.Connection) -> Iterator[None]:
    """Drops the triggers meanwhile, since what they would write is among the rows that are copied."""
    triggers = database.execute("SELECT name, sql FROM sqlite_schema WHERE type = 'trigger'").fetchall()
    for name, _ in triggers:
        database.execute(f"DROP TRIGGER {name}")
    yield
    for _, definition in triggers:
        database.execute(definition)


def _read_schema(trees: Trees) -> dict[str, tuple[int, str]]:
    """The root page and the definition of each table, index and trigger, by its name."""
    reached, is_whole = trees.walk(1)
    schema: dict[str, tuple[int, str]] = {}
    for page in reached if is_whole else (*reached, *trees.unreached()):
        for record in trees.records(page):
            match record:
                case Record(values=["table" | "index" | "trigger", str(name), str(), int(root), definition]):
                    schema.setdefault(name, (root, str(definition)))
                case Record() if page not in reached:
                    break
    return schema


def _likeliest_version(schema: dict[str, tuple[int, str]]) -> int:
    definitions = {definition for _, definition in schema.values()}

    def likeness(version: int) -> tuple[int, int]:
        with empty_database(version) as model:
            known = {text for (text,) in model.execute("SELECT sql FROM sqlite_schema")}
        return -len(definitions ^ known) if definitions else 0, version

    return max(range(1, VERSION + 1), key=likeness)
