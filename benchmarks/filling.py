"""How often a wrong igloo is caught, and a right one blamed: `python -m benchmarks.filling [SET...]`.

It simulates boxes, and also reads any sets in the layout of `benchmarks.counting`.
"""

import csv
import itertools
import math
import shelve
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import click
import numpy as np

from benchmarks.markdown import Table
from companion.sensing import COUNTS
from companion.sensing.errors import SensingError
from companion.sensing.recording import Motion, Recording, Sound, find_takes, read_recording
from companion.sensing.shake.features import ACCELEROMETER, MICROPHONE, Measurement, measure
from companion.sensing.shake.wrong_igloos import WRONG_BOXES, Misfilled, misfilled
from firmware.emulated.shakes import MOTION_RATE, SOUND_RATE, Box, Hand, Shell, simulate

_TUNING_BOXES, _REPORTED_BOXES = range(100, 106), range(200, 215)
_TAKES = 8
# Eight takes make one calibration of eight, or two separate ones of three.
_CALIBRATIONS = (3, slice(0, 3)), (3, slice(4, 7)), (8, slice(0, 8))
_HANDS = ("one hand", "two hands on every igloo", "three hands, one an igloo")

_SOUND, _SPARE, _GUEST = "untouched", "one igloo replaced by a right one", "one igloo shaken by a stranger"
_BY_ONE, _BY_TWO, _SWAPPED = "off by one", "off by two", "two stickers swapped"
_NEIGHBOURS = "two neighbours swapped"
# Each case's share, by the check's own prior.
_MIX = {_SOUND: 1 - WRONG_BOXES, _BY_ONE: 0.8 * WRONG_BOXES, _BY_TWO: 0.2 * WRONG_BOXES}

_Igloos = dict[int, list[Measurement]]


@dataclass(frozen=True)
class _Copy:
    """A rightly filled box, and spare takes by true count, for mislabelling."""

    name: str
    kind: str
    igloos: _Igloos
    spares: _Igloos
    guests: _Igloos
    """Some of the same igloos, in a hand that shook no other."""


@dataclass(frozen=True)
class _Trial:
    copy: _Copy
    takes: int
    case: str
    wrong: dict[int, int]
    """The true count, by the number on the sticker."""
    flags: list[Misfilled]

    @property
    def hits(self) -> list[Misfilled]:
        return [flag for flag in self.flags if flag.count in self.wrong]

    @property
    def caught(self) -> bool:
        return len(self.hits) == len(self.wrong)

    @property
    def blames(self) -> bool:
        return len(self.flags) > len(self.hits)


