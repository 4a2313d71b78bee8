"""Writing the history: one play for each game, kept in step with its events."""

import sqlite3
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from companion.history.players import Players
from companion.history.results import Result
from companion.history.tallies import Tallies
from companion.storage.database import Database

# Amending an old game leaves every later one to be rated again, which the table must not wait for.
_TALLIED_WITH_AN_EVENT = 8
_LAST_ORDER = 2**52  # which leaves room for the games after it


@dataclass(frozen=True)
class Elsewhere:
    """What another history knew of a game."""

    order: int | None = None
    played_by: Mapping[int, str] = field(default_factory=dict)


class Ledger:
    """Call its methods in the transaction that changes the game.

    Plays are ordered by their sequence, which is the time of their first end in milliseconds. Clocks jump,
    so a game that ends here always gets a higher one than any before it.
    """

    def __init__(self, database: Database) -> None:
        self.players = Players(database)
        self.tallies = Tallies(database)
        self._database = database

    def follow(
        self, game_id: str, result: Result, just_ended: bool = False, elsewhere: Elsewhere | None = None
    ) -> None:
        """Writes the result, and rates the game if it is over."""
        self.write(game_id, result, just_ended, elsewhere)
        if result.standing.finished:
            self.tallies.advance(_TALLIED_WITH_AN_EVENT)

    def write(
        self, game_id: str, result: Result, just_ended: bool = False, elsewhere: Elsewhere | None = None
    ) -> None:
        header, finished, elsewhere = result.header, result.standing.finished, elsewhere or Elsewhere()
        played_by = {**elsewhere.played_by, **self._reassigned(game_id, header.names)}
        old = self.remove(game_id)
        if old and old["game"] and old["seconds"] is None:
            result = replace(result, seconds=None)
        if header.scores_only and result.seconds:  # the time that it took to type them
            result = replace(result, seconds=0.0)
        if old and (old["has_ended"] or not (just_ended or elsewhere.order)):
            sequence = old["sequence"]
        else:
            sequence = self._free_from(elsewhere.order) if elsewhere.order else self._last(game_id, result)
        has_ended = bool(finished or elsewhere.order or (old and old["has_ended"]))
        kind, margin = (header.game, result.variant), result.margin if finished else None
        play = (sequence, game_id, *kind, finished, result.seconds, margin, has_ended)
        self._database.run("INSERT INTO plays VALUES (?, ?, ?, ?, ?, ?, ?, ?)", *play)
        who_sat = self.players.told_apart(
            [played_by.get(seat, name) for seat, name in enumerate(header.names)]
        )
        played_by |= {seat: who for seat, who in enumerate(who_sat) if who != header.names[seat]}
        players = self.players.seat(who_sat)
        seats = zip(header.names, header.colours, players, strict=True)
        places = list(zip(result.standing.scores, result.ranks, strict=True))
        self._database.run_each(
            "INSERT INTO placings VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            [
                (
                    sequence,
                    seat,
                    *kind,
                    *who,
                    *(places[seat] if finished else (None, None)),
                    played_by.get(seat),
                )
                for seat, who in enumerate(seats)
            ],
        )
        if finished:
            self.tallies.rewind(header.game, sequence)

    def remove(self, game_id: str) -> sqlite3.Row | None:
        old = self._database.row("SELECT * FROM plays WHERE game_id = ?", game_id)
        self._database.run("DELETE FROM plays WHERE game_id = ?", game_id)
        if old and old["finished"]:
            self.tallies.rewind(old["game"], old["sequence"])
        return old

    def _reassigned(self, game_id: str, names: list[str]) -> dict[int, str]:
        """Who played each seat that the owner gave away, unless the seat has been renamed since."""
        query = "SELECT seat, name, played_by FROM plays JOIN placings USING (sequence) WHERE game_id = ?"
        seats = self._database.rows(query, game_id)
        return {seat: who for seat, name, who in seats if who and names[seat : seat + 1] == [name]}

    def _last(self, game_id: str, result: Result) -> int:
        started_at = self._database.value("SELECT started_at FROM games WHERE id = ?", game_id)
        latest = self._database.value("SELECT coalesce(max(sequence), 0) FROM plays")
        return max(int(latest) + 1, int(1000 * (started_at + (result.seconds or 0))))

    def _free_from(self, order: int) -> int:
        sequence = min(order, _LAST_ORDER)
        while self._database.value("SELECT 1 FROM plays WHERE sequence = ?", sequence):
            sequence += 1
        return sequence
