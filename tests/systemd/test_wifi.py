"""From the owner's request to NetworkManager's files, with a stand-in for nmcli alone."""

import configparser

import pytest

from companion.wifi.joining import join
from companion.wifi.mailbox import Mailbox, Network
from tests.server.app import App
from tests.systemd.shell import fake_commands

NAME, PASSWORD = 'Chez Zoé; "1:2" <b>', " snow\\s;#=$(flake) "
NMCLI = """
echo "$*" >>"$BOX/commands"
case $* in
*" device") printf '%s\\n' ethernet:unavailable:eth0: "wifi:$RADIO" ;;
*" wifi list "*) printf '%s\\n' 4F74686572:WPA3 "$SCAN" ;;
*" up uuid "*" ifname wlan0")
    cat "$BOX"/run/NetworkManager/system-connections/* >"$BOX/tried"
    [[ -z $COMPLAINT ]] || { echo "Error: $COMPLAINT" >&2 && exit 4; } ;;
esac
"""
REFUSED = "Connection activation failed: Secrets were required, but not provided"


class Box:
    def __init__(self, root, app, monkeypatch):
        self.root, self.app, self._monkeypatch = root, app, monkeypatch

    def ask(self, name=NAME, password=PASSWORD):
        return self.app.owner.post("/_owner/wifi", json={"name": name, "password": password})

    def serve(self, complaint="", security="WPA2", radio="connected:wlan0:before", visitor="192.168.1.20"):
        """What igloo-wifi.service does. Meanwhile a device at `visitor` opens the first page."""

        def sleep(_):
            self.app.client().get("/join", environ_overrides={"REMOTE_ADDR": visitor})

        scan = f"{NAME.encode().hex().upper()}:{security}"
        for name, value in {"COMPLAINT": complaint, "SCAN": scan, "RADIO": radio}.items():
            self._monkeypatch.setenv(name, value)
        join(Mailbox(self.root / "mail"), self.root, sleep)
        (self.root / "mail/wifi-request").unlink()
        return self.app.owner.get("/_owner/wifi").json

    def commands(self):
        return (self.root / "commands").read_text()

    def profiles(self):
        return {path: path.read_text() for path in self.root.rglob("*.nmconnection")}

    def profile(self):
        (text,) = self.profiles().values()
        parser = configparser.ConfigParser(interpolation=None)
        parser.read_string(text)
        return parser


@pytest.fixture
def box(tmp_path, monkeypatch):
    for folder in ("mail", "run/NetworkManager", "etc/NetworkManager/system-connections"):
        (tmp_path / folder).mkdir(parents=True)
    monkeypatch.setenv("PATH", fake_commands(tmp_path / "bin", nmcli=NMCLI))
    monkeypatch.setenv("BOX", str(tmp_path))
    monkeypatch.setenv("IGLOO_WIFI_FOLDER", str(tmp_path / "mail"))
    monkeypatch.setenv("IGLOO_HOTSPOT_NAME", "Igloo-abcd")
    monkeypatch.setattr("companion.wifi.joining.VISIT_MINUTES", 1)
    with App(tmp_path / "data") as app:
        yield Box(tmp_path, app, monkeypatch)


def test_a_network_is_joined_and_kept_with_its_name_and_password_as_typed(box, capfd, caplog):
    assert box.ask().json["state"] == "joining"
    assert (box.root / "mail/wifi-request").stat().st_mode & 0o777 == 0o640
    assert box.serve() == {"state": "joined", "says": f"The box has joined “{NAME}”, and will remember it."}
    profile, (path,) = box.profile(), box.profiles()
    assert bytes(map(int, profile["wifi"]["ssid"].split(";")[:-1])).decode() == NAME
    assert dict(profile["wifi-security"]) == {"key-mgmt": "wpa-psk", "psk": r"\ssnow\\s;#=$(flake)\s"}
    assert profile["connection"]["autoconnect"] == "true"
    assert path.is_relative_to(box.root / "etc")
    assert path.stat().st_mode & 0o777 == 0o600
    assert (box.root / "tried").read_text() == path.read_text().replace("connect=true", "connect=false")
    assert "up uuid before" not in box.commands()

    stored = b"".join(file.read_bytes() for file in box.app.data.rglob("*") if file.is_file())
    seen = box.commands() + "".join(capfd.readouterr()) + caplog.text + stored.decode("latin-1") + path.name
    assert [word for word in ("Chez", "flake") if word in seen] == []


