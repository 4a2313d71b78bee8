import configparser

import pytest

from tests.systemd.shell import SYSTEMD, call, do, fake_commands, refusal, run

# As `nmcli --terse --fields TYPE,STATE,DEVICE,CONNECTION device` prints them.
ALWAYS = "loopback:connected (externally):lo:lo\nwifi-p2p:disconnected:p2p-dev-wlan0:\n"
AT_HOME = "wifi:connected:wlan0:home\nethernet:unavailable:eth0:\n"
AWAY = "wifi:disconnected:wlan0:\nethernet:unavailable:eth0:\n"
ON_A_CABLE = "ethernet:connected:eth0:Wired connection 1\nwifi:disconnected:wlan0:\n"
WRONG_PASSWORD = "wifi:connecting (need authentication):wlan0:home\n"
NO_COUNTRY = "wifi:unavailable:wlan0:\n"
HOTSPOT = "wifi:connected:wlan0:igloo-hotspot\n"

NMCLI = """
case $* in
*" device") cat "$STORY/$(<"$STORY/now")" ;;
*" connection") printf '%s\\n' 802-3-ethernet:yes:Wired 802-11-wireless:no:igloo-hotspot $KNOWN ;;
"connection up id igloo-hotspot" | "connection down id igloo-hotspot")
    echo "$2 $(($(<"$STORY/seconds")))" >>"$STORY/done"
    exit "$STATUS" ;;
"connection reload") ;;
*) exit 2 ;;
esac
"""
# Time passes by turning to the next look, and the script ends with the story.
SLEEP = """
echo $(($(<"$STORY/seconds") + $1)) >"$STORY/seconds"
next=$(($(<"$STORY/now") + 1))
echo $next >"$STORY/now"
[[ -e $STORY/$next ]] || exit 99
"""


@pytest.fixture
def watch(tmp_path):
    """What the script does, and at which second, when it finds these at its looks."""

    def through(looks, iw="", known="802-11-wireless:yes:home", status=0):
        for name, text in [*enumerate(ALWAYS + look for look in looks), ("now", "0"), ("seconds", "0")]:
            (tmp_path / str(name)).write_text(text)
        (tmp_path / "done").touch()
        path = fake_commands(tmp_path / "bin", nmcli=NMCLI, sleep=SLEEP, iw=iw)
        story = {"STORY": tmp_path, "KNOWN": known, "STATUS": status, "JOINING": tmp_path / "joining"}
        result = run(SYSTEMD / "hotspot.sh", PATH=path, **story)
        assert result.returncode == 99, result.stderr
        return (tmp_path / "done").read_text().splitlines()

    return through


@pytest.mark.parametrize("found", [AWAY, WRONG_PASSWORD])
def test_it_opens_after_a_minute_with_no_network(watch, found):
    assert watch([found] * 5 + [HOTSPOT] * 6) == ["up 60"]


@pytest.mark.parametrize("found", [AT_HOME, ON_A_CABLE, NO_COUNTRY])
def test_it_stays_shut_on_a_network_or_with_no_radio(watch, found):
    assert watch([found] * 7) == []


def test_it_leaves_the_radio_alone_while_the_owners_network_is_tried(watch, tmp_path):
    (tmp_path / "joining").mkdir()
    assert watch([WRONG_PASSWORD] * 7) == []


def test_hiccups_of_the_router_do_not_add_up(watch):
    assert watch([AWAY, AWAY, AWAY, AT_HOME] * 3) == []


def test_a_hotspot_that_fails_to_open_is_tried_again(watch):
    assert watch([AWAY] * 10, status=4) == ["up 60", "up 135"]


def test_unused_for_ten_minutes_it_looks_for_home_and_comes_back(watch):
    assert watch([HOTSPOT] * 41 + [AWAY] * 5) == ["down 600", "up 675"]


@pytest.mark.parametrize("iw", ["echo 'Station 02:00:00:00:01:00 (on wlan0)'", "exit 1"])
def test_it_never_closes_on_a_phone_or_when_it_cannot_tell(watch, iw):
    assert watch([HOTSPOT] * 43, iw=iw) == []


def test_it_stays_open_when_there_is_no_home_to_look_for(watch):
    assert watch([HOTSPOT] * 43, known="") == []


@pytest.fixture
def files(tmp_path):
    return tmp_path / "hotspot.env", tmp_path / "hotspot.nmconnection"


def on_the_card(settings):
    values = dict(line.split("=") for line in settings.read_text().splitlines())
    return values["IGLOO_HOTSPOT_NAME"], values["IGLOO_HOTSPOT_PASSWORD"]


def on_the_air(profile):
    parser = configparser.ConfigParser()
    parser.read_string(profile.read_text())
    return parser["wifi"]["ssid"], parser["wifi-security"]["psk"]


def test_every_box_has_a_password_of_its_own_that_others_cannot_read(tmp_path):
    passwords = set()
    for box in ("one", "two"):
        settings, profile = tmp_path / box / "settings", tmp_path / box / "profile"
        do("add_hotspot", settings, profile)
        assert on_the_air(profile) == on_the_card(settings)
        assert {path.stat().st_mode & 0o777 for path in (settings, profile)} == {0o600}
        passwords.add(on_the_card(settings)[1])
    assert [len(password) for password in passwords] == [14, 14]


def test_the_printed_card_outlasts_turning_the_hotspot_off_and_on(files):
    settings, profile = files
    do("add_hotspot", *files)
    printed = on_the_card(settings)
    for _ in range(2):
        do("drop_hotspot", *files)
    assert not settings.exists()
    assert not profile.exists()
    for _ in range(2):
        do("add_hotspot", *files)
    assert on_the_card(settings) == on_the_air(profile) == printed


def test_the_last_choice_is_remembered(files):
    def wanted(choice):
        return call("hotspot_wanted", files[0], choice).returncode == 0

    assert wanted("as-before")
    assert not wanted("off")
    do("drop_hotspot", *files)
    assert not wanted("as-before")
    assert wanted("on")
    do("add_hotspot", *files)
    assert wanted("as-before")


def test_the_owner_may_choose_the_name_and_the_password(files):
    settings, profile = files
    settings.write_text("IGLOO_HOTSPOT_NAME=Game-night\nIGLOO_HOTSPOT_PASSWORD=polar.bear\n")
    do("add_hotspot", *files)
    assert on_the_air(profile) == ("Game-night", "polar.bear")


@pytest.mark.parametrize(
    ("name", "password", "wrong"),
    [("Igloo", "short", "PASSWORD"), ("Igloo", '"in quotes"', "PASSWORD"), ("", "long-enough", "NAME")],
)
def test_one_that_would_not_work_is_refused(files, name, password, wrong):
    settings, profile = files
    settings.write_text(f"IGLOO_HOTSPOT_NAME={name}\nIGLOO_HOTSPOT_PASSWORD={password}\n")
    assert f"IGLOO_HOTSPOT_{wrong}" in refusal(call("add_hotspot", *files))
    assert not profile.exists()
