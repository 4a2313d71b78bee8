"""What a box has kept from play, and how much of it was read right by a model that had not learnt from it."""

import contextlib
import secrets
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from companion.clock import Clock
from companion.igloo_pop.box.box import Box
from companion.igloo_pop.dataset.contents import (
    Contents,
    Labels,
    PhotographedRound,
    Shake,
    WeighedRound,
    split_shakes,
)
from companion.igloo_pop.dataset.kept import KeptPhoto, KeptRings, KeptRounds
from companion.rules.schema import Json
from companion.sensing.errors import SensingError
from companion.storage.database import Database
from companion.storage.disk import make_folder
from companion.storage.file_names import BOXES

if TYPE_CHECKING:
    from companion.sensing.shake.features import Measurement

_RING_BYTES, _PHOTO_BYTES = 30_000_000, 100_000_000
_SITTING_SECONDS = 3600  # a longer pause begins another


class Dataset:
    """Change it only under its table's lock. `contents` and `catch_up` are slow, and need none."""

    def __init__(self, box: Box, database: Database, data: Path, clock: Clock) -> None:
        folder = data / BOXES / str(box.id)
        self.rings = KeptRounds(folder / "rings", KeptRings, _RING_BYTES)
        self.photos = KeptRounds(folder / "photos", KeptPhoto, _PHOTO_BYTES)
        self.shake_scorer = ShakeScorer()
        self._box, self._database, self._clock = box, database, clock
        # A file and not a note, so that restoring a backup never turns it on.
        self._switch = folder / "photos" / "keep"
        self.keeps_photos = self._switch.exists()
        self._sitting, self._weighed_at = "", float("-inf")
        self._is_asked = False
        self._scores: Json = {}

    def keep_photos(self, is_on: bool) -> None:
        if is_on:
            make_folder(self._switch.parent)
            self._switch.touch()
        else:
            self._switch.unlink(missing_ok=True)
        self.keeps_photos = is_on

    def delete_photos(self) -> None:
        self.photos.clear()
        self.ask_for_scores()

    def sitting(self) -> str:
        """Names the evening of play to which a round that was weighed just now belongs."""
        if self._clock() - self._weighed_at > _SITTING_SECONDS:
            self._sitting = secrets.token_hex(4)
        self._weighed_at = self._clock()
        return self._sitting

    def contents(self) -> Contents:
        microphones, board = self._box.microphones, self._box.springboard.stored.path
        shakes = {
            microphones.names.get(microphone, ""): split_shakes(calibration.takes)
            for microphone, calibration in microphones.all.items()
            if calibration.takes.all
        }
        labels = Labels(self._database)
        rings = labels.of_rings(self.rings, board.stem) if board else []
        return Contents(shakes, board, rings, labels.of_photos(self.photos))

    def ask_for_scores(self) -> None:
        """They take a fit of their own, so they are made only when the owner looks."""
        self._is_asked = True

    def catch_up(self) -> None:
        """The shakes may take minutes, so the others are shown first."""
        if not self._is_asked:
            return
        self._is_asked, contents = False, self.contents()
        quick = {"rings": score_rings(contents.rings), "photos": score_photos(contents.photos)}
        self._scores = quick
        self._scores = quick | {"shakes": self.shake_scorer.score(contents.shakes)}

    def owner_view(self) -> Json:
        photos = {
            "on": self.keeps_photos,
            "kept": len(self.photos.all),
            "most_megabytes": self.photos.most_bytes // 1_000_000,
        }
        return {"dataset": {"scores": {} if self._is_asked else self._scores, "photos": photos}}


class ShakeScorer:
    """The model in use has learnt from every take, so this fits another, without those that are held out."""

    def __init__(self) -> None:
        self._scores: dict[tuple[Shake, ...], Json] = {}
        self._closed = False

    def score(self, by_microphone: Mapping[str, Sequence[Shake]]) -> list[Json]:
        sets = {name: tuple(shakes) for name, shakes in by_microphone.items()}
        self._scores = {shakes: self._scores.get(shakes) or self._score(shakes) for shakes in sets.values()}
        return [{"phone": name, **self._scores[shakes]} for name, shakes in sets.items()]

    def close(self) -> None:
        """Cuts short a scoring that is under way."""
        self._closed = True

    def _score(self, shakes: Sequence[Shake]) -> Json:
        if any(shake.is_held_out for shake in shakes):
            with contextlib.suppress(SensingError):  # too few of the others are usable
                return _hold_out(self._measure(shakes))
        return {"right": 0, "of": 0}

    def _measure(self, shakes: Sequence[Shake]) -> dict[Shake, "Measurement"]:
        from companion.sensing.recording import read_recording
        from companion.sensing.shake.features import measure

        measured = {}
        for shake in shakes:
            if self._closed:
                return {}
            with contextlib.suppress(SensingError, IndexError):  # damaged, or deleted since
                measured[shake] = measure(read_recording(shake.files[0]))
        return measured


def _hold_out(shakes: dict[Shake, "Measurement"]) -> dict[str, int]:
    """A refused shake is a miss."""
    from companion.sensing.evidence import Evidence, same
    from companion.sensing.shake.calibration import Take, fit

    tests = [shake for shake in shakes if shake.is_held_out]
    takes = [Take(each.take.name, each.take.count, shakes[each]) for each in shakes if not each.is_held_out]
    model = fit(takes)
    heard = ((model.evidence_of(shakes[test]), test.take.count) for test in tests)
    return {
        "right": sum(isinstance(clue, Evidence) and same([clue]).count == count for clue, count in heard),
        "of": len(tests),
        "taught": len(takes),
        "from_games": sum(test.is_from_game for test in tests),
    }


def score_rings(rounds: Sequence[WeighedRound]) -> Json:
    """The board's answer at each igloo's first press, before anybody looked."""
    marks: dict[tuple[int, int | None], bool] = {}
    for weighed in rounds:
        for press, count in weighed.presses:
            if count and press.answer:
                marks.setdefault((weighed.kept.number, press.claim), press.answer == count)
    return {"right": sum(marks.values()), "of": len(marks)}


def score_photos(rounds: Sequence[PhotographedRound]) -> Json:
    """What was read before any correction. An igloo with an estimated count was never turned over."""
    marks = [
        (stake.igloo, stake.card.numbers, pictured.colours[stake.player]) in pictured.reading.claims
        for pictured in rounds
        for stake in pictured.stakes
        if stake.is_true
    ]
    return {"right": sum(marks), "of": len(marks), "photos": len(rounds)}
