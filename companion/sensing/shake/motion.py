"""Measures a shake's motion: the hand's stroke, and the beads' jolts."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import fft, ndimage

from companion.sensing.errors import NotAShake
from companion.sensing.motion_log import G, gravity_at_rest
from companion.sensing.recording import Motion
from companion.sensing.shake.signals import Signal, Windows, active_frames, block_means, sliding_means

_RATE = 1000
_FRAME = 48
_MIN_SECONDS = 0.9
# Root-mean-square swings in m/s². Beads only leave the floor once a stroke peaks above 1 g.
_STILL = 0.3
_GENTLE = 5.5
_SLOWEST_HZ, _FASTEST_HZ = 1.5, 10
_MIN_RHYTHM = 0.6
# The chip's own noise gives 5/3 on three axes; thirteen bouncy beads give about 4, and fewer give more.
_MIN_SPIKINESS = 2.2
_JOLT_BANDS = ((45, 120), (120, 280), (280, 500))
# The share of a shake's samples that may lie at the ends of the chip's range.
_MOST_CLIPPED = 0.03

CLIPPED, NO_GRAVITY = "accelerometer-clipped", "gravity-missing"


@dataclass(frozen=True, eq=False)
class MotionFeatures:
    """The motion of one shake."""

    features: Signal
    """A row for each window."""
    seconds: float
    hz: float
    strength: float
    """The root-mean-square swing, in m/s²."""
    peak: float
    """The most that any axis read, in m/s². In a clipped log, that is the chip's range."""
    flaw: str | None = None
    """`CLIPPED` or `NO_GRAVITY`, either of which shifts the reading."""


