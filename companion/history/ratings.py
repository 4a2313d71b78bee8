"""Ratings, wins and streaks. The table `tallies` holds each player's figures after each finished game."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass, fields, replace
from functools import cache
from typing import TYPE_CHECKING, Self

from companion.storage.database import Database

if TYPE_CHECKING:
    from openskill.models import PlackettLuce


@dataclass(frozen=True)
class Stats:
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
        """Rates by the cautious end of the estimate, so that one lucky evening does not top the table."""
        rating = round(1000 + 20 * (mu - 3 * sigma))
        return replace(self, mu=mu, sigma=sigma, rating=rating, gain=rating - self.rating)


_COLUMNS = ", ".join(field.name for field in fields(Stats))
_LAST = "SELECT max(sequence) FROM tallies WHERE game = ?1 AND player_id = ?2"
_THE_LAST = f"game = ?1 AND player_id = ?2 AND sequence = ({_LAST})"


class Ratings:
    def __init__(self, database: Database) -> None:
        self._database = database

    def rewind(self, game: str, sequence: int) -> None:
        """Goes back to the figures as they were before that play. Call it inside a transaction."""
        since = "FROM tallies WHERE game = ? AND sequence >= ?"
        players = self._database.column(f"SELECT DISTINCT player_id {since}", game, sequence)
        self._database.run(f"DELETE {since}", game, sequence)
        self._database.run_each(
            f"UPDATE tallies SET latest = 1 WHERE {_THE_LAST}", [(game, p) for p in players]
        )
        self._database.run("UPDATE totals SET tallied = min(tallied, ?) WHERE game = ?", sequence - 1, game)

    def advance(self, most: int) -> int:
        """Counts at most so many of the plays that are waiting, and returns how many it did."""
        query = """SELECT sequence FROM plays WHERE game = ? AND finished = 1 AND sequence > ?
            ORDER BY sequence LIMIT ?"""
        done = 0
        with self._database.transaction():
            for game, tallied in self._database.rows("SELECT game, tallied FROM totals"):
                for sequence in self._database.column(query, game, tallied, most - done):
                    self._count(game, sequence)
                    done += 1
        return done

    def _count(self, game: str, sequence: int) -> None:
        query = "SELECT player_id, rank FROM placings WHERE sequence = ? AND +player_id IS NOT NULL"
        ranks: dict[int, int] = dict(map(tuple, self._database.rows(query, sequence)))
        tallies = [self._retire(game, player).after(won=rank == 1) for player, rank in ranks.items()]
        rated = zip(ranks, _rate(tallies, list(ranks.values())), strict=True)
        rows = [(game, sequence, player, *astuple(tally)) for player, tally in rated]
        self._database.run_each("INSERT INTO tallies VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 1)", rows)
        self._database.run("UPDATE totals SET tallied = ? WHERE game = ?", sequence, game)

    def _retire(self, game: str, player: int) -> Stats:
        row = self._database.row(f"SELECT {_COLUMNS} FROM tallies WHERE {_THE_LAST}", game, player)
        self._database.run(f"UPDATE tallies SET latest = 0 WHERE {_THE_LAST}", game, player)
        return Stats(*row or ())


def _rate(tallies: list[Stats], ranks: Sequence[float]) -> list[Stats]:
    if len(tallies) < 2:
        return tallies
    teams = [[rating_model().rating(mu=tally.mu, sigma=tally.sigma)] for tally in tallies]
    rated = rating_model().rate(teams, ranks=list(ranks))
    return [tally.rated(new.mu, new.sigma) for tally, (new,) in zip(tallies, rated, strict=True)]


@cache
def rating_model() -> "PlackettLuce":
    from openskill.models import PlackettLuce

    return PlackettLuce()
