"""Rattles for a phone to play. This loads NumPy and is slow: hold no table's lock."""

import io
import math
import random
import threading
from pathlib import Path

import numpy as np
import soundfile
from scipy import signal

from companion.igloo_pop.training.trainer import Played
from companion.sensing import COUNTS
from companion.sensing.errors import SensingError
from companion.sensing.recording import Recording, Sound, decode_recording
from companion.sensing.shake.picture import picture
from firmware.emulated.shakes import DEMO_BOX, DEMO_HAND, SOUND_RATE, simulate

# One length and one rate for all, so that only listening tells them apart.
_SAMPLES = 3 * SOUND_RATE
_PEAK = 0.9
# The mean thickness of the picture for each count, over the seeds 0 to 15. Those seeds are never played.
_THICKNESSES = (16.7, 26.1, 33.1, 39.8, 46.6, 54.2, 57.1, 61.4, 65.2, 67.8, 71.5, 73.9)
_SEEDS = range(1000, 1_000_000)

_one_at_a_time = threading.Lock()  # six phones at once must leave the game a core


def rattle(count: int, recorded: Path | None) -> Played:
    """The recording, or a simulated rattle if there is none that can be played."""
    with _one_at_a_time:
        return (recorded and _recorded(count, recorded)) or simulated(count, random.choice(_SEEDS))


def simulated(count: int, seed: int) -> Played:
    """The box's model knows other igloos, so here the Giant goes by the thickness of the rattle alone."""
    clip = _clip(Sound(simulate(count, DEMO_BOX, DEMO_HAND, seed, seconds=2.4).sound, SOUND_RATE))
    drawn = picture(Recording(clip, None))
    giant = COUNTS[int(np.abs(np.subtract(_THICKNESSES, drawn["thickness"])).argmin())]
    return Played("simulated", count, _wav(clip), drawn, giant)


def _recorded(count: int, path: Path) -> Played | None:
    """The Giant sits out, since he was fitted on this very take."""
    try:
        recording = decode_recording(path.read_bytes(), None)
    except (OSError, SensingError):
        return None
    drawn = picture(recording)
    if recording.sound is None or not drawn["bars"]:
        return None
    return Played("recorded", count, _wav(_clip(recording.sound)), drawn, None)


def _clip(sound: Sound) -> Sound:
    """The loudest stretch, as loud as a phone can play it."""
    shared = math.gcd(SOUND_RATE, sound.rate)
    samples = signal.resample_poly(sound.samples, SOUND_RATE // shared, sound.rate // shared)
    samples = np.pad(samples, (0, max(0, _SAMPLES - len(samples))))
    energy = np.cumsum(np.square(samples, dtype=float))
    first = int((energy[_SAMPLES - 1 :] - energy[: len(energy) - _SAMPLES + 1]).argmax())
    samples = samples[first : first + _SAMPLES]
    return Sound(samples * _PEAK / max(float(abs(samples).max()), 1e-6), SOUND_RATE)


def _wav(clip: Sound) -> bytes:
    file = io.BytesIO()
    soundfile.write(file, clip.samples, clip.rate, "PCM_16", format="WAV")
    return file.getvalue()