@pytest.mark.parametrize(
    ("how", "state"),
    [
        ({"complaint": REFUSED}, "wrong-password"),
        ({"complaint": "Connection activation failed: The Wi-Fi network could not be found"}, "not-found"),
        ({"complaint": "Connection activation failed: IP configuration could not be reserved"}, "no-address"),
        ({"complaint": "Timeout expired (90 seconds)"}, "failed"),
        ({"visitor": "127.0.0.1"}, "unreached"),  # only the box's own station
    ],
)
def test_after_a_failure_the_box_is_back_where_it_was_and_says_why(box, how, state):
    box.ask()
    news = box.serve(**how)
    assert (news["state"], NAME in news["says"], box.profiles()) == (state, True, {})
    assert box.commands().endswith("connection up uuid before\n")


def test_a_wrong_password_leaves_the_right_one_and_a_new_one_replaces_it(box):
    box.ask()
    box.serve()
    before = box.profiles()
    box.ask(password="mistyped")
    box.serve(complaint=REFUSED)
    assert box.profiles() == before
    box.ask(password="changed!")
    box.serve()
    assert box.profile()["wifi-security"]["psk"] == "changed!"


def test_a_space_that_a_keyboard_put_after_the_name_is_dropped(box):
    box.ask(name=f"{NAME} ")
    assert box.serve()["state"] == "joined"
    assert bytes(map(int, box.profile()["wifi"]["ssid"].split(";")[:-1])).decode() == NAME


@pytest.mark.parametrize(("security", "method"), [("WPA2 WPA3", "wpa-psk"), ("WPA3", "sae")])
def test_wpa3_is_used_only_where_there_is_nothing_else(box, security, method):
    box.ask()
    box.serve(security=security)
    assert box.profile()["wifi-security"]["key-mgmt"] == method


def test_only_an_open_network_goes_without_a_password(box):
    box.ask(password="")
    assert box.serve()["state"] == "wrong-password"
    box.ask(password="")
    assert box.serve(security="")["state"] == "joined"
    assert "wifi-security" not in box.profile()


def test_a_radio_that_is_off_is_named(box):
    box.ask()
    assert box.serve(radio="unavailable:wlan0:")["state"] == "off"


def test_a_double_tap_asks_once_and_a_second_phone_must_wait(box):
    assert [each.status_code for each in (box.ask(), box.ask(), box.ask("Other"))] == [202, 202, 409]
    assert [path.name for path in (box.root / "mail").iterdir()] == ["wifi-request"]
    assert Mailbox(box.root / "mail").request() == Network(NAME, PASSWORD)


@pytest.mark.parametrize(
    ("name", "password", "why"),
    [
        ("", PASSWORD, "1 to 32"),
        ("é" * 17, PASSWORD, "1 to 32"),
        (NAME, "short", "8 to 63"),
        (NAME, "g" * 64, "8 to 63"),
        (NAME, "password\n[ipv4]", "line break"),
        ("a\0b", PASSWORD, "control code"),
    ],
)
def test_what_no_network_could_have_is_refused_before_the_link_drops(box, name, password, why):
    answer = box.ask(name, password)
    assert (answer.status_code, why in answer.json["error"]) == (400, True)
    assert box.app.owner.get("/_owner/wifi").json["state"] == ""


@pytest.mark.parametrize("lacking", ["IGLOO_WIFI_FOLDER", "IGLOO_HOTSPOT_NAME"])
def test_a_laptop_or_a_box_with_no_hotspot_does_not_offer_it(box, monkeypatch, lacking):
    assert "/owner/wifi" in box.app.owner.get("/owner").text
    monkeypatch.delenv(lacking)
    assert "/owner/wifi" not in box.app.owner.get("/owner").text
    assert [box.app.owner.get("/owner/wifi").status_code, box.ask().status_code] == [404, 404]
