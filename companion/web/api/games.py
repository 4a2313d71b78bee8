"""A game's routes: the public ones of docs/develop/api.md, then the pages' own for its seats and its log."""

import time
from typing import Annotated

from flask import Blueprint, Response, abort, request
from flask.typing import ResponseReturnValue
from pydantic import Field

from companion.rules.amendments import EventId
from companion.rules.header import COLOURS, LAST_DATE
from companion.rules.schema import Json, Strict
from companion.storage.errors import NotFound
from companion.table.corrections import log_page, round_page, try_edit
from companion.web.access import application, body, body_as, game_by_id, players_game, require_player, visitor
from companion.web.streams import stream
from companion.words.language import t

blueprint = Blueprint("games", __name__)

_PRIVATE = "/_table/games/<game_id>"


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


@blueprint.post("/api/games")
def start_game() -> ResponseReturnValue:
    table_id = request.args.get("table", type=int) if "table" in request.args else visitor().table_id
    require_player(table_id)
    if "table" in request.args and table_id is None:
        raise NotFound("not-found", thing="table")
    now = request.args.get("now", 0.0, type=float)
    now = now if 0 < now < LAST_DATE else time.time()
    if table_id is None:
        game = application().games.start(body(), None, now=now)
    else:
        at, header = application().at(table_id), body()
        with at.table.lock.changing():
            game = application().games.start(header, at.table, request.args.get("after"), now)
            at.hall.note_start(game.id, now)
    return {"id": game.id}, 201, {"Location": f"/api/games/{game.id}"}


@blueprint.post("/api/games/<game_id>/events")
def add_event(game_id: str) -> ResponseReturnValue:
    game, event = players_game(game_id), body()
    revision, added, same_as = game.submit(event, visitor())
    is_told = same_as and ("since" in event or "nth" in event)
    more = {"same_as": same_as, "by_another": not game.log.has_seen(event)} if is_told else {}
    return {"revision": revision, "added": added, **more}, 201 if added else 200


@blueprint.get("/api/games/<game_id>")
def show_game(game_id: str) -> ResponseReturnValue:
    return game_by_id(game_id).channel.view_for(visitor())


@blueprint.get("/api/games/<game_id>/stream")
def stream_game(game_id: str) -> ResponseReturnValue:
    return stream(game_by_id(game_id).channel)


@blueprint.get("/api/games/<game_id>/record")
def export_record(game_id: str) -> ResponseReturnValue:
    game = game_by_id(game_id)
    return Response(
        application().history.records.of(game.id, game.events_for(visitor())),
        content_type="application/jsonl; charset=utf-8",
        headers={"Content-Disposition": f'attachment; filename="{game.log.header.game}-{game.id}.jsonl"'},
    )


@blueprint.route(f"{_PRIVATE}/seats", methods=["PUT", "DELETE"])
def change_seats(game_id: str) -> ResponseReturnValue:
    game, _ = players_game(game_id), _require_phone()
    sent = body_as(_Seats)
    with game.lock.changing():
        if request.method == "PUT":
            game.seats.take(visitor(), sent.seats, sent.from_another)
        else:
            game.seats.leave(visitor(), sent.seats)
    return {}


@blueprint.post(f"{_PRIVATE}/seats/request")
def ask_for_seat(game_id: str) -> ResponseReturnValue:
    game, phone = players_game(game_id), _require_phone()
    with game.lock.changing():
        game.seats.ask_for(phone, body_as(_Seat).seat)
    return {"phone": phone}


@blueprint.post(f"{_PRIVATE}/seats/answer")
def hand_seat_on(game_id: str) -> ResponseReturnValue:
    game, sent = players_game(game_id), body_as(_Handover)
    with game.lock.changing():
        game.seats.answer(visitor(), sent.phone, sent.seat, sent.agrees)
    return {}


@blueprint.get(f"{_PRIVATE}/log")
def show_log(game_id: str) -> ResponseReturnValue:
    before = request.args.get("before", type=int)
    return {"entries": log_page(application().database, game_by_id(game_id), visitor(), before)}


@blueprint.get(f"{_PRIVATE}/round")
def show_round(game_id: str) -> ResponseReturnValue:
    return round_page(game_by_id(game_id), visitor(), request.args.get("number", type=int))


@blueprint.post(f"{_PRIVATE}/preview")
def preview(game_id: str) -> ResponseReturnValue:
    return players_game(game_id).preview(body(), visitor())


@blueprint.post(f"{_PRIVATE}/trial")
def preview_edit(game_id: str) -> ResponseReturnValue:
    return try_edit(players_game(game_id), body(), visitor())


@blueprint.post(f"{_PRIVATE}/request")
def ask_for_consent(game_id: str) -> ResponseReturnValue:
    game, sent = players_game(game_id), body_as(_Ask)
    with game.lock.changing():
        return {"request": game.consent.ask(sent.id, sent.event, visitor())}


@blueprint.post(f"{_PRIVATE}/answer")
def give_consent(game_id: str) -> ResponseReturnValue:
    game, sent = players_game(game_id), body_as(_Answer)
    with game.lock.changing():
        game.consent.answer(sent.id, visitor(), sent.agrees)
    return {}


def _require_phone() -> int:
    return visitor().phone or abort(403, t("Open the table's join link on this phone to take a seat."))
