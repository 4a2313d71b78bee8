"""Igloo Igloo's records and positions, in the words of the table."""

import random
from typing import get_args

from companion.rules import Illegal
from companion.rules.igloo_igloo.board import Animal, Board, Tribe
from companion.rules.igloo_igloo.events import MOVE_TYPES, Kept
from companion.rules.igloo_igloo.position import Hand, Position, Turn
from companion.rules.igloo_igloo.state import IglooIgloo
from companion.rules.log import Log
from companion.rules.schema import parse_event
from tests import records

SET_UP = {"type": "set-up", "fish": [1, 2, 2, 3]}


def header(players=2, **options):
    return records.header(players, **options) | {"game": "igloo-igloo"}


def tribe(inuit="", igloos="", catch=()):
    return {"inuit": inuit.split(), "igloos": igloos.split(), "catch": list(catch)}


def tally(ice, *tribes):
    return {"type": "tally", "ice": ice.split(), "tribes": list(tribes)}


def move(kind, square=None, to=None, player=0, **more):
    squares = {name: value for name, value in (("square", square), ("to", to)) if value}
    return {"type": kind, "player": player, **squares, **more}


def table(ice, *tribes, pack="", animals="", kept=(), melted=True, expert=False, **more):
    """Seat 0's turn. `animals` reads "fish 2 d4, bear 4 e5", and `kept` counts unnamed tiles by seat."""
    tribes = [*tribes, tribe(), tribe()][: max(2, len(tribes))]
    board = Board(
        frozenset(f"{ice} {pack}".split()),
        tuple(Tribe(*map(tuple, each.values())) for each in tribes),
        frozenset(pack.split()),
        tuple(Animal(at, kind, int(n)) for kind, n, at in map(str.split, filter(None, animals.split(",")))),
    )
    hands = tuple(Hand((None,) * count) for count in [*kept, 0, 0, 0, 0][: len(tribes)])
    return IglooIgloo(Position(expert, board, hands, "turns", Turn(0, melted), **more))


def after(state, *events):
    for event in events:
        state = state.play(parse_event(MOVE_TYPES, event), 0)
    return state


def refusal(state, event):
    """Its code, or None."""
    try:
        after(state, event)
    except Illegal as refused:
        return refused.code
    return None


def offered(state, kind, field="square"):
    return {choice[field] for choice in state.view()["choices"] if choice["type"] == kind}


def tally_of(view):
    tribes = [{part: list(pieces) for part, pieces in each.items()} for each in view["tribes"]]
    return {"type": "tally", "ice": view["ice"], "tribes": tribes}


def random_move(view, chance: random.Random):
    """One of the view's choices, each kind as likely as another. Sometimes it names a kept tile instead."""
    seat, hand = view["actor"], view["hands"][view["actor"]]
    if view["stage"] == "start":
        return {**SET_UP, "first": chance.randrange(len(view["tribes"]))}
    if None in hand and chance.random() < 0.05:
        return move("name-tile", player=seat, tile=chance.choice(get_args(Kept)))

    def held(event):
        kind = "harpoon" if event.get("harpoon") else event["type"]
        return kind not in get_args(Kept) or kind in hand or None in hand

    choices = [event for event in view["choices"] if held(event)]
    inuit = {square for each in view["tribes"] for square in each["inuit"]}
    # Left to pure chance, bears and Inuit would hardly ever meet.
    meetings = [
        event
        for event in choices
        if (event["type"] == "step" and event["value"] == 4 and event["to"] in inuit)
        or (event["type"] in ("walk", "kayak") and event["harpoon"])
    ]
    choices = meetings or [event for event in choices if event.get("value") == 4] or choices
    kinds = sorted({event["type"] for event in choices})
    # Hoarding tiles lets some be in hand when a bear comes.
    kind = chance.choices(kinds, [0.2 if kind in ("thaw", "endurance") else 1 for kind in kinds])[0]
    event = chance.choice([event for event in choices if event["type"] == kind])
    if kind != "melt":
        return event
    tile = chance.choice(["fish", "bear", "pack", "drift", "kept", "kept"])
    drawn = chance.choice(view["draws"].get(tile, [0]))
    return {**event, "tile": tile, "animals": chance.sample(view["supply"].get(tile, []), drawn)}


def game_with_a_noted_tile(seed=1):
    """A header and a refereed game in which every tile is kept, one is noted, and none is played."""
    chance, log = random.Random(seed), Log(header())
    log.play(SET_UP)
    while not log.state.finished:
        view = log.state.view()
        if view["hands"][0] and not log.seats_with_secrets():
            log.play({"type": "name-tile", "player": 0, "tile": "thaw"})
        plain = [each for each in view["choices"] if each["type"] in ("place", "melt", "end-turn")]
        choice = chance.choice(plain)
        log.play(choice | {"tile": "kept"} if choice["type"] == "melt" else choice)
    return [log.raw_header, *log.events]
