"""Deals the cards that a camera sees lying on the table."""

from collections.abc import Callable, Iterable

from companion.clock import Clock
from companion.igloo_pop.game import as_igloo_pop
from companion.rules.igloo_pop.cards import FACE_UP, Card
from companion.rules.log import Log
from companion.rules.schema import Json
from companion.sensing.photo.findings import CardName

_IN_VIEW_SECONDS = 2.0


class Dealer:
    """One deal a round, corrected if the table changes, and only of a full set of cards.

    A card that was dealt by mistake would keep a true one out for the rest of the game.
    """

    def __init__(self, log: Log, clock: Clock) -> None:
        self._log, self._clock = log, clock
        self._began = clock()
        self._dealt: dict[int, list[int]] = {}  # by round, the revisions of its deal and corrections

    def see(self, lying: Iterable[tuple[CardName, float]], submit: Callable[[Json], object]) -> None:
        """`lying` has each card with the seconds since it was last in view."""
        state = as_igloo_pop(self._log.state)
        self._dealt = {number: made for number, made in self._dealt.items() if number <= state.round}
        made = self._dealt.setdefault(state.round, [])
        if state.ending or not all(map(self._log.move, made)):  # someone undid it, and knows better
            return
        revision = made[0] if made else None
        before = as_igloo_pop(dealt.before) if (dealt := self._log.move(revision or 0)) else state
        known = before.face_up | {stake.card for stake in state.claimed}
        since = self._clock() - self._began + _IN_VIEW_SECONDS
        seen = sorted((age, Card(*name)) for name, age in lying if age < since)
        new = [(age, card) for age, card in seen if card in state.unwon and card not in known]
        room = min(FACE_UP, state.cards_left) - len(known)
        if len(new) < room or sum(age < _IN_VIEW_SECONDS for age, _ in new) > room:
            return
        face_up = known | {card for _, card in new[:room]}
        if _faces(face_up) == _faces(state.face_up):
            return
        deal = {"type": "deal", "cards": _faces(face_up)}
        event: Json = {"type": "correct", "target": revision, "event": deal} if revision else deal
        submit({**event, "source": "camera"})
        made.append(self._log.revision)


def _faces(cards: Iterable[Card]) -> list[list[int]]:
    return [list(card.numbers) for card in sorted(cards)]
