"""Reads the frequency and the damping of a free swing, from the stretches that nothing disturbed."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from companion.sensing.errors import NotARing, SensingError
from companion.sensing.recording import Recording, read_recording

Floats = NDArray[np.float64]

_LOWEST_HERTZ, _HIGHEST_HERTZ = 2.7, 33.0
# In m/s². The chip's noise is about 0.06, and a knock on the table reaches the board as 0.3.
_FELT, _SWINGING = 0.8, 0.4
_LEAST_SECONDS = 0.7
# How far a cycle may differ from the usual one, in radians of phase or nepers of amplitude.
_LEAST_TOLERANCE, _MOST_TOLERANCE = 0.005, 0.06
_SPREADS = 4.0
# In nepers a second. Only something driven grows.
_GROWING = -0.02


@dataclass(frozen=True, eq=False)
class Ring:
    hertz: float
    """The frequency over the whole ring. The wider swings weigh most, as in a spectrum."""
    strength: float
    """Its usual amplitude, in m/s²."""
    decay: float
    """The amplitude falls by a factor of e in 1 / `decay` seconds."""
    friction: float
    """The share of that decay which is rubbing: a steady loss, however small the swing."""
    swing: Floats
    """The amplitude at which `hertz` holds, as `swing_terms` gives it."""
    bends: Floats
    """Rows for a regression: how each of `swing_terms` would shift the phase, and last how it did shift."""


def swing_terms(millimetres: Floats) -> Floats:
    """A wider swing lowers the frequency as the clamps give, and raises it as the leaves stiffen."""
    return np.column_stack([np.log(millimetres), millimetres**2])


def read_ring_file(path: Path) -> Ring | NotARing | SensingError:
    try:
        return read_ring(read_recording(path))
    except SensingError as error:
        return error


def read_ring(recording: Recording) -> Ring | NotARing:
    if recording.motion is None:
        if recording.left_out:
            raise recording.left_out
        return NotARing.because("wrong-sensor")
    rate, samples = recording.motion.rate, recording.motion.samples.astype(float)
    samples -= samples.mean(axis=0)
    signal = samples @ np.linalg.eigh(samples.T @ samples)[1][:, -1]
    if abs(signal).max() < _FELT:
        return NotARing.because("still")
    hertz = _strongest_hertz(signal, rate)
    times, swings = _half_cycles(signal, rate, hertz)
    swinging = abs(swings) > max(_SWINGING, abs(swings).max(initial=0) / 20)
    # A window is two cycles long, so n of them span (n + 3) / 2.
    least = max(4, round(2 * hertz * _LEAST_SECONDS) - 3)
    if swinging.sum() < least:
        return NotARing.because(_why_so_brief(signal, rate))
    stretches = _steady_stretches(swings, swinging)
    if (stretches > 0).sum() < max(least, swinging.sum() / 3):
        return NotARing.because("too-short" if swinging.sum() < least + 6 else "unsteady")
    ring = _fit(times, swings, stretches, hertz)
    return ring if ring.decay > _GROWING else NotARing.because("unsteady")


def _strongest_hertz(signal: Floats, rate: float) -> float:
    size = 1 << int(8 * len(signal)).bit_length()
    hertz = np.fft.rfftfreq(size, 1 / rate)
    band = (hertz > _LOWEST_HERTZ) & (hertz < _HIGHEST_HERTZ)
    return float(hertz[band][abs(np.fft.rfft(signal, size))[band].argmax()]) if band.any() else _LOWEST_HERTZ


def _half_cycles(signal: Floats, rate: float, hertz: float) -> tuple[Floats, NDArray[np.complex128]]:
    """Returns the amplitude and phase every half cycle.

    A Hann window of two cycles is blind to gravity and to the harmonics, and nearly so to a beam's overtones.
    """
    cycle = rate / hertz
    middles = np.arange(cycle + 1, len(signal) - cycle - 2, cycle / 2)
    places = np.floor(middles - cycle).astype(int)[:, None] + np.arange(int(2 * cycle) + 2)
    window = np.cos(np.pi / 2 * np.clip((places - middles[:, None]) / cycle, -1, 1)) ** 2
    turned = signal * np.exp(-2j * np.pi / cycle * np.arange(len(signal)))
    return middles / rate, 2 / cycle * (turned[places] * window).sum(axis=1)


def _why_so_brief(signal: Floats, rate: float) -> str:
    """A finger on the board makes a jolt, and then stillness."""
    late = signal[-int(rate / _LOWEST_HERTZ) :].std() * np.sqrt(2)
    if late > _FELT:
        return "too-short"
    return "too-gentle" if late > abs(signal).max() / 8 else "held"


def _steady_stretches(swings: NDArray[np.complex128], swinging: NDArray[np.bool_]) -> NDArray[np.int64]:
    """Numbers each undisturbed run of windows from 1. The press, a hop or a knock gets 0."""
    both = swinging[2:] & swinging[:-2]
    if not both.any():
        return np.zeros(len(swings), dtype=np.int64)
    cycles = np.log(np.where(both, swings[2:], 1) / np.where(both, swings[:-2], 1))
    # Rubbing makes the decay grow as the swing shrinks, so only the phase is held to one value.
    decays = np.pad(np.interp(np.arange(len(both)), np.flatnonzero(both), cycles.real[both]), 6, "reflect")
    usual_decay = np.median(np.lib.stride_tricks.sliding_window_view(decays, 13), axis=1)
    misses = abs(cycles - usual_decay - 1j * np.median(cycles.imag[both]))
    # Noise moves a small swing further than a wide one.
    size = abs(swings[1:-1]) + 1e-9
    tolerance = _SPREADS * np.median((misses * size)[both]) / size
    steady = both & (misses < np.clip(tolerance, _LEAST_TOLERANCE, _MOST_TOLERANCE))
    # A window counts only if every cycle that it takes part in is steady.
    kept = np.convolve(~steady, np.ones(3)) == 0
    return np.asarray(np.cumsum(kept & ~np.append(False, kept[:-1])) * kept)


def _fit(times: Floats, swings: NDArray[np.complex128], stretches: NDArray[np.int64], hertz: float) -> Ring:
    """A knock shifts the phase but not its slope, so each stretch has a level of its own."""
    size, kept = np.maximum(abs(swings), _SWINGING / 2), stretches > 0
    terms = np.column_stack([swing_terms(1000 * size / (2 * np.pi * hertz) ** 2), 1 / size])
    areas = (np.cumsum(terms, axis=0) - terms / 2) / (2 * hertz)
    table = np.column_stack([times, np.unwrap(np.angle(swings)) / (2 * np.pi * hertz), -np.log(size), areas])
    table, weights, stretches = table[kept], size[kept], stretches[kept]
    for stretch in np.unique(stretches):
        rows = stretches == stretch
        table[rows] -= np.average(table[rows], axis=0, weights=weights[rows] ** 2)
    table *= weights[:, None]
    slopes = table[:, 0] @ table / max(table[:, 0] @ table[:, 0], 1e-12)
    _, phase, loss, *swing, rubbing = (table - np.outer(table[:, 0], slopes)).T
    _, faster, decay, *usual_swing, usual_rubbing = slopes
    return Ring(
        hertz=float(hertz * (1 + faster)),
        strength=float(np.exp(np.log(weights).mean())),
        decay=float(decay),
        friction=float(rubbing @ loss / (rubbing @ rubbing + 1e-12) * usual_rubbing / max(decay, 1e-3)),
        swing=np.array(usual_swing),
        bends=np.column_stack([*swing, phase]),
    )
