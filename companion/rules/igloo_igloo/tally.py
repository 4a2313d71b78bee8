"""The board that a final count describes."""

from companion.rules.igloo_igloo.board import Board
from companion.rules.igloo_igloo.events import Tally
from companion.rules.igloo_igloo.pieces import BEAR, IGLOOS_EACH, Tribe, inuit_each
from companion.rules.igloo_igloo.squares import CORNERS
from companion.rules.refusals import Illegal


def tallied(tally: Tally, players: int) -> Board:
    if len(tally.tribes) != players:
        raise Illegal("tribe-count", count=len(tally.tribes), players=players)
    ice = frozenset(tally.ice)
    for corner in CORNERS:
        if corner in ice:
            raise Illegal("ice-on-corner", square=corner)
    tribes = tuple(Tribe(tuple(each.inuit), tuple(each.igloos), tuple(each.catch)) for each in tally.tribes)
    for seat, tribe in enumerate(tribes):
        _check_tribe(seat, tribe, ice, players)
    igloos = [square for tribe in tribes for square in tribe.igloos]
    for square in igloos:
        if igloos.count(square) > 1:
            raise Illegal("two-igloos", square=square)
    return Board(ice, tribes)


def _check_tribe(seat: int, tribe: Tribe, ice: frozenset[str], players: int) -> None:
    if len(tribe.inuit) > inuit_each(players):
        raise Illegal("too-many-inuit", player=seat, limit=inuit_each(players))
    if len(tribe.igloos) > IGLOOS_EACH:
        raise Illegal("too-many-igloos", player=seat, limit=IGLOOS_EACH)
    for square in tribe.inuit:
        if square not in ice and square not in CORNERS:
            raise Illegal("inuk-in-water", player=seat, square=square)
    for square in tribe.igloos:
        if square not in ice:
            raise Illegal("igloo-off-ice", square=square)
    for value in tribe.catch:
        if not 1 <= value <= BEAR:
            raise Illegal("animal-value", value=value)
