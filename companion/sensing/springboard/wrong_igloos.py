"""Finds igloos that weigh alike or hold the wrong number of beads, from a line through all twelve weights."""

import itertools
from dataclasses import asdict, dataclass
from typing import Any, Literal

import numpy as np

from companion.sensing import COUNTS
from companion.sensing.springboard.model import Board
from companion.sensing.springboard.ring import Floats

# Two igloos nearer than this many spreads of a ring are seldom told apart for sure.
_APART = 5.0
_WRONG_BOXES = 0.2  # a guess
_FILLINGS = range(1, 16)
# The prior for how shells differ, as a share of their mass, and how many igloos that prior is worth.
_SHELLS, _SHELLS_WORTH = 0.004, 2
_MOST_WRONG = 3
_SWAP = 0.1


@dataclass(frozen=True)
class Alike:
    """Two igloos that the board cannot tell apart, and the weight that would part them."""

    counts: tuple[int, int]
    add_to: int
    beads: float
    """How much to add, in beads."""


@dataclass(frozen=True)
class Misweighed:
    count: int
    weighs_like: int
    chance: float
    grade: Literal["possibly", "very-likely"]


def summary(board: Board) -> dict[str, Any]:
    wrong = misweighed(board)
    # A wrongly filled igloo usually weighs like another, and a paper dot would hide that.
    suspects = {each.count for each in wrong}
    return {
        "hertz": round(board.hertz[0], 2),
        "scatter": round(board.scatter / board.bead, 3),
        "beads": dict(zip(COUNTS, _in_beads(board, list(suspects)), strict=True)),
        "alike": [asdict(pair) for pair in alike(board) if suspects.isdisjoint(pair.counts)],
        "misfilled": [asdict(each) for each in wrong],
    }


def without_misweighed(board: Board) -> Board:
    """Replaces each suspect igloo's weight by that of the line through the others.

    Whether its number or its filling is wrong is unknown, so it may weigh a bead more or less than that.
    """
    suspects = np.isin(COUNTS, [each.count for each in misweighed(board)])
    if not suspects.any():
        return board
    line = np.polyval(np.polyfit(np.array(COUNTS)[~suspects], board.loads[~suspects], 1), COUNTS)
    hertz = board.hertz[0] / np.sqrt(1 + np.where(suspects, line, board.loads))
    errors = np.where(suspects, board.bead, board.errors[1:])
    return board.model_copy(
        update={"hertz": [board.hertz[0], *hertz.tolist()], "errors": [board.errors[0], *errors.tolist()]}
    )


def _in_beads(board: Board, suspects: list[int]) -> list[float]:
    """Each igloo's weight as a number of beads, on the line through those that are not suspected."""
    trusted = ~np.isin(COUNTS, suspects)
    slope, start = np.polyfit(np.array(COUNTS)[trusted], board.loads[trusted], 1)
    return [round(float(beads), 2) for beads in (board.loads - start) / slope]


def alike(board: Board) -> list[Alike]:
    weights = -board.pitches[1:] / board.bead
    # The drift is known about half as well as one ring tells it.
    spreads = np.sqrt(1.5 * board.scatter**2 + np.square(board.errors[1:])) / board.bead
    found = []
    for pair in itertools.pairwise(np.argsort(weights)):
        if np.diff(weights[list(pair)])[0] < _APART * spreads[list(pair)].mean():
            found.append((pair, *_best_addition(weights, pair)))
            weights[found[-1][1]] += found[-1][2]
    return [
        Alike((COUNTS[min(pair)], COUNTS[max(pair)]), COUNTS[igloo], beads) for pair, igloo, beads in found
    ]


def _best_addition(weights: Floats, pair: tuple[int, int]) -> tuple[int, float]:
    """Chooses which of the two to make heavier, and by how many beads, to lie furthest from all others."""

    def room(choice: tuple[int, float]) -> float:
        igloo, beads = choice
        return min(float(abs(np.delete(weights, igloo) - weights[igloo] - beads).min()), 1) - beads / 20

    return max(itertools.product(pair, (0.25, 0.5, 0.75, 1.0, 1.5)), key=room)


def misweighed(board: Board) -> list[Misweighed]:
    """Every single mistake, and every swap of two numbers, competes with "nothing is wrong"."""
    counts = {count: count for count in COUNTS}
    found: list[Misweighed] = []
    while len(found) < _MOST_WRONG:
        open_to = [count for count in COUNTS if counts[count] == count]
        mistakes = [{count: other} for count in open_to for other in _FILLINGS if other != count]
        mistakes += [{one: other, other: one} for one, other in itertools.combinations(open_to, 2)]
        priors = np.array([_prior(mistake) for mistake in mistakes])
        odds = _WRONG_BOXES / (1 - _WRONG_BOXES) * priors / priors.sum()
        odds *= [_straightness(board, counts | mistake) for mistake in mistakes]
        odds /= _straightness(board, counts)
        likeliest = mistakes[odds.argmax()]
        chance = float(odds[[each.keys() >= likeliest.keys() for each in mistakes]].sum() / (1 + odds.sum()))
        if chance < 0.5:
            break
        counts |= likeliest
        found += [
            Misweighed(count, other, round(chance, 3), "very-likely" if chance >= 0.95 else "possibly")
            for count, other in likeliest.items()
        ]
    return found


def _prior(mistake: dict[int, int]) -> float:
    """Most mistakes are of one bead, and most swaps of neighbours."""
    (count, other), *swapped = mistake.items()
    return _SWAP / abs(count - other) if swapped else 1 / abs(count - other) ** 3


def _straightness(board: Board, counts: dict[int, int]) -> float:
    """The likelihood of the loads if the igloos hold these counts, however much the shells differ."""
    beads, loads = np.array(list(counts.values())), board.loads / board.loads.mean()
    beads, loads = beads - beads.mean(), loads - 1
    squares = loads @ loads - (beads @ loads) ** 2 / (beads @ beads)
    return float((_SHELLS_WORTH + squares / _SHELLS**2) ** (-(_SHELLS_WORTH + len(COUNTS) - 2) / 2))
