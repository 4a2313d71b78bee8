"""What a picture shows of each overturned igloo, weighed with what the game knows."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from companion.rules.igloo_pop.cards import FACE_UP, Card
from companion.rules.igloo_pop.resolution import Stake
from companion.rules.igloo_pop.state import IglooPop
from companion.sensing.photo.findings import SURE, CardName, Findings, SeenIgloo, Spot

# By seat, or by a card's place in the deck. What they leave of 1 is the chance of something out of sight.
Chances = dict[int, float]

_LIKELY = 0.5
_STILL_THERE = 0.1  # the odds that a won card was left among the others
# How far a card that is known to lie somewhere is believed to be under one igloo, and under each of several.
_UNDER_ONE, _UNDER_SEVERAL = 0.95, 0.85
_BY_HAND_ODDS, _MISREAD = 100, 0.002


@dataclass(frozen=True)
class Sighting:
    count: int
    picture: str
    spot: Spot
    thaler: Spot | None
    hue: float | None
    cards: Chances
    seats: Chances
    since: int  # the game's revision when a picture first showed it
    is_settled: bool = False  # it has had a claim, or a person said that it was not staked
    is_gone: bool = False  # a later picture accounts for every igloo, and this one is not staked in it
    is_bare: bool = False  # no sticker gave its count, which a correction may therefore change
    claim: int | None = None  # the revision of the claim that it became

    @property
    def confidence(self) -> float:
        return _best(self.cards) * _best(self.seats)

    @property
    def is_whole(self) -> bool:
        return likely(self.cards) is not None and likely(self.seats) is not None

    def is_unsure_of(self, seat: int) -> bool:
        return self.seats.get(seat, 0) < SURE

    def guess(self, deck: Sequence[Card]) -> Stake | None:
        card, seat = likely(self.cards), likely(self.seats)
        return None if card is None or seat is None else Stake(seat, deck[card], self.count)

    def after(self, earlier: "Sighting", same_camera: bool) -> "Sighting":
        """What the two pictures show together. Where they differ, the players have moved a piece."""
        # "Not staked", said of an igloo with no thaler or card, no longer holds once it has both.
        is_settled = earlier.is_settled and (earlier.is_whole or not self.is_whole)
        later = replace(self, since=earlier.since, claim=earlier.claim, is_settled=is_settled)
        if same_camera and math.dist(self.spot[:2], earlier.spot[:2]) > self.spot.radius:
            return later
        return replace(
            later, cards=_clearer(earlier.cards, self.cards), seats=_clearer(earlier.seats, self.seats)
        )


def likely(chances: Chances) -> int | None:
    return next((choice for choice, chance in chances.items() if chance > _LIKELY), None)


def given_by_hand(chances: Chances, choice: int) -> Chances:
    """A person entered that choice before the picture was taken. Only a sure picture casts doubt on it."""
    if _best(chances) < SURE:
        return {choice: 1.0}
    odds = _BY_HAND_ODDS * max(chances.get(choice, 0), _MISREAD)
    total = odds + 1 - chances.get(choice, 0)
    return {other: chance / total for other, chance in chances.items()} | {choice: odds / total}


def cards_in_play(findings: Findings, state: IglooPop) -> set[Card]:
    return {Card(*name) for name in findings.card_names}.intersection(state.unwon)


def likely_card(igloo: SeenIgloo, findings: Findings) -> Card | None:
    return next((Card(*name) for name, odds in findings.card_chances(igloo).items() if odds > _LIKELY), None)


def sightings(
    findings: Findings, picture: str, state: IglooPop, colours: Sequence[str], revision: int
) -> list[Sighting]:
    cards = {count: findings.card_chances(igloo) for count, igloo in findings.by_count.items()}
    without_card = sum(sum(chances.values()) < _LIKELY for chances in cards.values())
    belief = _UNDER_ONE if without_card <= 1 else _UNDER_SEVERAL
    covered = {
        card: belief * share for card, share in _covered(cards_in_play(findings, state), state).items()
    }
    return [
        Sighting(
            count,
            picture,
            igloo.spot,
            igloo.thaler,
            igloo.hue,
            _card_chances(cards[count], covered, state),
            {seat: igloo.colours.get(colour, 0.0) for seat, colour in enumerate(colours)},
            revision,
            is_bare=igloo.is_bare,
        )
        for count, igloo in findings.by_count.items()
    ]


def _covered(in_sight: set[Card], state: IglooPop) -> dict[Card, float]:
    """Which card it is, if it lies face up and the picture does not show which it is."""
    known = state.face_up - in_sight
    unknown = max(0, min(FACE_UP, state.cards_left) - len(state.face_up | in_sight))
    others = set(state.unwon) - known - in_sight if unknown else set()
    shares = {card: 1.0 if card in known else unknown / len(others) for card in known | others}
    return {card: share / (len(known) + unknown) for card, share in shares.items()}


def _card_chances(named: dict[CardName, float], covered: dict[Card, float], state: IglooPop) -> Chances:
    unseen = 1 - sum(named.values())
    seen = {Card(*name): chance for name, chance in named.items() if Card(*name) in state.unwon}
    total = unseen + sum(seen.values())
    total += _STILL_THERE * (1 - total)
    chances = {card: unseen * share for card, share in covered.items()} | seen
    return {state.deck.index(card): round(chance / total, 4) for card, chance in chances.items()}


def _best(chances: Chances) -> float:
    return max(chances.values(), default=0.0)


def _clearer(earlier: Chances, later: Chances) -> Chances:
    agree = likely(later) in (None, likely(earlier))
    return earlier if agree and _best(earlier) > _best(later) else later
