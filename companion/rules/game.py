"""What the engine asks of a game."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Protocol, Self

from companion.rules.header import Header
from companion.rules.refusals import Illegal, Malformed
from companion.rules.schema import Json, Strict


@dataclass(frozen=True)
class Standing:
    """Scores by seat as things stand. `winners` holds seats, and is empty until `finished`."""

    finished: bool
    scores: tuple[int, ...]
    winners: tuple[int, ...]


class Game(Protocol):
    """One immutable state of a game. The log handles undo, corrections and event ids."""

    @classmethod
    def start(cls, header: Header) -> Self:
        """The state before any move. Refuses players or options that the game does not have."""

    @classmethod
    def move_types(cls) -> Mapping[str, type[Strict]]:
        """The model of each of the game's own events, by `type`."""

    def play(self, move: Any, revision: int) -> Self:
        """The state after one of those moves, or `Illegal`. `revision` lets a state point at the move."""

    @property
    def round(self) -> int:
        """The round being played, from 1. It never falls, and the history charts the score by it."""

    def standing(self) -> Standing: ...

    def view(self) -> Json:
        """What the game's page needs. Its size must not grow with the length of the game."""

    @property
    def has_secrets(self) -> bool:
        """Whether secrets are still kept. The move that ends that shows them, so their phones must agree."""

    def seen_by(self, seats: Collection[int]) -> Self:
        """The game as those seats know it, for display only. It is `self` once no secret is left."""

    def secret_of(self, move: Any) -> int | None:
        """The seat that alone may know of this move, made at any time, as the game stands now."""

    def needs_seat(self, move: Any) -> int | None:
        """The seat whose secrets this move names or draws on, as the game stands now."""


class NoSecrets:
    """For a game in which everything lies face up."""

    @property
    def has_secrets(self) -> bool:
        return False

    def seen_by(self, seats: Collection[int]) -> Self:
        return self

    def secret_of(self, move: Any) -> int | None:
        return None

    def needs_seat(self, move: Any) -> int | None:
        return None


class InRound(Strict):
    """An event that may name its round, which stops a delayed entry from landing in a later one."""

    round: int | None = None

    def check_round(self, current: int) -> None:
        if self.round not in (None, current):
            raise Illegal("other-round", round=self.round, current=current)


def leaders(merits: Iterable[Any]) -> tuple[int, ...]:
    """The seats with the highest merit, which is a score, or a tuple of a score and its tie-breakers."""
    best = max(by_seat := list(merits))
    return tuple(seat for seat, merit in enumerate(by_seat) if merit == best)


def count_players(header: Header, least: int, most: int) -> int:
    if not least <= len(header.players) <= most:
        raise Malformed("player-count", count=len(header.players), least=least, most=most)
    return len(header.players)


def check_seat(seat: int, players: int) -> None:
    if seat not in range(players):
        raise Illegal("no-such-seat", seat=seat, seats=players)
