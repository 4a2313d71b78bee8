"""Which sticker goes on which card. Printed stickers outlive releases, so this order can never change."""

from itertools import combinations

Numbers = tuple[int, ...]

STANDARD = 33
_TAGS = 587  # in the family 36h11

_ALL = [face for size in (1, 2, 3) for face in combinations(range(2, 14), size)]
# The standard deck's runs, then every other card that an edited deck can hold, then second copies.
_FACES = sorted(_ALL, key=lambda face: face[-1] - face[0] != len(face) - 1)
_CARDS = [(face, copy) for copy in (1, 2) for face in _FACES][:_TAGS]


def card_of(sticker: int) -> tuple[Numbers, int] | None:
    """The card's numbers, and which copy of it."""
    return _CARDS[sticker] if 0 <= sticker < len(_CARDS) else None


def sticker_of(numbers: Numbers, copy: int = 1) -> int | None:
    return _CARDS.index((numbers, copy)) if (numbers, copy) in _CARDS else None
