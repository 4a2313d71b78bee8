"""What each move does, and who may make it when: melting, the animal move, and the actions."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any, cast

from companion.rules.game import check_seat
from companion.rules.igloo_igloo import events
from companion.rules.igloo_igloo.board import (
    BEAR,
    CENTRE,
    CORNERS,
    IGLOOS_EACH,
    NEIGHBOURS,
    RING,
    Animal,
    Board,
    Species,
    in_order,
    inuit_each,
    without_one,
)
from companion.rules.igloo_igloo.position import Danger, Position, Stage, Turn
from companion.rules.igloo_igloo.scoring import tallied
from companion.rules.refusals import Illegal


def melt(position: Position, move: events.Melt) -> Position:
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
        return take_from_supply(position, [Animal(square, "bear", BEAR)])
    species: Species = "fox" if move.tile == "pack" else "fish"
    return take_from_supply(position, [Animal(square, species, value) for value in move.animals])


def draws(position: Position, tile: str) -> list[int]:
    """How many animals' values may come with that tile."""
    if tile == "fish":
        return sorted({min(shown, len(position.in_supply("fish"))) for shown in (2, 3)})
    return [1 if tile == "pack" and position.in_supply("fox") else 0]


def take_from_supply(position: Position, animals: Iterable[Animal]) -> Position:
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


def drift(position: Position, move: events.Drift) -> Position:
    board = position.board
    line = board.line(move.square, move.to)
    if not line:
        raise Illegal("cannot-push")
    if move.aside not in board.asides(line[-1]):
        raise Illegal("no-way-aside", square=line[-1])
    moves = dict(zip(line, (*line[1:], move.aside or line[-1]), strict=True))
    return replace(position, board=board.shifted(moves), turn=replace(position.turn, drifting=False))


def thaw(position: Position, move: events.Thaw) -> Position:
    board, square = position.board, move.square
    if square not in board.thawable:
        raise Illegal("cannot-thaw", square=square)
    fleeing = board.inuit_on(square)
    return replace(
        position,
        board=replace(board.without_animals_on(square), ice=board.ice - {square}),
        turn=replace(position.turn, danger=Danger(square, (), fleeing) if fleeing else None),
    )


STEPS = 3


def begin_steps(position: Position) -> Position:
    if not _can_step(position.board):
        raise Illegal("no-animal-can-move")
    return replace(position, turn=replace(position.turn, steps=STEPS))


def step(position: Position, move: events.Step) -> Position:
    board, danger = position.board, None
    animal = board.animal(move.square, move.value)
    if move.to not in board.steps(animal):
        raise Illegal("animal-cannot-go", square=move.to)
    if animal.species == "bear":
        board, danger = board.without_animals_on(move.to), _attack(position, move.to)
    board = replace(board, animals=(*without_one(board.animals, animal), animal._replace(square=move.to)))
    return _continue_animal_move(position, board, danger, position.turn.steps - 1)


def defend(position: Position, move: events.Defend) -> Position:
    board, danger, steps = position.board, cast(Danger, position.turn.danger), position.turn.steps
    if move.harpoon:
        return _continue_animal_move(
            position, board.with_catch(move.player, board.animal(danger.square, BEAR)), None, steps
        )
    return _continue_animal_move(position, board, replace(danger, asked=danger.asked[1:]), steps)


def flee(position: Position, move: events.Flee) -> Position:
    danger = cast(Danger, position.turn.danger)
    if move.tribe not in danger.fleeing:
        raise Illegal("not-fleeing")
    if move.to not in CORNERS:
        raise Illegal("flee-to-corner")
    board = position.board.with_inuk_moved(move.tribe, danger.square, move.to)
    danger = replace(danger, fleeing=without_one(danger.fleeing, move.tribe))
    return _continue_animal_move(position, board, danger, position.turn.steps)


def _attack(position: Position, square: str) -> Danger:
    met = position.board.inuit_on(square)
    clockwise = [(position.turn.seat + 1 + n) % position.players for n in range(position.players)]
    return Danger(
        square,
        asked=tuple(seat for seat in clockwise if seat in met and position.might_play(seat, "harpoon")),
        fleeing=tuple(seat for seat in met if position.board.igloos.get(square) != seat),
    )


