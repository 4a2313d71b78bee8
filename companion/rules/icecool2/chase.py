"""The usual game, of catchers and runners: the hands, the rounds, and the tournament scoring."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

from companion.rules.game import Standing, check_seat, leaders
from companion.rules.icecool2.events import Ability, Catch, EndRound, Finish, Fish, Move, NameCard, Recount
from companion.rules.refusals import Illegal
from companion.rules.schema import Json

VALUES = (1, 2, 3)
COSTS = {"skates": (1, 1), "move-fish": (2, 2), "task": (1,)}


class Named(NamedTuple):
    value: int
    revision: int


@dataclass(frozen=True)
class Hand:
    player: int
    cards: int = 0
    face_down: tuple[Named, ...] = ()
    face_up: tuple[int, ...] = ()

    @property
    def unnamed(self) -> int:
        return self.cards - len(self.face_down) - len(self.face_up)

    @property
    def points(self) -> int:
        return sum(self.face_up) + sum(card.value for card in self.face_down)

    def draw(self, cards: int = 1) -> Self:
        return replace(self, cards=self.cards + cards)

    def recount(self, cards: int) -> Self:
        if cards < self.cards - self.unnamed:
            raise Illegal("more-cards-named", player=self.player)
        return replace(self, cards=cards)

    def name(self, value: int, revision: int) -> Self:
        if value not in VALUES:
            raise Illegal("no-such-fish-card", value=value)
        if not self.unnamed:
            raise Illegal("no-unnamed-card", player=self.player)
        return replace(self, face_down=(*self.face_down, Named(value, revision)))

    def use(self, ability: str, naming: bool) -> Self:
        if len(self._lacks(ability)) > (self.unnamed if naming else 0):
            raise Illegal(f"no-cards-for-{ability}", player=self.player)
        # The oldest go first, so taking back a card that is still face down never spoils an ability.
        used = self._fitting(ability)
        face_down = tuple(card for card in self.face_down if card not in used)
        hand = replace(self, face_down=face_down, face_up=self.face_up + COSTS[ability])
        return hand.draw() if ability == "task" else hand

    def hidden(self) -> Self:
        """The hand as others see it, with its face-down cards unnamed."""
        return replace(self, face_down=())

    def offers(self) -> dict[str, list[int]]:
        """The abilities that this hand may hold, each with the values that have not been entered."""
        lacking = {ability: self._lacks(ability) for ability in COSTS}
        return {ability: list(values) for ability, values in lacking.items() if len(values) <= self.unnamed}

    def _fitting(self, ability: str) -> list[Named]:
        cost = COSTS[ability]
        return [card for card in self.face_down if card.value == cost[0]][: len(cost)]

    def _lacks(self, ability: str) -> tuple[int, ...]:
        return COSTS[ability][len(self._fitting(ability)) :]

    def view(self) -> Json:
        return {
            "cards": self.cards,
            "unnamed": self.unnamed,
            "face_down": [card._asdict() for card in self.face_down],
            "face_up": list(self.face_up),
        }


FISH = 3
TWO_CATCHERS_FROM = 6


def rounds_for(players: int) -> int:
    if players == 2:
        return 4
    return players if players < TWO_CATCHERS_FROM else (players + 1) // 2


@dataclass(frozen=True)
class Round:
    players: int
    number: int = 1
    fish: tuple[int, ...] = ()  # the runner of each fish taken
    catches: tuple[tuple[int, int], ...] = ()  # the runner and the catcher

    @cached_property
    def catchers(self) -> tuple[int, ...]:
        each = 1 if self.players < TWO_CATCHERS_FROM else 2
        return tuple(((self.number - 1) * each + place) % self.players for place in range(each))

    @cached_property
    def runners(self) -> tuple[int, ...]:
        """The runners' seats, in flicking order."""
        others = range(1, self.players - len(self.catchers) + 1)
        return tuple((self.catchers[-1] + step) % self.players for step in others)

    @property
    def catches_needed(self) -> int:
        return 2 if self.players == 2 else 1

    @property
    def with_all_fish(self) -> tuple[int, ...]:
        return tuple(runner for runner in self.runners if self.fish.count(runner) == FISH)

    @property
    def may_end(self) -> bool:
        return bool(self.with_all_fish) or not any(map(self.can_be_caught, self.runners))

    def times_caught(self, seat: int) -> int:
        return sum(runner == seat for runner, _ in self.catches)

    def can_be_caught(self, seat: int) -> bool:
        return seat in self.runners and self.times_caught(seat) < self.catches_needed

    def ids_held(self, seat: int) -> list[int]:
        """Whose IDs that seat holds."""
        holders = dict(self.catches)
        owners = (*self.catchers, *self.runners)
        return [owner for owner in owners if holders.get(owner, owner) == seat]

    def take_fish(self, runner: int) -> Self:
        if runner in self.catchers:
            raise Illegal("catcher-takes-fish", player=runner)
        if runner in self.with_all_fish:
            raise Illegal("all-fish-taken", player=runner)
        return replace(self, fish=(*self.fish, runner))

    def catch(self, runner: int, catcher: int) -> Self:
        check_seat(catcher, self.players)
        if catcher not in self.catchers:
            raise Illegal("runner-catches", player=catcher)
        if runner in self.catchers:
            raise Illegal("catcher-caught", player=runner)
        if not self.can_be_caught(runner):
            raise Illegal("already-caught", player=runner)
        return replace(self, catches=(*self.catches, (runner, catcher)))

    def following(self) -> Self:
        if not self.may_end:
            raise Illegal("round-goes-on" if self.catches_needed == 1 else "duel-goes-on")
        return type(self)(self.players, self.number + 1)

    def view(self) -> Json:
        return {
            "may_end": self.may_end,
            "catches_needed": self.catches_needed,
            "catchers": [{"player": seat, "ids": self.ids_held(seat)} for seat in self.catchers],
            "runners": [
                {
                    "player": seat,
                    "ids": self.ids_held(seat),
                    "fish": self.fish.count(seat),
                    "fish_left": FISH - self.fish.count(seat),
                    "caught": self.times_caught(seat),
                    "caught_by": dict(self.catches).get(seat),
                    "can_be_caught": self.can_be_caught(seat),
                }
                for seat in self.runners
            ],
        }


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

    @property
    def finished(self) -> bool:
        return self.played_out and not self.still_to_name

    def standing(self) -> Standing:
        scores = tuple(hand.cards if self.tournament else hand.points for hand in self.hands)
        if not self.finished:
            return Standing(False, scores, ())
        return Standing(True, scores, leaders(zip(scores, (hand.cards for hand in self.hands), strict=True)))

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
        hands = tuple(hand if hand.player in seats else hand.hidden() for hand in self.hands)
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
