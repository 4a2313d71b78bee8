"""How well the springboard counts, on sets of rings and on emulated boards.

    python -m benchmarks.rings [SET_FOLDER...] [--beams FOLDER] [--boards N]

A set has `calibration/<count>/`, and an `answers.csv` with each ring's path, count and kind, in order.
A saved set has one in `rings/`.
"""

import csv
import itertools
import math
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import click
import numpy as np

from benchmarks.sets import parts_of
from companion.igloo_pop.box.ring_wizard import STEPS
from companion.sensing import COUNTS
from companion.sensing.errors import NotARing
from companion.sensing.evidence import same
from companion.sensing.recording import Motion, Recording, find_takes, read_recording
from companion.sensing.springboard.calibration import RingTake, fit_board, read_rings
from companion.sensing.springboard.model import LOADS, Board
from companion.sensing.springboard.ring import Floats, Ring, read_ring
from companion.sensing.springboard.weighing import weigh_in_order
from companion.sensing.springboard.wrong_igloos import misweighed
from firmware.emulated.springboard import RATE, THALER, EmulatedSpringboard, Touch

# The constants were chosen on boards with lower seeds.
FIRST_SEED = 1000
FLICKS = 0.15


@dataclass(frozen=True)
class Labelled:
    motion: Floats
    count: int | None
    kind: str
    round: str = ""  # only rings from play have one


def ring_of(motion: Floats) -> Ring | NotARing:
    return read_ring(Recording(None, Motion(motion, RATE)))


def evenings_of(folder: Path) -> list[list[Labelled]]:
    rows = csv.DictReader((folder / "answers.csv").read_text(encoding="utf-8-sig").splitlines())
    return [
        [
            Labelled(
                _motion(folder / row["path"]),
                int(row["count"]) if row["count"] else None,
                row["kind"],
                row.get("round", ""),
            )
            for row in evening
        ]
        for _, evening in itertools.groupby(rows, lambda row: row["path"].split("/")[0])
    ]


def _motion(path: Path) -> Floats:
    motion = read_recording(path).motion
    assert motion is not None
    return motion.samples.astype(float)


def thalers_of(chance: np.random.Generator) -> Iterator[float]:
    """One box's thalers, in kilograms. They differ as those of the other simulator do."""
    usual = THALER * chance.uniform(0.6, 1.6)
    while True:
        yield usual * chance.normal(1, 0.06)


def _emulated_evening(
    board: EmulatedSpringboard, thalers: Iterator[float], chance: np.random.Generator
) -> Iterator[Labelled]:
    """Another day's three rounds of eight, one of six with their thalers left in, and two fumbles."""
    board.wait(86_400)
    for size, kind in ((8, "ring"), (8, "ring"), (8, "ring"), (6, "thaler")):
        board.wait(300)
        yield Labelled(board.ring(0), 0, "empty")
        for count in chance.permutation(COUNTS)[:size].tolist():
            touch: Touch = "flick" if chance.random() < FLICKS else "press"
            yield Labelled(board.ring(count, touch, next(thalers) if kind == "thaler" else 0), count, kind)
    yield from (Labelled(board.ring(7, touch), None, touch) for touch in ("finger", "knock"))


def _tally(board: Board, evening: Sequence[Labelled], label: str = "") -> Counter[str]:
    tally = Counter[str]()
    for ring, weight in zip(
        evening, weigh_in_order(board, [ring_of(r.motion) for r in evening]), strict=True
    ):
        kind = label or {"flick": "ring", "looked-at": "ring"}.get(
            ring.kind, "other" if ring.count is None else ring.kind
        )
        if ring.kind in ("empty", "unlabelled"):
            continue
        tally[kind] += 1
        if isinstance(weight, NotARing):
            tally[f"{kind} refused"] += 1
            continue
        estimate = same([weight])
        tally[f"{kind} exact"] += estimate.count == ring.count
        tally[f"{kind} sure"] += estimate.sure
        tally[f"{kind} sure wrong"] += estimate.sure and estimate.count != ring.count
    return tally


