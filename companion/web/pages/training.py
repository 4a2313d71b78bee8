"""Ear training: its page, and the private routes behind it."""

from typing import Annotated, Literal, cast

from flask import Blueprint, Response, current_app, g, render_template, request, url_for
from flask.typing import ResponseReturnValue
from pydantic import Field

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
from companion.igloo_pop.training.trainer import NoSuchTurn, NotNow, Played, Trainer
from companion.rules.header import MAX_NAME
from companion.rules.schema import Strict, parse, parse_event
from companion.station.loan import user_of
from companion.web.access import (
    body,
    players_table,
    require_owner,
    visitor,
)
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


_ORDERS: dict[str, type[_Begin | _Answer | _Stop]] = {
    "shake": _Begin,
    "play": _Begin,
    "guess": _Answer,
    "truth": _Answer,
    "stop": _Stop,
}


@blueprint.before_request
def only_players() -> None:
    g.at = players_table((request.view_args or {}).pop("table_id"))


@blueprint.errorhandler(NotNow)
def not_now(error: NotNow) -> ResponseReturnValue:
    code, status = ("not-found", 404) if isinstance(error, NoSuchTurn) else ("not-now", 409)
    return {"error": str(error), "code": code}, status


@blueprint.get("/tables/<int:table_id>/training")
def page() -> ResponseReturnValue:
    facts = {
        "base": url_for(".direct", table_id=g.at.table.id),
        "table": g.at.table.id,
        "user": user_of(visitor()),
        "names": _trainer().logbook.names(),
        "max_name": MAX_NAME,
        "match_length": MATCH_LENGTH,
        "most_stars": MOST_STARS,
        "owner": visitor().role == "owner",
    }
    return render_template("training.html", page=facts, table=g.at.table)


@blueprint.get(f"{_BASE}/stream")
def stream_training() -> ResponseReturnValue:
    return stream(_trainer().channel)


@blueprint.post(_BASE)
def direct() -> ResponseReturnValue:
    trainer, order = _trainer(), parse_event(_ORDERS, body())
    played = None
    if isinstance(order, _Begin) and order.type == "play" and not trainer.knows(order.id):
        played = _rattle(order.name)  # This is slow, so it comes before the lock.
    with g.at.table.lock.changing():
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
        return {} if order.type == "stop" else trainer.look(order.id)


@blueprint.get(f"{_BASE}/goes/<turn_id>")
def look(turn_id: str) -> ResponseReturnValue:
    """Adds the picture of the shake, which is too slow to make for a stream."""
    with g.at.table.lock.reading():
        view, turn = _trainer().look(turn_id), _trainer().turns.get(turn_id)
        heard = turn and turn.heard
    if heard:
        from companion.sensing.shake.picture import picture

        return {**view, "picture": picture(heard.shake.recording)}
    return {**view, "picture": turn and turn.played and turn.played.picture}


@blueprint.get(f"{_BASE}/goes/<turn_id>/sound")
def sound(turn_id: str) -> ResponseReturnValue:
    turn = _trainer().turns.get(turn_id)
    if turn is None or turn.played is None:
        raise NoSuchTurn
    # Safari plays nothing from a server that ignores ranges.
    wav = turn.played.wav
    return Response(wav, mimetype="audio/wav").make_conditional(request, True, len(wav))


@blueprint.get(f"{_BASE}/record")
def record() -> ResponseReturnValue:
    name = _named()
    return {"name": _trainer().logbook.players.spelling(name), **progress(*_past_of(name))}


@blueprint.delete(f"{_BASE}/record")
def forget() -> ResponseReturnValue:
    require_owner()
    _trainer().logbook.forget(_named())
    return {}


def _trainer() -> Trainer:
    return cast(Trainer, g.at.trainer)


def _named() -> str:
    return parse(_Player, {"name": request.args.get("name", "")}).name


def _past_of(name: str) -> tuple[list[Attempt], WeakCounts]:
    attempts = _trainer().logbook.of(name)
    return attempts, g.at.last_games.weak(name, attempts)


def _rattle(name: str) -> Played:
    from companion.igloo_pop.training.rattles import rattle

    count = next_count(*_past_of(name))
    # The demo's takes are simulated too, and must not pass for recordings.
    recorded = None if current_app.config.get("SIMULATED") else recorded_sound(_trainer().calibration, count)
    return rattle(count, recorded)
