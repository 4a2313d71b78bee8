"""Which of a picture's doubts are worth a question: those that could change what somebody holds."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Literal

from companion.igloo_pop.look.sightings import Chances, Sighting, given_by_hand, likely
from companion.rules.igloo_pop.resolution import Stake, resolve_cards
from companion.rules.igloo_pop.scoring import Holdings
from companion.rules.igloo_pop.state import IglooPop
from companion.rules.schema import Json
from companion.stickers.findings import SURE, Trouble
from companion.words.language import sentence, t

_WORTH_ASKING = 0.02  # the chance of another result
_WORTH_OFFERING = 0.05

_TROUBLES = {
    "upright": sentence("An igloo is still upright. If it was staked, turn it over."),
    "unread": sentence("An igloo's sticker cannot be read. Set it straight, out of any glare."),
    "lone-thaler": sentence("A thaler has no igloo. If it was staked, lay it against its igloo."),
    "cropped": sentence("The table runs out of the picture. Get all the cards and igloos in."),
    "igloo-missing": sentence("Not all twelve igloos can be seen. Is a staked one hidden?"),
    "blurred": sentence("Part of the picture is blurred. Hold still, and do not use portrait mode."),
    "same-table": sentence("This looks like the round that was just scored. Is it a new one?"),
}

Why = Literal["unsure", "differs", "no-card", "no-thaler", "too-many", "gone"]


@dataclass(frozen=True)
class Question:
    """About one igloo. Of `card`, a place in the deck, and `seat`, what is None is asked for."""

    igloo: Sighting
    why: Why
    card: int | None
    seat: int | None

    def view(self, state: IglooPop) -> Json:
        chances = self.igloo.cards
        offered = sorted((at for at in chances if chances[at] > _WORTH_OFFERING), key=lambda at: -chances[at])
        return {
            "igloo": self.igloo.count,
            "why": self.why,
            "card": None if self.card is None else state.deck[self.card].view(),
            "player": self.seat,
            "likely_cards": [state.deck[at].view() for at in offered],
        }


def trouble_view(trouble: Trouble) -> Json:
    view = {**vars(trouble), "says": t(_TROUBLES[trouble.kind])}
    if trouble.kind == "same-table":
        return view | {"yes": t("Yes, it is a new round"), "no": t("No, take it back")}
    return view


def about_unclaimed(igloo: Sighting, state: IglooPop) -> Question:
    card, seat = _sure(igloo.cards), _sure(igloo.seats)
    likely_seat = likely(igloo.seats)
    if likely(igloo.cards) is None:
        return Question(igloo, "no-card", None, seat)
    if likely_seat is None:
        return Question(igloo, "no-thaler", card, None)
    if sum(claim.player == likely_seat for claim in state.claimed) >= state.seats[likely_seat].own:
        return Question(igloo, "too-many", card, None)
    return Question(igloo, "unsure", None, seat)


def about_claim(igloo: Sighting, claim: Stake, by_hand: bool, state: IglooPop) -> Question | None:
    """Each doubt is weighed alone. Once one is answered, the others are weighed again."""
    others, card = [other for other in state.claimed if other != claim], state.deck.index(claim.card)
    cards, seats = igloo.cards, igloo.seats
    if by_hand:
        cards, seats = given_by_hand(cards, card), given_by_hand(seats, claim.player)

    def result(stake: Stake) -> list[Holdings]:
        results = resolve_cards([*others, stake])
        return [holdings.after(seat, results) for seat, holdings in enumerate(state.seats)]

    def matters(chances: Chances, chosen: int, choices: Iterable[int], were: Callable[[int], Stake]) -> bool:
        if chances.get(chosen, 0) >= SURE:
            return False
        upsets = [choice for choice in choices if result(were(choice)) != result(claim)]
        unseen = 1 - sum(chances.values())
        return bool(upsets) and unseen + sum(chances.get(choice, 0) for choice in upsets) > _WORTH_ASKING

    in_play = map(state.deck.index, state.unwon)
    asks_card = matters(cards, card, in_play, lambda at: replace(claim, card=state.deck[at]))
    asks_seat = matters(seats, claim.player, range(len(state.seats)), lambda at: replace(claim, player=at))
    if not asks_card and not asks_seat:
        return None
    why: Why = "differs" if by_hand else "unsure"
    return Question(igloo, why, None if asks_card else card, None if asks_seat else claim.player)


def _sure(chances: Chances) -> int | None:
    return next((choice for choice, chance in chances.items() if chance >= SURE), None)
