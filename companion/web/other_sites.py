"""Keeps a page from another site from using a player's browser to reach the server."""

import ipaddress
import os
import re
from urllib.parse import urlsplit

from flask import Blueprint, abort, current_app, request

from companion.words.language import t

# Nobody on the internet can own a name under these, and so nobody can point one at this server.
_PRIVATE_ENDINGS = (
    ".local",
    ".lan",
    ".home",
    ".home.arpa",
    ".internal",
    ".localdomain",
    ".localhost",
    ".test",
)

blueprint = Blueprint("other_sites", __name__)


@blueprint.before_app_request
def refuse_other_sites() -> None:
    name = re.sub(r":\d+$", "", request.host.lower()).rstrip(".")
    if not _is_ours(name):
        message = t(
            "This server does not answer to the name {name}. Use its address, or add the name to {setting}.",
            name=name[:100],
            setting="IGLOO_HOST_NAMES",
        )
        abort(421, message)
    if request.origin is not None and request.origin.partition("://")[2].lower() != request.host.lower():
        abort(403, t("A page from another site may not use this server."))


def _is_ours(name: str) -> bool:
    try:
        ipaddress.ip_address(name.strip("[]"))
    except ValueError:
        return (
            (bool(name) and "." not in name)
            or name.endswith(_PRIVATE_ENDINGS)
            or name in os.environ.get("IGLOO_HOST_NAMES", "").lower().replace(",", " ").split()
            or name == urlsplit(current_app.config["ADDRESS"]()).hostname
        )
    return True
