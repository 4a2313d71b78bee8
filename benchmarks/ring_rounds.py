"""How much a round of seven igloos needs on the springboard, and how many come out wrong unasked.

    python -m benchmarks.ring_rounds [SET_FOLDER...] [--boards N] [--rounds N] [--thalers SHARE]

Rings go through the station's detector and the table's check, and the players do as the phones ask.
A set has no ring of each igloo with a thaler in, so a recorded ring is slowed as a thaler would slow it.
A saved set's rounds have only their labelled igloos, which may be fewer than seven.
"""

import copy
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
from scipy.signal import resample

from benchmarks.rings import FIRST_SEED, FLICKS, Labelled, evenings_of, ring_of, thalers_of
from benchmarks.sets import parts_of
from companion.demo.props import FIRST_GAME, card_tag, face_up
from companion.igloo_pop.box.microphones import Microphones
from companion.igloo_pop.box.ring_wizard import STEPS
from companion.igloo_pop.box.springboard import Springboard
from companion.igloo_pop.check.check import Check
from companion.igloo_pop.check.counting import correction
from companion.igloo_pop.check.picture_notes import PictureNotes
from companion.igloo_pop.game import IglooPopGame
from companion.igloo_pop.observations import IglooTag, Observation
from companion.rules.igloo_pop.cards import COUNTS
from companion.rules.igloo_pop.resolution import Stake, resolve_cards
from companion.rules.log import Log
from companion.rules.refusals import Illegal
from companion.sensing.motion_log import format_log
from companion.sensing.readings import MeasuredRing
from companion.sensing.recording import find_takes
from companion.sensing.springboard.model import LOADS
from companion.sensing.springboard.ring import Floats
from companion.station.reports import ColourTag, Plain
from firmware.emulated.springboard import RATE, EmulatedSpringboard, Touch
from firmware.ring_detector import RingDetector

_IGLOOS = 7
_STAKING_SECONDS, _PRESS_SECONDS = 240, 8
_ROUNDS_AN_EVENING = 10
# How far a thaler slows the rings of the other simulator, and how much its thalers differ.
_SLOWED, _UNEVEN = 0.014, 0.06


@dataclass(frozen=True)
class Round:
    counts: Sequence[int]
    press: Callable[[int, bool], Floats]
    """The ring of that igloo, with its thaler in or not."""


@dataclass(frozen=True)
class Players:
    thalers: float
    """The share of igloos that come to the board with their thaler in."""
    misheard: float
    """How far they mishear a count, as a log ratio. They stake on the card nearest to what they hear."""
    at_once: bool
    """Whether they answer a question as soon as it shows, or only when confirm asks it."""


class Table:
    def __init__(
        self, folder: Path, calibration: Sequence[tuple[int, bytes]], players: Players, seed: int
    ) -> None:
        self.now, self.tally = 0.0, Counter[str]()
        self._players, self._chance, self._no_cradle = players, random.Random(seed), Microphones(folder)
        self._calibrated = Springboard(folder, lambda: self.now)
        self._calibrated.stored.replace(calibration)
        self._calibrated.catch_up()

    def play_evening(self, rounds: Iterator[Round]) -> None:
        """The box was switched off, and has forgotten the board's drift and the thalers' weight."""
        self.now += 86_400
        springboard = copy.copy(self._calibrated)
        for each in rounds:
            self.now += _STAKING_SECONDS
            self._log = Log({**FIRST_GAME, "players": [{"name": name} for name in "ABCD"]})
            game = IglooPopGame(self._log, self._log.play)
            self._check = Check(game, self._no_cradle, springboard, PictureNotes(self._log), lambda: self.now)
            self._play(each)

    def _play(self, played: Round) -> None:
        check, before, truth = self._check, self._check.state, {}
        cards = face_up(str(self._chance.random()), before)
        self._left_in = {count for count in played.counts if self._chance.random() < self._players.thalers}
        self._tried: set[int] = set()
        for count in played.counts:
            heard = count * self._chance.lognormvariate(0, self._players.misheard)
            card = min(cards, key=lambda card: min(abs(number - heard) for number in card.numbers))
            seat = self._chance.randrange(len(before.seats))
            self._observe(card_tag(card))
            self._observe(ColourTag(colour=self._log.header.colours[seat]))
            self._weigh(count, played)
            truth[claim := check.state.claimed[-1].revision] = Stake(seat, card, count)
            while self._players.at_once and claim in check.view()["questions"]:
                self._answer(count, played)
        while not self._observe(Plain(kind="confirm")):
            self._answer(cast(int, truth[cast(int, check.draft.at_station)].igloo), played)
        result = resolve_cards(list(truth.values()))
        right = tuple(held.after(seat, result) for seat, held in enumerate(before.seats))
        self.tally.update({"rounds": 1, "wrong": check.state.seats != right})

    def _weigh(self, count: int, played: Round) -> None:
        """After a refusal, the table takes out any thaler, then presses the empty board, and then looks."""
        for attempt in range(3):
            if attempt == 2 or self._check.view()["needs_zero"]:
                self._press(played.press(0, False))
                self.tally["empty presses"] += 1
            self._press(played.press(count, count in self._left_in))
            self.tally["extra presses"] += attempt > 0
            if self._check.draft.player is None:
                return
            self._left_in.discard(count)
        self._look(count)

    def _answer(self, count: int, played: Round) -> None:
        """Asked about a thaler, the table takes it out or puts it in, once. Otherwise it looks."""
        estimate = self._check.view()["estimates"].get(self._check.draft.at_station)
        if estimate and estimate["suspects_thaler"] and count not in self._tried:
            self._tried.add(count)
            self._left_in ^= {count}
            self._press(played.press(count, count in self._left_in))
            self.tally["extra presses"] += 1
        else:
            self._look(count)

    def _look(self, count: int) -> None:
        """The station refuses a tag that the board thinks impossible, and then a phone gives the count."""
        if not self._observe(IglooTag(igloo=count)):
            asked = cast(Stake, self._check.draft.stake(self._check.draft.at_station))
            self._log.play(correction(asked, count))
        self.tally["looks"] += 1

    def _press(self, motion: Floats) -> None:
        self.now += _PRESS_SECONDS
        # A recording may end before the detector would have sent it.
        stream = np.vstack([motion, np.tile(motion.mean(axis=0), (2 * RATE, 1))]).astype(np.float32)
        for ring in RingDetector().add(stream, self.now):
            self._observe(MeasuredRing(b"", ring_of(ring.motion.astype(float))))

    def _observe(self, seen: Observation) -> bool:
        try:
            self._check.observe(seen, self.now)
        except Illegal:
            return False
        return True


