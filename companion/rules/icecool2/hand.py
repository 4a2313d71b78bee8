"""One player's fish cards: unnamed, named but face down, or turned up for an ability."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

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

    def from_behind(self) -> Self:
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
