"""The public routes, described in docs/develop/api.md."""

from flask import Blueprint, Response, request
from flask.typing import ResponseReturnValue

from companion.rules.refusals import Illegal
from companion.storage.errors import NotFound
from companion.web.access import body, game_by_id, require_player, venue, visitor
from companion.web.streaming.stream import stream

blueprint = Blueprint("games", __name__, url_prefix="/api/games")


@blueprint.post("")
def start_game() -> ResponseReturnValue:
    table_id = request.args.get("table", type=int) if "table" in request.args else visitor().table_id
    require_player(table_id)
    if "table" in request.args and table_id is None:
        raise NotFound("not-found", thing="table")
    table = None if table_id is None else venue().table(table_id)
    if table and request.args.get("after") not in (None, table.game.id if table.game else ""):
        raise Illegal("stale")
    game = venue().start_game(body(), table)
    return {"id": game.id}, 201, {"Location": f"/api/games/{game.id}"}


@blueprint.post("/<game_id>/events")
def add_event(game_id: str) -> ResponseReturnValue:
    game = game_by_id(game_id)
    who = require_player(game.table_id)
    added = venue().submit(game, body(), who)
    return {"revision": game.log.revision, "added": added}, 201 if added else 200


@blueprint.get("/<game_id>")
def show_game(game_id: str) -> ResponseReturnValue:
    game = game_by_id(game_id)
    return game.view(game.seats.sight(visitor()))


@blueprint.get("/<game_id>/stream")
def stream_game(game_id: str) -> ResponseReturnValue:
    return stream(game_by_id(game_id).channel)


@blueprint.get("/<game_id>/record")
def export_record(game_id: str) -> ResponseReturnValue:
    game = game_by_id(game_id)
    return Response(
        game.record(visitor()),
        content_type="application/jsonl; charset=utf-8",
        headers={"Content-Disposition": f'attachment; filename="{game.log.header.game}-{game.id}.jsonl"'},
    )
