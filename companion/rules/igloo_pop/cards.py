"""The cards and the deck."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from companion.rules.refusals import Malformed
from companion.rules.schema import Json

COUNTS = range(2, 14)
FACE_UP = 9
MAX_DECK = 99

DEFAULT_DECK = [
    list(range(low, low + size)) for size in (1, 2, 3) for low in COUNTS if low + size - 1 in COUNTS
]


@dataclass(frozen=True, order=True)
class Card:
    numbers: tuple[int, ...]
    copy: int = 1  # tells identical cards of an edited deck apart

    @property
    def points(self) -> int:
        return 4 - len(self.numbers)

    def view(self) -> Json:
        return {"numbers": list(self.numbers), "copy": self.copy, "points": self.points}


def numbered(faces: Iterable[Sequence[int]]) -> list[Card]:
    """Cards from their numbers, with identical ones counted 1, 2, 3 in the order given."""
    seen: Counter[tuple[int, ...]] = Counter()
    cards = []
    for face in faces:
        numbers = tuple(sorted(face))
        seen[numbers] += 1
        cards.append(Card(numbers, seen[numbers]))
    return cards


def build_deck(faces: Sequence[Sequence[int]]) -> tuple[Card, ...]:
    if not FACE_UP <= len(faces) <= MAX_DECK:
        raise Malformed("deck-size", size=len(faces), least=FACE_UP, most=MAX_DECK)
    for face in faces:
        check_face(face)
    return tuple(sorted(numbered(faces), key=lambda card: (len(card.numbers), card)))


def check_face(face: Sequence[int]) -> None:
    if not 1 <= len(face) <= 3 or len(set(face)) < len(face) or not set(face) <= set(COUNTS):
        raise Malformed("bad-card", card=list(face[:6]))
