"""Records on their way in. A game that is here already is brought up to date, and never counted twice."""

import json
import re
import threading
import time
import unicodedata
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Literal, NamedTuple

from companion.history.players import fold, is_guest
from companion.history.renaming import Renaming
from companion.history.results import Elsewhere, Result, ResultWriter
from companion.rules.header import Header, parse_header, without_history
from companion.rules.log import Log
from companion.rules.schema import Json
from companion.storage.database import Database
from companion.storage.games import StoredGame, add_events, add_game, delete_game

# `known`: the stored game has all of the record. `differs`: each has entries that the other lacks.
Outcome = Literal["added", "updated", "known", "differs"]
# Keeps a stored game from being played on while it is changed.
SetAside = Callable[[str], AbstractContextManager[None]]

_MADE_UP_ID = re.compile("[0-9a-f]{16}")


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
    def __init__(self, database: Database, results: ResultWriter) -> None:
        self._renaming = Renaming(database, results)
        self._database, self._results, self._players = database, results, results.players
        self._one_at_a_time = threading.Lock()

    def import_game(
        self, log: Log, set_aside: SetAside, replace: bool = False, rename: bool = False
    ) -> Imported:
        """Nothing says which copy is newer, so entries and names that differ change only when told to."""
        game_id, outcome = self._import_events(log, set_aside, replace)
        if outcome in ("added", "differs") or log.header.id is None:
            return Imported(game_id, outcome, [])
        told = zip(parse_header(log.raw_header).players, log.header.names, strict=True)
        names = [player.known_as or player.played_by or name for player, name in told]
        if rename and self._renaming.differences(game_id, names):
            self._renaming.adopt(game_id, names)
            outcome = "updated"
        return Imported(game_id, outcome, self._renaming.differences(game_id, names))

    def _import_events(self, log: Log, set_aside: SetAside, replace: bool) -> tuple[str, Outcome]:
        with self._one_at_a_time:
            match = self._match(log)
            if match is None:
                return self._store(log, None), "added"
            if (outcome := _outcome(log, match, replace)) != "updated":
                return match.id, outcome
            with set_aside(match.id):
                match = self._compare(log, match.id)  # it may have been played on meanwhile
                outcome = _outcome(log, match, replace)
                return self._store(log, match) if outcome == "updated" else match.id, outcome

    def _match(self, log: Log) -> Match | None:
        """By its id. Where either copy has none of its own, by its date, if any, and what was played."""
        header = log.header
        if self._database.value("SELECT 1 FROM games WHERE id = ?", header.id):
            return self._compare(log, str(header.id))
        query = """SELECT id, header FROM games
            WHERE (NOT is_dated OR ?1 IS NULL OR abs(started_at - ?1) < 1)
                AND iif(json_valid(header), json_extract(header, '$.game'), '') = ?2"""
        wanted = _as_played(log.raw_header)
        rows = self._database.rows(query, header.started and header.started.timestamp(), header.game)
        alike = (
            self._compare(log, game_id)
            for game_id, raw in rows
            if _as_played(json.loads(raw)) == wanted and not (header.id and self._has_own_id(game_id))
        )
        return max(
            (match for match in alike if _is_same_game(log, match)), key=lambda t: t.shared, default=None
        )

    def _compare(self, log: Log, game_id: str) -> Match:
        stored = StoredGame.read(self._database, game_id)
        pairs = enumerate(zip(stored.events, log.events, strict=False))
        differing = (place for place, (ours, theirs) in pairs if _plain(json.loads(ours)) != _plain(theirs))
        return Match(
            game_id,
            len(stored.events),
            next(differing, min(len(stored.events), log.revision)),
            _as_played(json.loads(stored.header)) == _as_played(log.raw_header),
            bool(self._database.value("SELECT is_dated FROM games WHERE id = ?", game_id)),
            game_id == log.header.id or self._has_own_id(game_id),
        )

    def _has_own_id(self, game_id: str) -> bool:
        """A game that began here has, and so has one whose record gave it one.

        Older releases did not keep that id in the header, so there only its form can tell.
        """
        query = "SELECT is_dated OR json_extract(header, '$.id') NOT NULL FROM games WHERE id = ?"
        return bool(self._database.value(query, game_id)) or not _MADE_UP_ID.fullmatch(game_id)

    def _store(self, log: Log, match: Match | None) -> str:
        told, standing = parse_header(log.raw_header), log.state.standing()
        bare, order = without_history(log.raw_header), told.order
        if order is None and told.started and standing.finished:
            order = 1 + int(1000 * (told.started.timestamp() + (told.seconds or 0)))
        with self._database.transaction():
            if match and _gains_identity(log, match):
                if match.has_own_id:
                    told = told.model_copy(update={"id": match.id})
                self._results.remove(match.id)
                delete_game(self._database, match.id)
                match = None
            game_id, kept = (match.id, match.shared) if match else (self._add(bare, told), 0)
            if not told.started and (match.has_own_id if match else told.id):
                bare["id"] = game_id
            self._database.run("UPDATE games SET header = ? WHERE id = ?", json.dumps(bare), game_id)
            self._database.run("DELETE FROM events WHERE game_id = ? AND revision > ?", game_id, kept)
            before = self._database.value("SELECT total(took) FROM events WHERE game_id = ?", game_id)
            took = max((told.seconds or 0) - before, 0)
            add_events(
                self._database, game_id, kept + 1, list(map(json.dumps, log.events[kept:])), "owner", took
            )
            result = Result(log.header, standing, before + took if match else told.seconds)
            elsewhere = Elsewhere(order, self._who_played(told, log.header.names))
            self._results.update(game_id, result, standing.finished, elsewhere)
            if match:
                self._players.forget_idle()
        return game_id

    def _add(self, bare: Json, told: Header) -> str:
        started_at = told.started.timestamp() if told.started else time.time()
        game_id = add_game(self._database, bare, None, started_at, told.id)
        update = "UPDATE games SET is_dated = ?, table_name = ? WHERE id = ?"
        self._database.run(update, told.started is not None, told.table, game_id)
        return game_id

    def _who_played(self, told: Header, names: list[str]) -> dict[int, str]:
        """A rename from elsewhere is taken over, unless the old name is another player's here."""
        played_by = {}
        for seat, (player, seats_name) in enumerate(zip(told.players, names, strict=True)):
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


def _outcome(log: Log, match: Match, replace: bool) -> Outcome:
    is_all_here, lacks_nothing = match.shared == log.revision, match.shared == match.events
    if not match.has_same_header or not (is_all_here or lacks_nothing):
        return "updated" if replace else "differs"
    return "updated" if lacks_nothing and (not is_all_here or _gains_identity(log, match)) else "known"


def _gains_identity(log: Log, match: Match) -> bool:
    """Whether the record has a date or an id that the stored game lacks."""
    return bool((log.header.started and not match.is_dated) or (log.header.id and not match.has_own_id))


def _is_same_game(log: Log, match: Match) -> bool:
    """Of two games with one header: whether one begins the other, or they agree up to an end."""
    if match.shared in (match.events, log.revision):
        return match.shared > 0 or match.events == log.revision or not match.is_dated
    again = Log(log.raw_header)
    for event in log.events[: match.shared]:
        again.play(event)
        if again.state.standing().finished:
            return True
    return False


def _as_played(header: Json) -> str:
    return _plain(without_history(header))


def _plain(line: Json) -> str:
    """The same however the line was saved."""
    return unicodedata.normalize("NFC", json.dumps(line, sort_keys=True, ensure_ascii=False))
