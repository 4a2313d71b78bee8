"""Where the lines and labels of the chart of the score by round go."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from companion.history.playback import Round

_LEFT, _RIGHT, _TOP, _BOTTOM = 30, 268, 14, 206  # in a picture of 320 by 230
_LABEL_HEIGHT = 22
_MOST_TICKS = 6


class Line(NamedTuple):
    points: list[tuple[float, float]]
    marks: list[tuple[float, float]]  # where the player's shape sits on the line
    label_y: float
    score: int


class Chart(NamedTuple):
    lines: list[Line]  # by seat
    levels: list[tuple[int, float]]
    ticks: list[tuple[Round, float]]
    left: int = _LEFT
    right: int = _RIGHT


def chart(rounds: Sequence[Round]) -> Chart:
    """Lays out the chart. It needs the start and at least one round."""
    scores = [score for each in rounds for score in each.scores]
    unit = _unit(max(scores) - min(0, *scores))
    low, high = min(0, *scores) // unit * unit, max(unit, math.ceil(max(scores) / unit) * unit)
    last, seats = len(rounds) - 1, range(len(rounds[0].scores))

    def x(index: int) -> float:
        return round(_LEFT + (_RIGHT - _LEFT) * index / last, 1)

    def y(score: int) -> float:
        return round(_BOTTOM - (_BOTTOM - _TOP) * (score - low) / (high - low), 1)

    labels = _spread_out([y(score) for score in rounds[-1].scores])
    # The players take turns to show their shapes, which would otherwise hide each other.
    turn = math.ceil(last / (3 * len(seats)))
    lines = []
    for seat in seats:
        points = [(x(index), y(each.scores[seat])) for index, each in enumerate(rounds)]
        marks = points[(seat + 1) * turn : last : len(seats) * turn]
        lines.append(Line(points, marks, labels[seat], rounds[-1].scores[seat]))
    every = _unit(last)
    return Chart(
        lines,
        [(level, y(level)) for level in range(low, high + 1, unit)],
        [(rounds[index], x(index)) for index in (*range(every, last - every // 2, every), last)],
    )


def _unit(span: int) -> int:
    """The smallest round number that cuts the span into few enough parts."""
    units = (digit * 10**power for power in range(len(str(span)) + 1) for digit in (1, 2, 5))
    return int(next(unit for unit in units if span <= unit * _MOST_TICKS))


def _spread_out(wanted: list[float]) -> list[float]:
    """Places labels as near to those heights as they can be without overlapping."""
    placed, order = list(wanted), sorted(range(len(wanted)), key=wanted.__getitem__)
    edge = -math.inf
    for seat in order:
        edge = placed[seat] = max(placed[seat], edge + _LABEL_HEIGHT)
    edge = _BOTTOM + _LABEL_HEIGHT
    for seat in reversed(order):
        edge = placed[seat] = min(placed[seat], edge - _LABEL_HEIGHT)
    return [round(height, 1) for height in placed]
