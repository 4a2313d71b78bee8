"""The legal moves, as events that a page can send back. They are the same whatever the kept tiles are."""

from collections.abc import Iterator
from dataclasses import replace
from typing import cast

from companion.rules._igloo_igloo import melting, referee
from companion.rules._igloo_igloo.events import MOST_ENDURANCE, MOVE_TYPES, Move
from companion.rules._igloo_igloo.position import Position
from companion.rules._igloo_igloo.squares import CORNERS, NEIGHBOURS, RING, in_order
from companion.rules._refusals import Illegal
from companion.rules._schema import Json, parse_event


def choices(position: Position) -> list[Json]:
    """A melt still lacks its `tile`, which only the table can see."""
    public = replace(position, hands=tuple(hand.hidden() for hand in position.hands))
    seat = {"player": position.actor}
    melts = in_order(position.board.meltable) if position.stage == "melt" else []
    return [
        *({"type": "melt", "square": square} | seat for square in melts),
        *(event | seat for event in _candidates(public) if _is_legal(public, event | seat)),
    ]


def _is_legal(position: Position, event: Json) -> bool:
    try:
        referee.play(position, cast(Move, parse_event(MOVE_TYPES, event)))
    except Illegal:
        return False
    return True


def _candidates(position: Position) -> Iterator[Json]:
    board, stage, danger = position.board, position.stage, position.turn.danger
    if stage == "place":
        yield from ({"type": "place", "square": square} for square in in_order(RING))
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
    elif stage in ("melt", "act") and position.hands[position.actor].tiles:
        yield from ({"type": "thaw", "square": square} for square in in_order(board.thawable))
        yield from ({"type": "endurance", "points": n + 1} for n in range(MOST_ENDURANCE))
        yield {"type": "animal-move"}
    if stage == "act":
        yield from _actions(position)


def _actions(position: Position) -> Iterator[Json]:
    board = position.board
    for square in in_order(board.tribes[position.actor].inuit):
        for way, ends in (("walk", NEIGHBOURS[square]), ("kayak", in_order(board.landings(square)))):
            for to in ends:
                yield {"type": way, "square": square, "to": to, "harpoon": to in board.bears}
        yield {"type": "build", "square": square}
    for animal in sorted(set(board.animals)):
        for harpoon in (False, True):
            yield {"type": "hunt", "square": animal.square, "value": animal.value, "harpoon": harpoon}
    yield {"type": "end-turn"}
