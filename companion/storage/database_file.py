"""Opening, migrating, checking and copying the SQLite file."""

import contextlib
import itertools
import json
import sqlite3
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path

from companion.storage.errors import DISK_ERRORS, Damaged, Newer, StorageError
from companion.storage.formats import VERSION, migration_to

# Called now and then during long work, which it can end by raising.
CancelCheck = Callable[[], None]

# SQLite has no checksums, so its own check passes a row whose text is garbled.
JSON_COLUMNS = {"events": "event", "games": "header", "tags": "meaning", "boxes": "deck", "notes": "value"}
LOG_LIMIT_BYTES = 8_000_000
_SIGNS_OF_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)


def connect(path: Path) -> sqlite3.Connection:
    """Opens the database for writing, and migrates it to this version."""
    try:
        with contextlib.ExitStack() as on_failure:
            database = sqlite3.connect(path, check_same_thread=False)
            on_failure.callback(database.close)
            _prepare(database, path)
            on_failure.pop_all()
    except sqlite3.Error as error:
        raise StorageError(f"Cannot use the database {path}: {error}.") from error
    return database


@contextlib.contextmanager
def reading(path: Path) -> Iterator[sqlite3.Connection]:
    """A read-only snapshot, which holds up no writer."""
    # Opening an empty database would delete the log beside it, which may be all that is left.
    if not path.exists() or not path.stat().st_size:
        raise Damaged(f"{path} is missing or empty.")
    try:
        with contextlib.closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True)) as database:
            database.execute("BEGIN")
            _version(database, path)
            yield database
    except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
        # An error without a code is text that is not UTF-8.
        if getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF in _SIGNS_OF_DAMAGE:
            raise Damaged(f"{path} is damaged: {error}.") from error
        raise


def version_of(path: Path) -> int:
    with reading(path) as database:
        return _version(database, path)


def size_of(path: Path) -> int:
    """The database's size in bytes, with its write-ahead log."""
    return sum(part.stat().st_size for part in (path, Path(f"{path}-wal")) if part.exists())


def check(path: Path, check_cancel: CancelCheck = lambda: None) -> None:
    """Reads every page, and raises `Damaged` or `Newer`."""
    with reading(path) as database:
        database.set_progress_handler(check_cancel, 100_000)
        if (version := _version(database, path)) < 1 or not _columns_of(version) <= _columns(database):
            raise Damaged(f"{path} is damaged: tables are missing.")
        if (verdict := database.execute("PRAGMA integrity_check(1)").fetchone()[0]) != "ok":
            raise Damaged(f"{path} is damaged: {verdict.splitlines()[-1]}.")
        for table, column in JSON_COLUMNS.items():
            query = f"SELECT {column} FROM {table} WHERE {column} NOT NULL AND NOT json_valid({column})"
            try:
                for (text,) in database.execute(query):
                    json.loads(text)  # it has the last word, since it accepts more than SQLite does
            except ValueError:
                raise Damaged(f"{path} is damaged: one of its {table} is garbled.") from None


def snapshot(path: Path, copy: Path, check_cancel: CancelCheck = lambda: None) -> int:
    """Makes a checked copy in one file, while the server writes on. Returns how many games it holds."""
    with reading(path) as database, contextlib.closing(sqlite3.connect(copy)) as target:
        target.execute("PRAGMA synchronous = OFF")
        database.backup(target, pages=1000, progress=lambda *_: check_cancel())
        target.execute("PRAGMA journal_mode = DELETE")
        games: int = target.execute("SELECT count(*) FROM games").fetchone()[0]
    try:
        check(copy, check_cancel)
    except Damaged as damage:
        raise Damaged(str(damage).replace(str(copy), str(path))) from damage
    return games


def have_same_rows(database: sqlite3.Connection, path: Path) -> bool:
    """Whether the open database and the file hold the same rows. False if the file cannot be read."""
    tables = "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%' ORDER BY name"
    with contextlib.suppress(StorageError, *DISK_ERRORS), reading(path) as other:
        queries = ["PRAGMA user_version", *(f"SELECT * FROM {name}" for (name,) in database.execute(tables))]
        pairs = (
            itertools.zip_longest(map(tuple, database.execute(each)), other.execute(each)) for each in queries
        )
        return all(ours == theirs for ours, theirs in itertools.chain.from_iterable(pairs))
    return False


@contextlib.contextmanager
def empty_database(version: int) -> Iterator[sqlite3.Connection]:
    """An empty database of that version."""
    with contextlib.closing(sqlite3.connect(":memory:")) as model:
        model.executescript("\n".join(map(migration_to, range(1, version + 1))))
        yield model


def _version(database: sqlite3.Connection, path: Path) -> int:
    version: int = database.execute("PRAGMA user_version").fetchone()[0]
    if version > VERSION:
        raise Newer(f"{path} has version {version}, which needs a newer Igloo Companion.")
    return version


def _prepare(database: sqlite3.Connection, path: Path) -> None:
    version = _version(database, path)
    database.row_factory = sqlite3.Row
    # With less than FULL, a power cut can lose events that were acknowledged.
    database.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON;")
    # The log grows while a backup reads, and would otherwise never shrink.
    database.execute(f"PRAGMA journal_size_limit = {LOG_LIMIT_BYTES}")
    for number in range(version + 1, VERSION + 1):
        database.executescript(f"BEGIN; {migration_to(number)} PRAGMA user_version = {number}; COMMIT;")


def _columns(database: sqlite3.Connection) -> set[tuple[str, str]]:
    query = "SELECT t.name, c.name FROM sqlite_schema t, pragma_table_info(t.name) c WHERE t.type = 'table'"
    return set(database.execute(query))


@cache
def _columns_of(version: int) -> set[tuple[str, str]]:
    with empty_database(version) as model:
        return _columns(model)
