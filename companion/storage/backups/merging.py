"""Bringing what a running server holds into a data folder that has been replaced under it.

Two copies of one server's data go on from the server's own. Otherwise the folder's data is the real one, as
when its disk was missing at the start, and is taken like a backup. Either way the other's games are added.
"""

import contextlib
import shutil
import sqlite3
from pathlib import Path
from typing import NamedTuple

from companion.storage import alerts
from companion.storage.backups import access, swap
from companion.storage.backups.access import Places
from companion.storage.backups.kept import KeptBackups
from companion.storage.backups.links import link_photos, link_recordings
from companion.storage.backups.missing_rows import add_games, add_settings
from companion.storage.backups.restoring import Restorer
from companion.storage.database import Database
from companion.storage.database_file import check, have_same_rows, reading, size_of
from companion.storage.disk import discard, require_room
from companion.storage.errors import Damaged
from companion.storage.file_names import BOXES, DATABASE
from companion.storage.folder import DataFolder
from companion.storage.notes import Notes


class Merged(NamedTuple):
    moved_tables: dict[int, int] | None  # the server's tables' new ids, if the folder was another server's
    is_backed_up: bool  # whether the folder as it was found is kept as a backup


def bring_in(data: DataFolder, restorer: Restorer, is_same_folder: bool) -> Merged | None:
    """Returns None, and changes nothing, if the server can no longer read what it held."""
    with swap.drafting(data.path) as draft:
        held, found = draft / "held", draft / "found"
        held.mkdir()
        found.mkdir()
        require_room(draft, 3 * size_of(data.path / DATABASE))
        if not data.database.copy_to(held / DATABASE) or not _is_sound(held):
            return None
        for path in data.database.files_found():
            shutil.copyfile(path, found / path.name)
        has_moved = data.copy_boxes_if_moved(held / BOXES)
        is_sound = _is_sound(found)
        is_news = not is_sound or not _is_unchanged(held, found)
        kept, moved = KeptBackups(data.path), None
        if is_sound:
            kept.keep("found", database=found / DATABASE)
        if is_sound and is_news:
            kept.keep("held", database=held / DATABASE, boxes=held / BOXES if has_moved else None)
            moved = _merge(held, found, draft)
        else:
            (held / DATABASE).replace(draft / DATABASE)
        if is_news:
            with contextlib.closing(Database(draft / DATABASE)) as database:
                damaged: alerts.Happening = "repaired" if is_same_folder else "merged damaged"
                alerts.announce(Notes(database), "merged" if is_sound else damaged)
        box_ids = moved.boxes if moved else {}
        if has_moved:
            link_recordings(held / BOXES, data.path / BOXES, box_ids=box_ids)
            link_photos(held / BOXES, data.path / BOXES, box_ids)
        discard(held)
        discard(found)
        swap.seal(data.path, set_aside=not is_sound)
        with restorer.closed():
            swap.commit(data.path)
    return Merged(moved.tables if moved else None, is_sound)


def _is_sound(folder: Path) -> bool:
    try:
        check(folder / DATABASE)
    except Damaged:
        return False
    return True


def _is_unchanged(held: Path, found: Path) -> bool:
    with reading(held / DATABASE) as ours:
        return have_same_rows(ours, found / DATABASE)


def _merge(held: Path, found: Path, draft: Path) -> Places | None:
    """Leaves the merged database in the draft. Returns the new ids, if the server's tables have moved."""
    with contextlib.closing(Database(found / DATABASE)) as theirs, reading(held / DATABASE) as source:
        is_ours = bool(access.same_tables(source, theirs))
    base, other = (held, found) if is_ours else (found, held)
    with contextlib.closing(Database(base / DATABASE)) as target, reading(other / DATABASE) as source:
        source.row_factory = sqlite3.Row
        with target.transaction():
            places = _add_tables(source, target) if is_ours else access.carry_over(other / DATABASE, target)
            add_games(source, target, places.tables, are_in_play=not is_ours)
            if not is_ours:
                add_settings(source, target, places)
    (base / DATABASE).replace(draft / DATABASE)
    return None if is_ours else places


def _add_tables(source: sqlite3.Connection, target: Database) -> Places:
    ids, present = access.same_tables(source, target), set(access.tables_in(target))
    for table in access.tables_of(source):
        if table["id"] not in ids:
            ids[table["id"]] = access.add_table(target, table)
    access.number_namesakes(target, first=present)
    return access.places_of(source, target, ids)
