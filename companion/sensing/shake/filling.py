"""Finds igloos that hold more or fewer beads than their sticker says.

A model would learn any label as given, so each igloo is instead compared with the other eleven.
"""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from companion.sensing.shake.features import Measurement
from companion.sensing.shake.lineup import FILLINGS, Lineup
from companion.sensing.shake.reader import Counts
from companion.sensing.shake.recording import COUNTS
from companion.sensing.shake.view import VIEWS
from companion.sensing.shake.windows import Signal

Grade = Literal["possibly", "very-likely"]

# The prior share of boxes with a wrong igloo. It is a guess.
WRONG_BOXES = 0.2
_POSSIBLY, _VERY_LIKELY = 0.5, 0.95
# And of boxes with two numbers swapped, which are mostly neighbours.
_SWAPPED_BOXES = 0.05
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
        odds = _priors(counts) * _ratios(lineup, counts)
        # A wrong igloo makes its neighbours look wrong too, so only the likeliest is blamed.
        chances = odds.sum(axis=1) / (1 + odds.sum())
        worst = int(chances.argmax())
        if chances[worst] < _POSSIBLY:
            break
        counts[worst] = FILLINGS[odds[worst].argmax()]
        found.append(_flag(COUNTS[worst], counts[worst], chances[worst]))
    return found


def _swapped(lineup: Lineup) -> list[Misfilled]:
    """Finds two igloos with swapped numbers. Checked singly, each would hide the other."""
    counts = np.array(COUNTS)

    def disorder(pair: tuple[int, int]) -> float:
        swapped = counts.copy()
        swapped[list(pair)] = counts[list(pair[::-1])]
        return lineup.disorder(swapped)

    pairs = list(itertools.combinations(range(len(COUNTS)), 2))
    one, other = pair = min(pairs, key=disorder)
    if disorder(pair) >= lineup.disorder(counts):
        return []
    # Each is compared with a curve that neither has bent.
    ratios = _ratios(lineup, counts, ignored=pair)
    prior = _SWAPPED_BOXES / (1 - WRONG_BOXES) / (other - one) ** 2 / sum((b - a) ** -2 for a, b in pairs)
    odds = prior * ratios[one, counts[other] == FILLINGS] * ratios[other, counts[one] == FILLINGS]
    chance = (odds / (1 + odds + (_priors(counts) * ratios)[list(pair)].sum())).item()
    flags = [_flag(COUNTS[one], COUNTS[other], chance), _flag(COUNTS[other], COUNTS[one], chance)]
    return flags if chance >= _POSSIBLY else []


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


def _ratios(lineup: Lineup, counts: Counts, ignored: tuple[int, ...] = ()) -> Signal:
    """For each igloo and filling, how much likelier that makes its sound than its own count does."""
    own = np.eye(len(counts), dtype=bool)
    # Row k leaves igloo k out of every curve, so that it cannot widen the spread by which it is judged.
    unused = own | np.isin(np.arange(len(counts)), ignored)
    places = lineup.places(counts, ~(unused[:, None] | own))
    labelled = counts[:, None] == FILLINGS
    widths = counts / 7 * np.sqrt(1 + _TAKES_A_SHELL / lineup.takes + places.leverage)
    oddness = places.oddness / np.sqrt(1 + places.leverage) + 1e-9
    widths *= np.maximum(oddness / np.median(oddness, axis=1, keepdims=True), 1) ** _ODDNESS

    others = np.where(unused, 0, places.misses[:, labelled] / widths)
    variance = (_USUAL_WEIGHT * _USUAL_SPREAD**2 + (others**2).sum(axis=1)) / (
        _USUAL_WEIGHT + (~unused).sum(axis=1)
    )
    spreads = _CAUTION * np.sqrt(variance) * widths[own]
    likelihood = (1 + (places.misses[own] / spreads[:, None]) ** 2 / _TAILS) ** (-(_TAILS + 1) / 2)
    return np.asarray(likelihood / likelihood[labelled][:, None])


def _priors(counts: Counts) -> Signal:
    """For each igloo and filling, the odds that this is the box's one mistake, against there being none."""
    # Most mistakes are of one bead, but a sticker on the wrong igloo may be off by any number.
    prior = np.where(counts[:, None] == FILLINGS, 0, 1 / np.maximum(abs(counts[:, None] - FILLINGS), 1) ** 2)
    prior *= WRONG_BOXES / (1 - WRONG_BOXES) / len(counts) / prior.sum(axis=1, keepdims=True)
    # A corrected igloo is not flagged again.
    prior[counts != COUNTS] = 0
    return np.asarray(prior)
