"""Fits a springboard model to labelled rings, allowing for the board's drift while they were recorded."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from companion.sensing import COUNTS
from companion.sensing.errors import NotARing, SensingError
from companion.sensing.recording import require_every_count
from companion.sensing.springboard.model import EMPTY, LOADS, RING_TAILS, SLIP, SLIP_TAILS, Board, LeftOut
from companion.sensing.springboard.ring import Floats, Ring, read_ring_file
from companion.sentence import sentence

MAX_RINGS = 400

# The prior for a board's scatter, and how many rings that prior is worth.
_USUAL_SCATTER, _USUAL_WORTH = 2e-4, 3
_LEAST_SCATTER = 1e-4
_SHELLS = 20e-4  # how far an igloo's pitch may lie off the line through all twelve
_LEAST_LOAD = 0.04  # as a difference of pitch
_FAR = 7.0  # scatters
_DRAWS, _WARM_UP = 1500, 300
# Keeps the correction for amplitude small where the rings were all alike.
_SWING_PRIOR = np.array([1e-3, 1e-4])
_LEAST_DECAY = 0.05

_Ints = NDArray[np.int64]


@dataclass(frozen=True)
class RingTake:
    """A ring of the empty board, or of an igloo whose count is known."""

    name: str
    count: int
    ring: Ring | NotARing


def fit_board(takes: Sequence[RingTake]) -> Board:
    """`takes` are in the order recorded."""
    left_out = [
        LeftOut(take.name, take.count, take.ring.message) for take in takes if isinstance(take.ring, NotARing)
    ]
    usable = [(take, take.ring) for take in takes if isinstance(take.ring, Ring)]
    _require_every_load({take.count for take, _ in usable}, left_out)
    rings = [ring for _, ring in usable]
    loads = np.array([LOADS.index(take.count) for take, _ in usable])
    swings, slopes = np.array([ring.swing for ring in rings]), _swing_slopes(rings)
    pitches = np.log([ring.hertz for ring in rings]) - (swings - swings.mean(axis=0)) @ slopes

    expected = on_a_line(pitches.tolist(), [take.count for take, _ in usable])
    kept = ~_misplaced(pitches, loads, expected)
    levels, scatter, misses = _sample_posterior(pitches[kept], loads[kept], expected)
    far = np.flatnonzero(kept)[abs(misses) > _FAR * scatter]
    odd = sentence("It does not weigh what the other rings of that number do.")
    left_out += [LeftOut(usable[i][0].name, usable[i][0].count, odd) for i in {*np.flatnonzero(~kept), *far}]
    decays = np.maximum([ring.decay for ring in rings], _LEAST_DECAY)
    return Board(
        format="igloo-springboard",
        version=1,
        hertz=np.exp(levels.mean(axis=0)).tolist(),
        errors=(levels - levels[:, 1:].mean(axis=1, keepdims=True)).std(axis=0).tolist(),
        scatter=max(scatter, _LEAST_SCATTER),
        usual_swing=swings.mean(axis=0).tolist(),
        swing_slopes=slopes.tolist(),
        decays=(float(np.median(decays[loads == 0])), float(np.median(decays[loads > 0]))),
        left_out=sorted(left_out, key=lambda each: (each.count, each.name)),
    )


def _require_every_load(counts: set[int], left_out: list[LeftOut]) -> None:
    why = next((f"{each.name}: {each.message} " for each in left_out if each.count not in counts), "")
    if EMPTY not in counts:
        raise SensingError(f"{why}There is no usable ring of the empty board, in a folder named 0")
    require_every_count(counts, f"{why}There is no usable ring")


def _swing_slopes(rings: Sequence[Ring]) -> Floats:
    """Each ring passes through many amplitudes with one load, so it shows their effect by itself."""
    bends = np.vstack([ring.bends for ring in rings])
    # A window overlaps three others.
    noise = 2 * bends[:, -1].std() + 1e-9
    rows = np.vstack([bends[:, :-1] / noise, np.diag(1 / _SWING_PRIOR)])
    return np.asarray(np.linalg.lstsq(rows, np.append(bends[:, -1] / noise, (0, 0)))[0])


def on_a_line(pitches: Sequence[float], counts: Sequence[int]) -> Floats:
    """Returns each load's pitch if all shells were equal. Medians keep a wrong igloo from tilting it."""
    middles = np.array([np.median(np.compress(np.equal(counts, count), pitches)) for count in LOADS])
    first, second = np.triu_indices(len(COUNTS), 1)
    slope = np.median((middles[1:][second] - middles[1:][first]) / (second - first))
    line = slope * np.array(COUNTS) + np.median(middles[1:] - slope * np.array(COUNTS))
    if middles[0] - line.max() < _LEAST_LOAD or middles[0] <= middles[1:].max():
        raise SensingError(sentence("The empty board rings no faster than with an igloo. Was it empty?"))
    if slope >= 0 or middles[1] <= middles[-1]:
        raise SensingError(sentence("Igloo 13 is no heavier than igloo 2. Were the numbers mixed up?"))
    return np.append(middles[0], line)


