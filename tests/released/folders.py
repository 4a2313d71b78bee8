"""Data folders and backups: the frozen ones, and ways to alter and compare them."""

import contextlib
import io
import shutil
import sqlite3
import zipfile
from pathlib import Path

import pytest
from click.testing import CliRunner

from companion.cli import main

RELEASED = Path(__file__).parent
BACKUP = RELEASED / "backup-1.zip"


def thaw(name, tmp_path):
    return shutil.copytree(RELEASED / name, tmp_path / name)


def command(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def contents(folder):
    """Without the files that hold no data."""
    files = (path for path in folder.rglob("*") if path.is_file() and path.stat().st_size)
    return {
        path.relative_to(folder): path.read_bytes()
        for path in files
        if not path.name.endswith(("reserve", "lock", "-shm"))
    }


def alter(database, script):
    with contextlib.closing(sqlite3.connect(database)) as connection:
        connection.executescript(script)


def entries(backup):
    with zipfile.ZipFile(io.BytesIO(backup)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def zipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def back_up(app):
    app.parts.backups.local.create("automatic")


def kept(app):
    return [(backup.number, backup.reason) for backup in app.parts.backups.local.all()]


def restore(client, backup=None, number=None):
    if backup is not None:
        assert client.put(f"/_owner/backups/upload?size={len(backup)}", data=backup).status_code == 200
    return client.post("/_owner/backups/restore", json={"number": number})


def combinations(firsts, seconds):
    """Every pair with --thorough. Otherwise each of the firsts runs once, with the seconds in turn."""
    return [
        pytest.param(first, second, marks=() if place % len(seconds) == turn else pytest.mark.long)
        for place, first in enumerate(firsts)
        for turn, second in enumerate(seconds)
    ]
