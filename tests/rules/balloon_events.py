"""Balloon Pop's headers and events, in the words of the table."""

from companion.rules.log import Log
from tests import records


def header(players=2, **options):
    return records.header(players, **options) | {"game": "balloon-pop"}


def bid(player, card, **more):
    return {"type": "bid", "player": player, "card": card, **more}


def upright(player, card, balloons, column, **more):
    group = {"balloons": balloons, "direction": "vertical", "column": column}
    return {"type": "place", "player": player, "card": card, **group, **more}


def sideways(player, card, balloons, column):
    return upright(player, card, balloons, column, direction="horizontal")


def pop(player, series, column, row):
    return {"type": "pop", "player": player, "series": series, "at": [column, row]}


def cleared(player, card):
    """A turn for 2 points that leaves the board as it was, if its right-hand side is free."""
    place = sideways(player, card, "gggg", 2) if card in (7, 8) else upright(player, card, "gggg", 5)
    return [place, pop(player, "g", 5, 0)]


def rounds(*cards):
    """Whole rounds in which both players clear what they place."""
    return [event for card in cards for player in (0, 1) for event in cleared(player, card)]


def played(*events, players=2, **options):
    log = Log(header(players, **options))
    for event in events:
        log.play(event)
    return log
