"""Ratings, wins and streaks: each finished game moves its players' figures on from their last."""

import sqlite3
from collections.abc import Sequence
from dataclasses import astuple, dataclass, fields, replace
from functools import cache
from typing import TYPE_CHECKING, Self

if TYPE_CHECKING:
    from openskill.models import PlackettLuce


@dataclass(frozen=True)
class Tally:
    mu: float = 25.0
    sigma: float = 25.0 / 3
    rating: int = 1000
    gain: int = 0
    played: int = 0
    wins: int = 0
    streak: int = 0
    best_streak: int = 0

    def after(self, won: bool) -> Self:
        streak = self.streak + 1 if won else 0
        counts = {"played": self.played + 1, "wins": self.wins + won, "streak": streak}
        return replace(self, gain=0, best_streak=max(self.best_streak, streak), **counts)

    def rated(self, mu: float, sigma: float) -> Self:
        """The cautious end of the estimate, so that one lucky evening does not top the table."""
        rating = round(1000 + 20 * (mu - 3 * sigma))
        return replace(self, mu=mu, sigma=sigma, rating=rating, gain=rating - self.rating)


_COLUMNS = ", ".join(field.name for field in fields(Tally))
_LAST = "SELECT max(sequence) FROM tallies WHERE player_id = :player AND game = :game"
_THE_LAST = f"game = :game AND player_id = :player AND sequence = ({_LAST})"


class Tallies:
    """What writes here runs in its caller's transaction."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def rewind(self, game: str, sequence: int) -> None:
        """To the figures as they were before that play."""
        since = "FROM tallies WHERE game = ? AND sequence >= ?"
        players = self._database.execute(f"SELECT DISTINCT player_id {since}", (game, sequence)).fetchall()
        self._database.execute(f"DELETE {since}", (game, sequence))
        self._database.executemany(
            f"UPDATE tallies SET latest = 1 WHERE {_THE_LAST}",
            [{"game": game, "player": player} for (player,) in players],
        )
        update = "UPDATE totals SET tallied = min(tallied, ?) WHERE game = ?"
        self._database.execute(update, (sequence - 1, game))

    def advance(self, most: int) -> int:
        """Counts at most so many of the plays that are waiting, and returns how many it did."""
        query = """SELECT sequence FROM plays WHERE game = ? AND finished = 1 AND sequence > ?
            ORDER BY sequence LIMIT ?"""
        done = 0
        for game, tallied in self._database.execute("SELECT game, tallied FROM totals").fetchall():
            for (sequence,) in self._database.execute(query, (game, tallied, most - done)).fetchall():
                self._count(game, sequence)
                done += 1
        return done

    def _count(self, game: str, sequence: int) -> None:
        query = "SELECT player_id, rank FROM placings WHERE sequence = ? AND +player_id IS NOT NULL"
        ranks: dict[int, int] = dict(map(tuple, self._database.execute(query, (sequence,))))
        tallies = [self._retire(game, player).after(won=rank == 1) for player, rank in ranks.items()]
        self._database.executemany(
            "INSERT INTO tallies VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 1)",
            [
                (game, sequence, player, *astuple(tally))
                for player, tally in zip(ranks, _rate(tallies, list(ranks.values())), strict=True)
            ],
        )
        self._database.execute("UPDATE totals SET tallied = ? WHERE game = ?", (sequence, game))

    def _retire(self, game: str, player: int) -> Tally:
        whose = {"game": game, "player": player}
        row = self._database.execute(f"SELECT {_COLUMNS} FROM tallies WHERE {_THE_LAST}", whose).fetchone()
        self._database.execute(f"UPDATE tallies SET latest = 0 WHERE {_THE_LAST}", whose)
        return Tally(*row or ())


def _rate(tallies: list[Tally], ranks: Sequence[float]) -> list[Tally]:
    if len(tallies) < 2:
        return tallies
    teams = [[_model().rating(mu=tally.mu, sigma=tally.sigma)] for tally in tallies]
    rated = _model().rate(teams, ranks=list(ranks))
    return [tally.rated(new.mu, new.sigma) for tally, (new,) in zip(tallies, rated, strict=True)]


@cache
def _model() -> "PlackettLuce":
    from openskill.models import PlackettLuce

    return PlackettLuce()
