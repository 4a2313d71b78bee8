"""Part 2 of a turn: what action points buy."""

from dataclasses import replace

from companion.rules.igloo_igloo.board import Board
from companion.rules.igloo_igloo.events import Build, Endurance, Hunt, Travel
from companion.rules.igloo_igloo.pieces import BEAR, IGLOOS_EACH
from companion.rules.igloo_igloo.position import Position
from companion.rules.igloo_igloo.squares import NEIGHBOURS
from companion.rules.refusals import Illegal

COSTS = {"walk": 1, "kayak": 3, "build": 3}


def cost(move: Travel | Hunt | Build) -> int:
    if isinstance(move, Hunt):
        return 0 if move.harpoon else move.value
    return COSTS[move.type]


def travel(position: Position, move: Travel) -> Position:
    board, seat = position.board, move.player
    _check_inuk(board, seat, move.square)
    if move.type == "walk" and not (move.to in board.ice and move.to in NEIGHBOURS[move.square]):
        raise Illegal("cannot-walk", square=move.to)
    if move.type == "kayak" and move.to not in board.landings(move.square):
        raise Illegal("cannot-kayak", square=move.to)
    if position.expert and board.igloos.get(move.to, seat) != seat:
        raise Illegal("opposing-igloo", square=move.to)
    if move.harpoon:
        board = board.with_catch(seat, board.animal(move.to, BEAR))
    elif move.to in board.bears:
        raise Illegal("bear-needs-harpoon")
    return _pay(position, board.with_inuk_moved(seat, move.square, move.to), cost(move))


def hunt(position: Position, move: Hunt) -> Position:
    board = position.board
    animal = board.animal(move.square, move.value)
    # Nobody stands on water, which is what keeps a swimming bear safe.
    reach = NEIGHBOURS[move.square] if animal.species == "fish" else (move.square,)
    if not any(square in reach for square in board.tribes[move.player].inuit):
        raise Illegal("out-of-reach")
    if animal.species == "bear" and not move.harpoon:
        raise Illegal("bear-needs-harpoon")
    return _pay(position, board.with_catch(move.player, animal), cost(move))


def build(position: Position, move: Build) -> Position:
    board, seat, square = position.board, move.player, move.square
    tribe = board.tribes[seat]
    _check_inuk(board, seat, square)
    if square not in board.ice:
        raise Illegal("igloo-off-ice", square=square)
    if square in board.igloos:
        raise Illegal("two-igloos", square=square)
    if set(board.inuit_on(square)) != {seat}:
        raise Illegal("opposing-inuit", square=square)
    if len(tribe.igloos) == IGLOOS_EACH:
        raise Illegal("too-many-igloos", player=seat, limit=IGLOOS_EACH)
    return _pay(position, board.with_tribe(seat, replace(tribe, igloos=(*tribe.igloos, square))), cost(move))


def endure(position: Position, move: Endurance) -> Position:
    return _pay(position, position.board, -move.points)


def _check_inuk(board: Board, seat: int, square: str) -> None:
    if square not in board.tribes[seat].inuit:
        raise Illegal("no-inuk-there", player=seat, square=square)


def _pay(position: Position, board: Board, points: int) -> Position:
    turn = position.turn
    if points > turn.points:
        raise Illegal("too-few-action-points", cost=points, left=turn.points)
    # Marks melting as done, or stepping off a tile could reopen a skipped part 1.
    return replace(position, board=board, turn=replace(turn, melted=True, points=turn.points - points))
