"""Every version that each move has had, and which of them stand.

A version's number is the revision that entered it. An edit enters several at once, so its nth change has
the number n * 1,000,000 + revision. A move goes by the number of its first version.

No question here looks through a move's versions or the undone ones, since there may be thousands.
"""

import copy
from bisect import bisect_left, insort
from collections.abc import Iterator, Mapping
from itertools import chain
from typing import Any, NamedTuple, Self

_PER_CHANGE = 1_000_000


def number_of(revision: int, change: int) -> int:
    return change * _PER_CHANGE + revision


def revision_of(number: int) -> int:
    return number % _PER_CHANGE


class Version(NamedTuple):
    number: int
    event: Any  # None removes the move


class Versions:
    def __init__(self) -> None:
        self.move_of: dict[int, int] = {}
        self._by_number: dict[int, Version] = {}
        self._undone: set[int] = set()
        # Both hold numbers, oldest first.
        self._corrections: dict[int, list[int]] = {}  # by move, those that are not undone
        self._current: list[int] = []  # one for each move that is not undone

    def copy(self) -> Self:
        twin = copy.copy(self)
        vars(twin).update({name: held.copy() for name, held in vars(self).items()})
        twin._corrections = {move: numbers.copy() for move, numbers in self._corrections.items()}
        return twin

    def current(self, move: int, undone: Mapping[int, bool]) -> Version | None:
        """As it would be if these versions of the move were undone or, with False, put back."""
        if undone.get(move, move in self._undone):
            return None
        kept = (number for number in reversed(self._corrections.get(move, ())) if not undone.get(number))
        put_back = (number for number, is_undone in undone.items() if not is_undone)
        return self._by_number[max([next(kept, move), *put_back], key=revision_of)]

    def stands(self, number: int) -> bool:
        """Whether neither this version nor its move is undone or removed. A later version may hide it."""
        if number not in self.move_of or number in self._undone:
            return False
        current = self.current(self.move_of[number], {})
        return current is not None and (current.event is not None or current.number == number)

    def standing(self) -> Iterator[int]:
        """The numbers of all that stand, newest first."""
        waiting: list[int] = []
        for current in chain(reversed(self._current), [0]):
            while waiting and revision_of(waiting[-1]) >= revision_of(current):
                yield (number := waiting.pop())
                if (earlier := self._before(number)) and self.stands(earlier):
                    insort(waiting, earlier, key=_age)
            waiting.append(current)

    def add(self, move: int, version: Version) -> None:
        self.move_of[version.number], self._by_number[version.number] = move, version
        self._undone.add(version.number)
        self.set_undone(version.number, False)

    def set_undone(self, number: int, is_undone: bool) -> None:
        if is_undone == (number in self._undone):
            return
        move = self.move_of[number]
        if old := self.current(move, {}):
            _remove(self._current, old.number)
        (self._undone.add if is_undone else self._undone.remove)(number)
        if number != move and is_undone:
            _remove(self._corrections[move], number)
        elif number != move:
            insort(self._corrections.setdefault(move, []), number, key=_age)
        if new := self.current(move, {}):
            insort(self._current, new.number, key=_age)

    def _before(self, number: int) -> int | None:
        """The version that this one hides."""
        if (move := self.move_of[number]) == number:
            return None
        index = bisect_left(self._corrections[move], _age(number), key=_age)
        return self._corrections[move][index - 1] if index else move


def _age(number: int) -> tuple[int, int]:
    return revision_of(number), number


def _remove(numbers: list[int], number: int) -> None:
    del numbers[bisect_left(numbers, _age(number), key=_age)]
