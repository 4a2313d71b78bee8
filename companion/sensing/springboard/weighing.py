"""Counts a run of rings together, since each one shows how the board has drifted, and an empty one most.

The drift is a hidden state on a grid, summed over forwards and backwards, so a later ring can settle an
earlier one. Each ring is then either an igloo alone or a lighter one with its thaler in.
"""

import functools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from companion.sensing import COUNTS
from companion.sensing.errors import NotARing
from companion.sensing.evidence import Weight
from companion.sensing.springboard.model import (
    FARTHEST_DRIFT,
    SLIP,
    SLIP_TAILS,
    Board,
    Pitch,
    Thalers,
    densities,
    student_t,
)
from companion.sensing.springboard.ring import Floats, Ring

_DRIFTS = np.linspace(-FARTHEST_DRIFT, FARTHEST_DRIFT, 1001)
_STEPS = np.fft.fftfreq(2048, 1 / 2048) * (_DRIFTS[1] - _DRIFTS[0])  # laid out for convolving by FFT
_Spectrum = NDArray[np.complex128]
# Temperature moves the pitch by so much in a minute. That grows with the root of the time, up to a day's.
_A_MINUTE, _ANOTHER_DAY, _TEMPERATURE_TAILS = 1.2e-4, 40e-4, 4
_MOVED_SECONDS = 100_000.0  # the mean time until the board is moved, which shifts it as a day does
_LARGE_SLIP = 25e-4  # beyond this, the same thaler left in again and again is likelier

# The chance that the igloo is not alone on the board. Row 1 is for just after such a ring.
_NEXT = np.array([[0.95, 0.05], [0.5, 0.5]])
_NO_THALER = 0.1  # the share of those rings that have some other cause
# One igloo in ten is taken to have its thaler in. A run of them makes the next more likely, but a run without
# is no reason to trust the next ring.
_LEAST_THALER_ODDS = 1 / 9
_THALER = 0.02  # how far one may lower the pitch
_QUANTILES = np.linspace(0.02, 0.98, 25)
_LEAST_DOUBT = 1e-4
_LOST = 0.02  # the chance of a far drift at which the board needs zeroing
# An empty ring usually begins a round.
_BETWEEN_RINGS, _BETWEEN_ROUNDS = 10.0, 300.0
# Below this chance of a thaler or another object, a ring gets a count, as the board may have slipped.
_MOST_EXTRA = 0.9


@dataclass(frozen=True)
class Press:
    pitch: Pitch
    seconds: float
    """Since the press before it."""
    is_bare: bool = False
    """Whether another press has proved that no thaler was in."""


@dataclass(frozen=True)
class Weighed:
    weight: Weight
    unexplained: float
    """The chance that it was no igloo of the box, with or without a thaler."""


@dataclass(frozen=True, eq=False)
class _Causes:
    """How well each cause explains one ring, given what the other presses say of the drift."""

    alone: Floats  # for each count
    with_thaler: Floats  # for each usual load of a thaler (rows) and count
    other: float

    @property
    def by_thaler(self) -> Floats:
        """What the ring says of the thalers' usual load, as a log likelihood."""
        return np.asarray(np.log(self.alone.sum() + self.other + self.with_thaler.sum(axis=1)))


def weigh(board: Board, presses: Sequence[Press], thalers: Thalers) -> list[Weighed | None]:
    """Returns one answer for each press, which is None for the empty board."""
    causes = _causes(board, presses)
    # The same weight again proves nothing, so a repeat keeps the first press's chances of a thaler.
    learnt = {index: each.by_thaler for index, each in causes.items() if not _is_repeat(presses, index)}
    by_all = np.log(thalers.belief + 1e-300) + sum(learnt.values())
    answers: list[Weighed | None] = [None] * len(presses)
    for index, each in causes.items():
        if index in learnt:
            belief = np.exp((by_others := by_all - learnt[index]) - by_others.max())
            with_thaler = belief / belief.sum() @ each.with_thaler
            total = each.alone.sum() + each.other + with_thaler.sum()
            with_thaler, unexplained = with_thaler / total, float(each.other / total)
            explained = each.alone.sum() / total
        alone = explained * each.alone / each.alone.sum() + max(unexplained, _LEAST_DOUBT) / len(COUNTS)
        answers[index] = Weighed(Weight.of(alone, with_thaler), unexplained)
    return answers


def needs_zero(board: Board, presses: Sequence[Press], seconds: float) -> bool:
    """Whether, so long after the last press, the board may well have drifted by half a bead."""
    belief = _convolved(
        _forwards(board, presses)[1].sum(axis=0), _temperature_drift(seconds if presses else np.inf)
    )
    # With light beads, an empty press itself cannot do better than the board's scatter.
    is_far = abs(_DRIFTS - _DRIFTS[belief.argmax()]) > max(board.bead / 2, 5 * board.scatter)
    return bool(belief[is_far].sum() > _LOST * belief.sum())


def _causes(board: Board, presses: Sequence[Press]) -> dict[int, _Causes]:
    """Returns the causes of each press of an igloo, by its index."""
    before, _ = _forwards(board, presses)
    causes, ahead = {}, np.ones((2, len(_DRIFTS)))
    for index, press in reversed(list(enumerate(presses))):
        fits, others = _fits(board, press), before[index] * ahead + 1e-300
        if not press.pitch.is_empty:
            odds = others[1].sum() / others[0].sum()
            thaler_odds = 0 if press.is_bare else max(odds, _LEAST_THALER_ODDS)
            causes[index] = _Causes(
                fits @ others[0] / others[0].sum() / len(COUNTS),
                thaler_odds * _fits_with_thaler(board, press.pitch, others[1]) / len(COUNTS),
                odds * _NO_THALER * _uniform_density(board),
            )
        ahead = _drifted(
            _NEXT @ (ahead * _evidence(fits, _fit_with_extra(board, presses, index))), press.seconds
        )
    return dict(reversed(causes.items()))


