"""What the history keeps of a game, worked out from its log."""

import hashlib
import json
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass

from companion.rules.game import Standing
from companion.rules.header import Header
from companion.rules.log import Log
from companion.rules.schema import Json

# Options that put the scores on another scale, so that each has its own records.
VARIANTS = ("long_game", "tournament", "race")
UNFINISHED = "unfinished "  # begins a fingerprint that will give way to that of the end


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


def digest(lines: Iterable[Json], before: str = "") -> str:
    """Hashes a record line by line, so that a live game can keep its own hash up to date cheaply."""
    for line in lines:
        text = unicodedata.normalize("NFC", json.dumps(line, sort_keys=True, ensure_ascii=False))
        before = hashlib.sha256((before + text).encode(errors="replace")).hexdigest()[:32]
    return before


def fingerprint(log: Log) -> str:
    """The hash of a record up to its first end, so that a later correction does not make it another game."""
    again = Log(log.raw_header)
    for event in log.events:
        again.play(event)
        if again.state.standing().finished:
            return digest([log.raw_header, *again.events])
    return UNFINISHED + digest([log.raw_header, *log.events])
