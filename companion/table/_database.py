"""Opening the SQLite database."""

import contextlib
import sqlite3
from importlib import resources
from pathlib import Path

from companion.table._errors import StorageError

VERSION = 2


def open_database(path: Path) -> sqlite3.Connection:
    """One connection for the whole server; the venue's lock keeps threads from sharing it at once."""
    try:
        with contextlib.ExitStack() as on_failure:
            database = sqlite3.connect(path, check_same_thread=False)
            on_failure.callback(database.close)
            _prepare(database, path)
            on_failure.pop_all()
    except sqlite3.Error as error:
        raise StorageError(f"Cannot use the database {path}: {error}.") from error
    return database


def _prepare(database: sqlite3.Connection, path: Path) -> None:
    (version,) = database.execute("PRAGMA user_version").fetchone()
    if version > VERSION:
        raise StorageError(f"{path} has version {version}, which needs a newer Igloo Companion.")
    database.row_factory = sqlite3.Row
    # With less than FULL, a power cut can lose events that were acknowledged.
    database.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON;")
    for number in range(version + 1, VERSION + 1):
        database.executescript(f"BEGIN; {_scripts(number)} PRAGMA user_version = {number}; COMMIT;")


def _scripts(version: int) -> str:
    """`<version>.sql`, or several as `<version>-<subject>.sql`."""
    files = sorted(resources.files("companion.table").joinpath("_schema").iterdir(), key=str)
    wanted = (file for file in files if file.name.startswith((f"{version}.", f"{version}-")))
    return "\n".join(file.read_text(encoding="utf-8") for file in wanted)
