"""Adding to one database what only another has. Both are of this version."""

import sqlite3
from collections.abc import Mapping

from companion.storage.backups.access import Places
from companion.storage.database import Database
from companion.storage.games import was_deleted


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


def add_settings(source: sqlite3.Connection, target: Database, places: Places) -> None:
    """Adds the boxes' decks and tags, and the ear training."""
    for old, new in places.boxes.items():
        for (deck,) in source.execute("SELECT deck FROM boxes WHERE id = ? AND deck NOT NULL", [old]):
            target.run("UPDATE boxes SET deck = ? WHERE id = ?", deck, new)
        tags = source.execute("SELECT ?, uid, meaning FROM tags WHERE box_id = ?", (new, old))
        target.run_each("REPLACE INTO tags VALUES (?, ?, ?)", map(tuple, tags))
    for attempt in source.execute("SELECT * FROM attempts ORDER BY sequence"):
        _insert(target, "attempts", attempt, sequence=None, table_id=places.tables[attempt["table_id"]])


def _add_events(source: sqlite3.Connection, target: Database, game_id: str) -> bool:
    """Returns whether there were any. There are none if the two copies of the game went different ways."""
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
