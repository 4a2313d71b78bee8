"""The private routes of the owner's Accuracy tab: the scores, the set, and the kept photos."""

from flask import Blueprint, Response, g, request
from flask.typing import ResponseReturnValue

from companion.igloo_pop.dataset.contents import pack
from companion.rules.schema import Strict, parse
from companion.web.access import application, body, require_owner

blueprint = Blueprint("dataset", __name__, url_prefix="/_owner/tables/<int:table_id>")


class _Keeping(Strict):
    on: bool


@blueprint.before_request
def only_the_owner() -> None:
    require_owner()
    g.table = application().tables.get((request.view_args or {}).pop("table_id"))
    g.dataset = application().at(g.table.id).dataset


@blueprint.post("/scores")
def score() -> ResponseReturnValue:
    with g.table.lock.changing():
        g.dataset.ask_for_scores()
    return {}


@blueprint.get("/set.zip")
def save() -> ResponseReturnValue:
    headers = {"Content-Disposition": 'attachment; filename="igloo-set.zip"'}
    return Response(pack(g.dataset.contents()), mimetype="application/zip", headers=headers)


@blueprint.put("/photos")
def keep_photos() -> ResponseReturnValue:
    with g.table.lock.changing():
        g.dataset.keep_photos(parse(_Keeping, body()).on)
    return {}


@blueprint.delete("/photos")
def delete_photos() -> ResponseReturnValue:
    with g.table.lock.changing():
        g.dataset.delete_photos()
    return {}
