"""How hard a button may shake the springboard's base: the reason why the box does not bear it."""

import numpy as np
import pytest

from firmware.emulated.springboard import RATE, EmulatedSpringboard
from firmware.ring_detector import RingDetector
from tests.rings import read

BEAD = 0.0026  # of the frequency, as in springboard.md


class Jolted(EmulatedSpringboard):
    """Its base gets the emulator's knock, at a chosen strength in m/s² and a chosen time."""

    def __init__(self, seed, strength, at):
        super().__init__(seed)
        self._strength, self._at = strength, at

    def _table(self, seconds, _is_knocked):
        since = np.maximum(np.arange(round(seconds * RATE)) / RATE - self._at, 0)
        return self._strength * np.exp(-25 * since) * np.sin(220 * since)


def sent(board, touch):
    return RingDetector().add(board.ring(7, touch, seconds=4), 0)


@pytest.mark.parametrize(("seed", "at"), list(enumerate(np.linspace(0.7, 2.1, 10).round(2))))
def test_a_jolt_of_2_is_harmless_and_one_of_5_is_taken_for_a_press(seed, at):
    calm, jolted = (read(sent(Jolted(seed, strength, at), "press")[0].motion) for strength in (0, 2))
    assert jolted.hertz == pytest.approx(calm.hertz, rel=BEAD / 10)
    assert [len(sent(Jolted(seed, strength, 0.5), "knock")) for strength in (2, 5)] == [0, 1]
