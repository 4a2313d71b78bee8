"""Simulated shakes for the tests of the station and the server."""

import functools

from companion.sensing.recording import Motion, Recording, Sound, write_recording
from firmware.emulated.shakes import DEMO_BOX, DEMO_HAND, simulate

TAKES = 5


@functools.cache
def shake(count, seed=100, seconds=2.5):
    return simulate(count, DEMO_BOX, DEMO_HAND, seed, seconds)


def recording(count, seed=100, seconds=2.5, motion=True):
    made = shake(count, seed, seconds)
    return Recording(Sound(made.sound, 48_000), Motion(made.motion, 1000) if motion else None)


def write_calibration(folder):
    for count in range(2, 14):
        (folder / str(count)).mkdir()
        for seed in range(TAKES):
            write_recording(folder / str(count) / f"take-{seed}", recording(count, seed))
    return folder