def _recorded_rounds(evening: Sequence[Labelled], chance: random.Random) -> Iterator[Round]:
    """Seven of each round's rings, in their order. Pressing again gives the same ring."""
    starts = [place for place, ring in enumerate(evening) if ring.kind == "empty"]
    for start, end in itertools.pairwise(starts):
        motions = {cast(int, ring.count): ring.motion for ring in evening[start:end]}
        chosen = chance.sample(sorted(motions.keys() - {0}), _IGLOOS)
        press = _with_thalers(_replay(motions, evening[end].motion), chance)
        yield Round([count for count in motions if count in chosen], press)


def _played_rounds(evening: Sequence[Labelled], chance: random.Random) -> Iterator[Round]:
    """The labelled rings of each round from play, with the latest empty ring for any empty press."""
    empty = None
    for _, rings in itertools.groupby(evening, lambda ring: ring.round):
        motions = {ring.count: ring.motion for ring in rings if ring.count is not None}
        empty = motions.pop(0, empty)
        if motions and empty is not None:
            yield Round(list(motions), _with_thalers((motions | {0: empty}).__getitem__, chance))


def _replay(motions: dict[int, Floats], next_empty: Floats) -> Callable[[int], Floats]:
    """An empty press in mid-round is the one that was recorded after the round."""
    presses = itertools.count()
    return lambda count: next_empty if next(presses) and not count else motions[count]


def _with_thalers(press: Callable[[int], Floats], chance: random.Random) -> Callable[[int, bool], Floats]:
    def slowed(motion: Floats) -> Floats:
        return np.asarray(resample(motion, round(len(motion) * (1 + _SLOWED * chance.gauss(1, _UNEVEN)))))

    return lambda count, has_thaler: slowed(press(count)) if has_thaler else press(count)


def _on_set(folder: Path, rounds: int, players: Players, scratch: Path) -> list[Table]:
    takes = sorted(find_takes(folder / "calibration", LOADS), key=lambda take: take[1].name)
    table = Table(scratch, [(count, path.read_bytes()) for count, path in takes], players, 0)
    chance, evenings = random.Random(0), evenings_of(folder)
    for played, evening in enumerate(itertools.cycle(evenings)):
        if table.tally["rounds"] >= rounds or (played == len(evenings) and not table.tally["rounds"]):
            break
        table.play_evening((_played_rounds if evening[0].round else _recorded_rounds)(evening, chance))
    return [table]


def _emulated(seed: int, millimetres: float, players: Players, scratch: Path) -> Table:
    board, chance = EmulatedSpringboard(seed, millimetres), random.Random(seed)
    table = Table(scratch, [(count, format_log(board.ring(count), RATE)) for count in STEPS], players, -seed)
    thalers = thalers_of(np.random.default_rng([seed, 1]))

    def press(count: int, has_thaler: bool) -> Floats:
        touch: Touch = "flick" if chance.random() < FLICKS else "press"
        return board.ring(count, touch, next(thalers) if has_thaler else 0)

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
    cells = [f"{tally[key] / tally['rounds']:.2f}" for key in ("extra presses", "looks", "empty presses")]
    click.echo(f"| {name} | {tally['rounds']:,} | {' | '.join(cells)} | {tally['wrong']} |")


@click.command(help=__doc__)
@click.argument("folders", nargs=-1, type=click.Path(exists=True, path_type=Path))
@click.option("--boards", default=30, show_default=True, help="Emulated, for each size of bead.")
@click.option("--rounds", default=204, show_default=True, help="For each set.")
@click.option("--thalers", default=0.1, show_default=True, help="The share of igloos with a thaler left in.")
@click.option("--misheard", default=0.15, show_default=True, help="How far players mishear a count.")
@click.option("--at-once", is_flag=True, help="Answer each question as it shows, not when confirm asks it.")
def main(
    folders: tuple[Path, ...], boards: int, rounds: int, thalers: float, misheard: float, at_once: bool
) -> None:
    sets, players = parts_of(folders, "rings"), Players(thalers, misheard, at_once)
    click.echo("| Rings | Rounds | Extra presses | Looks | Empty presses | Wrong unasked |")
    click.echo("|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        for folder in sets:
            _row(folder.name, _on_set(folder, rounds, players, Path(scratch)))
        for millimetres in (6, 5, 4):
            seeds = range(FIRST_SEED, FIRST_SEED + boards)
            _row(
                f"{millimetres} mm", [_emulated(seed, millimetres, players, Path(scratch)) for seed in seeds]
            )


if __name__ == "__main__":
    main()
