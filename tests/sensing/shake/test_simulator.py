"""The shake simulator that the demo and the tests rely on."""

import numpy as np
import pytest

from firmware.emulated.shakes import Box, Hand, simulate


def test_a_seed_gives_the_same_shake_and_another_seed_another():
    first, again, other = (simulate(5, Box(3), Hand(4), seed, 1.0) for seed in (1, 1, 2))
    assert np.array_equal(first.sound, again.sound)
    assert np.array_equal(first.motion, again.motion)
    assert not np.array_equal(first.sound, other.sound)


def test_both_sensors_cover_the_shake_and_a_rest_at_each_end():
    shake = simulate(13, Box(3), Hand(4), 0, 1.0)
    assert (shake.sound.shape, shake.motion.shape) == ((76_800,), (1600, 3))
    assert np.linalg.norm(shake.motion[:250].mean(axis=0)) == pytest.approx(9.81, abs=0.1)
    assert shake.sound[:12_000].std() < shake.sound.std() / 10
