"""What the history keeps of a game, worked out from its log."""

from collections.abc import Sequence
from dataclasses import dataclass

from companion.rules.game import Standing
from companion.rules.header import Header
from companion.rules.schema import Json

# Options that put the scores on another scale, so that each has its own records.
VARIANTS = ("long_game", "tournament", "race")


@dataclass(frozen=True)
class Result:
    header: Header
    standing: Standing
    seconds: float | None  # None if its record did not say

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
        return margin(self.header.options, self.standing.scores)


def margin(options: Json, scores: Sequence[int]) -> int:
    """The lead of the best side over the next. Team-mates share their score, and are one side."""
    teams = (options.get("race") or {}).get("teams") or [[seat] for seat in range(len(scores))]
    sides: list[int] = [max(scores[seat] for seat in team) for team in teams]
    best, second, *_ = sorted(sides, reverse=True)
    return best - second
