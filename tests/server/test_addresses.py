"""Which of a laptop's addresses the QR code carries, and how the others are offered."""

import ifaddr
import pytest
from click.testing import CliRunner

from companion.cli import main
from companion.cli.serving import print_invitation
from companion.web.addresses import lan_addresses, qr_svg
from companion.web.server import Ports, Server

LANS = [
    ("wlp3s0", "192.168.1.20/24"),
    ("enp0s31f6", "10.0.0.7/24"),
    ("br0", "172.20.10.3/28"),
    ("wlan0", "10.42.0.1/24"),  # the box's own hotspot
    ("en0", "100.70.3.9/16"),
    ("Intel(R) Wi-Fi 6 AX201 160MHz", "172.16.4.9/22"),
    ("Realtek PCIe GbE Family Controller", "10.1.2.3/16"),
]
OUT_OF_REACH = [
    ("vboxnet0", "192.168.56.1/24"),
    ("virbr0", "192.168.122.1/24"),
    ("vmnet8", "192.168.80.1/24"),
    ("docker0", "172.17.0.1/16"),
    ("br-3f2a9c1d77e0", "192.168.16.1/20"),
    ("tun0", "192.168.255.6/24"),
    ("wg0", "10.6.0.2/24"),
    ("office", "192.168.9.2/32"),  # WireGuard takes its file's name
    ("tailscale0", "100.101.5.6/32"),
    ("ztks5abcde", "192.168.191.40/24"),
    ("utun4", "192.168.200.5/24"),
    ("bridge100", "192.168.64.1/24"),
    ("VirtualBox Host-Only Ethernet Adapter", "192.168.56.1/24"),
    ("Hyper-V Virtual Ethernet Adapter", "192.168.208.1/20"),
    ("Microsoft Wi-Fi Direct Virtual Adapter #2", "192.168.137.1/24"),
    ("TAP-Windows Adapter V9", "192.168.30.6/24"),
    ("PANGP Virtual Ethernet Adapter Secure", "10.200.1.9/24"),
    ("WireGuard Tunnel", "192.168.2.2/24"),
]


@pytest.fixture
def plug_in(monkeypatch):
    def adapter(name, address):
        host, prefix = address.split("/")
        return ifaddr.Adapter(
            name, name, [ifaddr.IP(("fe80::1", 0, 0), 64, name), ifaddr.IP(host, int(prefix), name)]
        )

    def plug(*adapters):
        present = [("lo", "127.0.0.1/8"), ("eth9", "169.254.0.9/16"), *adapters]
        monkeypatch.setattr("ifaddr.get_adapters", lambda: [adapter(*each) for each in present])
        return [address.adapter for address in lan_addresses("0.0.0.0")]

    return plug


@pytest.mark.parametrize("lan", LANS, ids=lambda lan: lan[0])
def test_the_lan_comes_before_every_virtual_adapter_and_none_is_lost(plug_in, lan):
    first, *others = plug_in(*OUT_OF_REACH, lan)
    assert (first, sorted(others)) == (lan[0], sorted(name for name, _ in OUT_OF_REACH))


def test_wi_fi_comes_before_a_cable_and_that_before_a_hotspot_of_its_own(plug_in):
    assert plug_in(("eth0", "192.168.0.5/24"), ("wlan0", "10.0.0.5/24"))[0] == "wlan0"
    assert plug_in(("wlan0", "10.42.0.1/24"), ("eth0", "10.0.0.5/24"))[0] == "eth0"


def test_hyper_v_may_have_taken_over_the_real_adapter(plug_in):
    wsl, switch = "Hyper-V Virtual Ethernet Adapter", "Hyper-V Virtual Ethernet Adapter #2"
    assert plug_in((wsl, "192.168.208.1/20"), ("Wintun", "10.8.0.2/24"), (switch, "10.0.0.5/24"))[0] == switch


def test_with_no_network_or_one_host_there_is_no_choice(plug_in):
    plug_in()
    assert [address.host for address in lan_addresses("0.0.0.0")] == ["127.0.0.1"]
    plug_in(*LANS)
    assert [address.host for address in lan_addresses("::1")] == ["[::1]"]


def test_the_terminal_and_the_pages_offer_the_others_to_those_who_have_the_code(
    app, plug_in, monkeypatch, capsys
):
    plug_in(("vboxnet0", "192.168.56.1/24"), ("wlan0", "10.0.0.7/24"))
    monkeypatch.setattr("companion.web.server.lan_addresses", lambda _: lan_addresses("0.0.0.0"))
    server = Server(app.runtime, Ports("127.0.0.1", 0, app.data / "https.pem"))
    first, other = (
        f"http://{host}:{server.port}/join/{app.table.join_code}" for host in ("10.0.0.7", "192.168.56.1")
    )
    print_invitation(app.parts, server)
    printed = capsys.readouterr().out
    assert (f"open {first}\n" in printed, f"  {other} (vboxnet0)\n" in printed) == (True, True)

    app.flask = server.app
    owner = app.client(app.parts.keys.owner_key)
    for page in (owner.get("/owner").text, app.phone().get("/tables/1").text):
        assert (page.count(f'href="{first}"'), page.count(f'href="{other}"')) == (1, 1)
    assert owner.get("/_table/1/invite.svg").data == qr_svg(first)
    assert owner.get("/_table/1/invite.svg", base_url="http://0.0.0.0").data == qr_svg(first)
    assert owner.get("/_table/1/invite.svg?at=192.168.56.1").data == qr_svg(other)
    assert owner.get("/_table/1/invite.svg?at=other.example").status_code == 404
    assert "192.168.56.1" not in app.client().get("/tables/1").text


@pytest.mark.parametrize(
    ("option", "value", "cause"),
    [
        ("--url", "games.example", "http://"),
        ("--url", "http://games.example/igloo", "no path"),
        ("--url", "http://games.example:99999", "port"),
        ("--proxy", "nginx", "IP address"),
    ],
)
def test_a_bad_url_or_proxy_is_refused(tmp_path, option, value, cause):
    result = CliRunner().invoke(main, ["serve", "--host", "127.0.0.1", "--data", tmp_path, option, value])
    assert (result.exit_code, cause in result.output) == (2, True)
