"""How many questions a round needs with one shake an igloo, and how many rounds come out wrong unasked.

    python -m benchmarks.rounds SET_FOLDER... [--box SEED]... [--rounds N]

Recordings go through the station's shake detector and the table's check, answers in mid-shake included.
"""

import csv
import functools
import os
import random
import tempfile
import time
import uuid
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import cast

import click
import numpy as np

from benchmarks.sets import parts_of
from companion.demo.props import FIRST_GAME, card_tag, face_up
from companion.igloo_pop.box.calibration import Calibration, TakeId
from companion.igloo_pop.box.microphones import Microphones
from companion.igloo_pop.box.springboard import Springboard
from companion.igloo_pop.check.check import Check
from companion.igloo_pop.check.picture_notes import PictureNotes
from companion.igloo_pop.game import IglooPopGame
from companion.igloo_pop.observations import IglooTag, Observation
from companion.rules.igloo_pop.cards import COUNTS, Card
from companion.rules.igloo_pop.resolution import Stake, resolve_cards
from companion.rules.igloo_pop.state import IglooPop
from companion.rules.log import Log
from companion.rules.refusals import Illegal
from companion.rules.schema import Json
from companion.sensing.readings import MeasuredShake
from companion.sensing.recording import Motion, Recording, Sound, read_recording
from companion.sensing.shake.features import measure
from companion.station.reports import ColourTag, Plain
from firmware.emulated.shakes import Box, Hand, simulate
from firmware.shake_detector import ShakeDetector

# For one hand: each count's shakes, each as the reports that the station would send of it.
HandsShakes = Mapping[int, Sequence[Sequence[MeasuredShake]]]


