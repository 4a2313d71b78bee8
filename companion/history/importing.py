"""Importing records. A game that is here already is brought up to date, and never counted twice."""

import json
import threading
import time
import unicodedata
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from functools import lru_cache
from typing import Literal, NamedTuple, Self

from companion.history.players import fold, is_guest
from companion.history.renaming import Renaming
from companion.history.results import ImportedFacts, Result, ResultWriter
from companion.rules.game import Standing
from companion.rules.header import Header, without_history
from companion.rules.log import Log
from companion.rules.schema import Json
from companion.storage.database import Database
from companion.storage.games import StoredGame, add_events, add_game, delete_game

# `known`: the stored game has all of the record. `differs`: each has entries that the other lacks.
Outcome = Literal["added", "updated", "known", "differs"]
# Keeps a stored game from being played on while it is changed.
SetAside = Callable[[str], AbstractContextManager[None]]

# A game has an id of its own if it began here or its record gave it one. Older releases did not keep that id
# in the header, so there only its form can tell: an import makes up 16 hexadecimal digits.
_HAS_OWN_ID = """(is_dated OR length(id) != 16 OR id GLOB '*[^0-9a-f]*'
    OR iif(json_valid(header), json_extract(header, '$.id'), NULL) NOT NULL)"""
_ADDED_AT_ONCE = 25  # games to a transaction, which every table has to wait for


class CheckedRecord(NamedTuple):
    """What an import needs of a log. The log also holds the state after each move, which is far larger."""

    raw_header: Json
    first_header: Header
    header: Header  # after any `rename` events
    events: list[Json]
    standing: Standing

    @classmethod
    def of(cls, log: Log) -> Self:
        return cls(log.raw_header, log.first_header, log.header, log.events, log.state.standing())


class Match(NamedTuple):
    """A stored game that a record is a copy of, and how many of their first events agree."""

    id: str
    events: int
    shared: int
    has_same_header: bool
    is_dated: bool
    has_own_id: bool  # not if its record had none, and the import made one up


class Imported(NamedTuple):
    id: str
    outcome: Outcome
    other_names: list[tuple[str, str]]  # of its players: here, and in the record


