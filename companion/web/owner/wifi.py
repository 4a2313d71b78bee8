"""Joining the box to a Wi-Fi network, from the owner's page."""

import os
from pathlib import Path
from urllib.parse import quote

from flask import Blueprint, abort, current_app, render_template, request
from flask.typing import ResponseReturnValue

from companion.rules.schema import Strict
from companion.web.access import application, body_as
from companion.web.addresses import name_on_lan
from companion.wifi.mailbox import VISIT_MINUTES, BadNetwork, Mailbox, Network
from companion.words.language import retell, t

blueprint = Blueprint("wifi", __name__)


class _Join(Strict):
    name: str
    password: str


@blueprint.app_template_global("wifi_mailbox")
def _mailbox() -> Mailbox | None:
    """Only an installed box has a mailbox, and only if it has a hotspot to fall back on."""
    folder = os.environ.get("IGLOO_WIFI_FOLDER")
    return Mailbox(Path(folder)) if folder and os.environ.get("IGLOO_HOTSPOT_NAME") else None


@blueprint.before_app_request
def note_visit() -> None:
    """A request from any other device shows that the box can be reached where it is."""
    if request.remote_addr not in ("127.0.0.1", "::1") and (mailbox := _mailbox()):
        mailbox.note_visit()


@blueprint.get("/owner/wifi")
def page() -> ResponseReturnValue:
    if _mailbox() is None:
        abort(404)
    address = f"{name_on_lan()}:{current_app.config['HTTP_PORT']}"
    return render_template(
        "wifi.html",
        address=address,
        # A browser keeps the owner's cookie for one address only.
        link=f"http://{address}/owner/wifi#{quote(application().keys.owner_key)}",
        hotspot=os.environ["IGLOO_HOTSPOT_NAME"],
        minutes=VISIT_MINUTES,
    )


@blueprint.get("/_owner/wifi")
def news() -> ResponseReturnValue:
    return _progress(_mailbox() or abort(404))


@blueprint.post("/_owner/wifi")
def join() -> ResponseReturnValue:
    mailbox, typed = _mailbox() or abort(404), body_as(_Join)
    try:
        network = Network(typed.name, typed.password)
    except BadNetwork as error:
        abort(400, retell(error.args[0]))
    if not mailbox.ask(network):
        abort(409, t("The box is already trying a network. Wait for that first."))
    return _progress(mailbox), 202


def _progress(mailbox: Mailbox) -> dict[str, str]:
    latest = mailbox.news()
    if latest is None:
        return {"state": "", "says": ""}
    name = latest["name"]
    sentences = {
        "joining": t(
            "The box is trying “{name}”. Keep this page open, and follow the steps below.", name=name
        ),
        "joined": t("The box has joined “{name}”, and will remember it.", name=name),
        "wrong-password": t("“{name}” refused the password, so the box came back. Try again.", name=name),
        "not-found": t(
            "The box did not find “{name}”. Check its capitals and spaces. "
            "A Pi Zero sees only 2.4 GHz networks.",
            name=name,
        ),
        "no-address": t("“{name}” gave the box no address, so it came back. Check the router.", name=name),
        "unreached": t(
            "The box joined “{name}”, but no phone opened it there, so it came back. "
            "A guest network may keep its devices apart.",
            name=name,
        ),
        "off": t("The box's Wi-Fi is switched off, so it could not try “{name}”.", name=name),
        "failed": t("The box could not join “{name}”. Check the name and the password.", name=name),
    }
    return {"state": latest["state"], "says": sentences[latest["state"]]}
