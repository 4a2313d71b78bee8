"""Splits a sound into frequency bands that do not depend on its sample rate."""

import functools
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import fft

from companion.sensing.shake.recording import Sound
from companion.sensing.shake.windows import Signal

Complex = NDArray[np.complexfloating]

# The edges of each band's strips, in hertz. Talk and handling noise lie mostly below the first. The bands
# are kept apart so that a recording at 16 kHz, which has no treble, can still be counted.
STRIPS = {
    "mid": (2000, 3000, 4000, 5000, 6000, 7200),
    "treble": (7200, 8500, 10_000, 11_500, 13_000, 15_000),
}
RATE = 8000
FRAME = 128
FRAME_SECONDS = FRAME / RATE

_TREBLE_SAMPLE_RATE = 31_000
_USUAL_RATES = (16_000, 22_050, 24_000, 32_000, 44_100, 48_000)


@dataclass(frozen=True, eq=False)
class Band:
    """A slice of the spectrum of `seconds` of sound, shifted down to start at 0 Hz."""

    spectrum: Complex
    seconds: int

    @property
    def width(self) -> int:
        """The band's sample rate, as a multiple of `RATE`."""
        return -(-len(self.spectrum) // (RATE * self.seconds))

    @functools.cached_property
    def frames(self) -> Complex:
        """The band's complex signal, a row for each frame."""
        wave: Complex = fft.ifft(self.spectrum, self.width * RATE * self.seconds, norm="forward")
        return wave[: RATE * self.seconds // FRAME * FRAME * self.width].reshape(-1, FRAME * self.width)

    def spectra(self, active: NDArray[np.bool_]) -> Signal:
        """The power spectra of overlapping stretches of the active frames."""
        wave = np.pad(self.frames[active].ravel(), FRAME // 4)
        stretches = np.lib.stride_tricks.sliding_window_view(wave, FRAME)[:: FRAME // 2]
        bins = len(self.spectrum) * FRAME // (self.width * RATE * self.seconds)
        return power(fft.fft(stretches * np.hanning(FRAME).astype(np.float32))[:, :bins])


def split(sound: Sound) -> dict[str, Band]:
    # Whole seconds put every band edge on a bin, at any rate.
    seconds = -(-len(sound.samples) // sound.rate)
    if sound.rate in _USUAL_RATES:
        spectrum = fft.rfft(sound.samples.astype(np.float32), seconds * sound.rate, norm="forward")
    else:
        spectrum = _spectrum_in_parts(sound, seconds)
    return {
        name: Band(spectrum[edges[0] * seconds : edges[-1] * seconds], seconds)
        for name, edges in STRIPS.items()
        if name == "mid" or sound.rate >= _TREBLE_SAMPLE_RATE
    }


def _spectrum_in_parts(sound: Sound, seconds: int) -> Complex:
    """The same spectrum as far as the bands reach, from transforms that are each a second's worth long.

    At a high rate, or one with a large prime factor, a transform of the whole takes hundreds of megabytes.
    """
    bins = np.arange(min(STRIPS["treble"][-1] * seconds, sound.rate * seconds // 2 + 1))
    delay, aliases = np.exp(-2j * np.pi / (seconds * sound.rate) * bins), bins % sound.rate
    spectrum = np.zeros(len(bins), np.complex128)
    for first in reversed(range(seconds)):
        spectrum *= delay
        spectrum += fft.fft(sound.samples[first::seconds], sound.rate, norm="forward")[aliases]
    return (spectrum / seconds).astype(np.complex64)


def power(wave: Complex) -> Signal:
    """The wave's power, kept above 0 for logarithms."""
    return wave.real**2 + wave.imag**2 + np.float32(1e-16)
