"""Each igloo's likeliest count from the round's shakes and rings, and which counts are worth a question.

Only right-or-wrong and the order on a card decide a round, so an unsure count often does not matter. Likely
sets of counts are drawn and put through the rules; a question is asked where they disagree.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from companion.igloo_pop.check.questions import outcome
from companion.rules.igloo_pop.cards import COUNTS, Card
from companion.rules.igloo_pop.resolution import Stake
from companion.sensing.evidence import CountEvidence, Estimate, Weight, distinct, draw

# The chance of a wrong result that a round may be resolved with. The aim is 1%, but real shakes are far off
# more often than the model expects.
DOUBT = 0.003
# Stricter than for `igloo count`: nobody is asked about a sure count, and a round has several.
SURE = 0.997
# With rings alone, the chances err on the side of doubt.
_DOUBT_WEIGHED, _SURE_WEIGHED = 0.02, 0.99
# How far a staked igloo's count lies from its card's nearest number, as a log ratio. Some stakes are wild.
_MISHEARD, _WILD = 0.2, 0.03
_DRAWS = 2000
_WORTH_ASKING = 0.0008

_Ints = NDArray[np.int64]


@dataclass(frozen=True)
class RoundEstimate:
    """Keyed by each claim's revision."""

    estimates: Mapping[int, Estimate]
    questions: tuple[int, ...]  # the most pressing first
    settlement: Mapping[int, int]  # counts that give the round's likeliest result
    thalers: frozenset[int]  # where a thaler is likely, or is the main reason for a question


def estimate_round(
    stakes: Sequence[Stake], clues: Mapping[int, Sequence[CountEvidence]], trusted: Collection[int] = ()
) -> RoundEstimate:
    """`trusted` claims keep the estimate that they have, because a person chose not to look."""
    igloos, known = _facts(stakes, clues, trusted)
    guessed = [i for i, count in enumerate(known) if count is None and igloos[i]]
    doubt = _DOUBT_WEIGHED if _are_weighed(igloos, known) else DOUBT
    estimates = _estimates(igloos, known)
    draws = draw(igloos, known, _DRAWS, seed=0)

    cards = sorted({stake.card for stake in stakes})
    on_card = [[i for i, stake in enumerate(stakes) if stake.card == card] for card in cards]
    results = [_results([stakes[i] for i in group], draws[:, group]) for group in on_card]
    upsets = np.array([result != np.bincount(result).argmax() for result in results])

    # Always asked: an igloo with no clue, and one that lost its count, which may be a claim made twice.
    questions = [
        i for i, count in enumerate(known) if count is None and (stakes[i].displaced or not igloos[i])
    ]
    pending = list(np.argsort(-upsets.sum(axis=1), kind="stable"))
    while pending and upsets[pending].any(axis=0).mean() > doubt:
        card = pending.pop(0)
        unsure = [i for i in on_card[card] if i in guessed and i not in questions and not estimates[i].sure]
        worth, igloo = max(((_worth(results[card], draws[:, i]), i) for i in unsure), default=(0.0, 0))
        if worth > _WORTH_ASKING:
            questions.append(igloo)

    likely = np.sum([np.bincount(counts)[counts] for counts in draws.T], axis=0)
    best = draws[np.lexsort((-likely, upsets.sum(axis=0)))[0]]
    thalers = [i for i in guessed if _suspects_thaler(igloos[i], estimates[i], is_asked=i in questions)]
    return RoundEstimate(
        {stakes[i].revision: estimates[i] for i in guessed},
        tuple(stakes[i].revision for i in questions),
        {stakes[i].revision: int(best[i]) for i in guessed},
        frozenset(stakes[i].revision for i in thalers),
    )


def estimate_last(
    stakes: Sequence[Stake], clues: Mapping[int, Sequence[CountEvidence]], trusted: Collection[int]
) -> Estimate:
    """The estimate that `estimate_round` would give the last stake."""
    return _estimates(*_facts(stakes, clues, trusted))[-1]


def _facts(
    stakes: Sequence[Stake], clues: Mapping[int, Sequence[CountEvidence]], trusted: Collection[int]
) -> tuple[list[list[CountEvidence]], list[int | None]]:
    """Each stake's clues, and its count if that is known."""
    igloos = [[_on_card(clue, stake.card) for clue in clues.get(stake.revision, ())] for stake in stakes]
    known = [
        stake.igloo if stake.is_true or stake.revision in trusted or not heard else None
        for stake, heard in zip(stakes, igloos, strict=True)
    ]
    return igloos, known


def _estimates(igloos: Sequence[Sequence[CountEvidence]], known: Sequence[int | None]) -> list[Estimate]:
    sure = _SURE_WEIGHED if _are_weighed(igloos, known) else SURE
    return [replace(each, sure=each.probabilities[each.count] >= sure) for each in distinct(igloos, known)]


def _are_weighed(igloos: Sequence[Sequence[CountEvidence]], known: Sequence[int | None]) -> bool:
    """Whether every count that is not known rests on rings alone."""
    guessed = (heard for heard, count in zip(igloos, known, strict=True) if count is None)
    return all(isinstance(clue, Weight) for heard in guessed for clue in heard)


def _on_card(clue: CountEvidence, card: Card) -> CountEvidence:
    """Players stake near what they hear, so a thaler is likelier where the lighter igloo suits the card.

    The card has no say between two igloos that weigh alike.
    """
    if not isinstance(clue, Weight):
        return clue
    misses = abs(np.log(np.divide.outer(COUNTS, card.numbers))).min(axis=1)
    suits = np.exp(-0.5 * (misses / _MISHEARD) ** 2) + _WILD
    return clue.with_thaler_odds(suits / np.average(suits, weights=clue.alone))


def _suspects_thaler(clues: Sequence[CountEvidence], estimate: Estimate, is_asked: bool) -> bool:
    if not (rings := [clue for clue in clues if isinstance(clue, Weight)]):
        return False
    weight = Weight.pooled(rings)
    chance = float(weight.with_thaler / weight.chances @ list(estimate.probabilities.values()))
    return chance > (1 - estimate.probabilities[estimate.count] if is_asked else 1) / 2


def _results(stakes: Sequence[Stake], draws: _Ints) -> _Ints:
    """A number for each draw of one card's counts, which is the same where the outcome is."""
    _, first_draws, row_of_draw = np.unique(
        draws @ 16 ** np.arange(len(stakes)), return_index=True, return_inverse=True
    )
    numbers: dict[object, int] = {}
    of_row = []
    for row in draws[first_draws].tolist():
        counted = [replace(stake, igloo=count) for stake, count in zip(stakes, row, strict=True)]
        of_row.append(numbers.setdefault(outcome(counted), len(numbers)))
    return np.array(of_row)[row_of_draw]


def _worth(results: _Ints, counts: _Ints) -> float:
    """How much knowing one igloo's count raises the chance that two draws agree on the result."""
    together = np.bincount(results * 16 + counts, minlength=16 * (results.max() + 1)).reshape(-1, 16) / len(
        counts
    )
    knowing = (together**2).sum(axis=0) / np.maximum(together.sum(axis=0), 1e-12)
    return float(knowing.sum() - (together.sum(axis=1) ** 2).sum())
