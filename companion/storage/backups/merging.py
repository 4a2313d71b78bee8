"""Merging a running server's data into a data folder that has been replaced under it.

If the folder holds a copy of this server's data, the server's database is the base. Otherwise the folder's
is, as when its disk was missing at the start. Either way the other database's games are added to the base."""

import contextlib
import shutil
import sqlite3
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from companion.storage import alerts
from companion.storage.backups import access, swap
from companion.storage.backups.access import IdMap
from companion.storage.backups.local import LocalBackups, link_photos, link_recordings
from companion.storage.backups.restoring import Restorer
from companion.storage.database import Database, Notes
from companion.storage.database_file import check, have_same_rows, reading, size_of
from companion.storage.disk import discard, require_room
from companion.storage.errors import Damaged
from companion.storage.file_names import BOXES, DATABASE
from companion.storage.folder import DataFolder
from companion.storage.games import was_deleted


class Merged(NamedTuple):
    moved_tables: dict[int, int] | None  # the server's tables' new ids, if the folder was another server's
    is_backed_up: bool  # whether the folder as it was found is kept as a backup


def merge_into_folder(data: DataFolder, restorer: Restorer, is_same_folder: bool) -> Merged | None:
    """Backs up both databases, and replaces them with their merge.

    Returns None, and changes nothing, if the server can no longer read its own.
    """
    with swap.drafting(data.path) as draft:
        ours, theirs = draft / "held", draft / "found"
        ours.mkdir()
        theirs.mkdir()
        require_room(draft, 3 * size_of(data.path / DATABASE))
        if not data.database.copy_to(ours / DATABASE) or not _is_sound(ours):
            return None
        for path in data.database.files_in_place():
            shutil.copyfile(path, theirs / path.name)
        has_moved = data.copy_boxes_if_moved(ours / BOXES)
        is_sound = _is_sound(theirs)
        differs = not is_sound or not _is_unchanged(ours, theirs)
        backups, moved = LocalBackups(data.path), None
        if is_sound:
            backups.create("found", database=theirs / DATABASE)
        if is_sound and differs:
            backups.create("held", database=ours / DATABASE, boxes=ours / BOXES if has_moved else None)
            moved = _merge(ours, theirs, draft)
        else:
            (ours / DATABASE).replace(draft / DATABASE)
        if differs:
            with contextlib.closing(Database(draft / DATABASE)) as database:
                damaged: alerts.Incident = "repaired" if is_same_folder else "merged damaged"
                alerts.announce(Notes(database), "merged" if is_sound else damaged)
        box_ids = moved.boxes if moved else {}
        if has_moved:
            link_recordings(ours / BOXES, data.path / BOXES, box_ids=box_ids)
            link_photos(ours / BOXES, data.path / BOXES, box_ids)
        discard(ours)
        discard(theirs)
        swap.sync_draft(data.path, set_aside=not is_sound)
        with restorer.closed():
            swap.commit(data.path)
    return Merged(moved.tables if moved else None, is_sound)


def _is_sound(folder: Path) -> bool:
    try:
        check(folder / DATABASE)
    except Damaged:
        return False
    return True


def _is_unchanged(ours: Path, theirs: Path) -> bool:
    with reading(ours / DATABASE) as database:
        return have_same_rows(database, theirs / DATABASE)


def _merge(ours: Path, theirs: Path, draft: Path) -> IdMap | None:
    """Leaves the merged database in the draft. Returns the new ids, if the server's tables have moved."""
    with contextlib.closing(Database(theirs / DATABASE)) as target, reading(ours / DATABASE) as source:
        is_ours = bool(access.same_tables(source, target))
    base, other = (ours, theirs) if is_ours else (theirs, ours)
    with contextlib.closing(Database(base / DATABASE)) as target, reading(other / DATABASE) as source:
        source.row_factory = sqlite3.Row
        with target.transaction():
            new_ids = _add_tables(source, target) if is_ours else access.carry_over(other / DATABASE, target)
            add_games(source, target, new_ids.tables, are_in_play=not is_ours)
            if not is_ours:
                add_settings(source, target, new_ids)
    (base / DATABASE).replace(draft / DATABASE)
    return None if is_ours else new_ids


def _add_tables(source: sqlite3.Connection, target: Database) -> IdMap:
    ids, present = access.same_tables(source, target), set(access.tables_in(target))
    for table in access.tables_of(source):
        if table["id"] not in ids:
            ids[table["id"]] = access.add_table(target, table)
    access.number_duplicate_names(target, first=present)
    return access.id_map(source, target, ids)


