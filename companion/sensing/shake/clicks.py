"""Measures click density. Few beads make separate clicks; many make a hiss."""

import numpy as np
from numpy.typing import NDArray
from scipy import fft, ndimage

from companion.sensing.shake import bands
from companion.sensing.shake.bands import FRAME, RATE, Band, Complex
from companion.sensing.shake.windows import Signal, Windows, block_means, sliding_means


def clicks(band: Band, spectra: Signal, active: NDArray[np.bool_]) -> Signal:
    """The band's power at `RATE` through the active frames, without the shell's ring, and 1 on average."""
    # The filter is smooth, so one value for each hertz is plenty.
    undo = np.repeat(_unring(spectra, band.width * RATE), band.seconds)[: len(band.spectrum)]
    frames = Band(band.spectrum * undo, band.seconds).frames[active]
    power = block_means(bands.power(frames).ravel(), band.width)
    return np.asarray(power / power.mean())


def _unring(spectra: Signal, length: int) -> Complex:
    """A filter that removes the shell's ringing, to separate clicks a millisecond apart.

    Ringing only follows a click, so this is the minimum-phase filter that flattens the spectrum.
    """
    ring = (spectra / np.sqrt(spectra.sum(axis=1, keepdims=True))).mean(axis=0)
    gains = -0.5 * np.log(ring + 1e-4 * ring.max())
    cepstrum = fft.ifft(np.pad(gains - gains.mean(), (0, FRAME - len(gains))))
    cepstrum[1 : FRAME // 2] *= 2
    cepstrum[FRAME // 2 + 1 :] = 0
    return np.asarray(fft.fft(fft.ifft(np.exp(fft.fft(cepstrum))), length))


def texture(power: Signal, windows: Windows) -> list[Signal]:
    """How spiky the band is, on time scales from an eighth of a millisecond to a stroke."""
    columns = windows.flutter(np.sqrt(power), 7)
    for length in (8, 32, 128):
        columns += windows.flatness(power, length)
    for length in (1, 8, 64):
        blocks = sliding_means(power, length)
        columns += [windows.log_mean(np.log(1 + blocks / knee)) for knee in (0.03, 0.3, 3)]
    log_level = np.log(sliding_means(power, 4) + 0.05)
    columns += [windows.log_mean((log_level - np.roll(log_level, lag)) ** 2) for lag in (4, 12, 40)]
    return columns + _peaks(power, windows)


def _peaks(power: Signal, windows: Windows) -> list[Signal]:
    """Counts sudden peaks, with soft thresholds on rise and height."""
    smooth = ndimage.uniform_filter1d(power, 2)
    peaks = smooth == ndimage.maximum_filter1d(smooth, 5)
    rises = (smooth / (np.roll(ndimage.uniform_filter1d(power, 6), 5) + 1e-4)) ** 2
    sudden = [peaks * rises / (rises + rise**2) for rise in (3, 10)]
    tall = [smooth / (smooth + height) for height in (0.1, 1, 8)]
    return [np.log(windows.mean(first * second) + 1e-4) for first in sudden for second in tall]


def unison(*powers: Signal, windows: Windows) -> list[Signal]:
    """How closely the two bands rise and fall together, as they do for separate clicks."""
    columns = []
    for length in (2, 8, 32):
        levels = (np.log(sliding_means(power, length) + 0.05) for power in powers)
        mid, treble = (level - np.roll(level, min(length, 4)) for level in levels)
        columns.append(windows.mean(mid * treble) / np.sqrt(windows.mean(mid**2) * windows.mean(treble**2)))
    return columns
