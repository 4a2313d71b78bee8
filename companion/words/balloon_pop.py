"""Balloon Pop in words."""

from collections.abc import Iterator, Sequence
from typing import cast

from companion.rules.balloon_pop.events import Bid, Place, Pop
from companion.rules.balloon_pop.state import BalloonPop
from companion.rules.log import Log
from companion.words.language import sentence, t, tn, together

REFUSALS = {
    "no-such-balloon-card": sentence("There is no card {number}: they go from 1 to 10."),
    "card-played-already": sentence("{player} has already played card {number}."),
    "bid-twice": sentence("{player} has already chosen card {number} for this round."),
    "bid-cannot-fit": sentence("{player} has no room left for the balloons of card {number}."),
    "other-than-bid": sentence("{player} chose card {number}, and must use it."),
    "only-horizontal": sentence("With card {number} the balloons lie side by side."),
    "only-vertical": sentence("With card {number} the balloons go one above the other."),
    "drops-no-balloon": sentence("With card {number} all four balloons must be placed."),
    "group-does-not-fit": sentence("The balloons do not fit there."),
    "placed-already": sentence("{player} has already placed balloons in this round."),
    "series-left": sentence("{player} still has a series to pop."),
    "no-colour-series": sentence("There are not four balloons of that colour touching there."),
    "no-symbol-series": sentence("There are not two balloons with a star touching there."),
}

_COLOURS = {"r": "red", "g": "green", "b": "blue", "y": "yellow", "w": "white"}


def describe(move: Bid | Place | Pop, before: BalloonPop, names: Sequence[str]) -> str:
    name = names[move.player]
    if isinstance(move, Bid):
        return t("{name} plays card {number}", name=name, number=move.card)
    if isinstance(move, Place):
        first, size = move.column + 1, len(move.balloons)
        if move.direction == "vertical":
            return t("{name}: {size} balloons in column {first}", name=name, size=size, first=first)
        return t(
            "{name}: balloons in columns {first} to {last}", name=name, first=first, last=move.column + size
        )
    size, points = _popped(move, before)
    return tn(
        "{name} pops {size} balloons: {n} point",
        "{name} pops {size} balloons: {n} points",
        points,
        name=name,
        size=size,
    )


def headline(state: BalloonPop, names: Sequence[str]) -> str:
    if state.picking_order is None:
        return t("Round {round}: {name} goes first.", round=state.round, name=names[state.clockwise[0]])
    return t("Pick your balloons: {names}.", names=together([names[seat] for seat in state.picking_order]))


def tell(log: Log) -> Iterator[str]:
    names = log.header.names
    state = cast(BalloonPop, log.state)
    yield f"Balloon Pop{' with bonus points' if state.bonus else ''}: {', '.join(names)}"
    for move in log.moves:
        before, after = cast(BalloonPop, move.before), cast(BalloonPop, move.after)
        if before.untouched:
            yield f"Round {before.round}: {names[before.clockwise[0]]} is the first player"
        yield f"  {names[move.event.player]} {_tell_move(move.event, before)}."
        if isinstance(move.event, Bid) and after.picking_order is not None:
            yield f"  Picking order: {', '.join(names[seat] for seat in after.picking_order)}"
        if after.round > before.round:
            yield f"  {_scores(after, names)}"
    if state.finished:
        yield from _tell_end(state, names)
    else:
        yield f"Not finished. {_scores(state, names)}"


def _popped(pop: Pop, before: BalloonPop) -> tuple[int, int]:
    """How many balloons, and for how many points."""
    change = before.seats[pop.player].pop(pop, 0, before.bonus).change
    assert change is not None
    assert change.popped is not None
    return len(change.popped.cells), change.points


def _tell_move(move: Bid | Place | Pop, before: BalloonPop) -> str:
    if isinstance(move, Bid):
        return f"bids {move.card}"
    if isinstance(move, Place):
        group = ", ".join(_COLOURS[letter.lower()] + "*" * letter.isupper() for letter in move.balloons)
        where = "in" if move.direction == "vertical" else "across from"
        return f"places {group} {where} column {move.column + 1} with card {move.card}"
    size, points = _popped(move, before)
    return f"pops a {_COLOURS.get(move.series, 'symbol')} series of {size} (+{points})"


def _tell_end(state: BalloonPop, names: Sequence[str]) -> Iterator[str]:
    yield "The game ends."
    for name, seat in zip(names, state.seats, strict=True):
        board = seat.board
        yield (
            f"  {name}: empty columns {board.empty_columns}, empty top rows {board.empty_top_rows} "
            f"(+{board.end_bonus}); balloons left {board.balloons}"
        )
    yield f"  {_scores(state, names)}"
    how = {"points": "wins", "balloons": "wins the tie with fewer balloons", "shared": "share the win"}
    yield f"{' and '.join(names[seat] for seat in state.standing().winners)} {how[state.decided_by]}."


def _scores(state: BalloonPop, names: Sequence[str]) -> str:
    return "Scores: " + ", ".join(f"{name} {score}" for name, score in zip(names, state.scores, strict=True))
