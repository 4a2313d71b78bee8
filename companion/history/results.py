"""What the history keeps of a game, worked out from its log."""

import hashlib
import json
import unicodedata
from dataclasses import dataclass
from typing import Self

from companion.rules.game import Standing
from companion.rules.header import Header
from companion.rules.log import Log
from companion.rules.schema import Json

# Options that put the scores on another scale, so that each has its own records.
VARIANTS = ("long_game", "tournament", "race")
UNFINISHED = "unfinished "  # begins a fingerprint that will give way to that of the end


@dataclass(frozen=True)
class Course:
    """A game so far, summed up an event at a time, so that its end costs no more for its being long."""

    fingerprint: str = ""
    seconds: float = 0.0

    def after(self, line: Json, took: float = 0.0) -> Self:
        text = unicodedata.normalize("NFC", json.dumps(line, sort_keys=True, ensure_ascii=False))
        digest = hashlib.sha256((self.fingerprint + text).encode(errors="replace"))
        return type(self)(digest.hexdigest()[:32], self.seconds + took)


@dataclass(frozen=True)
class Result:
    header: Header
    standing: Standing
    seconds: float | None  # None if it was played elsewhere
    fingerprint: str | None

    @property
    def variant(self) -> str:
        return next((option for option in VARIANTS if self.header.options.get(option)), "")

    @property
    def ranks(self) -> list[int]:
        """By seat: the winners first, whatever broke their tie, and then by score. Equals share a rank."""
        scores, winners = self.standing.scores, self.standing.winners
        others = [score for seat, score in enumerate(scores) if seat not in winners]
        return [
            1 if seat in winners else 1 + len(winners) + sum(other > score for other in others)
            for seat, score in enumerate(scores)
        ]

    @property
    def margin(self) -> int:
        best, second, *_ = sorted(self.standing.scores, reverse=True)
        return best - second


def fingerprint(log: Log) -> str:
    """Of the record up to the first time that it ended, so that a later correction makes no other game."""
    again, course = Log(log.raw_header), Course().after(log.raw_header)
    for event in log.events:
        again.play(event)
        course = course.after(event)
        if again.state.standing().finished:
            return course.fingerprint
    return UNFINISHED + course.fingerprint
