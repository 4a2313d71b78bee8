"""How many questions a round of seven igloos needs on the springboard, and how many come out wrong unasked.

    python -m benchmarks.ring_rounds [SET_FOLDER...] [--boards N] [--rounds N]

Rings go through the station's detector and the table's check. A refused ring counts as a question.
A saved set's rounds have only their labelled igloos, which may be fewer than seven.
"""

import itertools
import random
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import cast

import click
import numpy as np

from benchmarks.rings import FIRST_SEED, FLICKS, Labelled, ring_of, sittings_of
from benchmarks.sets import parts_of
from companion.beads.motion_log import format_log
from companion.beads.recording import find_takes
from companion.beads.springboard.board import LOADS
from companion.beads.springboard.ring import Floats
from companion.demo.props import FIRST_GAME, card_tag, face_up
from companion.igloo_pop.box.microphones import Microphones
from companion.igloo_pop.box.ring_wizard import STEPS
from companion.igloo_pop.box.springboard import Springboard
from companion.igloo_pop.check.check import Check
from companion.igloo_pop.look.album import Album
from companion.igloo_pop.observations import IglooTag
from companion.rules.igloo_pop.cards import COUNTS
from companion.rules.igloo_pop.resolution import Stake, resolve_cards
from companion.rules.log import Log
from companion.rules.refusals import Illegal
from companion.station.reports import ColourTag, MeasuredRing, Plain
from firmware.emulated.springboard import RATE, EmulatedSpringboard
from firmware.ring_detector import RingDetector

_IGLOOS = 7
_STAKING_SECONDS, _PRESS_SECONDS = 240, 8
_ROUNDS_AN_EVENING = 10


@dataclass(frozen=True)
class Round:
    counts: Sequence[int]
    press: Callable[[int], Floats]


class Table:
    def __init__(self, folder: Path, calibration: Sequence[tuple[int, bytes]]) -> None:
        self.now, self.tally = 0.0, Counter[str]()
        self.rings: set[bytes] = set()
        self._chance, self._no_cradle = random.Random(0), Microphones(folder)
        self._springboard = Springboard(folder, lambda: self.now)
        self._springboard.stored.replace(calibration)
        self._springboard.catch_up()

    def play_evening(self, rounds: Iterator[Round]) -> None:
        self.now += 86_400
        for each in rounds:
            self.now += _STAKING_SECONDS
            self._log = Log({**FIRST_GAME, "players": [{"name": name} for name in "ABCD"]})
            self._check = Check(
                self._log, self._no_cradle, self._springboard, Album(self._log), lambda: self.now
            )
            self._play(each)

    def _play(self, played: Round) -> None:
        check, before, truth = self._check, self._check.state, {}
        cards = face_up(str(self._chance.random()), before)
        for count in played.counts:
            # Players hear a count to within 15%, and stake on the nearest card.
            heard = count * self._chance.lognormvariate(0, 0.15)
            card = min(cards, key=lambda card: min(abs(number - heard) for number in card.numbers))
            seat = self._chance.randrange(len(before.seats))
            self._observe(card_tag(card))
            self._observe(ColourTag(colour=self._log.header.colours[seat]))
            self._weigh(count, played)
            truth[check.state.claimed[-1].revision] = Stake(seat, card, count)
        while not self._observe(Plain(kind="confirm")):
            self._look(cast(int, truth[cast(int, check.claiming.at_station)].igloo))
        result = resolve_cards(list(truth.values()))
        right = tuple(held.after(seat, result) for seat, held in enumerate(before.seats))
        self.tally.update({"rounds": 1, "wrong": check.state.seats != right})

    def _weigh(self, count: int, played: Round) -> None:
        """After a refusal, the table presses again, then presses the empty board, and then looks."""
        for attempt in range(3):
            if attempt == 2 or self._check.view()["needs_zero"]:
                self._press(played.press(0))
                self.tally["empty presses"] += 1
            self._press(played.press(count))
            if self._check.claiming.player is None:
                return
            self.tally["refusals"] += attempt == 0
        self._look(count)

    def _look(self, count: int) -> None:
        assert self._observe(IglooTag(igloo=count))
        self.tally["looks"] += 1

    def _press(self, motion: Floats) -> None:
        self.now += _PRESS_SECONDS
        self.rings.add(motion[:20].tobytes())
        # A recording may end before the detector would have sent it.
        stream = np.vstack([motion, np.tile(motion.mean(axis=0), (2 * RATE, 1))]).astype(np.float32)
        for ring in RingDetector().add(stream, self.now):
            self._observe(MeasuredRing(b"", ring_of(ring.motion.astype(float))))

    def _observe(self, seen: object) -> bool:
        try:
            for event in self._check.observe(seen, self.now):
                self._log.play(event)
        except Illegal:
            return False
        return True


