"""The address at which phones reach this machine, and its QR code."""

import io
import re
import socket

import ifaddr
import segno
from flask import current_app, request

from companion.table.table import Table

_LOOPBACK = ("localhost", "127.", "[::1]")


def lan_host(bound_host: str) -> str:
    if bound_host not in ("0.0.0.0", "::", ""):
        return f"[{bound_host}]" if ":" in bound_host else bound_host
    addresses = [ip.ip for adapter in ifaddr.get_adapters() for ip in adapter.ips if isinstance(ip.ip, str)]
    usable = [address for address in addresses if not address.startswith(("127.", "169.254."))]
    # Home networks and hotspots use the first two ranges; container bridges tend to use 172.
    usable.sort(key=lambda address: (not address.startswith("192.168."), not address.startswith("10.")))
    return usable[0] if usable else "127.0.0.1"


def join_link(table: Table) -> str:
    return on_lan(f"/join/{table.join_code}")


def on_lan(path: str) -> str:
    """At the address that this request used, unless other phones could not follow it there."""
    if request.host.startswith(_LOOPBACK):
        return f"{current_app.config['ADDRESS']()}{path}"
    # Only the station goes past the certificate's warning.
    return _at_port("http", "HTTP_PORT", path) if request.is_secure else f"{request.host_url[:-1]}{path}"


def over_https(path: str) -> str:
    """Under the same name, so that this phone's cookie comes along."""
    return _at_port("https", "HTTPS_PORT", path)


def _at_port(scheme: str, setting: str, path: str) -> str:
    host = re.sub(r":\d+$", "", request.host)
    return f"{scheme}://{host}:{current_app.config[setting]}{path}"


def name_on_lan() -> str:
    """The name that the box announces, which outlasts a change of its address."""
    return f"{socket.gethostname().split('.')[0]}.local"


def qr_svg(link: str) -> bytes:
    picture = io.BytesIO()
    segno.make_qr(link).save(picture, kind="svg", xmldecl=False, omitsize=True, dark="#10264a", light="#fff")
    return picture.getvalue()
