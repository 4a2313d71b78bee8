"""The private routes of one game: its seats, its log, and what an event would do to it."""

from typing import Annotated

from flask import Blueprint, abort, request
from flask.typing import ResponseReturnValue
from pydantic import Field

from companion.rules.header import COLOURS
from companion.rules.schema import Strict, parse
from companion.table.journal import journal
from companion.web.access import application, body, game_by_id, require_player, visitor
from companion.words.language import t

blueprint = Blueprint("game", __name__, url_prefix="/_table/games/<game_id>")


class _Seats(Strict):
    seats: Annotated[list[int], Field(max_length=len(COLOURS))]


@blueprint.route("/seats", methods=["PUT", "DELETE"])
def change_seats(game_id: str) -> ResponseReturnValue:
    game = game_by_id(game_id)
    who = require_player(game.table_id)
    if who.phone is None and who.role != "owner":
        abort(403, t("Open the table's join link on this phone to take a seat."))
    game.change_seats(who, parse(_Seats, body()).seats, taking=request.method == "PUT")
    return {}


@blueprint.get("/log")
def show_log(game_id: str) -> ResponseReturnValue:
    before = request.args.get("before", type=int)
    return {"entries": journal(application().database, game_by_id(game_id), visitor(), before)}


@blueprint.post("/preview")
def preview(game_id: str) -> ResponseReturnValue:
    game = game_by_id(game_id)
    who = require_player(game.table_id)
    return game.preview(body(), who)
