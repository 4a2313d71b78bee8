"""Which rattle a phone plays next."""

import random
from collections.abc import Collection
from pathlib import Path

from companion.igloo_pop.box.calibration import Calibration
from companion.igloo_pop.box.takes import TakeId
from companion.rules.igloo_pop.cards import COUNTS

_PRACTICE_WEIGHT = 2


def deal(practise: Collection[int]) -> int:
    """Any igloo may come, so the advice on what to practise does not give it away."""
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
