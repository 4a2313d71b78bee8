import pytest

from firmware.config import Pins
from firmware.emulated.bench import Bench
from firmware.health import DeviceError
from firmware.panel import LIGHTS, TUNES, Panel
from tests.processes import eventually
from tests.station.clock import Clock


@pytest.fixture
def rig():
    bench, presses = Bench(Pins()), []
    panel = Panel(bench.factory, Pins(), presses.append)
    yield bench, panel, presses
    panel.close()
    bench.close()


def test_each_button_reports_its_name(rig):
    bench, _, presses = rig
    buttons = [*Pins().colours, "confirm"]
    for button in buttons:
        bench.press(button)
    assert presses == buttons


def test_holding_a_colour_takes_back_and_is_no_colour(rig):
    bench, _, presses = rig
    bench.press("red", hold=True)
    assert presses == ["take-back"]


@pytest.mark.parametrize("pin", [Pins().confirm, Pins().colours["red"]])
def test_a_bouncing_contact_is_one_press(rig, pin):
    bench, _, presses = rig
    for _ in range(5):
        bench.factory.pin(pin).drive_low()
        bench.factory.pin(pin).drive_high()
    assert len(presses) == 1


def test_the_light_shows_the_state(rig):
    bench, panel, _ = rig
    panel.show("question")
    panel.show("staking")
    assert bench.outputs()["light"] == list(LIGHTS["staking"][0])


def test_each_tune_sounds_and_then_stops(rig, monkeypatch):
    bench, panel, _ = rig
    monkeypatch.setattr("firmware.panel.time", Clock())
    for tune in TUNES:
        assert not bench.outputs()["buzzed"]
        panel.beep(tune)
        panel.play_queued(wait=0)
        assert bench.outputs()["buzzed"]
        assert bench.factory.pin(Pins().buzzer).state == 0


def test_pins_that_are_in_use_are_named(rig):
    with pytest.raises(DeviceError, match="GPIO13"):
        Panel(rig[0].factory, Pins(), print)


def test_a_stuck_button_is_named(rig, monkeypatch):
    bench, panel, presses = rig
    monkeypatch.setattr("firmware.panel._STUCK_SECONDS", 0)
    assert panel.health().state == "working"
    bench.factory.pin(Pins().colours["green"]).drive_low()
    eventually(lambda: panel.health().says == "the green button is stuck down" and presses)
    assert presses == ["take-back"]
