"""What the page that edits a round needs: the round's moves, and what an edit would do."""

from companion.rules.log import Log
from companion.rules.moves import Broken, Move
from companion.rules.schema import Json
from companion.table.keys import Visitor
from companion.table.live_game import LiveGame
from companion.views import Viewpoint, says_move, state_view
from companion.words import explain


def round_page(game: LiveGame, reader: Visitor, number: int | None) -> Json:
    """By default the last round that has a move. `end` is the first move after the round."""
    log, viewpoint = game.snapshot_for(reader)
    rounds = [move.before.round for move in log.moves]
    shown = number or max(rounds, default=1)
    return {
        "round": shown,
        "rounds": max([*rounds, 1 if log.state.standing().finished else log.state.round]),
        "moves": [
            {**_shown(log, move, viewpoint), "says": says_move(log, move, viewpoint)}
            for move in log.moves
            if move.before.round == shown
        ],
        "end": next((move.revision for move in log.moves if move.before.round > shown), None),
    }


def try_edit(game: LiveGame, edit: Json, sender: Visitor) -> Json:
    """The game `after` it and the seats `to_ask` first, or else the first move that it leaves `broken`."""
    with game.lock.reading():
        log, viewpoint = game.log, game.seats.viewpoint(sender)
        try:
            step = game.check(edit, sender)
        except Broken as broken:
            if game.seats.would_show(broken.move.before, sender):
                raise
            return {"broken": _broken(log, broken, viewpoint)}
        is_hidden = game.seats.would_show(step.after, sender)
        return {
            "revision": log.revision,
            "after": None if is_hidden else state_view(log, step.after, viewpoint),
            "to_ask": sorted(game.seats.to_ask(step, sender)),
        }


def _broken(log: Log, broken: Broken, viewpoint: Viewpoint) -> Json:
    move = broken.move
    stored = log.move(move.revision)  # the new version may make no sense, so it cannot be put into words
    return {
        **_shown(log, move, viewpoint),
        "says": stored and says_move(log, stored, viewpoint),
        "round": (stored or move).before.round,
        "code": broken.cause.code,
        "why": explain(broken.cause, log.header.names),
        "met": state_view(log, move.before, viewpoint),
        "onwards": [later.revision for later in log.moves if later.slot.place >= move.slot.place],
    }


def _shown(log: Log, move: Move, viewpoint: Viewpoint) -> Json:
    is_secret = viewpoint.hides(log.state.secret_of(move.event))
    return {"move": move.revision, "event": None if is_secret else move.event.model_dump(exclude_unset=True)}
