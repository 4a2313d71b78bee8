"""Mixes a table's noise into a take, so that a quiet calibration also serves a loud room."""

import numpy as np
from scipy import fft

from companion.sensing.shake.bands import RATE, STRIPS, Band, Complex, power


def in_a_room(
    bands: dict[str, Band], active_share: float, decibels: float, chance: np.random.Generator
) -> dict[str, Band]:
    """Add talk and another igloo, faked by the shake's late echo, at about this level."""
    seconds = bands["mid"].seconds
    length = RATE * seconds
    tail = np.exp(-np.arange(2000) / RATE / chance.uniform(0.02, 0.08))
    direct, delay = chance.uniform(0, 1.5), int(length * chance.uniform(0.2, 0.7))
    igloo_gain = 10 ** ((decibels + chance.uniform(-6, 6)) / 20)
    talk_gain = 2 * 10 ** ((decibels + chance.uniform(-12, 6)) / 20)
    shake_level = np.sqrt(sum(power(band.spectrum).sum() for band in bands.values()) / active_share)
    syllables = np.repeat(chance.lognormal(-0.5, 0.7, 10 * seconds).astype(np.float32), RATE // 10)
    slope = chance.uniform(1.5, 3)
    mixed = {}
    for name, band in bands.items():
        bins = len(band.spectrum)
        echo = np.zeros(length, dtype=np.complex64)
        echo[delay : delay + len(tail)] = tail * _hiss(len(tail), chance) / np.linalg.norm(tail)
        echo[delay] = direct
        room = fft.fft(echo)[:bins] * igloo_gain / np.hypot(1, direct)
        pitches = STRIPS[name][0] + np.arange(bins) / seconds
        talk = fft.fft(syllables * _hiss(length, chance), norm="forward")[:bins]
        talk *= talk_gain * shake_level * (pitches / STRIPS["mid"][0]) ** -slope
        mixed[name] = Band((band.spectrum * (1 + room) + talk).astype(np.complex64), seconds)
    return mixed


def _hiss(length: int, chance: np.random.Generator) -> Complex:
    return np.asarray(chance.standard_normal(2 * length, np.float32) * 0.5**0.5).view(np.complex64)
