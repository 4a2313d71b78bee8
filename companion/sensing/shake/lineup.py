"""Compares each igloo's sound with a curve of sound against count, fitted to the others."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from companion.sensing.shake.reader import Counts
from companion.sensing.shake.windows import Signal

FILLINGS = np.arange(1, 16)

_MIDDLE = 7
# On a plain log scale, the curve overshoots at the fewest beads.
_BEND = 2
_RIDGE, _SHELLS = 0.15, 0.5
_STRAY = 6.0


@dataclass(frozen=True, eq=False)
class Places:
    """Where each igloo lies on a curve fitted without it."""

    misses: Signal
    """In beads, how far its sound is from each of `FILLINGS`."""
    leverage: Signal
    """The variance that the curve's uncertainty adds. It is large at the ends."""
    oddness: Signal
    """How far its sound is from the curve, in ways that no count explains."""


class Lineup:
    def __init__(self, igloos: Sequence[Signal], counts: Counts) -> None:
        """Lines up `igloos`, each indexed by take, window and feature."""
        kept = _without_strays(igloos, counts)
        self.takes = np.array([len(igloo) for igloo in kept])
        means = np.array([igloo.mean(axis=(0, 1)) for igloo in kept])
        # Variation between shakes of one igloo is due to the hand or chance, never the count.
        between = np.vstack([igloo.mean(axis=1) - mean for igloo, mean in zip(kept, means, strict=True)])
        scatter = between.T @ between / max(len(between) - len(kept), 1) + _window_scatter(kept)
        whitened = np.linalg.solve(_root(scatter), (means - means.mean(axis=0)).T)
        # Twelve points need only twelve dimensions.
        self._points = np.linalg.qr(whitened).R.T

    def disorder(self, counts: Counts) -> float:
        """How badly one curve fits the igloos, if these are their counts."""
        curve, _ = _curves(self._points, counts, np.ones(len(counts), dtype=bool))
        strays = self._points - _terms(counts) @ curve
        return float(np.linalg.slogdet(np.eye(len(counts)) + _SHELLS * strays.T @ strays)[1])

    def places(self, counts: Counts, judges: NDArray[np.bool_]) -> Places:
        """Places each igloo on its curve. The last two axes of `judges` pick the igloos to fit it to."""
        curves, inverse = _curves(self._points, counts, judges)
        strays = (self._points - _terms(counts) @ curves) * judges[..., None]
        # Discounts the directions in which the other shells differ from the curve.
        metric = np.linalg.inv(np.eye(len(counts)) + _SHELLS * strays.swapaxes(-1, -2) @ strays)
        # The curve's slope is better known towards the middle.
        direction = metric @ (_step((counts + _MIDDLE) / 2)[:, None] @ curves).swapaxes(-1, -2)
        bead = abs(_step(counts)[:, None] @ curves @ direction)[..., 0] + 1e-9
        gaps = self._points[:, None] - _terms(FILLINGS) @ curves
        return Places(
            misses=(gaps @ direction)[..., 0] / bead,
            leverage=(_terms(counts)[:, None] @ inverse @ _terms(counts)[..., None])[..., 0, 0],
            oddness=np.sqrt((gaps @ metric * gaps).sum(axis=-1).min(axis=-1)),
        )


def _terms(counts: Signal) -> Signal:
    return np.vander(np.log((counts + _BEND) / (_MIDDLE + _BEND)), 3)


def _step(counts: Signal) -> Signal:
    return np.asarray(_terms(counts + 0.5) - _terms(counts - 0.5))


def _curves(points: Signal, counts: Counts, judges: NDArray[np.bool_]) -> tuple[Signal, Signal]:
    """Least squares through the judges' points: the coefficients, and their covariance."""
    weighted = _terms(counts).T * judges[..., None, :]
    inverse = np.linalg.inv(weighted @ _terms(counts))
    return inverse @ weighted @ points, inverse


def _window_scatter(igloos: Sequence[Signal]) -> Signal:
    within = np.vstack([take - take.mean(axis=0) for igloo in igloos for take in igloo])
    return np.asarray(within.T @ within / len(within))


def _root(scatter: Signal) -> Signal:
    return np.linalg.cholesky(scatter + np.diag(_RIDGE * scatter.diagonal() + 1e-6))


def _without_strays(igloos: Sequence[Signal], counts: Counts) -> list[Signal]:
    """Drops outlying takes, so that shaking the wrong igloo once does not flag the right one."""
    takes = [igloo.mean(axis=1) for igloo in igloos]
    middles = np.array([np.median(igloo, axis=0) for igloo in takes])
    curve, _ = _curves(middles, counts, np.ones(len(counts), dtype=bool))
    strays = middles - _terms(counts) @ curve
    # The scatter between takes cannot be used yet: outliers would inflate it.
    root = _root(_window_scatter(igloos))
    scatter = root @ root.T + _SHELLS * strays.T @ strays
    direction = np.linalg.solve(scatter, (_step(np.array([_MIDDLE])) @ curve)[0])
    gaps = [abs(igloo @ direction - np.median(igloo @ direction)) for igloo in takes]
    # The median take of an odd number has no gap, and says nothing of the scatter.
    usual = 1.48 * np.median(np.concatenate([np.sort(gap)[len(gap) % 2 :] for gap in gaps]))
    return [
        igloo[gap <= max(_STRAY * usual, np.median(gap))] for igloo, gap in zip(igloos, gaps, strict=True)
    ]
