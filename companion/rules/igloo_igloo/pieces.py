"""The tribes and the animals, and how many the box holds."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeVar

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
