"""The address at which phones reach this machine, and its QR code."""

import io
import re
import socket
from urllib.parse import urlsplit

import segno
from flask import current_app, request

from companion.table.table import Table
from companion.web.adapters import Address
from companion.web.proxy import is_proxied

_LOOPBACK = re.compile(r"(.*\.)?localhost|127\.[\d.]+|0\.0\.0\.0|\[::1?\]")


def join_link(table: Table) -> str:
    return on_lan(f"/join/{table.join_code}")


def other_join_links(table: Table) -> dict[Address, str]:
    """At this machine's other addresses, for when phones do not reach the first."""
    links = {
        address: f"http://{address.host}:{current_app.config['HTTP_PORT']}/join/{table.join_code}"
        for address in current_app.config["LAN_ADDRESSES"]()
        if not is_loopback(address.host)
    }
    first = join_link(table)
    return {} if is_proxied() else {address: link for address, link in links.items() if link != first}


def on_lan(path: str) -> str:
    """At the address that this request used, unless other phones could not follow it there."""
    if current_app.config["URL"] or not _phones_know_host():
        return f"{current_app.config['ADDRESS']()}{path}"
    if request.is_secure and not is_proxied():  # only the station goes past our certificate's warning
        return f"http://{without_port(request.host)}:{current_app.config['HTTP_PORT']}{path}"
    return f"{request.host_url[:-1]}{path}"


def over_https(path: str) -> str:
    """At the same host, so that the phone's cookie comes along. A proxy may have hidden which that is."""
    host = request.host
    if not host or (is_proxied() and not _phones_know_host()):
        host = urlsplit(current_app.config["ADDRESS"]()).netloc
    return f"https://{without_port(host)}:{current_app.config['HTTPS_PORT']}{path}"


def _phones_know_host() -> bool:
    return bool(request.host) and not is_loopback(without_port(request.host))


def is_loopback(name: str) -> bool:
    return bool(_LOOPBACK.fullmatch(name))


def without_port(host: str) -> str:
    return re.sub(r":\d+$", "", host)


def name_on_lan() -> str:
    """The name that the box announces, which outlasts a change of its address."""
    return f"{socket.gethostname().split('.')[0]}.local"


def qr_svg(link: str) -> bytes:
    picture = io.BytesIO()
    segno.make_qr(link).save(picture, kind="svg", xmldecl=False, omitsize=True, dark="#10264a", light="#fff")
    return picture.getvalue()
