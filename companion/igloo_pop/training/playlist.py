"""Which rattle a phone plays next."""

import random
from collections.abc import Sequence
from pathlib import Path

from companion.igloo_pop.box.calibration import Calibration
from companion.igloo_pop.box.takes import TakeId
from companion.igloo_pop.training.last_game import Weak
from companion.igloo_pop.training.logbook import Attempt
from companion.igloo_pop.training.progress import MATCH_LENGTH, to_practise
from companion.rules.igloo_pop.cards import COUNTS

_PRACTICE_WEIGHT = 2


def deal(attempts: Sequence[Attempt], weak: Weak) -> int:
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
