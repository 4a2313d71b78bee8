"""How many of a box's own shakes, rings and photos were read right, by what had not learnt from them."""

import contextlib
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from companion.igloo_pop.dataset.contents import PicturedRound, RungRound, Shake
from companion.rules.schema import Json
from companion.sensing.shake.errors import BeadsError

if TYPE_CHECKING:
    from companion.sensing.shake.features import Measurement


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
            with contextlib.suppress(BeadsError):  # too few of the others are usable
                return _hold_out(self._measure(shakes))
        return {"right": 0, "of": 0}

    def _measure(self, shakes: Sequence[Shake]) -> dict[Shake, "Measurement"]:
        from companion.sensing.shake.features import measure
        from companion.sensing.shake.recording import read_recording

        measured = {}
        for shake in shakes:
            if self._closed:
                return {}
            with contextlib.suppress(BeadsError, IndexError):  # damaged, or deleted since
                measured[shake] = measure(read_recording(shake.files[0]))
        return measured


def _hold_out(shakes: dict[Shake, "Measurement"]) -> dict[str, int]:
    """A refused shake is a miss."""
    from companion.sensing.shake.evidence import Evidence, same
    from companion.sensing.shake.model import fit
    from companion.sensing.shake.review import Take

    tests = [shake for shake in shakes if shake.is_held_out]
    takes = [Take(each.take.name, each.take.count, shakes[each]) for each in shakes if not each.is_held_out]
    model = fit(takes)
    heard = ((model.hear(shakes[test]), test.take.count) for test in tests)
    return {
        "right": sum(isinstance(clue, Evidence) and same([clue]).count == count for clue, count in heard),
        "of": len(tests),
        "taught": len(takes),
        "from_games": sum(test.is_from_game for test in tests),
    }


def score_rings(rounds: Sequence[RungRound]) -> Json:
    """The board's answer at each igloo's first press, before anybody looked."""
    marks: dict[tuple[int, int | None], bool] = {}
    for weighing in rounds:
        for press, count in weighing.presses:
            if count and press.answer:
                marks.setdefault((weighing.kept.number, press.claim), press.answer == count)
    return {"right": sum(marks.values()), "of": len(marks)}


def score_photos(rounds: Sequence[PicturedRound]) -> Json:
    """What was read before any correction. An igloo with an estimated count was never turned over."""
    marks = [
        (stake.igloo, stake.card.numbers, pictured.colours[stake.player]) in pictured.reading.claims
        for pictured in rounds
        for stake in pictured.stakes
        if stake.is_true
    ]
    return {"right": sum(marks), "of": len(marks), "photos": len(rounds)}