def measure_motion(motion: Motion) -> MotionFeatures | NotAShake:
    if len(motion.samples) < _MIN_SECONDS * motion.rate:
        return NotAShake.because("too-short")
    # A chip's clock is a few percent off. Interpolating would blur the jolts more than that error matters.
    every = max(1, round(motion.rate / _RATE))
    rate = motion.rate / every
    samples = np.asarray(motion.samples[::every], dtype=float)
    samples = samples[: len(samples) // _FRAME * _FRAME]
    hand = ndimage.gaussian_filter1d(samples, 8, axis=0)
    gravity = hand
    # Three box filters approximate a wide Gaussian, far more cheaply.
    for _ in range(3):
        gravity = ndimage.uniform_filter1d(gravity, 401, axis=0)
    swing = hand - gravity
    levels = np.sqrt(block_means((swing**2).sum(axis=1), _FRAME))
    frames = active_frames(levels, _FRAME / rate)
    active = np.repeat(frames, _FRAME)
    seconds = float(active.sum() / rate)
    strength = float(np.sqrt(np.mean(levels[frames] ** 2)))

    flaw = _flaw(samples, active, rate)
    if strength < _GENTLE:
        if flaw == NO_GRAVITY and strength >= _STILL:
            return NotAShake.because("no-gravity")
        if abs(samples - hand).max() > max(3, 10 * strength):
            return NotAShake.because("knock")
        return NotAShake.because("still" if strength < _STILL else "too-gentle")
    if seconds < _MIN_SECONDS:
        return NotAShake.because("too-short")
    hz, rhythm = _stroke_rate(swing[active], rate)
    if rhythm < _MIN_RHYTHM:
        return NotAShake.because("no-rhythm")
    # The difference sharpens each jolt, which the chip's filter has smeared.
    jolts = np.diff(samples - ndimage.gaussian_filter1d(samples, 2, axis=0), axis=0, prepend=0)[active]
    power = (jolts**2).sum(axis=1) + 1e-6
    if np.mean(power**2) < _MIN_SPIKINESS * np.mean(power) ** 2:
        return NotAShake.because("clipped" if flaw == CLIPPED else "no-rattle")
    windows = Windows(int(frames.sum()))
    # The beads absorb the hand's whole push, so their jolts scale with it.
    push = windows.log_mean(_lengths(hand[active]))
    columns = [np.full_like(push, np.log(hz)), push]
    columns += _landings(hand[active], jolts, windows)
    for band in (jolts, *(each[active] for each in _jolt_bands(samples))):
        size = _lengths(band) + 1e-3
        columns += [windows.log_mean(size**order) / order - push for order in (0.3, 1, 2)]
    columns += _texture(jolts, power, windows)
    features = np.column_stack(columns).astype(np.float32)
    return MotionFeatures(features, seconds, hz, strength, float(abs(samples).max()), flaw)


def _lengths(vectors: Signal) -> Signal:
    """This is several times quicker than `np.linalg.norm` on rows of three."""
    return np.asarray(np.sqrt(abs(vectors) ** 2 @ np.ones(3)))


def _flaw(samples: Signal, active: NDArray[np.bool_], rate: float) -> str | None:
    low, high = samples.min(axis=0), samples.max(axis=0)
    # No chip's range ends under 2 g, give or take its offset. A resampled log wavers a little there.
    at_an_end = (samples >= np.maximum(0.998 * high, 1.5 * G)) | (
        samples <= np.minimum(0.998 * low, -1.5 * G)
    )
    if at_an_end[active].any(axis=1).mean() > _MOST_CLIPPED:
        return CLIPPED
    gravity = gravity_at_rest(samples, rate)
    return NO_GRAVITY if gravity is not None and gravity < G / 3 else None


def _jolt_bands(samples: Signal) -> Iterator[Signal]:
    """Yields each band's analytic signal. Its lower edge is soft, so that the stroke cannot ring in it."""
    margin = 100
    spectrum = fft.fft(np.pad(samples, ((margin, margin), (0, 0)), "reflect", reflect_type="odd"), axis=0)
    hz = fft.fftfreq(len(spectrum), 1 / _RATE)
    for low, high in _JOLT_BANDS:
        passed = np.clip((hz / low - 0.7) / 0.3, 0, 1) * (hz <= high)
        yield fft.ifft(spectrum * passed[:, None], axis=0)[margin:-margin]


def _stroke_rate(swing: Signal, rate: float) -> tuple[float, float]:
    """Returns the stroke rate, and the share of the swing that is at the pace of a shake."""
    coarse = swing[::8]
    power = (abs(fft.rfft(coarse, 8192, axis=0)) ** 2).sum(axis=1)
    hz = fft.rfftfreq(8192, 8 / rate)
    paced = (hz > _SLOWEST_HZ) & (hz < _FASTEST_HZ)
    centre = np.exp(np.average(np.log(hz[paced]), weights=power[paced] ** 3))
    return float(centre), float(power[paced].sum() / power.sum())


def _landings(hand: Signal, jolts: Signal, windows: Windows) -> list[Signal]:
    """Measures when in the stroke and which way the beads land, however the sensor is mounted."""
    push = _lengths(hand) + 1e-3
    size = _lengths(jolts) + 1e-3
    along = (jolts * hand).sum(axis=1) / push
    across = np.sqrt(np.maximum(size**2 - along**2, 0))
    rise = np.gradient(push)
    level = windows.log_mean(push)
    return [
        windows.log_mean(abs(along)) - level,
        windows.log_mean(across) - level,
        windows.mean(along * abs(along)) / windows.mean(size**2),
        windows.mean(push, size) / windows.mean(push),
        windows.mean(rise, size) / (windows.mean(abs(rise)) + 1e-6),
    ]


def _texture(jolts: Signal, power: Signal, windows: Windows) -> list[Signal]:
    """Measures how separate the jolts are, in time and in direction: one bead's jolt lies along one line."""
    columns = windows.modulation(np.sqrt(power), 6)
    for length in (4, 12, 48):
        columns.append(windows.flatness(power, length)[1])
        columns.append(windows.log_mean(np.sqrt(sliding_means(power, length))) - windows.log_mean(power) / 2)
    for length in (3, 8, 24):
        blocks = jolts.reshape(-1, length, 3)
        scatter = blocks.transpose(0, 2, 1) @ blocks
        energy = np.trace(scatter, axis1=1, axis2=2) + 1e-6
        columns.append(windows.mean((scatter**2).sum(axis=(1, 2)) / energy**2, np.sqrt(energy)))
    return columns
