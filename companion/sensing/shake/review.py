"""Checking a calibration against itself: which takes are doubtful, and how well the rest count."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from companion.sensing.shake.evidence import same
from companion.sensing.shake.features import Measurement
from companion.sensing.shake.filling import Misfilled, misfilled
from companion.sensing.shake.reader import train
from companion.sensing.shake.recording import COUNTS
from companion.sensing.shake.view import VIEWS, Parts, Reading

# A take is doubted when its reading is this many spreads from its label's, and nearer another count.
_FAR = 4.0
_PASSES = 3


@dataclass(frozen=True)
class Take:
    """A shake of an igloo whose count is known."""

    name: str
    count: int
    measurement: Measurement


@dataclass(frozen=True)
class Doubt:
    """A take that is unusable, or that sounds like another count."""

    name: str
    count: int
    sounds_like: int | None
    message: str


@dataclass(frozen=True)
class Report:
    """How the takes were counted when each was left out. Those that sound mislabelled count as misses."""

    exact: float
    within_one: float
    confusion: list[list[int]]
    """A row for each true count from 2 to 13, a column for each answer."""
    doubtful: list[Doubt]
    misfilled: list[Misfilled] | None = None
    """None if the igloos were not checked: the takes were too few, or the model file is an early one."""


def with_parts(parts: Parts, takes: Sequence[Take]) -> list[Take]:
    return [take for take in takes if take.measurement.parts.keys() >= set(parts)]


def views_for(takes: Sequence[Take]) -> list[Parts]:
    """Those for which every count has a take."""
    return [parts for parts in VIEWS if {take.count for take in with_parts(parts, takes)} == set(COUNTS)]


def review(takes: Sequence[Take], unusable: list[Doubt]) -> tuple[list[Take], Report]:
    """The takes worth learning from, and the report.

    A count may lose all its takes. The model then places it on the curve through the other counts.
    """
    wrong = misfilled([(take.count, take.measurement) for take in takes])
    sounds_like = {igloo.count: igloo.sounds_like for igloo in wrong or ()}
    doubted = {take: sounds_like[take.count] for take in takes if take.count in sounds_like}
    for _ in range(_PASSES):
        answers, suspects = _left_out([take for take in takes if take not in doubted], views_for(takes))
        # A wrong label drags its neighbours' readings along, so the worst go first.
        worst = max(suspects.values(), default=0)
        going = [take for take, spreads in suspects.items() if spreads > 0.6 * worst]
        if not going:
            break
        doubted |= {take: answers[take] for take in going}

    confusion = np.zeros((len(COUNTS), len(COUNTS)), dtype=int)
    for take, answer in (answers | doubted).items():
        if answer in COUNTS:  # a wrongly filled igloo may sound like 1, 14 or 15
            confusion[COUNTS.index(take.count), COUNTS.index(answer)] += 1
    doubts = [
        Doubt(take.name, take.count, answer, f"Labelled {take.count}, but it sounds like {answer} beads.")
        for take, answer in doubted.items()
    ]
    exact, high, low = (float(np.trace(confusion, offset) / max(confusion.sum(), 1)) for offset in (0, 1, -1))
    trusted = [take for take in takes if take not in doubted]
    return trusted, Report(exact, exact + high + low, confusion.tolist(), unusable + doubts, wrong)


def _left_out(takes: Sequence[Take], views: list[Parts]) -> tuple[dict[Take, int], dict[Take, float]]:
    """Each take's answer from its best view, and how many spreads off the suspect ones are."""
    answers: dict[Take, int] = {}
    suspects: dict[Take, float] = {}
    for parts in views:
        rows = with_parts(parts, takes)
        if all(take in answers for take in rows):
            continue
        tables = np.array([[take.measurement.table(parts)] for take in rows])
        trained = train(tables, np.array([take.count for take in rows]))
        centres, spreads = trained.reader.centres, trained.reader.spreads[0]
        for take, value, strangeness in zip(rows, trained.readings, trained.strangeness, strict=True):
            if take in answers:
                continue
            answers[take] = same([Reading(value, centres, spreads, strangeness, 0).evidence()]).count
            label = COUNTS.index(take.count)
            off = float(abs(value - centres[label]) / spreads[label])
            if off > _FAR and answers[take] != take.count:
                suspects[take] = off
    return answers, suspects