def _forwards(board: Board, presses: Sequence[Press]) -> tuple[list[Floats], Floats]:
    """The belief before each press, and after the last. Row 1 is for an extra object on the board."""
    belief = np.outer((1, 0), np.isclose(_DRIFTS, 0)).astype(float)
    before: list[Floats] = []
    for index, press in enumerate(presses):
        before.append(_NEXT.T @ _drifted(belief, press.seconds if before else np.inf))
        belief = before[-1] * _evidence(_fits(board, press), _fit_with_extra(board, presses, index))
    return before, belief


def _fits(board: Board, press: Press) -> Floats:
    """The density of the pitch, for each count (rows) and drift. The empty board has one row."""
    rows = slice(0, 1) if press.pitch.is_empty else slice(1, None)
    spreads = np.hypot(press.pitch.spread, board.errors[rows])[:, None]
    return student_t(press.pitch.value - board.pitches[rows, None] - _DRIFTS, spreads)


def _fits_with_thaler(board: Board, pitch: Pitch, drift_belief: Floats) -> Floats:
    """The density of the pitch, for each usual load of a thaler (rows) and count."""
    drifts = _DRIFTS[np.searchsorted(drift_belief.cumsum(), _QUANTILES * drift_belief.sum())]
    loads = board.load_at(pitch.value - drifts)
    load_per_pitch = 2 * (1 + float(loads.mean()))
    error = load_per_pitch * float(np.hypot(pitch.spread, np.median(board.errors)))
    return np.asarray(load_per_pitch * densities(loads - board.loads[:, None], error).mean(axis=2))


def _uniform_density(board: Board) -> float:
    return 1 / (float(np.ptp(board.pitches[1:])) + _THALER)


def _is_repeat(presses: Sequence[Press], index: int) -> bool:
    last, press = presses[index - 1], presses[index]
    return index > 0 and press.pitch.is_like(last.pitch) and not (last.is_bare or press.is_bare)


def _fit_with_extra(board: Board, presses: Sequence[Press], index: int) -> float:
    """The density of a press's pitch, if something else was on the board."""
    press = presses[index]
    if press.pitch.is_empty:  # something is seldom left on a board that is pressed for being empty
        return _uniform_density(board) / 25
    if _is_repeat(presses, index):  # an extra object repeats as well as an igloo does
        return float(student_t(np.zeros(()), 2 * press.pitch.spread) / len(COUNTS) / _NEXT[1, 1])
    return _uniform_density(board) * (_NO_THALER if press.is_bare else 1)


def _evidence(fits: Floats, with_extra: float) -> Floats:
    return np.array([fits.mean(axis=0), np.full(len(_DRIFTS), with_extra)])


def _drifted(belief: Floats, seconds: float) -> Floats:
    moved = _convolved(belief, _slip() * _temperature_drift(seconds))
    return np.asarray(moved / moved.sum())


@functools.cache
def _slip() -> _Spectrum:
    return np.fft.rfft(student_t(_STEPS, SLIP, SLIP_TAILS) / np.cosh(_STEPS / _LARGE_SLIP))


@functools.lru_cache(maxsize=64)
def _temperature_drift(seconds: float) -> _Spectrum:
    stayed = student_t(
        _STEPS, min(_A_MINUTE * np.sqrt(max(seconds, 1) / 60), _ANOTHER_DAY), _TEMPERATURE_TAILS
    )
    moved, share = student_t(_STEPS, _ANOTHER_DAY, _TEMPERATURE_TAILS), min(seconds / _MOVED_SECONDS, 1)
    return np.fft.rfft((1 - share) * stayed / stayed.sum() + share * moved / moved.sum())


def _convolved(belief: Floats, steps: _Spectrum) -> Floats:
    return np.maximum(np.fft.irfft(np.fft.rfft(belief, len(_STEPS)) * steps)[..., : len(_DRIFTS)], 0)


def weigh_in_order(
    board: Board, rings: Sequence[Ring | NotARing], of_one_igloo: bool = False
) -> list[Weight | NotARing]:
    """Counts rings from files, which tell their order but not their times."""
    pitches = [board.pitch_of(ring) if isinstance(ring, Ring) else ring for ring in rings]
    # A file that is named twice is one press.
    pressed = list(dict.fromkeys(pitch for pitch in pitches if isinstance(pitch, Pitch)))
    has_thaler: dict[Pitch, bool | None] = {}
    if of_one_igloo and (loaded := [pitch for pitch in pressed if not pitch.is_empty]):
        has_thaler = dict(zip(loaded, Thalers().find(board, loaded), strict=True))
    presses = [
        Press(pitch, _BETWEEN_ROUNDS if pitch.is_empty else _BETWEEN_RINGS, has_thaler.get(pitch) is False)
        for pitch in pressed
        if not has_thaler.get(pitch)
    ]
    answers: dict[Pitch, Weight | NotARing] = dict.fromkeys(pressed, NotARing.because("no-igloo"))
    for press, weighed in zip(presses, weigh(board, presses, Thalers()), strict=True):
        if weighed is None:
            answers[press.pitch] = NotARing.because("empty")
        elif weighed.unexplained + weighed.weight.thaler_chance < _MOST_EXTRA:
            answers[press.pitch] = weighed.weight
    return [answers[pitch] if isinstance(pitch, Pitch) else pitch for pitch in pitches]
