"""What the migration to database 3 cannot do in SQL: folding names anew, and counting leads by team."""

import itertools
import json
from collections import defaultdict

from companion.history.ledger import Ledger
from companion.history.names import fold, is_guest
from companion.history.renaming import PlayedTogether, Renaming
from companion.history.results import margin
from companion.storage.database import Database


def finish_upgrade(database: Database, ledger: Ledger, renaming: Renaming) -> None:
    note = "FROM notes WHERE name = 'history of version 2'"
    if not database.value(f"SELECT 1 {note}"):
        return
    with database.transaction():
        _fold_players(database, ledger, renaming)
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


def _fold_players(database: Database, ledger: Ledger, renaming: Renaming) -> None:
    """Players whose names now read alike become one. If they played together, the second gets a number."""
    players, former = ledger.players, defaultdict(list)
    for player_id, key in database.rows("SELECT player_id, folded FROM spellings"):
        former[player_id].append(key)
    database.run("DELETE FROM spellings")
    for player_id, name in database.rows("SELECT id, name FROM players ORDER BY id"):
        if (holder := players.find(name)) and _merged(renaming, player_id, holder):
            former[holder] += former.pop(player_id, [])
            continue
        if holder or is_guest(name):
            numbered = (f"{name[:55]} {number}" for number in itertools.count(2))
            name = next(each for each in numbered if not players.find(each))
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


def _merged(renaming: Renaming, player_id: int, into: int) -> bool:
    try:
        renaming.merge(player_id, into)
    except PlayedTogether:
        return False
    return True
