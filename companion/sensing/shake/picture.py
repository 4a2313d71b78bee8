"""Draws a rattle as bars. It needs no calibration, and holds no estimate of the count."""

from typing import Any

import numpy as np
from scipy import ndimage

from companion.sensing.recording import Motion, Recording, Sound
from companion.sensing.shake.signals import FRAME, FRAME_SECONDS, Band, Signal, active_frames, power_of, split
from companion.sensing.shake.sound import clicks, is_silent

BARS = 72

_SHOWN_SECONDS = 1.2
_LEAST_SECONDS = 0.3
_LEAST_SOUND_RATE = 16_000
_JOLT_FRAME = 24
# A little less than the flatness of two beads, and more than that of thirteen, in simulated shakes.
_SCALES = {"sound": (0.17, 0.72), "motion": (0.3, 0.76)}


def picture(recording: Recording) -> dict[str, Any]:
    """The bars and their `thickness`: 0 for separate clicks to 100 for an even hiss, in any shake.

    `bars` follow the strokes, from 0 to 100. Their height is thickness, since loudness would show the hand
    more than the beads. With nothing to show there are no bars, and `source` is None.
    """
    if recording.sound and (heard := _heard(recording.sound)):
        return _drawn("sound", *heard)
    if recording.motion and (felt := _felt(recording.motion)):
        return _drawn("motion", *felt)
    return {"source": None, "thickness": 0, "bars": []}


def _heard(sound: Sound) -> tuple[Signal, float] | None:
    seconds = len(sound.samples) / sound.rate
    if sound.rate < _LEAST_SOUND_RATE or seconds < _LEAST_SECONDS or is_silent(sound):
        return None
    bands = list(split(sound).values())
    whole = Band(np.concatenate([band.spectrum for band in bands]), bands[0].seconds)
    active = active_frames(np.sqrt(power_of(whole.frames).mean(axis=1)), FRAME_SECONDS)
    return np.sqrt(clicks(whole, whole.spectra(active), active)).reshape(-1, FRAME), FRAME_SECONDS


def _felt(motion: Motion) -> tuple[Signal, float] | None:
    samples = np.asarray(motion.samples, dtype=float)
    if len(samples) <= max(_JOLT_FRAME, _LEAST_SECONDS * motion.rate) or not np.ptp(samples, axis=0).any():
        return None
    jolts = np.diff(samples - ndimage.gaussian_filter1d(samples, 2, axis=0), axis=0)
    sizes = np.linalg.norm(jolts, axis=1) + 1e-9
    frames = sizes[: len(sizes) // _JOLT_FRAME * _JOLT_FRAME].reshape(-1, _JOLT_FRAME)
    return frames, _JOLT_FRAME / motion.rate


def _drawn(source: str, frames: Signal, frame_seconds: float) -> dict[str, Any]:
    means, squares = frames.mean(axis=1), np.square(frames).mean(axis=1)
    flatness = np.average(means**2 / squares, weights=np.sqrt(squares))
    thin, thick = _SCALES[source]
    thickness = float(np.clip((flatness - thin) / (thick - thin), 0, 1))

    shown = max(1, round(_SHOWN_SECONDS / frame_seconds))
    middle = frames[max(0, (len(frames) - shown) // 2) :][:shown].ravel()
    strokes = np.sqrt([piece.mean() for piece in np.array_split(middle, BARS)])
    bars = np.clip(strokes / strokes.mean() * (6 + 64 * thickness), 0, 100)
    return {
        "source": source,
        "thickness": round(100 * thickness),
        "bars": [round(bar) for bar in bars.tolist()],
    }
