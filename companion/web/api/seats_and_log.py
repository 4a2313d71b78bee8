"""The private routes of one game: its seats, its log, and what an event would do to it."""

from typing import Annotated

from flask import Blueprint, abort, request
from flask.typing import ResponseReturnValue
from pydantic import Field

from companion.rules.amendments import EventId
from companion.rules.header import COLOURS
from companion.rules.schema import Json, Strict, parse
from companion.table.corrections import log_page, round_page, try_edit
from companion.table.keys import Visitor
from companion.web.access import application, body, game_by_id, require_player, visitor
from companion.words.language import t

blueprint = Blueprint("game", __name__, url_prefix="/_table/games/<game_id>")


class _Seats(Strict):
    seats: Annotated[list[int], Field(max_length=len(COLOURS))]
    from_another: bool = False


class _Seat(Strict):
    seat: int


class _Handover(_Seat):
    phone: int
    agrees: bool


class _Ask(Strict):
    id: EventId
    event: Json


class _Answer(Strict):
    id: EventId
    agrees: bool


@blueprint.route("/seats", methods=["PUT", "DELETE"])
def change_seats(game_id: str) -> ResponseReturnValue:
    game = game_by_id(game_id)
    who = require_player(game.open_to)
    _require_phone(who)
    sent = parse(_Seats, body())
    with game.lock.changing():
        if request.method == "PUT":
            game.seats.take(who, sent.seats, sent.from_another)
        else:
            game.seats.leave(who, sent.seats)
    return {}


@blueprint.post("/seats/request")
def ask_for_seat(game_id: str) -> ResponseReturnValue:
    game = game_by_id(game_id)
    phone, sent = _require_phone(require_player(game.open_to)), parse(_Seat, body())
    with game.lock.changing():
        game.seats.ask_for(phone, sent.seat)
    return {"phone": phone}


@blueprint.post("/seats/answer")
def hand_seat_on(game_id: str) -> ResponseReturnValue:
    game = game_by_id(game_id)
    who, sent = require_player(game.open_to), parse(_Handover, body())
    with game.lock.changing():
        game.seats.answer(who, sent.phone, sent.seat, sent.agrees)
    return {}


@blueprint.get("/log")
def show_log(game_id: str) -> ResponseReturnValue:
    before = request.args.get("before", type=int)
    return {"entries": log_page(application().database, game_by_id(game_id), visitor(), before)}


@blueprint.get("/round")
def show_round(game_id: str) -> ResponseReturnValue:
    return round_page(game_by_id(game_id), visitor(), request.args.get("number", type=int))


@blueprint.post("/preview")
def preview(game_id: str) -> ResponseReturnValue:
    game = game_by_id(game_id)
    who = require_player(game.open_to)
    return game.preview(body(), who)


@blueprint.post("/trial")
def try_out(game_id: str) -> ResponseReturnValue:
    game = game_by_id(game_id)
    who = require_player(game.open_to)
    return try_edit(game, body(), who)


@blueprint.post("/request")
def ask(game_id: str) -> ResponseReturnValue:
    game = game_by_id(game_id)
    who, sent = require_player(game.open_to), parse(_Ask, body())
    with game.lock.changing():
        return {"request": game.consent.ask(sent.id, sent.event, who)}


@blueprint.post("/answer")
def answer(game_id: str) -> ResponseReturnValue:
    game = game_by_id(game_id)
    who, sent = require_player(game.open_to), parse(_Answer, body())
    with game.lock.changing():
        game.consent.answer(sent.id, who, sent.agrees)
    return {}


def _require_phone(who: Visitor) -> int:
    return who.phone or abort(403, t("Open the table's join link on this phone to take a seat."))
