"""This machine's addresses, in the order in which a phone at the table is likely to reach them."""

import re
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv4Network

import ifaddr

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


@dataclass(frozen=True)
class Address:
    host: str
    adapter: str


def lan_addresses(bound_host: str) -> list[Address]:
    """Those that a server bound to that host answers on. There is always one.

    The default route is no guide: a VPN takes it over, and a hotspot has none.
    """
    if bound_host not in ("0.0.0.0", "::", ""):
        return [Address(f"[{bound_host}]" if ":" in bound_host else bound_host, "")]
    found = [
        (_doubts(adapter.nice_name.lower(), address, ip.network_prefix), Address(ip.ip, ip.nice_name))
        for adapter in ifaddr.get_adapters()
        for ip in adapter.ips
        if isinstance(ip.ip, str)
        and not (
            (address := IPv4Address(ip.ip)).is_loopback or address.is_link_local or address.is_unspecified
        )
    ]
    found.sort(key=lambda each: each[0])
    return [address for _, address in found] or [Address("127.0.0.1", "")]


def _doubts(name: str, address: IPv4Address, prefix: int) -> tuple[bool, ...]:
    """The gravest first."""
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
