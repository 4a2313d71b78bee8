"""Where the cards' stickers are in a picture."""

from dataclasses import dataclass

from companion.stickers.photos import Picture
from companion.stickers.tags import FAMILIES, find_tags

FAMILY = FAMILIES["card"]


@dataclass(frozen=True)
class Sighting:
    """A sticker's place and size, as fractions of the picture's longer side."""

    sticker: int
    x: float
    y: float
    size: float


def find_stickers(picture: Picture, thorough: bool = True) -> list[Sighting]:
    """One sighting for each id, in order. A camera, with many frames, need not be `thorough`."""
    longer = max(picture.shape[:2])
    found: dict[int, Sighting] = {}
    for tag in find_tags(picture, thorough):
        if tag.kind == "card":
            x, y = (tag.centre / longer).tolist()
            found.setdefault(tag.id, Sighting(tag.id, x, y, tag.size / longer))
    return list(found.values())
