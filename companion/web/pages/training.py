"""Ear training: its page, and the private routes behind it."""

import importlib
from typing import Annotated, Literal

from flask import Blueprint, Response, current_app, make_response, render_template, request, url_for
from flask.typing import ResponseReturnValue
from pydantic import Field

from companion.application import EquippedTable
from companion.igloo_pop.observations import Count
from companion.igloo_pop.training.logbook import Attempt
from companion.igloo_pop.training.progress import (
    MATCH_LENGTH,
    MOST_STARS,
    WeakCounts,
    next_count,
    progress,
    recorded_sound,
)
from companion.igloo_pop.training.trainer import NoSuchTurn, NotNow, Played
from companion.rules.header import MAX_NAME
from companion.rules.schema import Strict, parse
from companion.station.loan import user_of
from companion.web.access import application, body_by_type, players_table, require_owner, visitor
from companion.web.streams import stream

blueprint = Blueprint("training", __name__)

_BASE = "/_table/<int:table_id>/training"
_Name = Annotated[str, Field(max_length=MAX_NAME, pattern=r"^\P{Cc}*[^\p{Cc}\s]\P{Cc}*$")]


class _Player(Strict):
    name: _Name


class _Order(Strict):
    id: Annotated[str, Field(pattern="^[0-9a-f]{8,32}$")]  # it goes into the name of a file


class _Begin(_Order):
    type: Literal["shake", "play"]
    name: _Name


class _Answer(_Order):
    type: Literal["guess", "truth"]
    count: Count


class _Stop(_Order):
    type: Literal["stop"]


@blueprint.errorhandler(NotNow)
def not_now(error: NotNow) -> ResponseReturnValue:
    code, status = ("not-found", 404) if isinstance(error, NoSuchTurn) else ("not-now", 409)
    return {"error": str(error), "code": code}, status


@blueprint.get("/tables/<int:table_id>/training")
def page(table_id: int) -> ResponseReturnValue:
    at = players_table(table_id)
    facts = {
        "base": url_for(".direct", table_id=table_id),
        "table": table_id,
        "user": user_of(visitor()),
        "names": at.trainer.logbook.names(),
        "max_name": MAX_NAME,
        "match_length": MATCH_LENGTH,
        "most_stars": MOST_STARS,
        "owner": visitor().role == "owner",
    }
    response = make_response(render_template("training.html", page=facts, table=at.table))
    # SciPy takes a second to import, so that is done while the player reads the page, not at the first tap.
    response.call_on_close(lambda: importlib.import_module("companion.igloo_pop.training.rattles"))
    return response


@blueprint.get(f"{_BASE}/stream")
def stream_training(table_id: int) -> ResponseReturnValue:
    return stream(players_table(table_id).trainer.channel)


@blueprint.post(_BASE)
def direct(table_id: int) -> ResponseReturnValue:
    """Begins a turn, takes its guess or its true count, or stops it."""
    at, order = players_table(table_id), body_by_type(_Begin, _Answer, _Stop)
    trainer, played = at.trainer, None
    if isinstance(order, _Begin) and order.type == "play" and not trainer.knows(order.id):
        played = _rattle(at, order.name)  # This is slow, so it comes before the lock.
    with at.table.lock.changing():
        match order:
            case _Begin(type="shake"):
                trainer.begin_at_cradle(order.id, order.name, user_of(visitor()))
            case _Begin() if played:
                trainer.begin_played(order.id, order.name, played)
            case _Answer(type="guess"):
                trainer.guess(order.id, order.count)
            case _Answer():
                trainer.tell_truth(order.id, order.count)
            case _Stop():
                trainer.stop(order.id, user_of(visitor()))
                return {}
        return trainer.look(order.id)


@blueprint.get(f"{_BASE}/goes/<turn_id>")
def show_turn(table_id: int, turn_id: str) -> ResponseReturnValue:
    """Adds the picture of the shake, which is too slow to make for a stream."""
    at = players_table(table_id)
    with at.table.lock.reading():
        view, turn = at.trainer.look(turn_id), at.trainer.turns.get(turn_id)
        heard = turn and turn.heard
    if heard:
        from companion.sensing.shake.picture import picture

        return {**view, "picture": picture(heard.shake.recording)}
    return {**view, "picture": turn and turn.played and turn.played.picture}


@blueprint.get(f"{_BASE}/goes/<turn_id>/sound")
def sound(table_id: int, turn_id: str) -> ResponseReturnValue:
    turn = players_table(table_id).trainer.turns.get(turn_id)
    if turn is None or turn.played is None:
        raise NoSuchTurn
    # Safari plays nothing from a server that ignores ranges.
    wav = turn.played.wav
    return Response(wav, mimetype="audio/wav").make_conditional(request, True, len(wav))


@blueprint.get(f"{_BASE}/record")
def record(table_id: int) -> ResponseReturnValue:
    at, name = players_table(table_id), _named()
    return {"name": at.trainer.logbook.players.spelling(name), **progress(*_past_of(at, name))}


@blueprint.delete(f"{_BASE}/record")
def forget(table_id: int) -> ResponseReturnValue:
    require_owner()
    application().at(table_id).trainer.logbook.forget(_named())
    return {}


def _named() -> str:
    return parse(_Player, {"name": request.args.get("name", "")}).name


def _past_of(at: EquippedTable, name: str) -> tuple[list[Attempt], WeakCounts]:
    attempts = at.trainer.logbook.of(name)
    return attempts, at.last_games.weak(name, attempts)


def _rattle(at: EquippedTable, name: str) -> Played:
    from companion.igloo_pop.training.rattles import rattle

    count = next_count(*_past_of(at, name))
    # The demo's takes are simulated too, and must not pass for recordings.
    is_demo = current_app.config.get("SIMULATED")
    return rattle(count, None if is_demo else recorded_sound(at.trainer.calibration, count))
