"""What a player's attempts add up to: stars, matches, mix-ups and what to practise."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import asdict
from itertools import takewhile

from companion.igloo_pop.training.last_game import Weak
from companion.igloo_pop.training.logbook import Attempt
from companion.rules.schema import Json

MATCH_LENGTH = 5
MOST_STARS = 3

# Old mistakes are left behind, or the advice could never catch up with a better ear.
_RECENT_ATTEMPTS = 60
_RECENT_OF_AN_IGLOO = 4
_SHOWN_MATCHES = 8
_SHOWN_MIX_UPS = 3
_MOST_TO_PRACTISE = 4


def stars(guess: int, truth: int) -> int:
    return max(0, MOST_STARS - abs(guess - truth))


def scored(attempt: Attempt) -> Json:
    giant_stars = None if attempt.giant is None else stars(attempt.giant, attempt.truth)
    return {**asdict(attempt), "stars": stars(attempt.guess, attempt.truth), "giant_stars": giant_stars}


def progress(attempts: Sequence[Attempt], weak: Weak) -> Json:
    matches = [attempts[first : first + MATCH_LENGTH] for first in range(0, len(attempts), MATCH_LENGTH)]
    results = [_result(match) for match in matches if len(match) == MATCH_LENGTH]
    leads = [result["stars"] - result["giant"] for result in results if result["giant"] is not None]
    return {
        "goes": len(attempts),
        "exact": sum(attempt.guess == attempt.truth for attempt in attempts),
        "stars": sum(stars(attempt.guess, attempt.truth) for attempt in attempts),
        "streak": len(list(takewhile(lambda attempt: attempt.guess == attempt.truth, reversed(attempts)))),
        "match": [scored(attempt) for attempt in matches[-1]] if matches else [],
        "latest": [scored(attempt) for attempt in reversed(attempts[-MATCH_LENGTH:])],
        "results": results[-_SHOWN_MATCHES:],
        "best": max((result["stars"] for result in results), default=None),
        "won": sum(lead > 0 for lead in leads),
        "drawn": leads.count(0),
        "lost": sum(lead < 0 for lead in leads),
        "mix_ups": _mix_ups(attempts[-_RECENT_ATTEMPTS:]),
        "practise": to_practise(attempts, weak),
        "from_game": [] if weak.since else weak.counts,
    }


def to_practise(attempts: Sequence[Attempt], weak: Weak) -> list[int]:
    """The last game's weak igloos until each is guessed, then those that lost the most stars lately."""
    guessed = {attempt.truth for attempt in weak.since if attempt.guess == attempt.truth}
    lost = defaultdict(list)
    for attempt in attempts:
        lost[attempt.truth].append(MOST_STARS - stars(attempt.guess, attempt.truth))
    lately = Counter({count: sum(losses[-_RECENT_OF_AN_IGLOO:]) for count, losses in lost.items()})
    counts = [count for count in weak.counts if count not in guessed]
    counts += [count for count, loss in lately.most_common() if loss and count not in counts]
    return sorted(counts[:_MOST_TO_PRACTISE])


def _result(match: Sequence[Attempt]) -> Json:
    """The Giant has a score only if he guessed all of the match."""
    giants = [stars(attempt.giant, attempt.truth) for attempt in match if attempt.giant is not None]
    return {
        "stars": sum(stars(attempt.guess, attempt.truth) for attempt in match),
        "giant": sum(giants) if len(giants) == len(match) else None,
    }


def _mix_ups(attempts: Sequence[Attempt]) -> list[Json]:
    """Either way round, and of two that are as common, the later first."""
    wrong = (attempt for attempt in reversed(attempts) if attempt.guess != attempt.truth)
    pairs = Counter(tuple(sorted((attempt.guess, attempt.truth))) for attempt in wrong)
    return [{"counts": pair, "times": times} for pair, times in pairs.most_common(_SHOWN_MIX_UPS)]
