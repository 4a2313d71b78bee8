"""Shakes whose true count became known, in a game or in training, are kept as takes while it stands."""

import logging
import re
from collections.abc import Mapping, Sequence

from companion.igloo_pop.box.takes import TakeId, Takes
from companion.igloo_pop.check.hearing import Heard
from companion.rules.igloo_pop.events import Claim
from companion.rules.schema import Json
from companion.table.games import LiveGame
from companion.table.keys import Visitor

_log = logging.getLogger(__name__)

# About fifty shakes. Beyond it an igloo's oldest learnt takes go; those of the wizard and imports stay.
LEARNT_BYTES_AN_IGLOO = 15_000_000
TRAINING_PREFIX = "training"
_LEARNT_PREFIXES = ("game", TRAINING_PREFIX)


def submit_and_learn(
    game: LiveGame, event: Json, sender: Visitor, takes: Takes, shakes: Mapping[int, Sequence[Heard]]
) -> None:
    """Only the takes of a claim whose true count changes are touched, so the owner's own edits last."""
    # A take's name says which claim it came from, which is all that an undo needs after a restart.
    kept = {
        take: int(m[1]) for take in takes.all if (m := re.fullmatch(rf"game{game.id}-(\d+)x\d+", take.name))
    }
    before = {claim: _true_count(game, claim) for claim in (*kept.values(), *shakes)}
    game.submit(event, sender)
    changed = {claim: now for claim, count in before.items() if (now := _true_count(game, claim)) != count}
    try:
        for take, claim in kept.items():
            if claim in changed:
                relabel_take(takes, take, changed[claim])
        for claim, count in changed.items():
            for number, heard in enumerate(shakes.get(claim, ()), start=1):
                if count is not None:
                    keep_take(takes, TakeId(count, f"game{game.id}-{claim}x{number}"), heard)
    except OSError as error:
        _log.warning("Cannot update the calibration: %s", error)  # the game matters more


def _true_count(game: LiveGame, claim: int) -> int | None:
    move = game.log.move(claim)
    return move.event.igloo if move and isinstance(move.event, Claim) and not move.event.estimated else None


def relabel_take(takes: Takes, take: TakeId, count: int | None) -> None:
    if count is None:
        takes.remove(take)
    elif count != take.count:
        takes.relabel(take, count)


def keep_take(takes: Takes, take: TakeId, heard: Heard) -> bool:
    """Returns whether the take was added."""
    changed_microphone = heard.evidence is not None and "microphone-changed" in heard.evidence.warnings
    if take in takes.all or changed_microphone:
        return False
    takes.add(take, heard.shake.recording)
    learnt = {
        other: takes.files(other) for other in takes.of(take.count) if other.name.startswith(_LEARNT_PREFIXES)
    }
    stats = {other: [path.stat() for path in paths] for other, paths in learnt.items() if paths}
    size = 0
    for other in sorted(stats, key=lambda other: (other == take, stats[other][0].st_mtime_ns), reverse=True):
        size += sum(stat.st_size for stat in stats[other])
        if size > LEARNT_BYTES_AN_IGLOO:
            takes.remove(other)
    return True
