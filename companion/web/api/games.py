"""The public routes, described in docs/develop/api.md."""

import time

from flask import Blueprint, Response, request
from flask.typing import ResponseReturnValue

from companion.rules.header import LAST_DATE
from companion.storage.errors import NotFound
from companion.web.access import application, body, game_by_id, require_player, visitor
from companion.web.streams import stream

blueprint = Blueprint("games", __name__, url_prefix="/api/games")


@blueprint.post("")
def start_game() -> ResponseReturnValue:
    table_id = request.args.get("table", type=int) if "table" in request.args else visitor().table_id
    require_player(table_id)
    if "table" in request.args and table_id is None:
        raise NotFound("not-found", thing="table")
    now = _senders_time()
    if table_id is None:
        game = application().games.start(body(), None, now=now)
    else:
        table, header = application().tables.get(table_id), body()
        with table.lock.changing():
            game = application().games.start(header, table, request.args.get("after"), now)
            application().at(table_id).hall.note_start(game.id, now)
    return {"id": game.id}, 201, {"Location": f"/api/games/{game.id}"}


@blueprint.post("/<game_id>/events")
def add_event(game_id: str) -> ResponseReturnValue:
    game = game_by_id(game_id)
    who = require_player(game.open_to)
    revision, added, same_as = game.submit(event := body(), who)
    more = {"same_as": same_as} if same_as and ("since" in event or "nth" in event) else {}
    return {"revision": revision, "added": added, **more}, 201 if added else 200


@blueprint.get("/<game_id>")
def show_game(game_id: str) -> ResponseReturnValue:
    return game_by_id(game_id).channel.view_for(visitor())


@blueprint.get("/<game_id>/stream")
def stream_game(game_id: str) -> ResponseReturnValue:
    return stream(game_by_id(game_id).channel)


@blueprint.get("/<game_id>/record")
def export_record(game_id: str) -> ResponseReturnValue:
    game = game_by_id(game_id)
    return Response(
        application().history.records.of(game.id, game.events_for(visitor())),
        content_type="application/jsonl; charset=utf-8",
        headers={"Content-Disposition": f'attachment; filename="{game.log.header.game}-{game.id}.jsonl"'},
    )


def _senders_time() -> float:
    now = request.args.get("now", 0.0, type=float)
    return now if 0 < now < LAST_DATE else time.time()
