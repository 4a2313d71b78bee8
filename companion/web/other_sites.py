"""Keeps a page from another site from using a player's browser to reach the server."""

import ipaddress
import os
import re
import socket
from pathlib import Path
from urllib.parse import urlsplit

from flask import Blueprint, abort, current_app, request

from companion.web.addresses import host_as_sent, is_loopback, is_proxied, lan_addresses, without_port
from companion.words.language import t

# No stranger can own a name under these, and so none can point one at this server.
_PRIVATE_ENDINGS = (
    # These are reserved, or withheld from the internet for good.
    *(".local", ".localhost", ".test", ".internal", ".home.arpa", ".home", ".corp"),
    # Routers give out these under endings that the internet does not have.
    *(".lan", ".localdomain", ".localnet", ".intranet", ".private", ".router", ".gateway", ".homestation"),
    *(".speedport.ip", ".vodafone.station"),
    # They give out these under a domain of their maker's or their provider's.
    *(".fritz.box", ".attlocal.net", ".mynetworksettings.com", ".homenet.telecomitalia.it", ".mshome.net"),
)
_RESOLVER = Path("/etc/resolv.conf")

blueprint = Blueprint("other_sites", __name__)


@blueprint.before_app_request
def refuse_other_sites() -> None:
    # Both names are checked, since a rebound page may send any X-Forwarded-Host that it likes.
    if strange := [host for host in (host_as_sent() or _host(), _host()) if not _is_ours(host)]:
        message = t(
            "This server does not answer to the name {name}. Use its address, or add the name to {setting}.",
            name=_name_in(strange[0])[:100],
            setting="IGLOO_HOST_NAMES",
        )
        abort(421, message)
    if request.origin is not None and not _is_our_page(request.origin.lower()):
        abort(403, t("A page from another site may not use this server."))


def _is_our_page(origin: str) -> bool:
    host = origin.partition("://")[2]
    if host == _host() or origin == current_app.config["URL"]:
        return True
    # Another site cannot read our answers, and a browser sends its PUT, DELETE or JSON only if we allow it.
    is_harmless = request.method != "POST" or request.is_json
    return is_harmless and _is_ours(host) and _may_be_hidden_by_proxy(host)


def _may_be_hidden_by_proxy(page: str) -> bool:
    """A proxy may drop the page's port, or put its own name for us in the place of the page's host."""
    sent, port = _host(), current_app.config["HTTP_PORT"]
    if sent == without_port(sent):
        return (is_proxied() or port != 80) and (sent == without_port(page) or "." not in sent)
    if not sent.endswith(f":{port}"):
        return False
    name = _name_in(page)
    own_addresses = (address.host for address in lan_addresses("0.0.0.0") if not is_loopback(address.host))
    is_this_machine = name.split(".")[0] == _own_name() or name in own_addresses
    return is_proxied() or (is_loopback(without_port(sent)) and is_this_machine)


def _host() -> str:
    """Werkzeug gives none for a name with an underscore, as a PC or an nginx upstream may have."""
    return (request.host or request.headers.get("Host", "")).lower()


def _own_name() -> str:
    return socket.gethostname().lower().split(".")[0]


def _name_in(host: str) -> str:
    return without_port(host.lower()).rstrip(".")


def _is_ours(host: str) -> bool:
    """Whether no stranger could own this host name, and so point it at this server (DNS rebinding)."""
    name = _name_in(host)
    try:
        ipaddress.ip_address(name.strip("[]"))
    except ValueError:
        return (
            (bool(name) and "." not in name)
            or name.endswith(_PRIVATE_ENDINGS)
            or name in os.environ.get("IGLOO_HOST_NAMES", "").lower().replace(",", " ").split()
            or name == urlsplit(current_app.config["ADDRESS"]()).hostname
            or name in _names_from_router()
        )
    return True


def _names_from_router() -> list[str]:
    """This machine's own name under each domain that its network gave it, for which the router answers."""
    try:
        settings = _RESOLVER.read_text(encoding="ascii", errors="replace").lower()
    except OSError:  # Windows has none
        return []
    domains = " ".join(re.findall(r"^(?:search|domain)[ \t]+([^#;\n]*)", settings, re.MULTILINE)).split()
    return [f"{_own_name()}.{domain.rstrip('.')}" for domain in domains]
