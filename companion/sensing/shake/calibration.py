"""Fits a shake model to labelled takes, leaves out the doubtful ones, and reports how well the rest count."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from companion.sensing import COUNTS
from companion.sensing.errors import SensingError
from companion.sensing.evidence import same
from companion.sensing.recording import require_every_count
from companion.sensing.shake.features import MICROPHONE, Measurement
from companion.sensing.shake.model import VERSION, Doubt, Model, Profile, Report, wrong_range
from companion.sensing.shake.regression import VIEWS, Parts, Reading, View, train
from companion.sensing.shake.sound import SoundFeatures
from companion.sensing.shake.wrong_igloos import misfilled
from companion.sentence import sentence

# A take is doubted when its reading is this many spreads from its label's, and nearer another count.
_FAR = 4.0
_PASSES = 3


@dataclass(frozen=True)
class Take:
    """A shake of an igloo whose count is known."""

    name: str
    count: int
    measurement: Measurement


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


def fit(takes: Sequence[Take], sensors: frozenset[str] | None = None) -> Model:
    """Learn from the takes, with these sensors or else with all that they have."""
    usable, unusable = _sort_out(takes, sensors)
    lack = f"There is no usable {' or '.join(sorted(sensors)) + ' ' if sensors else ''}take"
    counts = {take.count for take in usable}
    if why := next((doubt for doubt in unusable if doubt.count not in counts), None):
        lack = f"{why.name}: {why.message} {lack}"
    require_every_count(counts, lack)
    if not views_for(usable):
        raise SensingError(sentence("Neither sensor has takes of every count from 2 to 13"))

    habits = Profile.of([take.measurement for take in usable])
    if not habits.lossy:
        usable = [dataclasses.replace(take, measurement=take.measurement.unsmeared()) for take in usable]
    trusted, report = review(usable, unusable)
    views = [
        View.fit(parts, [take.measurement for take in rows], np.array([take.count for take in rows]))
        for parts in views_for(usable)
        if (rows := with_parts(parts, trusted))
    ]
    return Model(format="igloo-model", version=VERSION, views=views, habits=habits, report=report)


def _sort_out(takes: Sequence[Take], sensors: frozenset[str] | None) -> tuple[list[Take], list[Doubt]]:
    """The shakes, each without a log that is clipped unlike the others, and why the rest are of no use."""
    shakes = [take.measurement.only(sensors or take.measurement.sensors) for take in takes]
    good = [shake for shake in shakes if shake.sensors and not shake.problem]
    habits = Profile.of(good) if good else None
    usable, unusable = [], []
    for take, shake in zip(takes, shakes, strict=True):
        if take.count not in COUNTS:
            raise SensingError(f"{take.name}: an igloo has 2 to 13 beads, not {take.count}")
        problem = (habits and wrong_range(shake, habits)) or shake.problem
        if problem and problem.code in ("clipped", "other-range") and isinstance(shake.rattle, SoundFeatures):
            usable.append(Take(take.name, take.count, shake.only(frozenset([MICROPHONE]))))
        elif problem:
            unusable.append(Doubt(take.name, take.count, None, problem.message))
        elif shake.sensors:
            usable.append(Take(take.name, take.count, shake))
    return usable, unusable
