"""Ratings, wins and streaks. The table `tallies` holds each player's figures after each finished game."""

from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING, NamedTuple, Self

from companion.storage.database import Database

if TYPE_CHECKING:
    from openskill.models import PlackettLuce


class Stats(NamedTuple):
    """One player's figures at one kind of game. `mu` and `sigma` are OpenSkill's estimate of their skill."""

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
        return self._replace(gain=0, best_streak=max(self.best_streak, streak), **counts)

    def rated(self, mu: float, sigma: float) -> Self:
        """Rates by the cautious end of the estimate, so that one lucky evening does not top the table."""
        rating = round(1000 + 20 * (mu - 3 * sigma))
        return self._replace(mu=mu, sigma=sigma, rating=rating, gain=rating - self.rating)


_COLUMNS = ", ".join(Stats._fields)
_LAST = "SELECT max(sequence) FROM tallies WHERE game = ?1 AND player_id = ?2"
_THE_LAST = f"game = ?1 AND player_id = ?2 AND sequence = ({_LAST})"


class Ratings:
    def __init__(self, database: Database) -> None:
        self._database = database

    def rewind(self, game: str, sequence: int) -> None:
        """Deletes the figures from that play on, for `advance` to redo. Call it inside a transaction."""
        since = "FROM tallies WHERE game = ? AND sequence >= ?"
        players = self._database.column(f"SELECT DISTINCT player_id {since}", game, sequence)
        self._database.run(f"DELETE {since}", game, sequence)
        self._database.run_each(
            f"UPDATE tallies SET latest = 1 WHERE {_THE_LAST}", [(game, p) for p in players]
        )
        self._database.run("UPDATE totals SET tallied = min(tallied, ?) WHERE game = ?", sequence - 1, game)

    def advance(self, most: int) -> int:
        """Rates at most so many of the finished plays that are waiting, and returns how many it did."""
        query = """SELECT sequence FROM plays WHERE game = ? AND finished = 1 AND sequence > ?
            ORDER BY sequence LIMIT ?"""
        done = 0
        with self._database.transaction():
            for game, tallied in self._database.rows("SELECT game, tallied FROM totals"):
                for sequence in self._database.column(query, game, tallied, most - done):
                    self._rate_play(game, sequence)
                    done += 1
        return done

    def _rate_play(self, game: str, sequence: int) -> None:
        query = "SELECT player_id, rank FROM placings WHERE sequence = ? AND +player_id IS NOT NULL"
        ranks: dict[int, int] = dict(map(tuple, self._database.rows(query, sequence)))
        players = [self._supersede(game, player).after(won=rank == 1) for player, rank in ranks.items()]
        rated = zip(ranks, _rate(players, list(ranks.values())), strict=True)
        rows = [(game, sequence, player, *stats) for player, stats in rated]
        self._database.run_each("INSERT INTO tallies VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 1)", rows)
        self._database.run("UPDATE totals SET tallied = ? WHERE game = ?", sequence, game)

    def _supersede(self, game: str, player: int) -> Stats:
        """Returns the player's latest figures, and marks them as no longer the latest."""
        update = f"UPDATE tallies SET latest = 0 WHERE {_THE_LAST} RETURNING {_COLUMNS}"
        row = self._database.row(update, game, player)
        return Stats(*row or ())


def _rate(players: list[Stats], ranks: Sequence[float]) -> list[Stats]:
    if len(players) < 2:
        return players
    teams = [[rating_model().rating(mu=stats.mu, sigma=stats.sigma)] for stats in players]
    rated = rating_model().rate(teams, ranks=list(ranks))
    return [stats.rated(new.mu, new.sigma) for stats, (new,) in zip(players, rated, strict=True)]


@cache
def rating_model() -> "PlackettLuce":
    from openskill.models import PlackettLuce

    return PlackettLuce()
