"""The moves that stand, in order, with every version that each has had.

A version's number is the revision that entered it. An edit enters several at once, so its nth change has
the number n * 1,000,000 + revision. A move goes by the number of its first version.
"""

import copy
import math
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

from companion.rules.game import Game
from companion.rules.refusals import Illegal

# Amending a move replays all that follow it, so this bounds the work that one event can cause.
MAX_REACH = 2_000
_MAX_NESTING = 100
_PER_CHANGE = 1_000_000


def number_of(revision: int, change: int) -> int:
    return change * _PER_CHANGE + revision


def revision_of(number: int) -> int:
    return number % _PER_CHANGE


class Version(NamedTuple):
    number: int
    event: Any  # None removes the move


@dataclass(frozen=True)
class Slot:
    """A move's place in the order of play, and its versions, undone or not."""

    place: tuple[float, ...]
    versions: tuple[Version, ...]

    @classmethod
    def last(cls, version: Version) -> Self:
        return cls((revision_of(version.number), version.number, math.inf), (version,))

    @property
    def number(self) -> int:
        return self.versions[0].number

    def preceded_by(self, version: Version) -> Self:
        """A new slot just before this one, and so after those that were put there earlier."""
        if len(self.place) > 2 * _MAX_NESTING:
            raise Illegal("too-many-additions", limit=_MAX_NESTING)
        return type(self)((*self.place[:-1], *self.last(version).place), (version,))

    def amended(self, version: Version) -> Self:
        return replace(self, versions=(*self.versions, version))

    def current(self, is_undone: Callable[[int], bool]) -> Version | None:
        if is_undone(self.number):
            return None
        standing: Iterator[Version] = (each for each in reversed(self.versions) if not is_undone(each.number))
        return next(standing)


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
        self._slots: dict[int, Slot] = {}  # by a move's number
        self._move_of: dict[int, int] = {}  # by a version's number
        self._undone: set[int] = set()

    @property
    def state(self) -> Game:
        return self._state_at(len(self.standing))

    def copy(self) -> Self:
        twin = copy.copy(self)
        vars(twin).update({name: held.copy() for name, held in vars(self).items() if name != "start"})
        return twin

    def slot(self, number: int) -> Slot | None:
        """That of the move which has this version."""
        return self._slots[self._move_of[number]] if number in self._move_of else None

    def stands(self, number: int) -> bool:
        """Whether neither this version nor its move is undone or removed. A later version may hide it."""
        slot = self.slot(number)
        current = slot.current(self._is_undone) if slot and not self._is_undone(number) else None
        return current is not None and (current.event is not None or current.number == number)

    def find(self, number: int) -> Move | None:
        """The move which has this version, if both stand."""
        if (slot := self.slot(number)) and self.stands(number):
            index = self._index(slot)
            return next((move for move in self.standing[index : index + 1] if move.slot is slot), None)
        return None

    def revise(self, slots: Iterable[Slot], undone: dict[int, bool] | None = None) -> Revised:
        """Plays again from the first of these slots, which are new or changed. Changes nothing."""
        changed, undone = {slot.number: slot for slot in slots}, undone or {}
        keep = min(map(self._index, changed.values()), default=len(self.standing))
        if len(self.standing) - keep > MAX_REACH:
            raise Illegal("too-far-back", limit=MAX_REACH)
        later = {move.revision: move for move in self.standing[keep:]}
        versions = {number: (move.slot, Version(move.version, move.event)) for number, move in later.items()}
        for slot in changed.values():
            versions.pop(slot.number, None)
            version = slot.current(lambda number: undone.get(number, self._is_undone(number)))
            if version and version.event is not None:
                versions[slot.number] = (slot, version)
        state, tail = self._state_at(keep), []
        for slot, (number, event) in sorted(versions.values(), key=lambda pair: pair[0].place):
            try:
                tail.append(Move(slot, number, event, state, state.play(event, slot.number)))
            except Illegal as cause:
                move = Move(slot, number, event, state, state)
                raise Broken(move, cause, is_amended=slot.number in changed) from None
            state = tail[-1].after
        return Revised(tuple(changed.values()), undone, keep, tuple(tail), state)

    def accept(self, revised: Revised) -> None:
        for slot in revised.slots:
            self._slots[slot.number] = slot
            self._move_of[slot.versions[-1].number] = slot.number
        for number, is_undone in revised.undone.items():
            (self._undone.add if is_undone else self._undone.discard)(number)
        self.standing[revised.keep :] = revised.tail

    def _is_undone(self, number: int) -> bool:
        return number in self._undone

    def _index(self, slot: Slot) -> int:
        return bisect_left(self.standing, slot.place, key=lambda move: move.slot.place)

    def _state_at(self, index: int) -> Game:
        return self.standing[index - 1].after if index else self.start
