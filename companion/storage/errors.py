"""What can go wrong with the stored data."""

import errno
import sqlite3

from companion.rules.refusals import Refusal
from companion.sentence import Failure
from companion.words.language import t

# What a full or failing disk raises while the server runs.
DISK_ERRORS = (OSError, sqlite3.DatabaseError)
WRITE_FAILURES = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_READONLY)


class NotFound(Refusal):
    """No game, table, box or the like has that id."""


class Gone(OSError):
    """The data folder, or the database in it, is no longer where the server opened it."""

    def __init__(self) -> None:
        super().__init__(errno.ENODEV, t("the data folder is missing"))


class StorageError(Failure):
    """The data folder cannot be used."""


class Damaged(StorageError):
    """The database is not as it was written."""


class Newer(StorageError):
    """A later release wrote the data. That never counts as damage, and the data is left as it is."""


class BackupError(StorageError):
    """A backup could not be made or restored, and nothing has changed."""


class NoRoom(BackupError):
    """The disk is too full. The backup is not at fault, so an older one would do no better."""


# Garbled rows fail in all these ways.
UNREADABLE = (StorageError, *DISK_ERRORS, NotFound, LookupError, TypeError, ValueError)