def _misplaced(pitches: Floats, loads: _Ints, expected: Floats) -> NDArray[np.bool_]:
    """Finds rings of the wrong igloo. A slip moves the rings after it too, and a wrong igloo only itself."""
    kept, limit = np.arange(len(pitches)), max(0.6 * (expected[1] - expected[2]), _SHELLS)
    while True:
        same_load = (loads[kept, None] == loads[kept]) & ~np.eye(len(kept), dtype=bool)
        gaps = (same_load * (pitches[kept, None] - pitches[kept])).sum(axis=1) / same_load.sum(axis=1).clip(1)
        usual = np.median(sliding_window_view(np.pad(gaps, 2, "reflect"), 5), axis=1)
        spikes = np.minimum(abs(gaps), abs(gaps - usual))
        if spikes.max() < limit:
            return ~np.isin(np.arange(len(pitches)), kept)
        load = loads[kept[spikes.argmax()]]
        own = kept[loads[kept] == load]
        # Of two rings that disagree, the one further from the line is dropped.
        kept = kept[kept != own[abs(pitches[own] - np.median([*pitches[own], expected[load]])).argmax()]]


def _sample_posterior(pitches: Floats, loads: _Ints, expected: Floats) -> tuple[Floats, float, Floats]:
    """Returns likely pitches of the loads (a row a draw), the scatter, and each ring's mean miss.

    This is a Gibbs sampler. Each ring and each slip has a weight of its own, which gives them long tails.
    """
    rng, rings = np.random.default_rng(0), len(pitches)
    design = np.hstack([np.eye(len(LOADS))[loads], np.tri(rings, rings - 1, -1)])
    offsets = pitches - expected[loads]
    # The line only settles which of two rings that disagree is believed.
    line_weights = np.full(len(LOADS), (3 * _SHELLS) ** -2)
    ring_weights, slip_weights, scatter = np.ones(rings), np.full(rings - 1, 0.01), _USUAL_SCATTER
    draws = []
    for _ in range(_WARM_UP + _DRAWS):
        weighted = design.T * ring_weights / scatter**2
        root = np.linalg.cholesky(weighted @ design + np.diag([*line_weights, *slip_weights / SLIP**2]))
        whitened = np.linalg.solve(root, weighted @ offsets) + rng.standard_normal(len(root))
        drawn = np.linalg.solve(root.T, whitened)
        misses, slips = offsets - design @ drawn, drawn[len(LOADS) :]
        ring_weights = rng.chisquare(RING_TAILS + 1, rings) / (RING_TAILS + (misses / scatter) ** 2)
        slip_weights = rng.chisquare(SLIP_TAILS + 1, rings - 1) / (SLIP_TAILS + (slips / SLIP) ** 2)
        squares = _USUAL_WORTH * _USUAL_SCATTER**2 + ring_weights @ misses**2
        scatter = np.sqrt(squares / rng.chisquare(_USUAL_WORTH + rings))
        draws.append([scatter, *(expected + drawn[: len(LOADS)] + slips.sum()), *misses])
    scatters, levels, all_misses = np.split(np.array(draws[_WARM_UP:]), [1, 1 + len(LOADS)], axis=1)
    return levels, float(scatters.mean()), all_misses.mean(axis=0)


def holds_rings(found: list[tuple[int, Path]]) -> bool:
    """Tells rings from shakes. An igloo's ring counts too, so that a missing empty board is named."""
    tried = [path for count, path in found if count == EMPTY][:10] + [path for _, path in found[-3:]]
    return any(isinstance(read_ring_file(path), Ring) for path in tried)


def read_rings(found: list[tuple[int, Path]]) -> list[RingTake]:
    """The files' names give the order in which they were recorded."""
    if len(found) > MAX_RINGS:
        raise SensingError(f"A calibration takes {MAX_RINGS} rings at most, not {len(found)}")
    in_order = sorted(found, key=lambda take: (_numbers_padded(take[1].stem), take[0]))
    takes = []
    for count, path in in_order:
        if isinstance(ring := read_ring_file(path), SensingError):
            ring = NotARing("unreadable", str(ring).removeprefix(f"{path}: "))
        takes.append(RingTake(str(path), count, ring))
    return takes


def _numbers_padded(name: str) -> str:
    return re.sub(r"\d+", lambda number: number[0].zfill(20), name)
