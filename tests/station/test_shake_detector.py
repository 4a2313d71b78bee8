import numpy as np
import pytest

from firmware.shake_detector import MAX_SECONDS, ShakeDetector
from tests.shakes import shake

BOTH = ("microphone", "accelerometer")


class Room:
    """Feeds the detector in blocks of 20 ms, each a little late."""

    def __init__(self, sensors=BOTH, noise=1e-4):
        self.detector, self.sensors, self.noise = ShakeDetector(), sensors, noise
        self.now, self.reports = 0.0, []
        self._random = np.random.default_rng(0)
        self.rest(2)

    @property
    def shakes(self):
        return [report for report in self.reports if report.final]

    def play(self, sound, motion):
        for block in range(len(motion) // 20):
            self.now += 0.02
            streams = {
                "microphone": (sound[block * 960 :][:960] + self._random.normal(0, self.noise, 960), 48_000),
                "accelerometer": (motion[block * 20 :][:20], 1000),
            }
            for sensor in self.sensors:
                self.reports += self.detector.add(
                    sensor, *streams[sensor], self.now + self._random.uniform(0, 0.03)
                )

    def rest(self, seconds):
        self.play(np.zeros(int(seconds * 48_000)), np.tile(shake(7).motion[0], (int(seconds * 1000), 1)))

    def shake(self, count, seconds=2.5):
        made = shake(count, seconds=seconds)
        self.play(made.sound, made.motion)
        return made


@pytest.mark.parametrize("sensors", [BOTH, ["microphone"], ["accelerometer"]])
@pytest.mark.parametrize("count", [2, 13])
def test_each_shake_is_cut_out_whole_and_once(sensors, count):
    room = Room(sensors)
    for _ in range(3):
        made = room.shake(count)
        room.rest(0.6)
    assert len({cut.id for cut in room.shakes}) == len(room.shakes) == 3
    for cut in room.shakes:
        assert (cut.sound is not None, cut.motion is not None) == tuple(sensor in sensors for sensor in BOTH)
        if cut.sound is not None:
            assert np.sum(cut.sound**2) == pytest.approx(np.sum(made.sound**2), rel=0.02)
        if cut.motion is not None:
            assert 2.5 < len(cut.motion) / 1000 < 3.5


def test_sound_and_motion_are_cut_at_the_same_moment():
    room = Room()
    made = room.shake(7)
    room.rest(1)
    (cut,) = room.shakes
    sound_shift = (np.argmax(abs(cut.sound)) - np.argmax(abs(made.sound))) / 48_000
    motion_shift = (np.argmax(cut.motion[:, 0]) - np.argmax(made.motion[:, 0])) / 1000
    assert sound_shift == pytest.approx(motion_shift, abs=0.015)


def test_a_shake_is_reported_as_it_goes_on_and_cut_off_at_the_limit():
    room = Room()
    room.shake(7, seconds=9.4)
    room.rest(1)
    lengths = [len(report.motion) / 1000 for report in room.reports]
    assert [report.final for report in room.reports] == [False] * 7 + [True]
    assert lengths == sorted(lengths)
    assert lengths[-1] < MAX_SECONDS + 1


@pytest.mark.parametrize("sensors", [BOTH, ["microphone"]])
def test_a_knock_and_a_steadily_noisy_room_are_no_shake(sensors):
    room = Room(sensors, noise=0.002)
    made = shake(7)
    room.play(made.sound[48_000:57_600], made.motion[1000:1200])
    room.rest(3)
    assert room.reports == []


def test_with_an_accelerometer_a_rattle_elsewhere_in_the_room_is_not_recorded():
    room, made = Room(), shake(7)
    room.play(made.sound, np.tile(made.motion[0], (len(made.motion), 1)))
    room.rest(1)
    assert room.reports == []


def test_a_sensor_that_had_a_gap_is_left_out_of_the_shake():
    room, made = Room(), shake(7)
    room.play(made.sound[:72_000], made.motion[:1500])
    room.detector.lose("accelerometer")
    room.play(made.sound[72_000:], made.motion[1500:])
    room.rest(1)
    (cut,) = room.shakes
    assert cut.motion is None
    assert len(cut.sound) > 2.5 * 48_000


def test_the_stations_own_beep_is_kept_out_of_the_next_shake():
    room = Room(["microphone"])
    room.detector.ignore_until(room.now + 0.25)
    room.play(np.sign(np.sin(np.arange(9600) * 0.1)), np.zeros((200, 3)))
    room.shake(7)
    room.rest(1)
    (cut,) = room.shakes
    assert abs(cut.sound).max() < 0.99


def test_a_button_pressed_just_after_a_shake_comes_after_it():
    room, made = Room(), shake(7)
    room.play(made.sound[:96_000], made.motion[:2000])
    assert room.detector.finish_if_paused() == []
    room.rest(0.4)
    assert [cut.final for cut in room.detector.finish_if_paused()] == [True]
