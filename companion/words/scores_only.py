"""Words for a game that has only its final scores."""

from collections.abc import Sequence

from companion.rules.log import Log
from companion.rules.scores_only import Scores, ScoresOnly
from companion.words.language import t, tn, together


def describe(move: Scores, before: ScoresOnly, names: Sequence[str]) -> str:
    return _listed(names, move.scores)


def headline(state: ScoresOnly, names: Sequence[str]) -> str:
    return t("What are the final scores?")


def tell(log: Log) -> list[str]:
    names, standing = log.header.names, log.state.standing()
    if not (winners := [names[seat] for seat in standing.winners]):
        return [t("Not finished")]
    crowned = tn("{names} wins!", "{names} win!", len(winners), names=together(winners))
    return [_listed(names, standing.scores), crowned]


def _listed(names: Sequence[str], scores: Sequence[int]) -> str:
    return ", ".join(f"{name} {score}" for name, score in zip(names, scores, strict=True))
