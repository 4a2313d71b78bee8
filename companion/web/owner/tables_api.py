"""The private routes of the owner's list of tables: each one's state, name, code and station keys."""

from typing import Annotated

from flask import Blueprint, abort, request
from flask.typing import ResponseReturnValue
from pydantic import Field

from companion.rules.header import MAX_NAME
from companion.rules.schema import Json, Strict, parse
from companion.station.reports import ShortText
from companion.table.table import Table
from companion.views import Viewpoint
from companion.web.access import application, body, require_owner
from companion.words import title
from companion.words.language import t

blueprint = Blueprint("tables_api", __name__, url_prefix="/_owner/tables")


class _Name(Strict):
    name: Annotated[str, Field(max_length=MAX_NAME)]


class _Renewal(Strict):
    keep_game: bool = False


class _NewKey(Strict):
    id: ShortText | None = None


@blueprint.before_request
def only_the_owner() -> None:
    require_owner()


@blueprint.get("")
def overview() -> ResponseReturnValue:
    """The page asks again and again: a browser allows too few streams for one a table."""
    return {
        "tables": list(map(_status, application().tables.all())),
        "warnings": application().alerts.sentences(),
        "has_news": application().alerts.has_news,
    }


@blueprint.post("")
def add() -> ResponseReturnValue:
    return {"id": application().tables.add(parse(_Name, body()).name).id}, 201


@blueprint.put("/<int:table_id>")
def rename(table_id: int) -> ResponseReturnValue:
    application().tables.rename(application().tables.get(table_id), parse(_Name, body()).name)
    return {}


@blueprint.delete("/<int:table_id>")
def remove(table_id: int) -> ResponseReturnValue:
    application().tables.remove(application().tables.get(table_id))
    return {}


@blueprint.post("/<int:table_id>/code")
def renew_code(table_id: int) -> ResponseReturnValue:
    application().tables.renew_code(
        application().tables.get(table_id), parse(_Renewal, _body_if_any()).keep_game
    )
    return {}


@blueprint.post("/<int:table_id>/stations")
def add_station(table_id: int) -> ResponseReturnValue:
    table = application().tables.get(table_id)
    return {"key": application().keys.add_station(table.id, parse(_NewKey, _body_if_any()).id)}, 201


@blueprint.delete("/<int:table_id>/stations/<int:station_id>")
def remove_station(table_id: int, station_id: int) -> ResponseReturnValue:
    if station_id == application().keys.own_station:
        abort(409, t("That is the key of the station on the server's own machine."))
    application().keys.remove_station(application().tables.get(table_id).id, station_id)
    return {}


def _body_if_any() -> Json:
    return body() if request.get_data() else {}


def _status(table: Table) -> Json:
    """It shows what a spectator sees, since the owner may be playing."""
    with table.lock.reading():
        status: Json = {
            **table.summary()["table"],
            "station": application().at(table.id).station.presence.view(),
            "game": None,
            "asked": None,
        }
        if table.game:
            header, state = table.game.log.header, table.game.log.state
            standing = state.seen_by(()).standing()
            best = max(standing.scores)
            ahead = [
                seat for seat, score in enumerate(standing.scores) if score == best > min(standing.scores)
            ]
            status["game"] = {
                "title": title(header.game),
                "round": state.round,
                "finished": standing.finished,
                "leaders": [header.names[seat] for seat in standing.winners or ahead],
            }
            view = table.game.channel.view(Viewpoint())
            if view["asking"] or (view["request"] and not view["request"]["refusal"]):
                status["asked"] = {key: view[key] for key in ("id", "players", "mine", "asking", "request")}
        return status
