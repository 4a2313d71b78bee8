"""What one photo of the table shows. It is plain data, so the server needs no OpenCV to use it."""

from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, TypeVar

SURE = 0.9
ALL_COLOURS = ("red", "green", "violet", "black", "yellow", "orange", "blue", "white")
# Each paint's hue in degrees, and how much that differs between boxes.
USUAL_HUES = {
    "red": (-1, 3.5),
    "orange": (16, 5.5),
    "yellow": (45, 11),
    "green": (128, 16),
    "blue": (-138, 13),
    "violet": (-90, 20),
}

TroubleKind = Literal[
    "no-igloo", "upright", "unread", "lone-thaler", "cropped", "igloo-missing", "blurred", "same-table"
]
_Choice = TypeVar("_Choice")


class Spot(NamedTuple):
    """A circle in the photo, in fractions of the photo's longer side."""

    x: float
    y: float
    radius: float

    def mirrored(self, width: float) -> "Spot":
        return self._replace(x=round(width - self.x, 4))


@dataclass(frozen=True)
class SeenIgloo:
    """An overturned igloo, with the chance of each card (by its sticker) and of each thaler's colour.

    The chances may add up to less than 1. The rest is the chance of a card or thaler that is not in sight.
    """

    count: int
    spot: Spot
    cards: dict[int, float]
    colours: dict[str, float]
    thaler: Spot | None = None
    hue: float | None = None  # the thaler's

    @property
    def is_sure(self) -> bool:
        return all(max(chances.values(), default=0) >= SURE for chances in (self.cards, self.colours))


@dataclass(frozen=True)
class Trouble:
    """A sign that a staked igloo may have been missed or that this round was scored already."""

    kind: TroubleKind
    spot: Spot | None = None


@dataclass(frozen=True)
class Findings:
    stickers: tuple[int, ...]  # of all the cards in the picture
    igloos: tuple[SeenIgloo, ...]
    troubles: tuple[Trouble, ...]

    def mirrored(self, width: float) -> "Findings":
        """Flips every spot from left to right. `width` is a fraction of the photo's longer side."""
        igloos = (
            replace(each, spot=each.spot.mirrored(width), thaler=each.thaler and each.thaler.mirrored(width))
            for each in self.igloos
        )
        troubles = (replace(each, spot=each.spot and each.spot.mirrored(width)) for each in self.troubles)
        return Findings(self.stickers, tuple(igloos), tuple(troubles))


@dataclass(frozen=True)
class Photo:
    """A picture that has been read, with a copy that is small enough for the pages."""

    findings: Findings
    jpeg: bytes
    shape: tuple[float, float]  # its width and height, as fractions of the longer
    whole: bytes = b""  # a JPEG of all that was read, if it is to be kept


def likeliest(chances: dict[_Choice, float]) -> _Choice | None:
    """Returns None if it is likelier that the true one is not in sight."""
    best = max(chances, key=chances.__getitem__, default=None)
    return best if best is not None and chances[best] > (1 - sum(chances.values())) / 2 else None
