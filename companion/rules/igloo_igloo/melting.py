"""What happens to the ice: melting, drift and thaw."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from companion.rules.igloo_igloo.board import Board
from companion.rules.igloo_igloo.events import Drift, Melt, Thaw
from companion.rules.igloo_igloo.pieces import BEAR, Animal, Species, without_one
from companion.rules.igloo_igloo.position import Danger, Position
from companion.rules.igloo_igloo.squares import NEIGHBOURS, in_order
from companion.rules.refusals import Illegal


def melt(position: Position, move: Melt) -> Position:
    board, square = position.board, move.square
    if square not in board.meltable:
        raise Illegal("cannot-melt" if board.meltable & board.thawable else "melt-the-ring", square=square)
    if len(move.animals) not in draws(position, move.tile):
        raise Illegal("animals-drawn", count=len(move.animals))
    if move.tile == "pack":
        board = replace(board, pack=board.pack | {square})
    else:
        board = replace(board, ice=board.ice - {square})
    drifting = move.tile == "drift" and any(drifts(board))
    position = replace(position, board=board, turn=replace(position.turn, melted=True, drifting=drifting))
    if move.tile == "kept":
        return position.with_hand(move.player, position.hands[move.player].drawn())
    if move.tile == "bear" and position.in_supply("bear"):
        return bring_out(position, [Animal(square, "bear", BEAR)])
    species: Species = "fox" if move.tile == "pack" else "fish"
    return bring_out(position, [Animal(square, species, value) for value in move.animals])


def draws(position: Position, tile: str) -> list[int]:
    """How many animals' values may come with that tile."""
    if tile == "fish":
        return sorted({min(shown, len(position.in_supply("fish"))) for shown in (2, 3)})
    return [1 if tile == "pack" and position.in_supply("fox") else 0]


def bring_out(position: Position, animals: Iterable[Animal]) -> Position:
    for animal in animals:
        if animal.value not in position.in_supply(animal.species):
            raise Illegal("not-in-supply", value=animal.value)
        position = replace(
            position,
            board=replace(position.board, animals=(*position.board.animals, animal)),
            supply=without_one(position.supply, (animal.species, animal.value)),
        )
    return position


def drifts(board: Board) -> Iterator[tuple[str, str, str | None]]:
    """Each legal push, as its `square`, `to` and `aside`."""
    for square in in_order(board.ice):
        for to in NEIGHBOURS[square]:
            if line := board.line(square, to):
                yield from ((square, to, aside) for aside in board.asides(line[-1]))


def drift(position: Position, move: Drift) -> Position:
    board = position.board
    line = board.line(move.square, move.to)
    if not line:
        raise Illegal("cannot-push")
    if move.aside not in board.asides(line[-1]):
        raise Illegal("no-way-aside", square=line[-1])
    moves = dict(zip(line, (*line[1:], move.aside or line[-1]), strict=True))
    return replace(position, board=board.shifted(moves), turn=replace(position.turn, drifting=False))


def thaw(position: Position, move: Thaw) -> Position:
    board, square = position.board, move.square
    if square not in board.thawable:
        raise Illegal("cannot-thaw", square=square)
    fleeing = board.inuit_on(square)
    return replace(
        position,
        board=replace(board.without_animals_on(square), ice=board.ice - {square}),
        turn=replace(position.turn, danger=Danger(square, (), fleeing) if fleeing else None),
    )
