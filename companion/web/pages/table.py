"""The pages. Each is a thin shell that its script fills from a stream."""

from typing import Any

from flask import Blueprint, Response, abort, make_response, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from companion.rules.header import COLOURS, MAX_NAME
from companion.rules.registry import GAMES
from companion.table.keys import Visitor
from companion.web.access import (
    admit,
    application,
    has_buttons,
    holder_of,
    is_turned_out,
    phone,
    require_player,
    visitor,
)
from companion.web.addresses import join_link, other_join_links
from companion.words import title

blueprint = Blueprint("pages", __name__)
blueprint.add_app_template_global(other_join_links)


@blueprint.context_processor
def for_templates() -> dict[str, object]:
    return {"is_turned_out": is_turned_out}


@blueprint.get("/")
def home() -> ResponseReturnValue:
    if (table_id := phone().table_id) is not None:
        return redirect(url_for(".table", table_id=table_id))
    return _front_door("pages.table")


@blueprint.get("/join")
@blueprint.get("/join/<code>")
def join(code: str = "") -> ResponseReturnValue:
    code = code or request.args.get("code", "")
    invited = holder_of(code) if code else Visitor()
    page = "pages.tv" if "tv" in request.args else "pages.table"
    if invited.role != "code" or invited.table_id is None:
        return _front_door(page, wrong_code=code[:20]), 404 if code else 200
    response = make_response(redirect(url_for(page, table_id=invited.table_id)))
    admit(response, invited.table_id)
    return response


@blueprint.get("/tables/<int:table_id>")
def table(table_id: int) -> ResponseReturnValue:
    return _at_table("play.html", table_id)


@blueprint.get("/tables/<int:table_id>/tv")
def tv(table_id: int) -> ResponseReturnValue:
    return _at_table("tv.html", table_id, public="")


@blueprint.get("/tables/<int:table_id>/previous")
def previous_game(table_id: int) -> ResponseReturnValue:
    """For a slip noticed too late, or a game that a new one replaced by mistake."""
    require_player(table_id)
    current = application().tables.get(table_id).game
    if (game_id := current and application().games.before(current)) is None:
        abort(404)
    return redirect(url_for(".game", game_id=game_id))


@blueprint.get("/games/<game_id>")
def game(game_id: str) -> ResponseReturnValue:
    shown = application().games.get(game_id)
    page = {"stream": url_for("games.stream_game", game_id=game_id), "table": None, **_rights(shown.open_to)}
    return _with_a_phone(render_template("play.html", page=page), shown.table_id)


def _at_table(template: str, table_id: int, **stream: Any) -> Response:
    shown = application().tables.get(table_id)
    page = {
        "stream": url_for("table.stream_table", table_id=table_id, **stream),
        "table": table_id,
        "renewals": shown.renewals,
        **_rights(table_id),
        "games": [{"name": name, "title": title(name)} for name in GAMES],
        "colours": COLOURS,
    }
    link = page["playing"] and join_link(shown)
    return _with_a_phone(render_template(template, page=page, table=shown, link=link), table_id)


def _rights(table_id: int | None) -> dict[str, Any]:
    who = visitor()
    return {"playing": who.plays_at(table_id), "owner": who.role == "owner", "max_name": MAX_NAME}


def _with_a_phone(page: str, table_id: int | None) -> Response:
    """The owner needs no join code to play, but must be known as a phone to hold a seat."""
    response = make_response(page)
    if visitor() == Visitor("owner"):
        tables = [table.id for table in application().tables.all()]
        admit(response, table_id if table_id in tables else tables[0])
    return response


def _front_door(leads_to: str, wrong_code: str = "") -> str:
    tables, is_new_box = application().tables.all(), has_buttons() and not application().keys.has_owner
    return render_template(
        "home.html", tables=tables, is_new_box=is_new_box, leads_to=leads_to, wrong_code=wrong_code
    )
