"""Keeps today's tables, join codes and keys through a restore, so that nobody gains or loses access."""

import contextlib
import itertools
import sqlite3
import unicodedata
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from companion.rules.schema import Json
from companion.storage.database import Database
from companion.storage.database_file import reading
from companion.storage.errors import Damaged
from companion.storage.games import close_games

# The migration to database 4 gives a table this, followed by its join code, as its identity.
_MIGRATED = "code "
_KEYS = "SELECT key_hash FROM phones UNION SELECT key_hash FROM stations UNION SELECT join_code FROM tables"


class IdMap(NamedTuple):
    """Maps the ids of one database's tables and boxes to those that they have in another."""

    tables: dict[int, int]
    boxes: dict[int, int]


def carry_over(present: Path, restored: Database) -> IdMap:
    """Copies who has access from the present database, as far as that can still be read."""
    with contextlib.suppress(Damaged, sqlite3.DatabaseError), reading(present) as now, restored.transaction():
        tables, earlier = tables_of(now), tables_in(restored)
        phones, stations = (
            dict(map(tuple, now.execute(f"SELECT key_hash, table_id FROM {holders}")))
            for holders in ("phones", "stations")
        )
        ids = same_tables(now, restored)
        for table in (table for table in tables if table["id"] in ids):
            if not _update_table(restored, table, earlier[ids[table["id"]]], phones):
                phones = {key: at for key, at in phones.items() if at != table["id"]}
            _revoke(restored, "stations", ids[table["id"]], but=stations)
        replacements = _replacements(now, restored, ids)
        for table_id, replacement in replacements.items():
            if table_id != tables[0]["id"] and table_id in phones.values():
                close_games(restored, replacement)  # a shared name does not make them the same party
        ids |= replacements
        for table in (table for table in tables if table["id"] not in ids):
            ids[table["id"]] = add_table(restored, table)
        number_duplicate_names(
            restored, first={ids[table["id"]] for table in tables if not table["is_removed"]}
        )
        for holders, holding in (("phones", phones), ("stations", stations)):
            restored.run_each(
                f"""INSERT INTO {holders} (key_hash, table_id)
                    SELECT ?, id FROM tables WHERE id = ? AND NOT is_removed
                    ON CONFLICT (key_hash) DO UPDATE SET table_id = excluded.table_id""",
                [(key, ids.get(table_id)) for key, table_id in holding.items()],
            )
        closed_halls = {f"no hall at table {old}": f"no hall at table {new}" for old, new in ids.items()}
        for name, new_name in {"has owner": "has owner", **closed_halls}.items():
            note = now.execute("SELECT ?, value FROM notes WHERE name = ?", (new_name, name))
            restored.run_each("REPLACE INTO notes VALUES (?, ?)", map(tuple, note))
        return id_map(now, restored, ids)
    return IdMap({}, {})


def tables_of(database: sqlite3.Connection) -> list[Json]:
    """The rows of `tables` in a database of any version, with the columns that later versions added."""
    database.row_factory = sqlite3.Row
    rows = database.execute("SELECT * FROM tables ORDER BY id")
    return [_completed(row) for row in rows]


def tables_in(database: Database) -> dict[int, Json]:
    return {row["id"]: _completed(row) for row in database.rows("SELECT * FROM tables ORDER BY id")}


def same_tables(source: sqlite3.Connection, target: Database) -> dict[int, int]:
    """Maps the id of each table that both databases have from the source to the target.

    A table from before database 4 may have been migrated with two different codes. It is then known by its
    id, but only within one server, since every server counts from 1.
    """
    shares_a_key = _shares_a_key(source, target)

    def have_one_old_id(table: Json, other: Json) -> bool:
        are_old = all(each["identity"].startswith(_MIGRATED) for each in (table, other))
        return shares_a_key and are_old and table["id"] == other["id"]

    tests: tuple[Callable[[Json, Json], bool], ...] = (
        lambda table, other: table["join_code"] == other["join_code"],
        lambda table, other: table["identity"] == other["identity"],
        have_one_old_id,
    )
    ids: dict[int, int] = {}
    for is_same, table, other in itertools.product(tests, tables_of(source), tables_in(target).values()):
        if is_same(table, other) and table["id"] not in ids and other["id"] not in ids.values():
            ids[table["id"]] = other["id"]
    return ids


def id_map(source: sqlite3.Connection, target: Database, ids: dict[int, int]) -> IdMap:
    there = tables_in(target)
    return IdMap(ids, {table["box_id"]: there[ids[table["id"]]]["box_id"] for table in tables_of(source)})