def _continue_animal_move(position: Position, board: Board, danger: Danger | None, steps: int) -> Position:
    if danger and not (danger.asked or danger.fleeing):
        danger = None
    turn = replace(position.turn, danger=danger, steps=steps if _can_step(board) else 0)
    return replace(position, board=board, turn=turn)


def _can_step(board: Board) -> bool:
    return any(board.steps(animal) for animal in board.animals)


COSTS = {"walk": 1, "kayak": 3, "build": 3}


def cost(move: events.Travel | events.Hunt | events.Build) -> int:
    if isinstance(move, events.Hunt):
        return 0 if move.harpoon else move.value
    return COSTS[move.type]


def travel(position: Position, move: events.Travel) -> Position:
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


def hunt(position: Position, move: events.Hunt) -> Position:
    board = position.board
    animal = board.animal(move.square, move.value)
    # Nobody stands on water, which is what keeps a swimming bear safe.
    reach = NEIGHBOURS[move.square] if animal.species == "fish" else (move.square,)
    if not any(square in reach for square in board.tribes[move.player].inuit):
        raise Illegal("out-of-reach")
    if animal.species == "bear" and not move.harpoon:
        raise Illegal("bear-needs-harpoon")
    return _pay(position, board.with_catch(move.player, animal), cost(move))


def build(position: Position, move: events.Build) -> Position:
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


def endure(position: Position, move: events.Endurance) -> Position:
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


def play(position: Position, move: events.Event) -> Position:
    stage = position.stage
    if stage == "over":
        raise Illegal("game-over")
    if isinstance(move, events.Tally):
        return replace(position, board=tallied(move, position.players), phase="tallied", turn=Turn(0))
    if isinstance(move, events.SetUp):
        return _set_up(position, move)
    check_seat(move.player, position.players)
    if isinstance(move, events.NameTile):
        return position.with_hand(move.player, position.hands[move.player].named(move))
    rule, stages = _RULES[type(move)]
    if stage not in stages:
        raise Illegal(f"waiting-for-{stage}", player=position.actor)
    if move.player != position.actor:
        raise Illegal("other-tribes-move", player=position.actor)
    if kind := events.tile_played(move):
        position = position.after_playing(move.player, kind)
    return rule(position, move)


def _set_up(position: Position, move: events.SetUp) -> Position:
    if position.stage != "start":
        raise Illegal("already-set-up")
    check_seat(move.first, position.players)
    fish = [Animal(square, "fish", value) for square, value in zip(CENTRE, move.fish, strict=True)]
    return replace(take_from_supply(position, fish), phase="place", turn=Turn(move.first))


def _place(position: Position, move: events.Place) -> Position:
    if move.square not in RING:
        raise Illegal("place-on-ring")
    tribe = position.board.tribes[move.player]
    board = position.board.with_tribe(move.player, replace(tribe, inuit=(*tribe.inuit, move.square)))
    placed = all(len(tribe.inuit) == inuit_each(position.players) for tribe in board.tribes)
    return replace(position, board=board, phase="turns" if placed else "place", turn=_next_turn(position))


def _end_turn(position: Position, move: events.EndTurn) -> Position:
    return replace(
        position,
        phase="turns" if position.board.meltable else "melted-out",
        turn=_next_turn(position),
        turns_done=position.turns_done + 1,
    )


def _next_turn(position: Position) -> Turn:
    return Turn((position.turn.seat + 1) % position.players)


_RULES: dict[type[events.Move], tuple[Callable[[Position, Any], Position], tuple[Stage, ...]]] = {
    events.Place: (_place, ("place",)),
    events.Melt: (melt, ("melt",)),
    events.Drift: (drift, ("drift",)),
    events.Thaw: (thaw, ("melt", "act")),
    events.AnimalMove: (lambda position, _: begin_steps(position), ("melt", "act")),
    events.Step: (step, ("step",)),
    events.Defend: (defend, ("defend",)),
    events.Flee: (flee, ("flee",)),
    events.Endurance: (endure, ("act",)),
    events.Travel: (travel, ("act",)),
    events.Hunt: (hunt, ("act",)),
    events.Build: (build, ("act",)),
    events.EndTurn: (_end_turn, ("act",)),
}
