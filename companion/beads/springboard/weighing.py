"""From a run of rings to each one's count. All of them tell of the board's drift, and an empty ring most.

The drift is a hidden state on a grid, summed over forwards and backwards, so a later ring can settle an
earlier one.
"""

import functools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from companion.beads.evidence import Weight
from companion.beads.recording import COUNTS
from companion.beads.springboard.board import FARTHEST_DRIFT, RING_TAILS, SLIP, SLIP_TAILS, Board, Pitch
from companion.beads.springboard.ring import Floats

_DRIFTS = np.linspace(-FARTHEST_DRIFT, FARTHEST_DRIFT, 1001)
_STEPS = np.fft.fftfreq(2048, 1 / 2048) * (_DRIFTS[1] - _DRIFTS[0])  # laid out for convolving by FFT
_Spectrum = NDArray[np.complex128]
# Warmth moves the pitch by so much in a minute, growing with the root of the time up to another day's.
_A_MINUTE, _ANOTHER_DAY, _WARMTH_TAILS = 1.2e-4, 40e-4, 4
_MOVED_SECONDS = 100_000.0  # about so often the board is carried off, which is as good as another day
_LARGE_SLIP = 25e-4  # beyond this, the same thaler left in again and again is likelier

# The chance that something else is on the board, such as a thaler. Row 1 is for just after such a ring.
_NEXT = np.array([[0.98, 0.02], [0.4, 0.6]])
_THALER = 0.02  # how far one may lower the pitch
# A thaler can make one igloo weigh just like another, so every ring has some chance of one. No ring could
# be sure if that counted as doubt.
_UNSEEN = 0.08
_LEAST_DOUBT = 1e-4
_LOST = 0.02
_PEAK = 0.383  # of the density of a ring's Student's t


@dataclass(frozen=True)
class Press:
    pitch: Pitch
    seconds: float
    """Since the press before it."""


@dataclass(frozen=True)
class Weighed:
    weight: Weight
    stray: float
    """The chance that it was no igloo of the box, alone on the board."""


def weigh(board: Board, presses: Sequence[Press]) -> list[Weighed | None]:
    """One answer for each press, which is None for the empty board."""
    before, _ = _forwards(board, presses)
    answers: list[Weighed | None] = []
    ahead = np.ones((2, len(_DRIFTS)))
    for press, stray, belief in reversed(list(zip(presses, _as_strays(board, presses), before, strict=True))):
        fits = _fits(board, press)
        answers.append(None if press.pitch.is_empty else _weighed(fits, stray, belief * ahead))
        ahead = _drifted(_NEXT @ (ahead * _evidence(fits, stray)), press.seconds)
    return answers[::-1]


def needs_zero(board: Board, presses: Sequence[Press], seconds: float) -> bool:
    """Whether, so long after the last press, the board may well have drifted by half a bead."""
    belief = _spread(_forwards(board, presses)[1].sum(axis=0), _warmth(seconds if presses else np.inf))
    # With light beads, an empty press itself cannot do better than the board's scatter.
    is_far = abs(_DRIFTS - _DRIFTS[belief.argmax()]) > max(board.bead / 2, 5 * board.scatter)
    return bool(belief[is_far].sum() > _LOST * belief.sum())


def _forwards(board: Board, presses: Sequence[Press]) -> tuple[list[Floats], Floats]:
    """The belief before each press, and after the last. Row 0 is for an igloo alone, row 1 for a stray."""
    belief = np.outer((1, 0), np.isclose(_DRIFTS, 0)).astype(float)
    before: list[Floats] = []
    for press, stray in zip(presses, _as_strays(board, presses), strict=True):
        before.append(_NEXT.T @ _drifted(belief, press.seconds if before else np.inf))
        belief = before[-1] * _evidence(_fits(board, press), stray)
    return before, belief


def _fits(board: Board, press: Press) -> Floats:
    """The density of the pitch, for each count (rows) and drift. The empty board has one row."""
    rows = slice(0, 1) if press.pitch.is_empty else slice(1, None)
    spreads = np.hypot(press.pitch.spread, board.errors[rows])[:, None]
    fits = _student(press.pitch.value - board.pitches[rows, None] - _DRIFTS, spreads, RING_TAILS)
    return np.asarray(fits * _PEAK / spreads)


def _as_strays(board: Board, presses: Sequence[Press]) -> list[float]:
    """The density of each pitch, if something else was on the board."""
    anywhere = 1 / (float(np.ptp(board.pitches[1:])) + _THALER)
    densities = []
    pitches = [press.pitch for press in presses]
    for last, pitch in zip([None, *pitches], pitches, strict=False):
        if pitch.is_empty:  # something is seldom left on a board that is pressed for being empty
            densities.append(anywhere / 10)
        elif last and pitch.is_like(last):  # a stray repeats as well as an igloo, so this proves nothing
            densities.append(_PEAK / (2 * pitch.spread) / len(COUNTS) / _NEXT[1, 1])
        else:
            densities.append(anywhere)
    return densities


def _evidence(fits: Floats, stray: float) -> Floats:
    return np.array([fits.mean(axis=0), np.full(len(_DRIFTS), stray)])


def _weighed(fits: Floats, stray: float, others: Floats) -> Weighed:
    """`others` is what all the other presses say of the drift."""
    chances = fits @ others[0] / len(COUNTS) + 1e-300
    stray *= others[1].sum()
    stray /= stray + chances.sum()
    doubt = max(stray - _UNSEEN, _LEAST_DOUBT)
    chances = (1 - doubt) * chances / chances.sum() + doubt / len(COUNTS)
    return Weighed(Weight(tuple(chances.tolist())), float(stray))


def _drifted(belief: Floats, seconds: float) -> Floats:
    moved = _spread(belief, _slip() * _warmth(seconds))
    return np.asarray(moved / moved.sum())


@functools.cache
def _slip() -> _Spectrum:
    return np.fft.rfft(_student(_STEPS, SLIP, SLIP_TAILS) / np.cosh(_STEPS / _LARGE_SLIP))


@functools.lru_cache(maxsize=64)
def _warmth(seconds: float) -> _Spectrum:
    stayed = _student(_STEPS, min(_A_MINUTE * np.sqrt(max(seconds, 1) / 60), _ANOTHER_DAY), _WARMTH_TAILS)
    moved, share = _student(_STEPS, _ANOTHER_DAY, _WARMTH_TAILS), min(seconds / _MOVED_SECONDS, 1)
    return np.fft.rfft((1 - share) * stayed / stayed.sum() + share * moved / moved.sum())


def _spread(belief: Floats, steps: _Spectrum) -> Floats:
    return np.maximum(np.fft.irfft(np.fft.rfft(belief, len(_STEPS)) * steps)[..., : len(_DRIFTS)], 0)


def _student(misses: Floats, scale: Floats | float, tails: float) -> Floats:
    return np.asarray((1 + (misses / scale) ** 2 / tails) ** (-(tails + 1) / 2))
