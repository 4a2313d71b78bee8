"""A table's hall of fame: tonight's standings, and the ratings and records of those who played there."""

from collections import Counter
from dataclasses import dataclass

from companion.history.past_games import LAST, PastGames, Placing, Play
from companion.history.players import fold
from companion.rules.schema import Json
from companion.storage.database import Notes

BREAK_SECONDS = 6 * 3600  # with no game started for so long, the evening is over


@dataclass(frozen=True)
class PlayerTonight:
    """How one player did tonight. `who` is their seat in their latest game."""

    who: Placing
    wins: int
    played: int


class Hall:
    """Remembers whether a table shows its hall, and when its evening began. Change it under the table's lock.

    Evenings are timed by the clocks of the phones that start games. A Pi without the internet wakes at the
    time when it was unplugged, so by its own clock all its evenings would be one.
    """

    def __init__(self, past_games: PastGames, notes: Notes, table_id: int) -> None:
        self._past_games, self._notes, self._table_id = past_games, notes, table_id
        self._closed_note, self._evening_note = f"no hall at table {table_id}", f"evening at table {table_id}"

    @property
    def is_open(self) -> bool:
        return not self._notes.get(self._closed_note)

    @property
    def evening_ends(self) -> float:
        """When the evening ends unless another game starts, in seconds since 1970."""
        return float(self._evening["latest"] + BREAK_SECONDS)

    def set_open(self, is_open: bool) -> None:
        self._notes.set(self._closed_note, not is_open)

    def note_start(self, game_id: str, at: float) -> None:
        evening = self._evening
        goes_on = evening["first"] != LAST and abs(at - evening["latest"]) < BREAK_SECONDS
        first = evening["first"] if goes_on else self._past_games.play(game_id).sequence
        self._notes.set(self._evening_note, {"first": first, "latest": at})

    def tonight(self) -> list[Play]:
        """The latest evening's finished games, newest first."""
        return self._past_games.plays_at(self._table_id, since=self._evening["first"])

    def view(self) -> Json:
        return {"hall": self.is_open, "evening_ends": self.evening_ends}

    @property
    def _evening(self) -> Json:
        """The sequence of its `first` game, and the time of its `latest` start."""
        return self._notes.get(self._evening_note) or {"first": LAST, "latest": 0}


def standings(plays: list[Play]) -> list[PlayerTonight]:
    """Tonight's players, with the most wins first. Guests count too, by the name of their colour."""
    seats = [(who.player_id or fold(who.name), who) for play in plays for who in play.placings]
    played, wins = Counter(key for key, _ in seats), Counter(key for key, who in seats if who.rank == 1)
    players = (PlayerTonight(who, wins[key], played[key]) for key, who in dict(reversed(seats)).items())
    return sorted(players, key=lambda player: (-player.wins, player.played, fold(player.who.name)))
