"""How well each player heard in a game, read from its scored claims, so that it follows every amendment."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import cast

from companion.igloo_pop.game import as_igloo_pop, scored_rounds
from companion.rules.igloo_pop.resolution import Stake
from companion.rules.log import Log
from companion.rules.moves import Move, revision_of

_LEAST_STAKES = 4
_LEAST_MISSES = 3
_MOST_COUNTS = 3
# Where an estimate comes from if a sensor was sure of it. Any other is a guess that the table accepted.
_SENSORS = ("cradle", "springboard")


@dataclass(frozen=True)
class HearingReport:
    seat: int
    stakes: int
    right: int
    lean: str | None  # "high", "low" or "both". None with too few misses to tell
    best: list[int]
    worst: list[int]


def scored_stakes(log: Log) -> dict[int, tuple[Stake, ...]]:
    return {before.round: before.stakes for before, _ in scored_rounds(log)}


def hearing_reports(log: Log) -> list[HearingReport]:
    """Of each seat but the Giant's, whose hearing is a setting."""
    stakes = [stake for each in scored_stakes(log).values() for stake in each]
    giant = as_igloo_pop(log.state).options.giant
    seats = (seat for seat in range(len(log.header.players)) if not (giant and giant.seat == seat))
    return [_report(log, seat, [stake for stake in stakes if stake.player == seat]) for seat in seats]


def _report(log: Log, seat: int, stakes: Sequence[Stake]) -> HearingReport:
    """A guessed count is right or wrong as it was scored, but is too rough to say more."""
    counted = [stake for stake in stakes if _is_counted(log, stake)]
    merit, off = Counter[int](), Counter[int]()
    for stake in counted if len(counted) >= _LEAST_STAKES else ():
        merit[cast(int, stake.igloo)] += -1 if _miss(stake) else 1
        off[cast(int, stake.igloo)] += abs(_miss(stake))
    # Few people miss the emptiest igloos, so of two that were heard as well, the fuller is the better feat.
    ranked = sorted(merit, key=lambda count: (merit[count], -off[count], count))
    best = [count for count in ranked if merit[count] > 0][-_MOST_COUNTS:]
    worst = [count for count in ranked if merit[count] <= 0][:_MOST_COUNTS]
    right = sum(not _miss(stake) for stake in stakes)
    return HearingReport(seat, len(stakes), right, _lean(counted), sorted(best), sorted(worst))


def _is_counted(log: Log, stake: Stake) -> bool:
    revision = revision_of(cast(Move, log.move(stake.revision)).version)
    return stake.is_true or log.events[revision - 1].get("source") in _SENSORS


def _miss(stake: Stake) -> int:
    """How many beads too high the card's nearest number was."""
    return min((number - cast(int, stake.igloo) for number in stake.card.numbers), key=abs)


def _lean(stakes: Sequence[Stake]) -> str | None:
    high, low = sum(_miss(stake) > 0 for stake in stakes), sum(_miss(stake) < 0 for stake in stakes)
    if len(stakes) < _LEAST_STAKES or high + low < _LEAST_MISSES:
        return None
    return "high" if high > 2 * low else "low" if low > 2 * high else "both"
