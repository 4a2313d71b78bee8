"""The 8 x 8 sea, the pieces on it, and where they can move.

Squares are named as in chess, with a1 at the bottom left.
"""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple, TypeVar

from companion.rules.refusals import Illegal

# In reading order, which is also the order in which islands get their letters.
SQUARES = tuple(file + rank for rank in "87654321" for file in "abcdefgh")
CORNERS = ("a8", "h8", "a1", "h1")
CENTRE = ("d5", "e5", "d4", "e4")
SEA = frozenset(SQUARES).difference(CORNERS)
RING = frozenset(square for square in SEA if square[0] in "ah" or square[1] in "18")


def _shifted(square: str, right: int, up: int) -> str:
    return chr(ord(square[0]) + right) + chr(ord(square[1]) + up)


NEIGHBOURS = {
    square: tuple(
        other for way in ((0, 1), (-1, 0), (1, 0), (0, -1)) if (other := _shifted(square, *way)) in SQUARES
    )
    for square in SQUARES
}


def beyond(square: str, neighbour: str) -> str:
    """The next square in the same direction. It may be off the board."""
    return _shifted(neighbour, ord(neighbour[0]) - ord(square[0]), ord(neighbour[1]) - ord(square[1]))


def connected(starts: Iterable[str], within: Collection[str]) -> frozenset[str]:
    """The squares of `within` that can be reached from those of `starts` that lie in it."""
    found: set[str] = set()
    waiting = list(starts)
    while waiting:
        square = waiting.pop()
        if square in within and square not in found:
            found.add(square)
            waiting += NEIGHBOURS[square]
    return frozenset(found)


def in_order(squares: Collection[str]) -> list[str]:
    return [square for square in SQUARES if square in squares]


Species = Literal["fish", "fox", "bear"]
BEAR = 4
IGLOOS_EACH = 2

_COPIES: dict[Species, dict[int, int]] = {
    "fish": {1: 8, 2: 12, 3: 8},
    "fox": {1: 3, 2: 4, 3: 3},
    "bear": {BEAR: 4},
}
SUPPLY = tuple(
    (species, value)
    for species, values in _COPIES.items()
    for value, copies in values.items()
    for _ in range(copies)
)


class Animal(NamedTuple):
    square: str
    species: Species
    value: int


@dataclass(frozen=True)
class Tribe:
    inuit: tuple[str, ...] = ()
    igloos: tuple[str, ...] = ()
    catch: tuple[int, ...] = ()


def inuit_each(players: int) -> int:
    return 5 if players == 2 else 3


_Piece = TypeVar("_Piece")


def without_one(pieces: Iterable[_Piece], piece: _Piece) -> tuple[_Piece, ...]:
    rest = list(pieces)
    rest.remove(piece)
    return tuple(rest)


@dataclass(frozen=True)
class Board:
    ice: frozenset[str]
    tribes: tuple[Tribe, ...]
    pack: frozenset[str] = frozenset()  # the ice that lies face up
    animals: tuple[Animal, ...] = ()

    @cached_property
    def water(self) -> frozenset[str]:
        return SEA - self.ice

    @cached_property
    def bears(self) -> frozenset[str]:
        return frozenset(animal.square for animal in self.animals if animal.species == "bear")

    @cached_property
    def igloos(self) -> dict[str, int]:
        """Each igloo's owner, by square."""
        return {square: seat for seat, tribe in enumerate(self.tribes) for square in tribe.igloos}

    @cached_property
    def thawable(self) -> frozenset[str]:
        shore = {square for water in self.water for square in NEIGHBOURS[water]}
        return (self.ice & shore).difference(self.pack, self.igloos)

    @cached_property
    def meltable(self) -> frozenset[str]:
        empty = self.ice.difference(
            self.pack,
            self.igloos,
            (animal.square for animal in self.animals),
            *(tribe.inuit for tribe in self.tribes),
        )
        return empty & self.thawable or empty & RING

    def inuit_on(self, square: str) -> tuple[int, ...]:
        """A seat for each Inuk there."""
        return tuple(seat for seat, tribe in enumerate(self.tribes) for at in tribe.inuit if at == square)

    def animal(self, square: str, value: int) -> Animal:
        """Finds an animal by its value, since fish and foxes never share a square."""
        for animal in self.animals:
            if (animal.square, animal.value) == (square, value):
                return animal
        raise Illegal("no-such-animal", square=square, value=value)

    def landings(self, square: str) -> frozenset[str]:
        """The tiles that a kayak can reach from there."""
        crossed = connected(NEIGHBOURS[square], self.water - self.bears)
        return self.ice.intersection(shore for water in crossed for shore in NEIGHBOURS[water]) - {square}

    def steps(self, animal: Animal) -> list[str]:
        ground = {"fish": self.water, "fox": self.ice, "bear": SEA}[animal.species]
        return [to for to in NEIGHBOURS[animal.square] if to in ground and to not in self.bears]

    def line(self, square: str, to: str) -> list[str]:
        """The tiles that this push moves and then the water that it fills, or nothing if it is blocked."""
        if square not in self.ice or to not in NEIGHBOURS[square]:
            return []
        line = [square, to]
        while line[-1] in self.ice:
            line.append(beyond(*line[-2:]))
        return line if line[-1] in self.water else []

    def asides(self, water: str) -> list[str | None]:
        """Where the animal in `water` can go to make way for a tile. `[None]` if it is empty."""
        taken = {animal.square for animal in self.animals}
        if water not in taken:
            return [None]
        barred = taken if water in self.bears else self.bears
        return [to for to in NEIGHBOURS[water] if to in self.water and to not in barred]

    def with_tribe(self, seat: int, tribe: Tribe) -> "Board":
        return replace(self, tribes=(*self.tribes[:seat], tribe, *self.tribes[seat + 1 :]))

    def with_inuk_moved(self, seat: int, square: str, to: str) -> "Board":
        tribe = self.tribes[seat]
        return self.with_tribe(seat, replace(tribe, inuit=(*without_one(tribe.inuit, square), to)))

    def with_catch(self, seat: int, animal: Animal) -> "Board":
        tribe = self.tribes[seat]
        board = self.with_tribe(seat, replace(tribe, catch=(*tribe.catch, animal.value)))
        return replace(board, animals=without_one(self.animals, animal))

    def without_animals_on(self, square: str) -> "Board":
        return replace(self, animals=tuple(animal for animal in self.animals if animal.square != square))

    def shifted(self, moves: dict[str, str]) -> "Board":
        """With everything on each of those squares, tile and all, carried to another."""

        def carried(squares: Iterable[str]) -> tuple[str, ...]:
            return tuple(moves.get(square, square) for square in squares)

        return Board(
            frozenset(carried(self.ice)),
            tuple(Tribe(carried(tribe.inuit), carried(tribe.igloos), tribe.catch) for tribe in self.tribes),
            frozenset(carried(self.pack)),
            tuple(animal._replace(square=moves.get(animal.square, animal.square)) for animal in self.animals),
        )
