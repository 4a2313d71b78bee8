"""The order of play: who may do what, and when."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from companion.rules.game import check_seat
from companion.rules.igloo_igloo import actions, animals, events, melting
from companion.rules.igloo_igloo.pieces import Animal, inuit_each
from companion.rules.igloo_igloo.position import Position, Stage, Turn
from companion.rules.igloo_igloo.squares import CENTRE, RING
from companion.rules.igloo_igloo.tally import tallied
from companion.rules.refusals import Illegal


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
    return replace(melting.bring_out(position, fish), phase="place", turn=Turn(move.first))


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
    events.Melt: (melting.melt, ("melt",)),
    events.Drift: (melting.drift, ("drift",)),
    events.Thaw: (melting.thaw, ("melt", "act")),
    events.AnimalMove: (lambda position, _: animals.begin_steps(position), ("melt", "act")),
    events.Step: (animals.step, ("step",)),
    events.Defend: (animals.defend, ("defend",)),
    events.Flee: (animals.flee, ("flee",)),
    events.Endurance: (actions.endure, ("act",)),
    events.Travel: (actions.travel, ("act",)),
    events.Hunt: (actions.hunt, ("act",)),
    events.Build: (actions.build, ("act",)),
    events.EndTurn: (_end_turn, ("act",)),
}
