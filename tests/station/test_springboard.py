"""Finding rings in the stream of the real driver, on the emulated chip."""

import contextlib
import json

import numpy as np
import pytest
from click.testing import CliRunner

from companion.cli import main
from companion.sentence import Failure
from firmware import self_test, wiring
from firmware.accelerometer import Accelerometer
from firmware.config import Config, Pins, load_config
from firmware.emulated.bench import Bench
from firmware.emulated.mpu6050 import EmulatedMpu6050, SharedBus
from firmware.emulated.springboard import LET_GO_SECONDS
from firmware.ring_detector import RingDetector
from tests.rings import read, springboard
from tests.station.clock import Clock


def found_in(motion, speed=1.0):
    """Each ring, with when it was sent. A cradle at the other address is shaken meanwhile."""
    clock, detector, found = Clock(), RingDetector(), []
    cradle, chip = EmulatedMpu6050(clock.monotonic), EmulatedMpu6050(clock.monotonic, address=0x69)
    chip.speed = speed
    sensor = Accelerometer(SharedBus(cradle, chip), 0x69, clock)
    cradle.move(np.random.default_rng(0).normal(0, 30, (9000, 3)))
    detector.add(sensor.read(), 0)
    chip.move(np.vstack([motion, motion.mean(axis=0)]))
    began = clock.monotonic()
    while (now := clock.monotonic() - began) < len(motion) / 1000 + 3.5:
        found += [(now, read(ring.motion)) for ring in detector.add(sensor.read(), now)]
    return found


@pytest.mark.parametrize("touch", ["press", "flick"])
def test_a_ring_is_sent_once_and_early_with_its_frequency(touch):
    motion = springboard().ring(7, touch, seconds=6)
    ((sent, ring),) = found_in(motion)
    assert sent - LET_GO_SECONDS < 1.75
    assert ring.hertz == pytest.approx(read(motion).hertz, rel=5e-4)


def test_the_chip_s_clock_moves_every_frequency_alike():
    board = springboard()
    motions = [board.ring(0), board.ring(7)]
    ratios = [found_in(motion, speed=1.01)[0][1].hertz / read(motion).hertz for motion in motions]
    assert ratios == pytest.approx([1 / 1.01] * 2, rel=3e-4)


def test_a_press_that_interrupts_the_ring_of_setting_down_is_the_one_that_counts():
    board = springboard()
    set_down = (board.ring(0, seconds=1.4)[600:] - (0, 0, 9.81)) / 4 + (0, 0, 9.81)
    pressed = board.ring(7)[100:]
    ((_, ring),) = found_in(np.vstack([set_down, pressed]))
    assert ring.hertz == pytest.approx(read(pressed).hertz, rel=3e-4)


def test_a_finger_left_on_is_told_late_and_a_knock_not_at_all():
    ((sent, reason),) = found_in(springboard().ring(7, "finger"))
    assert (sent > 3, reason.code, found_in(springboard().ring(7, "knock"))) == (True, "held", [])


@pytest.mark.parametrize(
    ("text", "addresses"),
    [
        ("", (0x68, 0x69)),
        ("accelerometer_address = 0x69", (0x69, 0x68)),
        ("springboard_address = 0x68", (0x69, 0x68)),
    ],
)
def test_the_two_chips_are_at_different_addresses(tmp_path, text, addresses):
    (tmp_path / "station.toml").write_text(text)
    config = load_config(tmp_path / "station.toml")
    assert (config.accelerometer_address, config.springboard_address) == addresses


def test_one_address_for_both_is_refused(tmp_path):
    (tmp_path / "station.toml").write_text("accelerometer_address = 0x68\nspringboard_address = 0x68")
    with pytest.raises(Failure, match="must differ"):
        load_config(tmp_path / "station.toml")


def test_the_doctor_judges_five_presses(tmp_path, monkeypatch):
    board, clock = springboard(), Clock()
    board.rubbing = 0.002
    chip = EmulatedMpu6050(clock.monotonic, address=0x69)

    def sensor_being_pressed(i2c, address):
        sensor = Accelerometer(chip, address, clock)
        chip.move(np.vstack([board.ring(0, touch, seconds=4) for touch in ("finger", *["press"] * 5)]))
        return sensor

    def doctor():
        return CliRunner().invoke(main, ["doctor", "--ring", "--json", "--data", str(tmp_path)])

    with contextlib.closing(Bench(Pins())) as bench:
        monkeypatch.setattr(wiring, "this_machine", lambda: bench.wiring)
        assert f"{Config().springboard_address:#x}" in doctor().stdout
        monkeypatch.setattr(self_test, "Accelerometer", sensor_being_pressed)
        result = doctor()
    found = {line["part"]: line for line in map(json.loads, result.stdout.splitlines())}
    assert (result.exit_code, found["frequency"]["state"], found["rubbing"]["state"]) == (
        1,
        "working",
        "warning",
    )
    assert "take your finger right off" in result.stderr
