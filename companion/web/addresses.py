"""The address at which phones reach this machine, directly or through a reverse proxy, and its QR code."""

import io
import re
import socket
from collections.abc import Iterable
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv4Network
from urllib.parse import urlsplit
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

import ifaddr
from flask import current_app, request
from werkzeug.middleware.proxy_fix import ProxyFix

from companion.table.table import Table

# Virtual machines, containers, VPNs and mobile data. Linux and macOS name an adapter by its kind.
_VIRTUAL_NAME = re.compile(
    r"vboxnet|virbr|vmnet|vmenet|vnet|vnic|bridge\d{3}|docker|br-[0-9a-f]{12}|veth|lx[cd]br|incusbr|podman|cni"
    r"|flannel|mpqemubr|waydroid|u?tun|tap|wg|ppp|ipsec|gpd|cscotun|zt|feth|ham\d|nordlynx|proton|ww|lo\d*(:|$)"
)
# Windows describes it, in English whatever its own language.
_VIRTUAL_WORDS = re.compile(
    r"virtual|vmware|parallels|loopback|vpn|tunnel|\btap\b|wintun|wireguard|tailscale|zerotier|hamachi"
    r"|anyconnect|pangp|fortinet|juniper|warp|mullvad|bluetooth|mobile broadband"
)
_WIRELESS = re.compile(r"^wl|wi-?fi|wireless|802\.11")
_WIRED = re.compile(r"^(en|eth)|ethernet")
# The defaults of VirtualBox, libvirt, Parallels and Docker, and what Tailscale and tunnelling proxies use.
_VIRTUAL_NETWORKS = [
    IPv4Network(network)
    for network in (
        "192.168.56.0/24",
        "192.168.122.0/24",
        "10.211.55.0/24",
        "10.37.129.0/24",
        "172.17.0.0/16",
        "100.64.0.0/10",
        "198.18.0.0/15",
    )
]

_PROXY_HEADERS = ("X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Proto", "X-Real-IP", "Forwarded", "Via")

_LOOPBACK = re.compile(r"(.*\.)?localhost|127\.[\d.]+|0\.0\.0\.0|\[::1?\]")


@dataclass(frozen=True)
class Address:
    host: str
    adapter: str


def lan_addresses(bound_host: str) -> list[Address]:
    """Lists the addresses on which a server bound to that host answers, the likeliest first.

    There is always one. The default route is no guide: a VPN takes it over, and a hotspot has none.
    """
    if bound_host not in ("0.0.0.0", "::", ""):
        return [Address(f"[{bound_host}]" if ":" in bound_host else bound_host, "")]
    found = [
        (_drawbacks(adapter.nice_name.lower(), address, ip.network_prefix), Address(ip.ip, ip.nice_name))
        for adapter in ifaddr.get_adapters()
        for ip in adapter.ips
        if isinstance(ip.ip, str)
        and not (
            (address := IPv4Address(ip.ip)).is_loopback or address.is_link_local or address.is_unspecified
        )
    ]
    found.sort(key=lambda each: each[0])
    return [address for _, address in found] or [Address("127.0.0.1", "")]


def _drawbacks(name: str, address: IPv4Address, prefix: int) -> tuple[bool, ...]:
    """Lists what speaks against an address, the gravest first, as a key to sort by."""
    return (
        prefix > 30,  # no room for a phone
        bool(_VIRTUAL_NAME.match(name) or _VIRTUAL_WORDS.search(name)),
        address.packed[-1] == 1,  # this machine is the router, so it made the network itself
        any(address in network for network in _VIRTUAL_NETWORKS),
        not _WIRELESS.search(name),
        not _WIRED.search(name),
        not address.is_private,
        address.packed[:2] != bytes([192, 168]),
    )


def behind_proxy(app: WSGIApplication, proxy: str | None) -> WSGIApplication:
    """Anyone may say which URL they asked for, which shapes only their own answer.

    Only `proxy` may say who is asking, or a guesser of codes would be someone new each time.
    """
    from_proxy, from_anyone = (ProxyFix(app, x_for=trusted, x_host=1, x_port=1) for trusted in (1, 0))

    def forwarded(environ: WSGIEnvironment, start: StartResponse) -> Iterable[bytes]:
        return (from_proxy if proxy and environ["REMOTE_ADDR"] == proxy else from_anyone)(environ, start)

    return forwarded


def is_proxied() -> bool:
    """Left to its defaults, nginx adds no header, but speaks HTTP/1.0, as no browser does."""
    return request.environ["SERVER_PROTOCOL"] == "HTTP/1.0" or any(
        sign in request.headers for sign in _PROXY_HEADERS
    )


def host_as_sent() -> str | None:
    """The Host header, before any X-Forwarded-Host took its place."""
    host: str | None = request.environ["werkzeug.proxy_fix.orig"]["HTTP_HOST"]
    return host


def join_link(table: Table) -> str:
    return on_lan(f"/join/{table.join_code}")


def other_join_links(table: Table) -> dict[Address, str]:
    """Gives the link at this machine's other addresses, for when phones do not reach the first."""
    links = {
        address: f"http://{address.host}:{current_app.config['HTTP_PORT']}/join/{table.join_code}"
        for address in current_app.config["LAN_ADDRESSES"]()
        if not is_loopback(address.host)
    }
    first = join_link(table)
    return {} if is_proxied() else {address: link for address, link in links.items() if link != first}


def on_lan(path: str) -> str:
    """Makes a link at the address that this request used, unless other phones could not follow it there."""
    if current_app.config["URL"] or not _phones_know_host():
        return f"{current_app.config['ADDRESS']()}{path}"
    if request.is_secure and not is_proxied():  # only the station goes past our certificate's warning
        return f"http://{without_port(request.host)}:{current_app.config['HTTP_PORT']}{path}"
    return f"{request.host_url[:-1]}{path}"


def over_https(path: str) -> str:
    """Makes an HTTPS link at the same host, so that the cookie comes along. A proxy may hide that host."""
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
    import segno

    picture = io.BytesIO()
    segno.make_qr(link).save(picture, kind="svg", xmldecl=False, omitsize=True, dark="#10264a", light="#fff")
    return picture.getvalue()
