"""A player's progress: stars, matches and mix-ups, and from those which igloos to practise next."""

import random
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from itertools import takewhile
from pathlib import Path

from companion.history.players import Players, fold
from companion.igloo_pop.box.calibration import Calibration, TakeId
from companion.igloo_pop.hearing_report import hearing_reports
from companion.igloo_pop.training.logbook import Attempt
from companion.rules.igloo_pop.cards import COUNTS
from companion.rules.igloo_pop.state import IglooPop
from companion.rules.schema import Json
from companion.storage.errors import NotFound, StorageError
from companion.table.games import Games
from companion.table.table import Table

_GAMES_BACK = 5

MATCH_LENGTH = 5
MOST_STARS = 3

# Old mistakes are left behind, or the advice could never catch up with a better ear.
_RECENT_ATTEMPTS = 60
_RECENT_OF_AN_IGLOO = 4
_SHOWN_MATCHES = 8
_SHOWN_MIX_UPS = 3
_MOST_TO_PRACTISE = 4

_PRACTICE_WEIGHT = 2


@dataclass(frozen=True)
class WeakCounts:
    counts: Sequence[int] = ()
    since: Sequence[Attempt] = ()  # the player's goes after that game


class LastGames:
    """Finds the counts that a player missed in their last game. It may replay one, so hold no lock."""

    def __init__(self, table: Table, games: Callable[[], Games], players: Players) -> None:
        self._table, self._games, self._players = table, games, players
        # By player: the result, and their goes before it. After a restart, the weak counts just come again.
        self._marks: dict[str, tuple[object, int]] = {}

    def weak(self, name: str, attempts: Sequence[Attempt]) -> WeakCounts:
        player = self._key(name)
        try:
            game_id, counts = self._worst(player)
        except (NotFound, StorageError):
            return WeakCounts()
        if not counts:
            return WeakCounts()
        marked, goes = self._marks.get(player, (None, 0))
        if marked != (game_id, counts) or goes > len(attempts):
            goes = len(attempts)
            self._marks[player] = (game_id, counts), goes
        return WeakCounts(counts, attempts[goes:])

    def _key(self, name: str) -> str:
        return fold(self._players.spelling(name))

    def _worst(self, player: str) -> tuple[str, list[int]]:
        game = self._table.game
        for _ in range(_GAMES_BACK):
            if game is None:
                break
            with game.lock.reading():
                state, names = game.log.state, game.log.header.names
                has_ended = isinstance(state, IglooPop) and (state.ending is not None or state.game > 1)
                everyone = hearing_reports(game.log) if has_ended else []
            if theirs := [ears for ears in everyone if self._key(names[ears.seat]) == player]:
                return game.id, theirs[0].worst
            earlier = self._games().before(game)
            game = self._games().get(earlier) if earlier else None
        return "", []


def stars(guess: int, truth: int) -> int:
    return max(0, MOST_STARS - abs(guess - truth))


def scored(attempt: Attempt) -> Json:
    giant_stars = None if attempt.giant is None else stars(attempt.giant, attempt.truth)
    return {**asdict(attempt), "stars": stars(attempt.guess, attempt.truth), "giant_stars": giant_stars}


def progress(attempts: Sequence[Attempt], weak: WeakCounts) -> Json:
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


def to_practise(attempts: Sequence[Attempt], weak: WeakCounts) -> list[int]:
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


def next_count(attempts: Sequence[Attempt], weak: WeakCounts) -> int:
    """The first five after a game hold each weak count. Others come too, or the advice would give it away."""
    if weak.counts and (goes_left := MATCH_LENGTH - len(weak.since)) > 0:
        unheard = list(set(weak.counts) - {attempt.truth for attempt in weak.since})
        near = [count for count in COUNTS if any(abs(count - each) <= 1 for each in weak.counts)]
        return random.choice(unheard if random.randrange(goes_left) < len(unheard) else near)
    practise = to_practise(attempts, weak)
    return random.choices(COUNTS, [_PRACTICE_WEIGHT if count in practise else 1 for count in COUNTS])[0]


def recorded_sound(calibration: Calibration, count: int) -> Path | None:
    """None unless every igloo has one: a recording among simulated rattles would tell its own count."""
    model, takes = calibration.model, calibration.takes
    doubtful = {TakeId(doubt.count, doubt.name) for doubt in model.report.doubtful} if model else set()
    trusted = list(takes.all - doubtful)
    random.shuffle(trusted)
    sounds: dict[int, Path] = {}
    for take in trusted:
        if take.count not in sounds and (sound := takes.sound(take)):
            sounds[take.count] = sound
    return sounds[count] if len(sounds) == len(COUNTS) else None