def _recorded_rounds(sitting: Sequence[Labelled], chance: random.Random) -> Iterator[Round]:
    """Seven of each round's rings, in their order. Pressing again gives the same ring."""
    starts = [place for place, ring in enumerate(sitting) if ring.kind == "empty"]
    for start, end in itertools.pairwise(starts):
        motions = {cast(int, ring.count): ring.motion for ring in sitting[start:end]}
        chosen = chance.sample(sorted(motions.keys() - {0}), _IGLOOS)
        yield Round([count for count in motions if count in chosen], _replay(motions, sitting[end].motion))


def _played_rounds(sitting: Sequence[Labelled]) -> Iterator[Round]:
    """The labelled rings of each round from play, with the latest empty ring for any empty press."""
    empty = None
    for _, rings in itertools.groupby(sitting, lambda ring: ring.round):
        motions = {ring.count: ring.motion for ring in rings if ring.count is not None}
        empty = motions.pop(0, empty)
        if motions and empty is not None:
            yield Round(list(motions), (motions | {0: empty}).__getitem__)


def _replay(motions: dict[int, Floats], next_empty: Floats) -> Callable[[int], Floats]:
    """An empty press in mid-round is the one that was recorded after the round."""
    presses = itertools.count()
    return lambda count: next_empty if next(presses) and not count else motions[count]


def _on_set(folder: Path, rounds: int, scratch: Path) -> list[Table]:
    takes = sorted(find_takes(folder / "calibration", LOADS), key=lambda take: take[1].name)
    table = Table(scratch, [(count, path.read_bytes()) for count, path in takes])
    chance, sittings = random.Random(0), sittings_of(folder)
    for played, sitting in enumerate(itertools.cycle(sittings)):
        if table.tally["rounds"] >= rounds or (played == len(sittings) and not table.tally["rounds"]):
            break
        table.play_evening(_played_rounds(sitting) if sitting[0].round else _recorded_rounds(sitting, chance))
    return [table]


def _emulated(seed: int, millimetres: float, scratch: Path) -> Table:
    board, chance = EmulatedSpringboard(seed, millimetres), random.Random(seed)
    table = Table(scratch, [(count, format_log(board.ring(count), RATE)) for count in STEPS])

    def press(count: int) -> Floats:
        return board.ring(count, "flick" if chance.random() < FLICKS else "press")

    def evening() -> Iterator[Round]:
        board.wait(86_400)
        for _ in range(_ROUNDS_AN_EVENING):
            board.wait(_STAKING_SECONDS)
            yield Round(chance.sample(COUNTS, _IGLOOS), press)

    for _ in range(2):
        table.play_evening(evening())
    return table


def _row(name: str, tables: list[Table]) -> None:
    tally = sum((table.tally for table in tables), Counter[str]())
    if not tally["rounds"]:
        click.echo(f"{name}: no round to play.", err=True)
        return
    cells = [f"{tally['rounds']:,}", f"{sum(len(table.rings) for table in tables):,}"]
    tally["questions"] = tally["refusals"] + tally["looks"]
    cells += [f"{tally[key] / tally['rounds']:.2f}" for key in ("questions", "looks", "empty presses")]
    click.echo(f"| {name} | {' | '.join(cells)} | {tally['wrong']} |")


@click.command(help=__doc__)
@click.argument("folders", nargs=-1, type=click.Path(exists=True, path_type=Path))
@click.option("--boards", default=30, show_default=True, help="Emulated, for each size of bead.")
@click.option("--rounds", default=204, show_default=True, help="For each set.")
def main(folders: tuple[Path, ...], boards: int, rounds: int) -> None:
    sets = parts_of(folders, "rings")
    click.echo(
        "| Rings | Rounds | Distinct rings | Questions | Of those, looks | Empty presses | Wrong unasked |"
    )
    click.echo("|---|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        for folder in sets:
            _row(folder.name, _on_set(folder, rounds, Path(scratch)))
        for millimetres in (5, 4):
            seeds = range(FIRST_SEED, FIRST_SEED + boards)
            _row(f"{millimetres} mm", [_emulated(seed, millimetres, Path(scratch)) for seed in seeds])


if __name__ == "__main__":
    main()