class Importer:
    def __init__(self, database: Database, results: ResultWriter, renaming: Renaming) -> None:
        self._renaming = renaming
        self._database, self._results, self._players = database, results, results.players
        self._one_at_a_time = threading.Lock()

    def add_new(self, records: Sequence[CheckedRecord]) -> list[Imported | None]:
        """Adds the games that are not here yet, several to a commit. The others get None."""
        added: list[Imported | None] = []
        for first in range(0, len(records), _ADDED_AT_ONCE):
            with self._one_at_a_time, self._database.transaction():
                for record in records[first : first + _ADDED_AT_ONCE]:
                    added.append(
                        None if self._match(record) else Imported(self._store(record, None), "added", [])
                    )
            time.sleep(0.001)  # lets another thread take the database's lock
        return added

    def import_game(
        self, record: CheckedRecord, set_aside: SetAside, replace: bool = False, rename: bool = False
    ) -> Imported:
        """Adds a game, or brings the stored one up to date.

        Nothing says which copy is newer, so events that differ change only with `replace`, and players' names
        only with `rename`.
        """
        game_id, outcome = self._import_events(record, set_aside, replace)
        if outcome in ("added", "differs") or record.header.id is None:
            return Imported(game_id, outcome, [])
        given = zip(record.first_header.players, record.header.names, strict=True)
        names = [player.known_as or player.played_by or name for player, name in given]
        if rename and self._renaming.differences(game_id, names):
            self._renaming.adopt(game_id, names)
            outcome = "updated"
        return Imported(game_id, outcome, self._renaming.differences(game_id, names))

    def _import_events(
        self, record: CheckedRecord, set_aside: SetAside, replace: bool
    ) -> tuple[str, Outcome]:
        with self._one_at_a_time:
            match = self._match(record)
            if match is None:
                return self._store(record, None), "added"
            if (outcome := _outcome(record, match, replace)) != "updated":
                return match.id, outcome
            with set_aside(match.id):
                match = self._compare(record, match.id)  # it may have been played on meanwhile
                outcome = _outcome(record, match, replace)
                return self._store(record, match) if outcome == "updated" else match.id, outcome

    def _match(self, record: CheckedRecord) -> Match | None:
        """Finds the stored game that a record is a copy of.

        Ids decide if both have one. Otherwise the date, if any, the header and the events do.
        """
        header = record.header
        if self._database.value("SELECT 1 FROM games WHERE id = ?", header.id):
            return self._compare(record, str(header.id))
        is_candidate = f"NOT is_dated AND NOT {_HAS_OWN_ID}" if header.id else "TRUE"
        query = f"""SELECT id, header, event FROM games LEFT JOIN events ON game_id = id AND revision = 1
            WHERE {is_candidate} AND (NOT is_dated OR ?1 IS NULL OR abs(started_at - ?1) < 1)
                AND iif(json_valid(header), json_extract(header, '$.game'), '') = ?2"""
        rows = self._database.rows(query, header.started and header.started.timestamp(), header.game)
        wanted = _as_played(json.dumps(record.raw_header))
        first = record.events and _normalised(record.events[0])
        alike = (
            self._compare(record, game_id)
            for game_id, raw, event in rows
            if _as_played(raw) == wanted and not (first and event and _normalised(json.loads(event)) != first)
        )
        same = (match for match in alike if _is_same_game(record, match))
        return max(same, key=lambda match: match.shared, default=None)

    def _compare(self, record: CheckedRecord, game_id: str) -> Match:
        stored = StoredGame.read(self._database, game_id)
        pairs = enumerate(zip(map(json.loads, stored.events), record.events, strict=False))
        differing = (n for n, (ours, new) in pairs if ours != new and _normalised(ours) != _normalised(new))
        query = f"SELECT is_dated, {_HAS_OWN_ID} FROM games WHERE id = ?"
        ((is_dated, has_own_id),) = self._database.rows(query, game_id)
        return Match(
            game_id,
            len(stored.events),
            next(differing, min(len(stored.events), len(record.events))),
            _as_played(stored.header) == _as_played(json.dumps(record.raw_header)),
            bool(is_dated),
            game_id == record.header.id or bool(has_own_id),
        )

    def _store(self, record: CheckedRecord, match: Match | None) -> str:
        """Writes the record as a new game or over its match, and returns the game's id."""
        given, standing = record.first_header, record.standing
        header, order = without_history(record.raw_header), given.order
        if order is None and given.started and standing.finished:
            order = 1 + int(1000 * (given.started.timestamp() + (given.seconds or 0)))
        with self._database.transaction():
            if match and _gains_identity(record, match):
                if match.has_own_id:
                    given = given.model_copy(update={"id": match.id})
                self._results.remove(match.id)
                delete_game(self._database, match.id)
                match = None
            game_id, kept = (match.id, match.shared) if match else (self._add(header, given), 0)
            if not given.started and (match.has_own_id if match else given.id):
                header["id"] = game_id
            self._database.run("UPDATE games SET header = ? WHERE id = ?", json.dumps(header), game_id)
            self._database.run("DELETE FROM events WHERE game_id = ? AND revision > ?", game_id, kept)
            before = self._database.value("SELECT total(took) FROM events WHERE game_id = ?", game_id)
            took = max((given.seconds or 0) - before, 0)
            add_events(
                self._database, game_id, kept + 1, list(map(json.dumps, record.events[kept:])), "owner", took
            )
            result = Result(record.header, standing, before + took if match else given.seconds)
            facts = ImportedFacts(order, self._who_played(given, record.header.names))
            self._results.update(game_id, result, standing.finished, facts)
            if match:
                self._players.delete_unused()
        return game_id

    def _add(self, header: Json, given: Header) -> str:
        started_at = given.started.timestamp() if given.started else time.time()
        game_id = add_game(self._database, header, None, started_at, given.id)
        update = "UPDATE games SET is_dated = ?, table_name = ? WHERE id = ?"
        self._database.run(update, given.started is not None, given.table, game_id)
        return game_id

    def _who_played(self, given: Header, names: list[str]) -> dict[int, str]:
        """Who had each seat, by seat, where that is not the name in the header.

        A rename made on the other server is taken over, unless the old name is another player's here.
        """
        played_by = {}
        for seat, (player, seats_name) in enumerate(zip(given.players, names, strict=True)):
            name, known_as = player.played_by or seats_name, player.known_as
            if known_as and not is_guest(known_as):
                holder = self._players.find(known_as) or self._players.add(known_as)
                if not self._players.find(name) and not is_guest(name):
                    self._players.add_former_name(holder, name)
                if self._players.find(name) != holder:
                    name = known_as
            if fold(name) != fold(seats_name):
                played_by[seat] = name
        return played_by


def _outcome(record: CheckedRecord, match: Match, replace: bool) -> Outcome:
    is_all_here, lacks_nothing = match.shared == len(record.events), match.shared == match.events
    if not match.has_same_header or not (is_all_here or lacks_nothing):
        return "updated" if replace else "differs"
    return "updated" if lacks_nothing and (not is_all_here or _gains_identity(record, match)) else "known"


def _gains_identity(record: CheckedRecord, match: Match) -> bool:
    """Whether the record has a date or an id that the stored game lacks."""
    return bool((record.header.started and not match.is_dated) or (record.header.id and not match.has_own_id))


def _is_same_game(record: CheckedRecord, match: Match) -> bool:
    """Whether two games with equal headers are one: one begins the other, or they agree up to an end."""
    if match.shared in (match.events, len(record.events)):
        return match.shared > 0 or match.events == len(record.events) or not match.is_dated
    again = Log(record.raw_header)
    for event in record.events[: match.shared]:
        again.play(event)
        if again.state.standing().finished:
            return True
    return False


@lru_cache(maxsize=4096)  # a record with no id or date is compared with every stored header
def _as_played(header: str) -> str:
    """A header in JSON, normalised and without the fields that a history added."""
    return _normalised(without_history(json.loads(header)))


def _normalised(line: Json) -> str:
    """A line as text that is the same whatever its order of keys, spacing or Unicode form."""
    return unicodedata.normalize("NFC", json.dumps(line, sort_keys=True, ensure_ascii=False))
