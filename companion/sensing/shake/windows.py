"""Finding the shake in a recording, and averaging over overlapping stretches of it."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

# Long arrays are single precision, short ones double.
Signal = NDArray[Any]

WINDOWS = 6
# Each window is steadied with this much of the whole shake.
_WHOLE = 0.4
# Longer than the gap between two bursts of the slowest shake.
_SMOOTHING_SECONDS = 0.35


def block_means(signal: Signal, length: int) -> Signal:
    blocks = signal[: len(signal) // length * length].reshape(-1, length)
    # Several times quicker than mean(axis=1) on short blocks.
    return blocks @ np.full(length, 1 / length, signal.dtype)


def sliding_means(signal: Signal, length: int) -> Signal:
    """Means over blocks that overlap fourfold, so that it hardly matters where the recording began."""
    step = max(1, length // 4)
    means = block_means(signal, step)
    for shift in (1, -2):
        if abs(shift) < length // step:
            means = (means + np.roll(means, shift)) / 2
    return means


def lively(levels: Signal, frame_seconds: float, share: float = 0.45) -> NDArray[np.bool_]:
    """Marks the frames that reach `share` of the shake's usual level, ignoring pauses."""
    smooth = ndimage.uniform_filter1d(levels, round(_SMOOTHING_SECONDS / frame_seconds), mode="constant")
    return np.asarray(smooth >= share * np.quantile(smooth[smooth >= 0.2 * smooth.max()], 0.7))


class Windows:
    """Averages over stretches of a shake, each a stroke or two long.

    Strokes vary within a shake while the count does not, so each take gives several examples of
    how a stroke affects the features.
    """

    def __init__(self, frames: int) -> None:
        middles = np.arange(WINDOWS) + 0.5
        places = np.clip((np.arange(frames) + 0.5) / frames * WINDOWS, middles[0], middles[-1])
        shares = np.maximum(0, 1 - abs(places - middles[:, None]))
        self._shares = (1 - _WHOLE) * shares / shares.sum(axis=1, keepdims=True) + _WHOLE / frames
        self._frames = frames

    def mean(self, values: Signal, weights: Signal | None = None) -> Signal:
        """One mean a window, of a signal that has a whole number of samples in each frame."""
        if weights is not None:
            return np.asarray(self.mean(values * weights) / self.mean(weights))
        return np.asarray(self._shares @ block_means(values, len(values) // self._frames))

    def log_mean(self, values: Signal) -> Signal:
        return np.asarray(np.log(self.mean(values) + 1e-12))

    def flatness(self, power: Signal, length: int) -> list[Signal]:
        """How evenly blocks of this length are filled: over all blocks, then favouring the loud ones.

        One click in a block is far from flat; the clicks of many beads merge into an even hiss.
        """
        energy = sliding_means(power, length)
        flatness = np.log(sliding_means(np.sqrt(power), length) / np.sqrt(energy))
        return [self.mean(flatness), self.mean(flatness, np.sqrt(energy)), self.mean(flatness, energy)]

    def flutter(self, envelope: Signal, octaves: int) -> list[Signal]:
        """The envelope's relative variance at each time scale, from three samples up."""
        level = self.log_mean(envelope)
        variances = []
        for octave in range(octaves):
            smoother = ndimage.uniform_filter1d(envelope, 3 << octave | 1, mode="wrap")
            variances.append(self.log_mean((envelope - smoother) ** 2) - 2 * level)
            envelope = smoother
        return variances