def add_games(
    source: sqlite3.Connection, target: Database, tables: Mapping[int, int], are_in_play: bool
) -> None:
    """Adds games, and the rest of any unfinished game that went on in the source.

    If they `are_in_play`, each table goes on with the source's game. If not, only the owner may change them.
    """
    present = set(target.column("SELECT id FROM games"))
    unfinished = set(target.column("SELECT game_id FROM plays WHERE NOT finished"))
    for game in source.execute("SELECT * FROM games ORDER BY rowid"):
        if game["id"] not in present and (are_in_play or not was_deleted(target, game["id"])):
            is_closed = game["is_closed"] or not are_in_play
            _insert(target, "games", game, table_id=tables.get(game["table_id"]), is_closed=is_closed)
            _add_events(source, target, game["id"])
            _add_play(source, target, game["id"])
        elif game["id"] in unfinished and _add_events(source, target, game["id"]):
            target.run("UPDATE plays SET game = NULL WHERE game_id = ?", game["id"])
    if are_in_play:
        for table_id, game_id in source.execute("SELECT id, game_id FROM tables WHERE game_id NOT NULL"):
            _resume(source, target, game_id, table_id, tables[table_id])


def add_settings(source: sqlite3.Connection, target: Database, new_ids: IdMap) -> None:
    """Adds the boxes' decks and tags, and the ear training."""
    for old, new in new_ids.boxes.items():
        for (deck,) in source.execute("SELECT deck FROM boxes WHERE id = ? AND deck NOT NULL", [old]):
            target.run("UPDATE boxes SET deck = ? WHERE id = ?", deck, new)
        tags = source.execute("SELECT ?, uid, meaning FROM tags WHERE box_id = ?", (new, old))
        target.run_each("REPLACE INTO tags VALUES (?, ?, ?)", map(tuple, tags))
    for attempt in source.execute("SELECT * FROM attempts ORDER BY sequence"):
        _insert(target, "attempts", attempt, sequence=None, table_id=new_ids.tables[attempt["table_id"]])


def _add_events(source: sqlite3.Connection, target: Database, game_id: str) -> bool:
    """Adds the events that the target lacks, unless the copies disagree. Returns whether it added any."""
    query = "SELECT * FROM events WHERE game_id = ? ORDER BY revision"
    here, there = target.rows(query, game_id), source.execute(query, [game_id]).fetchall()
    if any(ours["event"] != theirs["event"] for ours, theirs in zip(here, there, strict=False)):
        return False
    for event in there[len(here) :]:
        _insert(target, "events", event)
    return len(there) > len(here)


def _add_play(source: sqlite3.Connection, target: Database, game_id: str) -> None:
    """Copies only what the history cannot work out: the game's place in time, and the seats given away."""
    for play in source.execute("SELECT * FROM plays WHERE game_id = ?", [game_id]):
        sequence = play["sequence"]
        while target.value("SELECT 1 FROM plays WHERE sequence = ?", sequence):
            sequence += 1
        _insert(target, "plays", play, sequence=sequence, game=None, finished=0)
        given_away = "SELECT * FROM placings WHERE sequence = ? AND played_by NOT NULL"
        for placing in source.execute(given_away, [play["sequence"]]):
            _insert(target, "placings", placing, sequence=sequence, player_id=None)


def _resume(source: sqlite3.Connection, target: Database, game_id: str, old: int, new: int) -> None:
    """Puts a game back on its table, with its seats and the notes on its round."""
    target.run("UPDATE tables SET game_id = ? WHERE id = ?", game_id, new)
    seats = "SELECT game_id, seat, key_hash FROM seats JOIN phones ON phones.id = phone_id WHERE game_id = ?"
    take_seat = "REPLACE INTO seats (game_id, seat, phone_id) SELECT ?, ?, id FROM phones WHERE key_hash = ?"
    target.run_each(take_seat, map(tuple, source.execute(seats, [game_id])))
    for name, value in source.execute(
        "SELECT name, value FROM notes WHERE name LIKE ?", [f"% at table {old}"]
    ):
        target.run("REPLACE INTO notes VALUES (?, ?)", name.removesuffix(str(old)) + str(new), value)


def _insert(target: Database, table: str, row: sqlite3.Row, **changed: object) -> None:
    values = dict(row) | changed
    marks = ", ".join("?" * len(values))
    target.run(
        f"INSERT INTO {table} ({', '.join(values)}) VALUES ({marks}) ON CONFLICT DO NOTHING", *values.values()
    )
