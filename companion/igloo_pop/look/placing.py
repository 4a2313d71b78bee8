"""Turns the igloos of a picture into one edit of the round, as far as the rules allow."""

from collections.abc import Collection, Sequence
from typing import cast

from companion.rules.igloo_pop.cards import FACE_UP, Card
from companion.rules.igloo_pop.resolution import Stake
from companion.rules.igloo_pop.state import IglooPop
from companion.rules.log import Log
from companion.rules.refusals import Illegal
from companion.rules.schema import Json


class Placing:
    def __init__(self, log: Log, stakes: Sequence[Stake], in_sight: Collection[Card]) -> None:
        """Where not all `stakes` can stand, the first ones do. More than nine cards in sight say nothing."""
        self.placed: set[int | None] = set()  # the counts
        self.refusal: Illegal | None = None
        self.changes: list[Json] = []
        self._log, self._state = log, cast(IglooPop, log.state)
        self._in_sight = sorted(in_sight) if len(in_sight) <= FACE_UP else []
        self._make_room({*self._in_sight, *(stake.card for stake in stakes)})
        uncounted = [claim for claim in self._state.claimed if not claim.is_true]
        for stake in stakes:
            if any(map(self._try, self._ways(stake, stakes, uncounted))):
                self.placed.add(stake.igloo)
        if not self._state.face_up.issuperset(self._in_sight):
            self._try([_deal(self._in_sight)])

    def event(self) -> Json:
        """An edit even if nothing is new, so that there is something for Undo to take back."""
        known = [card for card in self._in_sight if card in self._state.face_up]
        return {"type": "edit", "changes": self.changes or [_deal(known)]}

    def _make_room(self, wanted: set[Card]) -> None:
        """With over nine, a card that was entered earlier is not on the table."""
        if self._in_sight and len(self._state.face_up | wanted) > FACE_UP:
            for card in sorted(self._state.face_up - wanted):
                turn_down = {"type": "turn-down", "card": list(card.numbers), "card_copy": card.copy}
                self._try([{"event": turn_down}])

    def _ways(self, stake: Stake, stakes: Sequence[Stake], uncounted: list[Stake]) -> list[list[Json]]:
        """A correction keeps the claim's shakes, which the count then labels. A replacement drops them."""
        add = {"event": stake.as_claim()}
        old = self._state.claim_of(stake.igloo)
        is_same_igloo = True
        if old is None:
            alike = [claim for claim in uncounted if _place(claim) == _place(stake)]
            if not alike:
                return [[add]]
            old = next((claim for claim in alike if claim.igloo == stake.igloo), alike[0])
            uncounted.remove(old)
            is_alone = len(alike) == 1 == sum(_place(other) == _place(stake) for other in stakes)
            is_same_igloo = is_alone or old.igloo == stake.igloo
        replacement: list[Json] = [add, {"target": old.revision, "event": None}]
        return [[{"target": old.revision, **add}], replacement] if is_same_igloo else [replacement]

    def _try(self, more: list[Json]) -> bool:
        try:
            self._log.check({"type": "edit", "changes": self.changes + more})
        except Illegal as refusal:
            self.refusal = refusal
            return False
        self.changes += more
        return True


def _place(stake: Stake) -> tuple[Card, int]:
    return stake.card, stake.player


def _deal(cards: Sequence[Card]) -> Json:
    return {"event": {"type": "deal", "cards": [list(card.numbers) for card in cards]}}
