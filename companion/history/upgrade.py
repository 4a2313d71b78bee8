"""What the migrations cannot do in SQL: folding names anew, and counting leads by team."""

import json
import sqlite3
from collections import defaultdict

from companion.history.players import TURKISH_I, fold, is_guest, numbered
from companion.history.renaming import PlayedTogether, Renaming
from companion.history.results import ResultWriter, margin
from companion.storage.database import Database


def finish_upgrade(database: Database, results: ResultWriter, renaming: Renaming) -> None:
    _from_version_2(database, results, renaming)
    _from_version_3(database, results, renaming)


def _from_version_2(database: Database, results: ResultWriter, renaming: Renaming) -> None:
    note = "FROM notes WHERE name = 'history of version 2'"
    if not database.value(f"SELECT 1 {note}"):
        return
    with database.transaction():
        _fold_players(database, results, renaming)
        keys = database.column("SELECT DISTINCT folded FROM attempts")
        database.run_each(
            "UPDATE attempts SET folded = ? WHERE folded = ?", [(fold(key), key) for key in keys]
        )
        races = """SELECT sequence, header FROM plays JOIN games ON games.id = game_id
            WHERE finished AND variant = 'race' AND json_valid(header)"""
        for sequence, header in database.rows(races):
            scores = database.column("SELECT score FROM placings WHERE sequence = ? ORDER BY seat", sequence)
            lead = margin(json.loads(header)["options"], scores)
            database.run("UPDATE plays SET margin = ? WHERE sequence = ?", lead, sequence)
        database.run(f"DELETE {note}")


def _fold_players(database: Database, results: ResultWriter, renaming: Renaming) -> None:
    """Players whose names now read alike become one. If they played together, the second gets a number."""
    players, former = results.players, defaultdict(list)
    for player_id, key in database.rows("SELECT player_id, folded FROM spellings"):
        former[player_id].append(key)
    database.run("DELETE FROM spellings")
    for player_id, name in database.rows("SELECT id, name FROM players ORDER BY id"):
        if (holder := players.find(name)) and _merged(renaming, player_id, holder):
            former[holder] += former.pop(player_id, [])
            continue
        if holder or is_guest(name):
            name = next(each for each in numbered(name) if not players.find(each))
            database.run("UPDATE players SET name = ? WHERE id = ?", name, player_id)
        spelling = (fold(name), player_id, name)
        database.run("INSERT INTO spellings (folded, player_id, name) VALUES (?, ?, ?)", *spelling)
    seated = database.rows("SELECT DISTINCT player_id, name FROM placings WHERE player_id NOT NULL")
    for player_id, name in (*seated, *((who, key) for who, keys in former.items() for key in keys)):
        if not players.find(name) and not is_guest(name):
            players.add_former_name(player_id, name)
        elif players.find(name) != player_id:
            update = "UPDATE placings SET played_by = ? WHERE player_id = ? AND name = ?"
            database.run(update, players.name(player_id), player_id, name)


def _from_version_3(database: Database, results: ResultWriter, renaming: Renaming) -> None:
    """Folds names again, since version 3 kept the Turkish forms of i apart. Renames and merges stay."""
    keys = database.column("SELECT folded FROM spellings UNION SELECT folded FROM attempts")
    outdated = defaultdict(list)
    for key in filter(TURKISH_I.search, keys):
        outdated[fold(key)].append(key)
    if not outdated:
        return
    with database.transaction():
        temporary = {key: _refold(database, key, old_keys) for key, old_keys in outdated.items()}
        for key, temporary_keys in temporary.items():
            for temporary_key in temporary_keys:
                _resolve_clash(database, results, renaming, temporary_key, to=key)


def _refold(database: Database, key: str, old_keys: list[str]) -> list[str]:
    """Moves one of the spellings that now fold alike to the new key, and the rest to temporary keys.

    A present name goes before a former one, and then the player who came first. Returns the temporary keys.
    """
    rows = [row for old in (key, *old_keys) if (row := _spelling(database, old))]
    rows.sort(key=lambda row: (_depth(database, row), row["player_id"]))
    kept = [] if is_guest(key) else [row["folded"] for row in rows[:1]]
    temporary = {row["folded"]: row["folded"] + "\n" for row in rows[len(kept) :]}  # no key has a line break
    for old, new in (*temporary.items(), *((old, key) for old in old_keys if old not in temporary)):
        for table, column in (("spellings", "folded"), ("spellings", "parent"), ("attempts", "folded")):
            database.run(f"UPDATE {table} SET {column} = ? WHERE {column} = ?", new, old)
    return list(temporary.values())


def _resolve_clash(
    database: Database, results: ResultWriter, renaming: Renaming, temporary_key: str, to: str
) -> None:
    """Merges two players whose names now fold alike or, if they played together, numbers this one.

    A former name is freed instead, since the owner has already given its player another.
    """
    spelling, holder = _spelling(database, temporary_key), results.players.find(to)
    assert spelling
    if spelling["parent"] is None and not (holder and _merged(renaming, spelling["player_id"], holder)):
        name = next(each for each in numbered(spelling["name"]) if not results.players.find(each))
        renaming.rename(spelling["player_id"], name)
    spelling = _spelling(database, temporary_key)
    assert spelling
    successor = _spelling(database, to if spelling["player_id"] == holder else spelling["parent"])
    assert successor
    renaming.release(spelling, successor)


def _spelling(database: Database, key: str | None) -> sqlite3.Row | None:
    return database.row("SELECT * FROM spellings WHERE folded = ?", key)


def _depth(database: Database, spelling: sqlite3.Row) -> int:
    """How many renames and merges lie between that name and the present one."""
    parent = _spelling(database, spelling["parent"])
    return 1 + _depth(database, parent) if parent else 0


def _merged(renaming: Renaming, player_id: int, into: int) -> bool:
    try:
        renaming.merge(player_id, into)
    except PlayedTogether:
        return False
    return True