def add_table(target: Database, table: Json) -> int:
    """Adds a table with an empty box. Both keep their ids if those are free."""
    free = "(SELECT ?1 WHERE ?1 NOT IN (SELECT id FROM {}))"
    box_id = target.run(f"INSERT INTO boxes (id) VALUES ({free.format('boxes')})", table["box_id"]).lastrowid
    kept = [table[column] for column in ("id", "name", "join_code", "renewals", "is_removed", "identity")]
    insert = f"""INSERT INTO tables (id, name, join_code, renewals, is_removed, identity, box_id)
        VALUES ({free.format("tables")}, ?2, ?3, ?4, ?5, ?6, ?7) RETURNING id"""
    return int(target.value(insert, *kept, box_id))


def number_duplicate_names(database: Database, first: set[int]) -> None:
    """Where two tables have one name, the one in `first` keeps it and the other gets a number."""
    tables = [table for table in tables_in(database).values() if not table["is_removed"]]
    taken, seen = {_folded(table["name"]) for table in tables}, set()
    for table in sorted(tables, key=lambda table: table["id"] not in first):
        if _folded(table["name"]) in seen:
            numbered = (f"{table['name'][:55]} ({number})" for number in itertools.count(2))
            name = next(each for each in numbered if _folded(each) not in taken)
            database.run("UPDATE tables SET name = ? WHERE id = ?", name, table["id"])
            taken.add(_folded(name))
        seen.add(_folded(table["name"]))


def _completed(row: sqlite3.Row) -> Json:
    table: Json = {"renewals": 0, "is_removed": 0, **dict(row)}
    return table | {"identity": table.get("identity") or _MIGRATED + table["join_code"]}


def _folded(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold()


def _shares_a_key(source: sqlite3.Connection, target: Database) -> bool:
    return not {key for (key,) in source.execute(_KEYS)}.isdisjoint(target.column(_KEYS))


def _replacements(now: sqlite3.Connection, restored: Database, ids: dict[int, int]) -> dict[int, int]:
    """Maps each table that is replaced by one of another server's, as when moving to a new machine.

    The first table always is, since the server's own station reports for it. Any other is only if nothing has
    been played at it and the backup, which shares nothing with this server, has its name.
    """
    tables = tables_of(now)
    free = {key: table for key, table in tables_in(restored).items() if key not in ids.values()}
    replacements = {}
    top = restored.value("SELECT min(id) FROM tables")
    if tables and tables[0]["id"] not in ids and top in free:
        replacements[tables[0]["id"]] = free.pop(top)["id"]
    if not ids and not _shares_a_key(now, restored):
        used = {table_id for (table_id,) in now.execute("SELECT DISTINCT table_id FROM games")}
        named = {_folded(table["name"]): key for key, table in free.items() if not table["is_removed"]}
        for table in tables[1:]:
            if table["id"] not in used and not table["is_removed"] and _folded(table["name"]) in named:
                replacements[table["id"]] = named.pop(_folded(table["name"]))
    return replacements


def _update_table(restored: Database, table: Json, earlier: Json, phones: dict[str, int]) -> bool:
    """Gives the backup's table today's name and code. Returns whether today's phones are still admitted.

    If the code was renewed, the backup's party has left, unless its game was kept. A table that was removed
    since comes back, and so does its code if only the removal renewed it.
    """
    rename = "UPDATE tables SET name = ?, identity = ? WHERE id = ?"
    restored.run(rename, table["name"], table["identity"], earlier["id"])
    if table["join_code"] == earlier["join_code"]:
        return True
    if earlier["renewals"] > table["renewals"] and not earlier["is_removed"]:
        return False  # the backup comes from a copy of this server, on which today's code was revoked
    if not (table["is_removed"] > earlier["is_removed"] and table["renewals"] == earlier["renewals"] + 1):
        renew = "UPDATE tables SET join_code = ?, renewals = ?, is_removed = min(is_removed, ?) WHERE id = ?"
        restored.run(renew, table["join_code"], table["renewals"], table["is_removed"], earlier["id"])
    close_games(
        restored, earlier["id"], but=table["game_id"] if earlier["game_id"] == table["game_id"] else None
    )
    _revoke(restored, "phones", earlier["id"], but=phones)
    return True


def _revoke(restored: Database, holders: str, table_id: int, but: dict[str, int]) -> None:
    earlier = restored.column(f"SELECT key_hash FROM {holders} WHERE table_id = ?", table_id)
    restored.run_each(
        f"DELETE FROM {holders} WHERE key_hash = ?", [(key,) for key in earlier if key not in but]
    )
