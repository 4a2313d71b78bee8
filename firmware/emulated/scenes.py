"""Pictures of cards on a table, as a camera would take them."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from companion.stickers.reader import FAMILY

WIDTH, HEIGHT = 1920, 1080
_FINE = 2  # drawn this much larger and shrunk, so that edges fall between pixels


@dataclass(frozen=True)
class Laid:
    """A card with its sticker, in pixels. `size` is the tag's black square; `covered` is by an igloo."""

    sticker: int
    x: float
    y: float
    size: float = 48
    turn: float = 0
    covered: bool = False


def lay_out(stickers: Sequence[int], seed: int = 0, size: float = 48) -> list[Laid]:
    """Up to 15 cards on a loose grid, each turned any way."""
    chance = np.random.default_rng(seed)
    places = [(400 + 280 * column, 270 + 270 * row) for row in range(3) for column in range(5)]
    return [
        Laid(sticker, x + chance.uniform(-25, 25), y + chance.uniform(-20, 20), size, chance.uniform(0, 360))
        for sticker, (x, y) in zip(stickers, places, strict=False)
    ]


def photograph(
    cards: Sequence[Laid], seed: int = 0, tilt: float = 0, blur: float = 0.7, shade: float = 0.3
) -> bytes:
    """A 1080p JPEG. `tilt` is in degrees, `blur` a sigma in pixels, and the darkest light is `1 - shade`."""
    chance = np.random.default_rng(seed)
    size = (WIDTH * _FINE, HEIGHT * _FINE)
    grain = cv2.resize(
        chance.normal(chance.uniform(70, 170), 14, (90, 12)).clip(0, 255).astype(np.uint8), size
    )
    table = np.ascontiguousarray(grain)
    for card in cards:
        _draw(table, card, chance)
    tilted = cv2.warpPerspective(table, _tilt(tilt, chance), size, borderMode=cv2.BORDER_REPLICATE)
    picture = cv2.resize(tilted, (WIDTH, HEIGHT), interpolation=cv2.INTER_AREA).astype(np.float32)
    light = cv2.resize(chance.random((3, 4), np.float32), (WIDTH, HEIGHT), interpolation=cv2.INTER_CUBIC)
    picture *= 1 - shade * (light - light.min()) / np.ptp(light)
    noisy = cv2.GaussianBlur(picture, (0, 0), blur) + 4 * chance.standard_normal(picture.shape, np.float32)
    return cv2.imencode(".jpg", noisy.clip(0, 255).astype(np.uint8), [cv2.IMWRITE_JPEG_QUALITY, 80])[
        1
    ].tobytes()


def _draw(table: "cv2.typing.MatLike", card: Laid, chance: np.random.Generator) -> None:
    # In cells of the tag, which is 8 wide on a sticker of 10; the rest of the card is blocky art.
    cells = np.kron(chance.integers(40, 230, (8, 6)), np.ones((4, 4))).astype(np.uint8)
    cells[11:21, 7:17] = 240
    cells[12:20, 8:16] = np.where(cv2.aruco.generateImageMarker(FAMILY, card.sticker, 8), 240, 25)
    face = np.ascontiguousarray(np.kron(cells, np.ones((12, 12), np.uint8)), np.uint8)
    if card.covered:
        cv2.circle(face, (144, 170), 100, (225,), -1)
    place = cv2.getRotationMatrix2D((144, 192), card.turn, card.size * _FINE / 96)
    place = place + np.array([[0, 0, card.x * _FINE - 144], [0, 0, card.y * _FINE - 192]])
    cv2.warpAffine(face, place, table.shape[::-1], table, borderMode=cv2.BORDER_TRANSPARENT)


def _tilt(degrees: float, chance: np.random.Generator) -> "cv2.typing.MatLike":
    """The table as a lens of 66° sees it when it leans that far in some direction."""
    focal, towards = WIDTH * _FINE / 2 / np.tan(np.radians(33)), chance.uniform(0, 2 * np.pi)
    turn = cv2.Rodrigues(np.radians(degrees) * np.array([np.cos(towards), np.sin(towards), 0]))[0]
    lens = np.array([[focal, 0, WIDTH * _FINE / 2], [0, focal, HEIGHT * _FINE / 2], [0, 0, 1]])
    from_centre = np.array([[1, 0, -WIDTH * _FINE / 2], [0, 1, -HEIGHT * _FINE / 2], [0, 0, 1]])
    return np.asarray(lens @ np.column_stack([turn[:, 0], turn[:, 1], [0, 0, focal]]) @ from_centre)
