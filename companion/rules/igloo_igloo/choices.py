"""The legal moves, as events that a page can send back. They reveal no kept tile."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from typing import cast

from companion.rules.igloo_igloo import melting, referee
from companion.rules.igloo_igloo.actions import COSTS
from companion.rules.igloo_igloo.events import MOST_ENDURANCE, MOVE_TYPES, Move
from companion.rules.igloo_igloo.position import Position
from companion.rules.igloo_igloo.squares import CORNERS, NEIGHBOURS, RING, in_order
from companion.rules.refusals import Illegal
from companion.rules.schema import Json, parse_event


def choices(position: Position) -> list[Json]:
    """The legal moves. A melt lacks its `tile`, which only the players see."""
    return _choices(replace(position, hands=tuple(hand.hidden() for hand in position.hands)))


@lru_cache(maxsize=8)  # every seat's view asks for the same ones
def _choices(public: Position) -> list[Json]:
    seat = {"player": public.actor}
    return [
        *(event | seat for event in _open_moves(public)),
        *(event | seat for event in _candidates(public) if _is_legal(public, event | seat)),
    ]


def _is_legal(position: Position, event: Json) -> bool:
    # Landings can number over a hundred, and only a bear or an igloo can bar one.
    if event["type"] == "kayak" and not event["harpoon"] and event["to"] not in position.board.igloos:
        return True
    try:
        referee.play(position, cast(Move, parse_event(MOVE_TYPES, event)))
    except Illegal:
        return False
    return True


def _open_moves(position: Position) -> Iterator[Json]:
    """The moves that the board alone shows to be legal."""
    board, stage, danger = position.board, position.stage, position.turn.danger
    if stage in ("melt", "act") and position.might_play(position.actor, "thaw"):
        yield from ({"type": "thaw", "square": square} for square in in_order(board.thawable))
    if stage == "place":
        yield from ({"type": "place", "square": square} for square in in_order(RING))
    elif stage == "melt":
        yield from ({"type": "melt", "square": square} for square in in_order(board.meltable))
    elif stage == "drift":
        for square, to, aside in melting.drifts(board):
            yield {"type": "drift", "square": square, "to": to, "aside": aside}
    elif stage == "step":
        for animal in sorted(set(board.animals)):
            for to in board.steps(animal):
                yield {"type": "step", "square": animal.square, "value": animal.value, "to": to}
    elif stage == "defend":
        yield from ({"type": "defend", "harpoon": harpoon} for harpoon in (True, False))
    elif stage == "flee" and danger:
        for tribe in sorted(set(danger.fleeing)):
            yield from ({"type": "flee", "tribe": tribe, "to": corner} for corner in CORNERS)


def _candidates(position: Position) -> Iterator[Json]:
    """The moves for the referee to check, without those plainly too costly or too far."""
    board, inuit = position.board, position.board.tribes[position.actor].inuit
    if position.stage in ("melt", "act"):
        yield {"type": "animal-move"}
    if position.stage != "act":
        return
    if position.might_play(position.actor, "endurance"):
        yield from ({"type": "endurance", "points": n + 1} for n in range(MOST_ENDURANCE))
    for square in in_order(inuit) if position.turn.points else ():
        landings = in_order(board.landings(square)) if position.turn.points >= COSTS["kayak"] else ()
        for way, ends in (("walk", NEIGHBOURS[square]), ("kayak", landings)):
            for to in ends:
                yield {"type": way, "square": square, "to": to, "harpoon": to in board.bears}
        yield {"type": "build", "square": square}
    near = {square for at in inuit for square in (at, *NEIGHBOURS[at])}
    for animal in sorted({animal for animal in board.animals if animal.square in near}):
        for harpoon in (False, True):
            yield {"type": "hunt", "square": animal.square, "value": animal.value, "harpoon": harpoon}
    yield {"type": "end-turn"}
