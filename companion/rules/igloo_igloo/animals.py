"""The animal move, the bear's attack, and the flight to the corners."""

from dataclasses import replace
from typing import cast

from companion.rules.igloo_igloo.board import Board
from companion.rules.igloo_igloo.events import Defend, Flee, Step
from companion.rules.igloo_igloo.pieces import BEAR, without_one
from companion.rules.igloo_igloo.position import Danger, Position
from companion.rules.igloo_igloo.squares import CORNERS
from companion.rules.refusals import Illegal

STEPS = 3


def begin_steps(position: Position) -> Position:
    if not _can_step(position.board):
        raise Illegal("no-animal-can-move")
    return replace(position, turn=replace(position.turn, steps=STEPS))


def step(position: Position, move: Step) -> Position:
    board, danger = position.board, None
    animal = board.animal(move.square, move.value)
    if move.to not in board.steps(animal):
        raise Illegal("animal-cannot-go", square=move.to)
    if animal.species == "bear":
        board, danger = board.without_animals_on(move.to), _attack(position, move.to)
    board = replace(board, animals=(*without_one(board.animals, animal), animal._replace(square=move.to)))
    return _go_on(position, board, danger, position.turn.steps - 1)


def defend(position: Position, move: Defend) -> Position:
    board, danger, steps = position.board, cast(Danger, position.turn.danger), position.turn.steps
    if move.harpoon:
        return _go_on(position, board.with_catch(move.player, board.animal(danger.square, BEAR)), None, steps)
    return _go_on(position, board, replace(danger, asked=danger.asked[1:]), steps)


def flee(position: Position, move: Flee) -> Position:
    danger = cast(Danger, position.turn.danger)
    if move.tribe not in danger.fleeing:
        raise Illegal("not-fleeing")
    if move.to not in CORNERS:
        raise Illegal("flee-to-corner")
    board = position.board.with_inuk_moved(move.tribe, danger.square, move.to)
    danger = replace(danger, fleeing=without_one(danger.fleeing, move.tribe))
    return _go_on(position, board, danger, position.turn.steps)


def _attack(position: Position, square: str) -> Danger:
    met = position.board.inuit_on(square)
    clockwise = [(position.turn.seat + 1 + n) % position.players for n in range(position.players)]
    return Danger(
        square,
        asked=tuple(seat for seat in clockwise if seat in met and position.might_play(seat, "harpoon")),
        fleeing=tuple(seat for seat in met if position.board.igloos.get(square) != seat),
    )


def _go_on(position: Position, board: Board, danger: Danger | None, steps: int) -> Position:
    if danger and not (danger.asked or danger.fleeing):
        danger = None
    turn = replace(position.turn, danger=danger, steps=steps if _can_step(board) else 0)
    return replace(position, board=board, turn=turn)


def _can_step(board: Board) -> bool:
    return any(board.steps(animal) for animal in board.animals)