def _measure(board: Board, evenings: Sequence[Sequence[Labelled]]) -> Counter[str]:
    tally = sum((_tally(board, evening) for evening in evenings), Counter[str]())
    for evening, other in itertools.pairwise(each for each in evenings if each[0].kind == "empty"):
        # Zeroed on one day, and pressed on another.
        tally += _tally(board, [evening[0], *other[1:9]], "drifted")
    for evening in evenings:
        # Each just after the zero, as at the table, where no run of thalers gives it away.
        for place, ring in enumerate(evening):
            if ring.kind == "thaler":
                tally += _tally(board, [[r for r in evening[:place] if r.kind == "empty"][-1], ring], "lone")
    for count, step in itertools.product(COUNTS, (-1, 1)):
        loads = board.loads + step * np.polyfit(COUNTS, board.loads, 1)[0] * np.equal(COUNTS, count)
        hertz = [board.hertz[0], *board.hertz[0] / np.sqrt(1 + loads)]
        found = misweighed(board.model_copy(update={"hertz": hertz}))
        tally.update({"misfilled": 1, "misfilled caught": count in [each.count for each in found]})
    tally.update({"boxes": 1, "false alarms": bool(misweighed(board))})
    return tally


def _emulated(boards: int, millimetres: float) -> Counter[str]:
    tally = Counter[str]()
    for seed in range(FIRST_SEED, FIRST_SEED + boards):
        board, chance = EmulatedSpringboard(seed, millimetres), np.random.default_rng(seed)
        model = fit_board([RingTake("", count, ring_of(board.ring(count))) for count in STEPS])
        thalers = thalers_of(chance)
        tally += _measure(model, [list(_emulated_evening(board, thalers, chance)) for _ in range(2)])
    return tally


_ROWS = {
    "Rings exact": ("ring exact", "ring"),
    "Rings sure": ("ring sure", "ring"),
    "Sure and wrong": ("ring sure wrong", "ring sure"),
    "True rings refused": ("ring refused", "ring"),
    "Fingers, knocks, stillness and shakes refused": ("other refused", "other"),
    "One thaler left in: refused": ("lone refused", "lone"),
    "One thaler left in: sure and wrong": ("lone sure wrong", "lone"),
    "Six in a row: refused": ("thaler refused", "thaler"),
    "Six in a row: sure and wrong": ("thaler sure wrong", "thaler"),
    "Zeroed on another day: refused": ("drifted refused", "drifted"),
    "Zeroed on another day: exact": ("drifted exact", "drifted"),
    "Zeroed on another day: sure and wrong": ("drifted sure wrong", "drifted"),
    "One bead too many or too few, caught": ("misfilled caught", "misfilled"),
    "Right boxes with a false alarm": ("false alarms", "boxes"),
}


def _beams(folder: Path) -> str:
    errors = []
    for row in csv.DictReader((folder / "answers.csv").read_text(encoding="utf-8-sig").splitlines()):
        ring = read_ring(read_recording(folder / row["path"]))
        errors.append(abs(ring.hertz / float(row["hertz"]) - 1) if isinstance(ring, Ring) else math.inf)
    return f"{len(errors)} real beams: median error {np.median(errors):.3%}, worst {max(errors):.3%}."


def _speed(folder: Path, board: Board) -> str:
    paths = sorted(folder.glob("evening-*/*.csv"))
    began = time.process_time()
    seconds = sum(np.loadtxt(path, delimiter=",", skiprows=1)[-1, 0] for path in paths)
    loaded = time.process_time()
    weights = weigh_in_order(board, [read_ring(read_recording(path)) for path in paths])
    for weight in weights:
        if not isinstance(weight, NotARing):
            same([weight])
    spent = time.process_time() - loaded
    share, ratio = spent / seconds, spent / (loaded - began)
    return f"{folder.name}: {share:.2%} of the rings' length in CPU, {ratio:.1f} times numpy.loadtxt."


@click.command(help=__doc__)
@click.argument("folders", nargs=-1, type=click.Path(exists=True, path_type=Path))
@click.option("--beams", type=click.Path(exists=True, path_type=Path), help="Rings with known frequencies.")
@click.option("--boards", default=50, show_default=True, help="Emulated, for each size of bead.")
def main(folders: tuple[Path, ...], beams: Path | None, boards: int) -> None:
    sets = parts_of(folders, "rings")
    models = {folder: fit_board(read_rings(find_takes(folder / "calibration", LOADS))) for folder in sets}
    columns = {folder.name: _measure(model, evenings_of(folder)) for folder, model in models.items()}
    columns |= {f"{millimetres} mm": _emulated(boards, millimetres) for millimetres in (4, 5, 6)}
    click.echo(f"| | {' | '.join(columns)} |\n|{'---|' * (len(columns) + 1)}")
    for name, (part, whole) in _ROWS.items():
        click.echo(
            f"| {name} | {' | '.join(f'{each[part]:,}/{each[whole]:,}' for each in columns.values())} |"
        )
    for folder, model in models.items():
        click.echo(_speed(folder, model))
    if beams:
        click.echo(_beams(beams))


if __name__ == "__main__":
    main()
