"""Finds igloos that hold more or fewer beads than their sticker says.

The model trusts every label, so each igloo is instead compared with the other eleven.
"""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from companion.beads.features import Measurement
from companion.beads.lineup import FILLINGS, Lineup
from companion.beads.reader import Counts
from companion.beads.recording import COUNTS
from companion.beads.view import VIEWS
from companion.beads.windows import Signal

Grade = Literal["possibly", "very-likely"]

# The prior share of boxes with a wrong igloo. It is a guess.
WRONG_BOXES = 0.2
_POSSIBLY, _VERY_LIKELY = 0.5, 0.95
_MOST_WRONG = 3
_LEAST_TAKES = 2

# Chosen on the tuning boxes of `benchmarks/filling.py`.
_USUAL_SPREAD, _USUAL_WEIGHT = 0.18, 6.0
# A shell's own error, which never averages out, equals the chance error of this many takes.
_TAKES_A_SHELL = 3.0
# Widens the margin for an igloo that sounds odd in other ways too: an odd shell, or another hand.
_ODDNESS = 0.75
_TAILS = 12
_CAUTION = 1.1


@dataclass(frozen=True)
class Misfilled:
    """An igloo that does not sound like its number."""

    count: int
    sounds_like: int
    chance: float
    """The probability that `count` is wrong."""
    grade: Grade


def misfilled(takes: Sequence[tuple[int, Measurement]]) -> list[Misfilled] | None:
    """The suspects among these labelled shakes, or None if the shakes are too few to tell."""
    igloos = _tables(takes)
    if igloos is None:
        return None
    lineup = Lineup(igloos, np.array(COUNTS))
    return _swapped(lineup) or _one_by_one(lineup)


def _one_by_one(lineup: Lineup) -> list[Misfilled]:
    counts = np.array(COUNTS)
    found: list[Misfilled] = []
    for _ in range(_MOST_WRONG):
        odds = _odds(lineup, counts)
        # A wrong igloo makes its neighbours look wrong too, so only the likeliest is blamed.
        chances = odds.sum(axis=1) / (1 + odds.sum())
        worst = int(chances.argmax())
        if chances[worst] < _POSSIBLY:
            break
        counts[worst] = FILLINGS[odds[worst].argmax()]
        found.append(_flag(COUNTS[worst], counts[worst], chances[worst]))
    return found


def _swapped(lineup: Lineup) -> list[Misfilled]:
    """Finds two igloos with swapped stickers. Checked singly, each would hide the other."""

    def counts_with(changes: dict[int, int]) -> Counts:
        return np.array([changes.get(count, count) for count in COUNTS])

    swaps = [{one: other, other: one} for one, other in itertools.combinations(COUNTS, 2)]
    swap = min([{}, *swaps], key=lambda changes: lineup.disorder(counts_with(changes)))
    chance = 1.0
    for count, other in swap.items():
        odds = _odds(lineup, counts_with({other: count}))
        chance *= odds[COUNTS.index(count)].sum() / (1 + odds.sum())
    return [_flag(count, other, chance) for count, other in swap.items() if chance >= _POSSIBLY]


def _flag(count: int, sounds_like: int, chance: float) -> Misfilled:
    grade: Grade = "very-likely" if chance >= _VERY_LIKELY else "possibly"
    return Misfilled(count, int(sounds_like), round(float(chance), 3), grade)


def _tables(takes: Sequence[tuple[int, Measurement]]) -> list[Signal] | None:
    """Each igloo's features, from the best sensors that have enough takes of every igloo."""
    for parts in VIEWS:
        usable = [(count, shake) for count, shake in takes if shake.parts.keys() >= set(parts)]
        igloos = [np.array([shake.table(parts) for count, shake in usable if count == n]) for n in COUNTS]
        if min(map(len, igloos)) >= _LEAST_TAKES:
            return igloos
    return None


def _odds(lineup: Lineup, counts: Counts) -> Signal:
    """For each igloo and filling, the odds that this is the box's one mistake, against there being none."""
    own = np.eye(len(counts), dtype=bool)
    # Row k leaves igloo k out of every curve, so that it cannot widen the spread by which it is judged.
    places = lineup.places(counts, ~(own[:, None] | own))
    labelled = counts[:, None] == FILLINGS
    widths = counts / 7 * np.sqrt(1 + _TAKES_A_SHELL / lineup.takes + places.leverage)
    oddness = places.oddness / np.sqrt(1 + places.leverage) + 1e-9
    widths *= np.maximum(oddness / np.median(oddness, axis=1, keepdims=True), 1) ** _ODDNESS

    others = np.where(own, 0, places.misses[:, labelled] / widths)
    variance = (_USUAL_WEIGHT * _USUAL_SPREAD**2 + (others**2).sum(axis=1)) / (
        _USUAL_WEIGHT + len(counts) - 1
    )
    spreads = _CAUTION * np.sqrt(variance) * widths[own]
    likelihood = (1 + (places.misses[own] / spreads[:, None]) ** 2 / _TAILS) ** (-(_TAILS + 1) / 2)

    # Most mistakes are of one bead, but a sticker on the wrong igloo may be off by any number.
    prior = np.where(labelled, 0, 1 / np.maximum(abs(counts[:, None] - FILLINGS), 1) ** 2)
    prior *= WRONG_BOXES / (1 - WRONG_BOXES) / len(counts) / prior.sum(axis=1, keepdims=True)
    # A corrected igloo is not flagged again.
    prior[counts != COUNTS] = 0
    return np.asarray(prior * likelihood / likelihood[labelled][:, None])