@click.command()
@click.argument("sets", nargs=-1, type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--tuning", is_flag=True, help="Use the boxes that the constants were chosen on.")
@click.option("--sensors", type=click.Choice([ACCELEROMETER, MICROPHONE]), help="Use this sensor alone.")
@click.option(
    "--cache",
    type=click.Path(file_okay=False, path_type=Path),
    help="Keep the measured takes in this folder. Empty it when the simulator or a feature changes.",
)
def main(sets: tuple[Path, ...], tuning: bool, sensors: str | None, cache: Path | None) -> None:
    """Put right and wrong igloos into simulated boxes and into SETS, and count the flags."""
    chosen = frozenset([sensors] if sensors else [ACCELEROMETER, MICROPHONE])
    try:
        with tempfile.TemporaryDirectory() as scratch:
            (folder := cache or Path(scratch)).mkdir(parents=True, exist_ok=True)
            with shelve.open(str(folder / "cache")) as shelf:
                seeds = _TUNING_BOXES if tuning else _REPORTED_BOXES
                groups = {"Simulated boxes": [_simulated(seed, shelf) for seed in seeds]}
                groups |= {path.name: [_recorded(path, shelf)] for path in sets}
    except (SensingError, OSError) as error:
        raise click.ClickException(str(error)) from error
    for title, copies in groups.items():
        trials = [trial for copy in copies for trial in _trials(copy, chosen)]
        click.echo(f"{title}\n{_rates(trials)}\n{_honesty(trials)}")
        if len(copies) > 1:
            click.echo(_breakdown(trials))


def _measured(cache: "shelve.Shelf[Measurement]", key: str, record: Callable[[], Recording]) -> Measurement:
    if key not in cache:
        cache[key] = measure(record(), to_learn=False)
    return cache[key]


def _simulated(seed: int, cache: "shelve.Shelf[Measurement]") -> _Copy:
    def igloo(count: int, spare: bool, guest: bool = False) -> list[Measurement]:
        chance = np.random.default_rng([seed, count, spare])
        shell, turn = Shell.drawn(chance), int(chance.integers(3))

        def take(n: int) -> Measurement:
            def record() -> Recording:
                hand = Hand(3 * seed + (0, 2 * n // _TAKES, turn)[seed % len(_HANDS)])
                hand = Hand(9000 + 16 * seed + count) if guest else hand
                shake = simulate(count, Box(seed), hand, n + spare * _TAKES, 3.0, shell)
                return Recording(Sound(shake.sound, SOUND_RATE), Motion(shake.motion, MOTION_RATE))

            return _measured(cache, f"{seed} {count} {spare} {n}" + " guest" * guest, record)

        return [take(n) for n in range(3 if guest else _TAKES)]

    # Simulating is the slow part, so it takes five boxes to have a spare of every count from 1 to 15.
    spares = {count: igloo(count, True) for count in range(1 + seed % 5, 16, 5)}
    guests = {count: igloo(count, False, guest=True) for count in range(2 + seed % 4, 14, 4)}
    igloos = {count: igloo(count, False) for count in COUNTS}
    return _Copy(str(seed), _HANDS[seed % len(_HANDS)], igloos, spares, guests)


def _recorded(folder: Path, cache: "shelve.Shelf[Measurement]") -> _Copy:
    def take(path: Path) -> Measurement:
        return _measured(cache, str(path.resolve()), lambda: read_recording(path))

    igloos, spares = defaultdict(list), defaultdict(list)
    for count, path in find_takes(folder / "calibration"):
        igloos[count].append(take(path))
    with (folder / "answers.csv").open(encoding="utf-8-sig", newline="") as file:
        for row in csv.DictReader(file):
            if Path(row["path"]).parts[0] == "familiar":
                spares[int(row["count"])].append(take(folder / row["path"]))
    return _Copy(folder.name, folder.name, igloos, spares, {})


def _trials(copy: _Copy, sensors: frozenset[str]) -> Iterator[_Trial]:
    for takes, part in _CALIBRATIONS:
        igloos = {count: shakes[part] for count, shakes in copy.igloos.items()}
        for case, wrong, changes in _cases(copy, igloos, part):
            shakes = [
                (count, each.only(sensors)) for count, row in (igloos | changes).items() for each in row
            ]
            flags = misfilled([(count, shake) for count, shake in shakes if not shake.problem])
            yield _Trial(copy, takes, case, wrong, flags or [])


def _cases(copy: _Copy, igloos: _Igloos, part: slice) -> Iterator[tuple[str, dict[int, int], _Igloos]]:
    yield _SOUND, {}, {}
    for count, shakes in copy.guests.items():
        yield _GUEST, {}, {count: shakes}
    for beads, shakes in copy.spares.items():
        # A recorded set has fewer held-out takes than a calibration, so its last ones stand in.
        spare = shakes[part] if len(shakes) >= part.stop else shakes[part.start - part.stop :]
        for label in COUNTS:
            if (off := abs(label - beads)) <= 2:
                yield (_SPARE, _BY_ONE, _BY_TWO)[off], {label: beads} if off else {}, {label: spare}
    one, other = np.random.default_rng([*copy.name.encode(), part.start]).choice(COUNTS, 2, False).tolist()
    yield _SWAPPED, {one: other, other: one}, {one: igloos[other], other: igloos[one]}
    for one, other in itertools.pairwise(COUNTS):
        yield _NEIGHBOURS, {one: other, other: one}, {one: igloos[other], other: igloos[one]}


def _share(trials: Sequence[_Trial], happened: Callable[[_Trial], bool]) -> str:
    """How often it happened, with Wilson's 95% interval, widened as a box's trials share takes."""
    if not trials:
        return ""
    by_box = defaultdict(list)
    for trial in trials:
        by_box[trial.copy.name].append(happened(trial))
    hits, boxes = sum(map(sum, by_box.values())), len(by_box)
    if boxes == 1:
        return f"{hits}/{len(trials)}"
    share = hits / len(trials)
    scatter = sum((sum(row) - share * len(row)) ** 2 for row in by_box.values()) * boxes / (boxes - 1)
    worth = min(len(trials), share * (1 - share) * len(trials) ** 2 / scatter) if scatter else boxes
    pull = 1.96**2 / worth
    middle, reach = share + pull / 2, math.sqrt(pull * share * (1 - share) + pull**2 / 4)
    low, high = (100 * abs(middle + side * reach) / (1 + pull) for side in (-1, 1))
    return f"{hits}/{len(trials)}, {share:.0%} ({low:.0f} to {high:.0f})"


def _rates(trials: Sequence[_Trial]) -> Table:
    headings = "Takes", "Box", "Caught", "As very likely", "Count right, of caught", "Right igloo blamed"
    table = Table(*headings)
    for takes in (3, 8):
        for case in (_SOUND, _SPARE, _GUEST, _BY_ONE, _BY_TWO, _SWAPPED, _NEIGHBOURS):
            if group := [trial for trial in trials if (trial.takes, trial.case) == (takes, case)]:
                wrong = [trial for trial in group if trial.wrong]
                table.add_row(
                    str(takes),
                    case,
                    _share(wrong, lambda t: t.caught),
                    _share(wrong, lambda t: t.caught and all(f.grade == "very-likely" for f in t.hits)),
                    _share(
                        [trial for trial in wrong if trial.caught],
                        lambda t: {flag.count: flag.sounds_like for flag in t.hits} == t.wrong,
                    ),
                    _share(group, lambda t: t.blames),
                )
    return table


def _breakdown(trials: Sequence[_Trial]) -> Table:
    table = Table("3 and 8 takes", _BY_ONE, _BY_TWO, "False alarms")
    groups = {kind: [trial for trial in trials if trial.copy.kind == kind] for kind in _HANDS}
    for labels in ((2,), (3, 4, 5), (6, 7, 8, 9), (10, 11, 12), (13,)):
        groups[f"igloos {labels}"] = [trial for trial in trials if trial.wrong.keys() & set(labels)]
    for name, group in groups.items():
        catches = (_share([t for t in group if t.case == c], lambda t: t.caught) for c in (_BY_ONE, _BY_TWO))
        table.add_row(name, *catches, _share([t for t in group if not t.wrong], lambda t: t.blames))
    return table


def _honesty(trials: Sequence[_Trial]) -> Table:
    """Whether a grade is as often right as it claims, if wrong boxes are as rare as the check assumes."""
    table = Table("Grade", "Flags", "Of them in right boxes", "Chance claimed", "Right")
    # Untouched boxes are few, so those with a right spare count too.
    cases = [_SOUND if trial.case == _SPARE else trial.case for trial in trials]
    for grade in ("possibly", "very-likely"):
        flags = [
            (_MIX[case] / cases.count(case), flag.chance, flag in trial.hits, not trial.wrong)
            for trial, case in zip(trials, cases, strict=True)
            for flag in trial.flags
            if case in _MIX and flag.grade == grade
        ]
        if flags:
            weights, claimed, right, alarms = np.array(flags).T
            shares = (f"{np.average(column, weights=weights):.0%}" for column in (claimed, right))
            table.add_row(grade, str(len(flags)), f"{alarms.sum():.0f}", *shares)
    return table


if __name__ == "__main__":
    main()
