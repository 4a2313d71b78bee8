"""One round of the chase: the roles, the fish taken, and who holds which ID."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from companion.rules.game import check_seat
from companion.rules.refusals import Illegal
from companion.rules.schema import Json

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
