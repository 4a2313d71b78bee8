"""What can go wrong with the stored data."""

import sqlite3

from companion.rules.refusals import Refusal
from companion.sentence import Failure

# What a full or failing disk raises while the server runs.
DISK_ERRORS = (OSError, sqlite3.DatabaseError)


class NotFound(Refusal):
    """No game, table, box or the like has that id."""


class StorageError(Failure):
    """The data folder cannot be used."""


class Damaged(StorageError):
    """The database is not as it was written."""


class Newer(StorageError):
    """A later release wrote it. That is never damage, and it is left as it is."""


class BackupError(StorageError):
    """A backup could not be made or restored, and nothing has changed."""


class NoRoom(BackupError):
    """The disk is too full. The backup is not at fault, so an older one would do no better."""


# Garbled rows fail in all these ways.
UNREADABLE = (StorageError, *DISK_ERRORS, NotFound, LookupError, TypeError, ValueError)