def reports_of(recording: Recording) -> list[MeasuredShake]:
    streams = {"microphone": recording.sound, "accelerometer": recording.motion}
    padded = {}
    for sensor, stream in streams.items():
        if stream is not None:
            rest = [(round(stream.rate), round(stream.rate))] + [(0, 0)] * (stream.samples.ndim - 1)
            padded[sensor] = (np.pad(stream.samples, rest, "edge").astype(np.float32), round(stream.rate))
    detector, cuts = ShakeDetector(), []
    for tick in range(min(len(samples) * 50 // rate for samples, rate in padded.values())):
        for sensor, (samples, rate) in padded.items():
            cuts += detector.add(
                sensor, samples[tick * rate // 50 : (tick + 1) * rate // 50], rate, (tick + 1) / 50
            )
    reports = []
    for cut in cuts:
        sound = None if cut.sound is None else Sound(cut.sound, cut.sound_rate)
        heard = Recording(sound, None if cut.motion is None else Motion(cut.motion, cut.motion_rate))
        if cut.id == cuts[0].id:
            reports.append(
                MeasuredShake(cut.id, cut.final, Recording(None, None), measure(heard, to_learn=False))
            )
    return reports


def stakes_of(state: IglooPop, chance: random.Random) -> Iterator[tuple[Card, int, int]]:
    """Players hear a count to within 15%, and stake on a face-up card that shows what they heard."""
    cards, thalers = face_up(str(chance.random()), state), [seat.own for seat in state.seats]
    for count in chance.sample(COUNTS, 10):
        heard, seat = round(count * chance.lognormvariate(0, 0.15)), chance.randrange(len(thalers))
        if (fitting := [card for card in cards if heard in card.numbers]) and thalers[seat]:
            thalers[seat] -= 1
            yield chance.choice(fitting), seat, count


def play_round(log: Log, microphones: Microphones, hand: HandsShakes, chance: random.Random) -> Counter[str]:
    """All igloos are shaken first; then the table looks under those that it is asked about, one by one."""
    no_springboard = Springboard(Path(os.devnull), time.monotonic)
    check = Check(IglooPopGame(log, log.play), microphones, no_springboard, PictureNotes(log), time.monotonic)
    tally, truth = Counter[str](), {}

    def observe(seen: Observation) -> bool:
        try:
            check.observe(seen, time.monotonic())
        except Illegal:
            return False
        return True

    for card, seat, count in sorted(stakes_of(check.state, chance)):
        observe(card_tag(card))
        observe(ColourTag(colour=log.header.colours[seat]))
        shake_id = uuid.uuid4().hex
        for report in chance.choice(hand[count]):
            observe(replace(report, id=shake_id))
        if check.draft.player is not None:  # the shake was refused
            observe(IglooTag(igloo=count))
            tally["questions"] += 1
        truth[check.state.claimed[-1].revision] = Stake(seat, card, count)
        tally["not sure"] += not check.state.stakes[-1].estimated
    if not truth:
        log.play({"type": "resolve"})
        return tally

    estimated = check.evidence.estimate(check.state.stakes)
    guesses = estimated.settlement if estimated else {}
    guessed = [replace(stake, igloo=guesses.get(claim, stake.igloo)) for claim, stake in truth.items()]
    before = check.state
    while not observe(Plain(kind="confirm")):
        assert observe(IglooTag(igloo=cast(int, truth[cast(int, check.draft.at_station)].igloo)))
        tally["questions"] += 1

    def holdings(stakes: Sequence[Stake]) -> object:
        return tuple(held.after(seat, resolve_cards(stakes)) for seat, held in enumerate(before.seats))

    right = holdings(list(truth.values()))
    tally.update({"rounds": 1, "igloos": len(truth)})
    tally.update({"wrong": check.state.seats != right, "wrong if never asked": holdings(guessed) != right})
    return tally


def play(microphones: Microphones, hands: Sequence[HandsShakes], rounds: int) -> Counter[str]:
    """One hand shakes all of a round's igloos."""
    chance, tally = random.Random(0), Counter[str]()
    header: Json = {**FIRST_GAME, "players": [{"name": name} for name in "ABCD"]}
    while tally["rounds"] < rounds:
        log = Log(header)
        while not log.state.standing().finished and tally["rounds"] < rounds:
            tally += play_round(log, microphones, chance.choice(hands), chance)
    return tally


def from_set(folder: Path, calibration: Calibration) -> dict[str, list[HandsShakes]]:
    calibration.import_folder(folder / "calibration")
    found: dict[tuple[str, str], dict[int, list[list[MeasuredShake]]]] = defaultdict(
        lambda: defaultdict(list)
    )
    for row in csv.DictReader((folder / "answers.csv").read_text(encoding="utf-8-sig").splitlines()):
        if row["count"]:
            hand = found[row["path"].split("/")[0], row.get("person", "")]
            hand[int(row["count"])].append(reports_of(read_recording(folder / row["path"])))
    conditions: dict[str, list[HandsShakes]] = defaultdict(list)
    for (condition, _), hand in found.items():
        if len(hand) == len(COUNTS):
            conditions[condition].append(hand)
    return conditions


def from_simulator(seed: int, calibration: Calibration) -> dict[str, list[HandsShakes]]:
    def shake(count: int, hand: int, take: int) -> Recording:
        made = simulate(count, Box(seed), Hand(10 * seed + hand), take, seconds=3.0)
        return Recording(Sound(made.sound, 48_000), Motion(made.motion, 1000))

    def shakes_by(hand: int) -> HandsShakes:
        return {count: [reports_of(shake(count, hand, take)) for take in range(10, 14)] for count in COUNTS}

    for count in COUNTS:
        for take in range(8):
            calibration.takes.add(TakeId(count, f"hand{take % 2}-{take}"), shake(count, take % 2, take))
    return {"familiar": [shakes_by(0), shakes_by(1)], "strangers": [shakes_by(hand) for hand in (2, 3, 4)]}


@click.command(help=__doc__)
@click.argument("folders", nargs=-1, type=click.Path(exists=True, path_type=Path))
@click.option(
    "--box", "seeds", type=int, multiple=True, help="Also a copy of the game from our own simulator."
)
@click.option("--rounds", default=200, show_default=True, help="For each condition.")
def main(folders: tuple[Path, ...], seeds: tuple[int, ...], rounds: int) -> None:
    sources: dict[str, Callable[[Calibration], dict[str, list[HandsShakes]]]] = {
        **{folder.name: functools.partial(from_set, folder) for folder in parts_of(folders, "shakes")},
        **{f"box {seed}": functools.partial(from_simulator, seed) for seed in seeds},
    }
    click.echo("| Shakes | Igloos a round | Not sure | Questions | Wrong unasked | Wrong if never asked |")
    click.echo("|---|---|---|---|---|---|")
    for name, source in sources.items():
        with tempfile.TemporaryDirectory() as folder:
            microphones = Microphones(Path(folder))
            calibration = microphones.in_use
            conditions = source(calibration)
            calibration.catch_up()
            if not conditions:
                click.echo(f"{name}: no hand has a held-out shake of all twelve igloos.", err=True)
            for condition, hands in conditions.items():
                tally = play(microphones, hands, rounds)
                cells = [f"{tally[key] / rounds:.1f}" for key in ("igloos", "not sure", "questions")]
                cells += [f"{tally[key] / rounds:.1%}" for key in ("wrong", "wrong if never asked")]
                click.echo(f"| {name}, {condition} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
