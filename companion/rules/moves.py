"""The moves that stand, in the order of play, each with the state before and after it."""

import copy
import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, Self

from companion.rules.game import Game
from companion.rules.refusals import Illegal
from companion.rules.versions import Version, Versions, revision_of

# Amending a move replays all that follow it, so this bounds the work that one event can cause.
MAX_REACH = 2_000
_MAX_NESTING = 100


@dataclass(frozen=True)
class Slot:
    """A move's place in the order of play."""

    place: tuple[float, ...]
    number: int
    newest: Version  # undone or not

    @classmethod
    def last(cls, version: Version) -> Self:
        return cls((revision_of(version.number), version.number, math.inf), version.number, version)

    def preceded_by(self, version: Version) -> Self:
        """A new slot just before this one, and so after those that were put there earlier."""
        if len(self.place) > 2 * _MAX_NESTING:
            raise Illegal("too-many-additions", limit=_MAX_NESTING)
        return type(self)((*self.place[:-1], *self.last(version).place), version.number, version)

    def amended(self, version: Version) -> Self:
        return replace(self, newest=version)


@dataclass(frozen=True)
class Move:
    """A game event that stands."""

    slot: Slot
    version: int
    event: Any
    before: Game
    after: Game

    @property
    def revision(self) -> int:
        """What a state and an amendment call it."""
        return self.slot.number

    @property
    def ends_round(self) -> bool:
        """A game's last round may keep its number, and then ends with the game or with its secrets."""
        before, after = self.before, self.after
        return (before.round, before.has_secrets) != (
            after.round,
            after.has_secrets,
        ) or after.standing().finished


class Broken(Illegal):
    """A move cannot be played where it stands. Its `before` and `after` are both the state that it met."""

    def __init__(self, move: Move, cause: Illegal, is_amended: bool) -> None:
        if is_amended:
            super().__init__(cause.code, **cause.facts)
        else:
            because = {"code": cause.code, "facts": cause.facts}
            super().__init__("breaks-later", revision=move.revision, because=because)
        self.move, self.cause = move, cause


@dataclass(frozen=True)
class Revised:
    """Moves as they would be: the first `keep` stay, and `tail` follows them."""

    slots: tuple[Slot, ...]
    undone: dict[int, bool]  # by a version's number; False puts it back
    keep: int
    tail: tuple[Move, ...]
    after: Game


class Moves:
    def __init__(self, start: Game) -> None:
        self.start = start
        self.standing: list[Move] = []
        self.versions = Versions()
        self._slots: dict[int, Slot] = {}  # by a move's number

    @property
    def state(self) -> Game:
        return self._state_at(len(self.standing))

    def copy(self) -> Self:
        twin = copy.copy(self)
        vars(twin).update({name: held.copy() for name, held in vars(self).items() if name != "start"})
        return twin

    def slot(self, number: int) -> Slot | None:
        """That of the move which has this version."""
        return self._slots.get(self.versions.move_of.get(number, 0))

    def find(self, number: int) -> Move | None:
        """The move which has this version, if both stand."""
        if (slot := self.slot(number)) and self.versions.stands(number):
            index = self._index(slot)
            return next((move for move in self.standing[index : index + 1] if move.slot is slot), None)
        return None

    def revise(self, slots: Iterable[Slot], undone: dict[int, bool] | None = None) -> Revised:
        """Plays again from the first of these slots, and changes nothing.

        Each slot brings a new version, unless `undone` names the versions that change.
        """
        changed, undone = {slot.number: slot for slot in slots}, undone or {}
        keep = min(map(self._index, changed.values()), default=len(self.standing))
        if len(self.standing) - keep > MAX_REACH:
            raise Illegal("too-far-back", limit=MAX_REACH)
        later = {move.revision: move for move in self.standing[keep:]}
        versions = {number: (move.slot, Version(move.version, move.event)) for number, move in later.items()}
        undone_of: dict[int, dict[int, bool]] = defaultdict(dict)
        for number, is_undone in undone.items():
            undone_of[self.versions.move_of[number]][number] = is_undone
        for move, slot in changed.items():
            versions.pop(move, None)
            version = self.versions.current(move, undone_of[move]) if undone else slot.newest
            if version and version.event is not None:
                versions[move] = (slot, version)
        state, tail = self._state_at(keep), []
        for slot, (number, event) in sorted(versions.values(), key=lambda pair: pair[0].place):
            try:
                tail.append(Move(slot, number, event, state, state.play(event, slot.number)))
            except Illegal as cause:
                broken = Move(slot, number, event, state, state)
                raise Broken(broken, cause, is_amended=slot.number in changed) from None
            state = tail[-1].after
        return Revised(tuple(changed.values()), undone, keep, tuple(tail), state)

    def accept(self, revised: Revised) -> None:
        for slot in revised.slots:
            self._slots[slot.number] = slot
            if not revised.undone:
                self.versions.add(slot.number, slot.newest)
        for number, is_undone in revised.undone.items():
            self.versions.set_undone(number, is_undone)
        self.standing[revised.keep :] = revised.tail

    def _index(self, slot: Slot) -> int:
        return bisect_left(self.standing, slot.place, key=lambda move: move.slot.place)

    def _state_at(self, index: int) -> Game:
        return self.standing[index - 1].after if index else self.start
