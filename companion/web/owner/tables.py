"""The owner's pages, and the two ways in: the key, or a press on the box."""

import os
from typing import Annotated
from urllib.parse import unquote

import segno.helpers
from flask import Blueprint, Response, abort, current_app, make_response, render_template
from flask.typing import ResponseReturnValue
from pydantic import Field

from companion.rules.header import COLOURS
from companion.rules.schema import Strict, parse
from companion.web.access import OWNER_COOKIE, application, body, has_buttons, remember, visitor
from companion.web.addresses import is_proxied, join_link, name_on_lan, qr_svg
from companion.words.language import t

blueprint = Blueprint("owner_pages", __name__)

_HOTSPOT_ADDRESS = "10.42.0.1"  # NetworkManager's, for a shared connection


class _SignIn(Strict):
    key: str


class _Pair(Strict):
    ticket: Annotated[str, Field(min_length=16, max_length=64)]


@blueprint.post("/_owner/sign-in")
def sign_in() -> ResponseReturnValue:
    """Takes the key, or the owner's link that ends in it."""
    typed = parse(_SignIn, body()).key.strip()
    keys = (typed, unquote(typed.partition("#")[2]))
    if all(application().keys.identify(key).role != "owner" for key in keys):
        abort(401, t("That is not the owner's key."))
    return _as_owner(make_response({}))


@blueprint.post("/_owner/sign-out")
def sign_out() -> ResponseReturnValue:
    response = make_response({})
    response.delete_cookie(OWNER_COOKIE)
    return response


@blueprint.post("/_owner/pair")
def pair() -> ResponseReturnValue:
    paired = application().pairing.ask(parse(_Pair, body()).ticket)
    return _as_owner(make_response({"paired": True})) if paired else {"paired": False}


@blueprint.get("/owner")
def tables() -> ResponseReturnValue:
    sign_in_first(status=200)
    return render_template("owner.html", application=application(), join_link=join_link)


@blueprint.get("/owner/tables/<int:table_id>")
def box(table_id: int) -> ResponseReturnValue:
    sign_in_first()
    page = {"table": table_id, "colours": COLOURS, "simulated": current_app.config.get("SIMULATED", False)}
    return render_template("box.html", table=application().tables.get(table_id), page=page)


@blueprint.get("/owner/tables/<int:table_id>/card")
def card(table_id: int) -> ResponseReturnValue:
    sign_in_first()
    table = application().tables.get(table_id)
    port = current_app.config["HTTP_PORT"]
    name, password = os.environ.get("IGLOO_HOTSPOT_NAME"), os.environ.get("IGLOO_HOTSPOT_PASSWORD")
    return render_template(
        "card.html",
        table=table,
        by_address=join_link(table)
        if is_proxied()
        else f"{current_app.config['ADDRESS']()}/join/{table.join_code}",
        by_name=not is_proxied() and f"http://{name_on_lan()}:{port}/join/{table.join_code}",
        hotspot=name
        and password
        and {
            "name": name,
            "password": password,
            "wifi": segno.helpers.make_wifi_data(name, password, "WPA"),
            "link": f"http://{_HOTSPOT_ADDRESS}:{port}/join/{table.join_code}",
        },
        qr=lambda text: qr_svg(text).decode(),
    )


def sign_in_first(status: int = 401) -> None:
    """Shows the sign-in page to anyone but the owner."""
    if visitor().role != "owner":
        page = render_template("sign_in.html", is_box=has_buttons(), can_pair=application().pairing.is_open)
        abort(make_response(page, status))


def _as_owner(response: Response) -> Response:
    application().keys.note_owner()
    remember(response, OWNER_COOKIE, application().keys.owner_key)
    return response
