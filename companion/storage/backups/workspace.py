"""Where `igloo backup` works, beside the file that it writes. What a killed one left goes with the next."""

import contextlib
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path

from filelock import FileLock

from companion.storage.disk import discard
from companion.storage.file_names import BACKUPS, DATABASE, LOCK

_PREFIX, _SUFFIX = "igloo-backup-", ".unfinished"
_HIDDEN = re.compile(r"\.igloo-(\d+\.partial|[a-z0-9_]{8})")  # as earlier releases named theirs


@contextlib.contextmanager
def workspace(folder: Path) -> Iterator[Path]:
    for path in folder.glob("*igloo-*"):
        with contextlib.suppress(OSError, NotImplementedError):  # it is in use, or another user's
            _discard_if_abandoned(path)
    with tempfile.TemporaryDirectory(_SUFFIX, _PREFIX, folder) as name, contextlib.ExitStack() as held:
        with contextlib.suppress(OSError, NotImplementedError):  # some network drives have no locks
            held.enter_context(FileLock(Path(name, LOCK)))
        yield Path(name)


def _discard_if_abandoned(path: Path) -> None:
    if path.is_symlink():
        return
    # One that holds nothing else may be just about to take its lock.
    if path.match(f"{_PREFIX}*{_SUFFIX}") and any(each.name != LOCK for each in path.iterdir()):
        with FileLock(path / LOCK, timeout=0):
            pass
        discard(path)
    elif _HIDDEN.fullmatch(path.name) and (path.suffix == ".partial" or _has_snapshot(path)):
        discard(path)


def _has_snapshot(path: Path) -> bool:
    """In a data folder's own backups, that would be a running server's."""
    return (path / DATABASE).exists() and path.parent.name != BACKUPS
