"""A game of ICECOOL2: a chase or a race, and the checks that both share."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import Self

from companion.rules.game import Standing, check_seat, count_players
from companion.rules.header import Header
from companion.rules.icecool2.chase import Chase
from companion.rules.icecool2.events import MOVE_TYPES, Ability, EndRound, Move, NameCard, Options, Recount
from companion.rules.icecool2.race import Race
from companion.rules.refusals import Illegal, Malformed
from companion.rules.schema import Json, Strict, parse


@dataclass(frozen=True)
class IceCool2:
    players: int
    mode: Chase | Race

    @classmethod
    def start(cls, header: Header) -> Self:
        players = count_players(header, 2, 8)
        options = parse(Options, header.options)
        if options.race is None:
            return cls(players, Chase.start(players, options.tournament))
        if options.tournament:
            raise Malformed("race-or-tournament")
        return cls(players, Race.start(players, options.race))

    @classmethod
    def move_types(cls) -> Mapping[str, type[Strict]]:
        return MOVE_TYPES

    @property
    def round(self) -> int:
        """The current round. The final count is part of the last."""
        return min(self.mode.round, self.mode.rounds) if isinstance(self.mode, Chase) else self.mode.round

    def standing(self) -> Standing:
        return self.mode.standing()

    def play(self, move: Move, revision: int) -> Self:
        # A tournament ends with its last round, so its hands can only be counted again after the end.
        is_recount = isinstance(move, Recount) and isinstance(self.mode, Chase) and self.mode.tournament
        if self.mode.finished and not is_recount:
            raise Illegal("game-over")
        if not isinstance(move, NameCard):
            move.check_round(self.round)
        if not isinstance(move, EndRound):
            check_seat(move.player, self.players)
        return replace(self, mode=self.mode.play(move, revision))

    def view(self) -> Json:
        return self.mode.view()

    @property
    def has_secrets(self) -> bool:
        return isinstance(self.mode, Chase) and self.mode.has_secrets

    def seen_by(self, seats: Collection[int]) -> Self:
        if isinstance(self.mode, Chase) and self.has_secrets:
            return replace(self, mode=self.mode.seen_by(seats))
        return self

    def secret_of(self, move: Move) -> int | None:
        return self.needs_seat(move) if isinstance(move, NameCard) else None

    def needs_seat(self, move: Move) -> int | None:
        if isinstance(move, NameCard | Ability) and self.has_secrets and move.player in range(self.players):
            return move.player
        return None
