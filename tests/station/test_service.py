"""What the server and the station owe to systemd."""

import contextlib
import socket
import threading
import uuid

import pytest
from gpiozero.pins.mock import MockPWMPin

from companion.cli.serving import start_watchdog
from firmware.config import Config, Pins
from firmware.emulated.bench import Bench
from firmware.station import Station
from tests.processes import IGLOO, Running, eventually
from tests.station.test_station import MOCK_PINS, NO_CHIPS


@pytest.fixture
def systemd(monkeypatch):
    name = uuid.uuid4().hex
    monkeypatch.setenv("NOTIFY_SOCKET", f"@{name}")
    monkeypatch.setenv("WATCHDOG_USEC", "300000")
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as listener:
        listener.bind(f"\0{name}")
        listener.settimeout(20)
        yield listener


@pytest.fixture
def open_station(serve, tmp_path, monkeypatch):
    """A station in this process, with only its panel and its accelerometer."""
    monkeypatch.setenv("RUNTIME_DIRECTORY", str(tmp_path))
    server = serve()

    @contextlib.contextmanager
    def running(confirm_held=False):
        with contextlib.closing(Bench(Pins())) as bench, monkeypatch.context() as patch:
            if confirm_held:  # a mock pin lets go when its pull-up is set
                patch.setattr(
                    MockPWMPin, "drive_high", lambda pin: pin._change_state(pin.info.name != "GPIO24")
                )
            config = Config(without={"pad", "camera", "microphone"})
            station, stop = Station(bench.wiring, config, server.url, server.station_key), threading.Event()
            station.open()
            thread = threading.Thread(target=station.run, args=(stop,))
            thread.start()
            try:
                yield bench, station
            finally:
                stop.set()
                thread.join()

    return server, running


def told(systemd, messages):
    return [systemd.recv(100) for _ in range(messages)]


def test_the_station_says_that_it_is_ready_and_alive_even_with_no_server(systemd, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"http://127.0.0.1:{free.getsockname()[1]}"
    command = [*IGLOO, "station", "--server", address, "--key", "k", "--without", "microphone", *NO_CHIPS]
    with Running(command, ready="No answer", **MOCK_PINS):
        assert told(systemd, 3) == [b"READY=1", b"WATCHDOG=1", b"WATCHDOG=1"]


def test_an_unhealthy_service_falls_silent(systemd):
    answers, stop = [False, False, True], threading.Event()
    start_watchdog(lambda: answers.pop() if answers else stop.set(), stop)
    assert stop.wait(20)
    assert told(systemd, 2) == [b"READY=1", b"WATCHDOG=1"]
    systemd.setblocking(False)
    with pytest.raises(BlockingIOError):
        systemd.recv(100)


def test_the_server_is_alive_and_a_station_is_until_its_bus_hangs(systemd, open_station, monkeypatch):
    assert told(systemd, 3) == [b"READY=1", b"WATCHDOG=1", b"WATCHDOG=1"]
    monkeypatch.setattr("firmware.station._HUNG_SECONDS", 2)
    with open_station[1]() as (bench, station):
        eventually(station.is_healthy)
        with bench.accelerometer._bus_lock:
            eventually(lambda: not station.is_healthy())
        eventually(station.is_healthy)


def test_a_long_hold_asks_to_switch_off_and_is_no_confirm(open_station, tmp_path, monkeypatch):
    server, running = open_station
    monkeypatch.setattr("firmware.panel.POWER_OFF_SECONDS", 0.3)
    with running() as (bench, _):
        bench.factory.pin(Pins().confirm).drive_low()
        eventually((tmp_path / "power-off").exists)
        bench.factory.pin(Pins().confirm).drive_high()
        eventually(lambda: bench.outputs()["light"] == [0, 0, 0] and server.look()["station"])
    assert server.look()["notice"] is None


def test_confirm_held_at_power_on_opens_pairing_but_not_at_a_mere_restart(open_station, tmp_path):
    server, running = open_station
    with running(confirm_held=True):
        eventually(lambda: server.post("/_owner/pair", {"ticket": "t" * 16}).status == 200)
    with running(confirm_held=True):
        eventually(lambda: server.post("/_owner/pair", {"ticket": "t" * 16}).status == 409)
    assert not (tmp_path / "power-off").exists()
