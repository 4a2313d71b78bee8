import re
import shutil
from pathlib import Path

import pytest

from companion.cli.options import DEFAULT_PORT
from companion.storage.file_names import STATION_KEY
from companion.wifi.joining import join
from companion.wifi.mailbox import Mailbox, Network
from tests.processes import igloo
from tests.systemd.shell import SYSTEMD, run

UNITS = sorted(path.name for path in SYSTEMD.glob("igloo-*"))
KEEP_RUNNING = ["igloo-hotspot.service", "igloo-server.service", "igloo-station.service"]


def settings(unit, name):
    return re.findall(rf"^{name}=(.*)$", (SYSTEMD / unit).read_text(), re.MULTILINE)


@pytest.fixture
def pi(tmp_path):
    """A root with the units unchanged, and their programs where the installer puts them."""
    stock = tmp_path / "usr/lib/systemd/system"
    for folder in (stock, tmp_path / "etc/systemd/system"):
        folder.mkdir(parents=True)
    for name in ("sysinit.target", "modprobe@.service"):
        shutil.copy(Path("/lib/systemd/system", name), stock)
    for unit in UNITS:
        shutil.copy(SYSTEMD / unit, tmp_path / "etc/systemd/system")
    ours = [f"opt/igloo/current/{name}" for name in ("bin/igloo", "bin/python", "systemd/hotspot.sh")]
    for program in (*ours, "bin/rm"):
        (tmp_path / program).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / program).touch(0o755)
    return tmp_path


def verify(root):
    result = run("systemd-analyze", "verify", "--recursive-errors=no", "--man=no", f"--root={root}", *UNITS)
    return result.returncode, result.stdout + result.stderr


def test_systemd_has_nothing_to_say_against_the_units(pi):
    assert verify(pi) == (0, "")


def test_it_would_notice_a_misspelt_setting(pi):
    unit = pi / "etc/systemd/system/igloo-station.service"
    unit.write_text(unit.read_text().replace("WatchdogSec", "WatchDogSec"))
    status, said = verify(pi)
    assert status != 0
    assert "WatchDogSec" in said


@pytest.mark.parametrize("unit", [unit for unit in UNITS if unit.endswith(".service")])
def test_exposure_is_at_most_four(unit):
    result = run("systemd-analyze", "security", "--offline=true", SYSTEMD / unit)
    assert float(re.search(rf"exposure level for {unit}: ([\d.]+)", result.stdout)[1]) <= 4.0


@pytest.mark.parametrize("unit", KEEP_RUNNING)
def test_what_keeps_running_is_never_given_up_on(unit):
    assert settings(unit, "Restart") == ["always"]
    assert settings(unit, "StartLimitIntervalSec") == ["0"]


@pytest.mark.parametrize("unit", ["igloo-server.service", "igloo-station.service"])
def test_a_unit_gives_igloo_only_options_that_it_has(unit):
    _, *arguments = settings(unit, "ExecStart")[0].split()
    result = igloo(*arguments, "--help")
    assert result.returncode == 0, result.stderr


def test_the_station_is_handed_the_key_that_the_server_writes():
    data = settings("igloo-server.service", "ExecStart")[0].partition("--data ")[2]
    assert data == "/var/lib/" + settings("igloo-server.service", "StateDirectory")[0]
    assert settings("igloo-station.service", "LoadCredential") == [f"{STATION_KEY}:{data}/{STATION_KEY}"]


def test_the_power_off_is_watched_for_in_the_stations_own_folder():
    (folder,) = settings("igloo-station.service", "RuntimeDirectory")
    assert settings("igloo-power-off.path", "PathExists") == [f"/run/{folder}/power-off"]


def test_the_wifi_request_is_watched_for_where_the_server_leaves_it(tmp_path):
    folder = "/run/" + settings("igloo-server.service", "RuntimeDirectory")[0]
    assert f"IGLOO_WIFI_FOLDER={folder}" in settings("igloo-server.service", "Environment")
    Mailbox(tmp_path).ask(Network("home", ""))
    (request,) = (f"{folder}/{path.name}" for path in tmp_path.iterdir())
    assert settings("igloo-wifi.path", "PathExists") == [request]
    assert settings("igloo-wifi.service", "ExecStart")[0].endswith(f" {join.__module__} {folder}")
    assert settings("igloo-wifi.service", "ExecStopPost") == [f"/bin/rm -f {request}"]
    (busy,) = settings("igloo-wifi.service", "RuntimeDirectory")
    assert settings("hotspot.sh", "JOINING") == [f"${{JOINING:-/run/{busy}}}"]


def test_the_log_is_kept_and_the_radio_stays_awake():
    assert settings("files/journald.conf", "Storage") == ["persistent"]
    assert Path(settings("install.sh", "LOG_SETTINGS")[0]).name > "40-rpi-volatile-storage.conf"
    assert settings("files/network-manager.conf", "wifi.powersave") == ["2"]


def test_the_announced_port_is_the_servers():
    assert f"<port>{DEFAULT_PORT}</port>" in (SYSTEMD / "files/avahi.xml").read_text()
