"""The 8 x 8 sea. Squares are named as in chess, with a1 at the bottom left."""

from collections.abc import Collection, Iterable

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
