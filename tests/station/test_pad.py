import pytest
from gpiozero.pins.mock import MockFactory

from firmware.emulated.pn532 import EmulatedPn532
from firmware.health import DeviceError
from firmware.pad import Pad
from tests.station.clock import Clock

CARD, OTHER = "04a1b2c3d4e5f6", "deadbeef"


@pytest.fixture
def rig():
    clock, chip, pins = Clock(), EmulatedPn532(), MockFactory()
    pad = Pad(chip, pins, 25, clock)

    def read(uid, after=0.2):
        clock.now += after
        chip.tag = uid and bytes.fromhex(uid)
        return pad.read()

    yield chip, read
    pad.close()


def test_a_tag_that_rests_for_a_minute_with_drop_outs_counts_once(rig):
    _, read = rig
    readings = [read(None if step % 100 == 50 else CARD) for step in range(300)]
    assert readings == [CARD] + [None] * 299


def test_a_tag_lifted_and_put_back_counts_twice_and_another_at_once(rig):
    _, read = rig
    assert [read(CARD), read(None, after=1), read(CARD), read(OTHER), read(CARD)] == [
        CARD,
        None,
        CARD,
        OTHER,
        CARD,
    ]


@pytest.mark.parametrize("uid", ["08123456", "04" * 10], ids=["a phone", "a ten-byte UID"])
def test_what_cannot_be_a_tag_is_passed_over(rig, uid):
    _, read = rig
    assert [read(uid), read(CARD)] == [None, CARD]


def test_a_dead_reader_is_told_from_an_empty_one(rig):
    chip, read = rig
    assert read(None, after=5) is None
    chip.plugged_in = False
    with pytest.raises(DeviceError, match="stopped answering"):
        read(None, after=5)
