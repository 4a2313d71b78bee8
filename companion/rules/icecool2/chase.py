"""The usual game, of catchers and runners, and its tournament scoring."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Self

from companion.rules.game import Standing
from companion.rules.icecool2.events import Ability, Catch, EndRound, Finish, Fish, Move, NameCard, Recount
from companion.rules.icecool2.hand import COSTS, Hand
from companion.rules.icecool2.round import Round, rounds_for
from companion.rules.refusals import Illegal
from companion.rules.schema import Json


@dataclass(frozen=True)
class Chase:
    tournament: bool
    hands: tuple[Hand, ...]
    current: Round  # after the last round, a placeholder
    ended: Round | None = None
    news: Fish | Catch | Ability | None = None  # the round's latest public move

    @classmethod
    def start(cls, players: int, tournament: bool) -> Self:
        return cls(tournament, tuple(Hand(seat) for seat in range(players)), Round(players))

    @property
    def round(self) -> int:
        return self.current.number

    @property
    def rounds(self) -> int:
        return rounds_for(len(self.hands))

    @property
    def played_out(self) -> bool:
        return self.round > self.rounds

    @property
    def has_secrets(self) -> bool:
        return not (self.tournament or self.played_out)

    @property
    def still_to_name(self) -> tuple[int, ...]:
        return () if self.tournament else tuple(hand.player for hand in self.hands if hand.unnamed)

    @property
    def won_on_cards(self) -> bool:
        """Whether the number of cards broke a tie on points."""
        standing = self.standing()
        return standing.finished and standing.scores.count(max(standing.scores)) > len(standing.winners)

    def standing(self) -> Standing:
        scores = tuple(hand.cards if self.tournament else hand.points for hand in self.hands)
        if not self.played_out or self.still_to_name:
            return Standing(False, scores, ())
        ranks = [(score, hand.cards) for score, hand in zip(scores, self.hands, strict=True)]
        return Standing(True, scores, tuple(seat for seat, rank in enumerate(ranks) if rank == max(ranks)))

    def play(self, move: Move, revision: int) -> Self:
        if isinstance(move, Finish):
            raise Illegal("only-in-a-race")
        if self.tournament and isinstance(move, NameCard | Ability):
            raise Illegal("not-in-a-tournament")
        if isinstance(move, NameCard):
            return self._holding(self.hands[move.player].name(move.value, revision))
        if isinstance(move, Recount):
            if not self.played_out:
                raise Illegal("recount-too-soon")
            return self._holding(self.hands[move.player].recount(move.cards))
        if self.played_out:
            raise Illegal("rounds-over")
        if isinstance(move, EndRound):
            hands = tuple(hand.draw(len(self.current.ids_held(hand.player))) for hand in self.hands)
            return replace(self, hands=hands, current=self.current.following(), ended=self.current, news=None)
        if isinstance(move, Catch):
            return replace(self, current=self.current.catch(move.player, move.by), news=move)
        hand = self.hands[move.player]
        if isinstance(move, Fish):
            return replace(self._holding(hand.draw()), current=self.current.take_fish(move.player), news=move)
        return replace(self._holding(hand.use(move.type, move.naming)), news=move)

    def _holding(self, changed: Hand) -> Self:
        hands = tuple(changed if hand.player == changed.player else hand for hand in self.hands)
        return replace(self, hands=hands)

    def seen_by(self, seats: Collection[int]) -> Self:
        hands = tuple(hand if hand.player in seats else hand.from_behind() for hand in self.hands)
        return replace(self, hands=hands)

    def view(self) -> Json:
        ended = self.ended
        return {
            "mode": "tournament" if self.tournament else "cards",
            "round": min(self.round, self.rounds),
            "rounds": self.rounds,
            "roles": None if self.played_out else self.current.view(),
            "drawn_for_ids": ended and [len(ended.ids_held(hand.player)) for hand in self.hands],
            "hands": [
                {**hand.view(), "offers": hand.offers() if self.has_secrets else {}} for hand in self.hands
            ],
            "costs": {ability: list(values) for ability, values in COSTS.items()},
            "won_on_cards": self.won_on_cards,
        }
