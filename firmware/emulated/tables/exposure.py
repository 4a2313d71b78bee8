"""What the room's light and the camera do to a picture."""

import cv2
import numpy as np

from firmware.emulated.tables.art import clouds
from firmware.emulated.tables.lens import Array, Chance, heading

_SMALL = (192, 128)  # light changes slowly, so it is worked out this small


def expose(picture: Array, chance: Chance, easy: bool, glare_at: Array | None, shaken: bool) -> bytes:
    """A JPEG. `glare_at` is a pixel."""
    height, width = picture.shape[:2]
    size, harsh = (width, height), 0.2 if easy else 1.0
    places = np.linspace(0, 1, _SMALL[0]) + 1j * np.linspace(0, height / width, _SMALL[1])[:, None]
    middle = places - places.mean()

    light = 1 + harsh * chance.uniform(0, 0.7) * (middle * heading(chance)).real
    light *= 1 - harsh * chance.uniform(0, 0.6) * abs(middle) ** 2
    # People round the table cast large, soft shadows.
    light *= 1 - harsh * chance.uniform(0, 0.45) * (clouds(chance, 4, 5, _SMALL) * 4 - 2).clip(0, 1)
    warmth, green = harsh * chance.uniform(-0.12, 0.22), harsh * chance.uniform(-0.04, 0.04)
    cast = np.exp([-warmth, green, warmth])
    gain = light[..., None] / light.max() * cast / cast.max() * (1 + harsh * chance.uniform(-0.2, 0.2))
    picture = cv2.multiply(picture, cv2.resize((gain * 200).astype(np.uint8), size), scale=1 / 200)

    sheen = harsh * chance.uniform(0, 0.2) * np.exp(-((abs(middle - 0.25 * heading(chance)) / 0.2) ** 2))
    if glare_at is not None:
        streak = (places - complex(*glare_at) / width - 0.015 * heading(chance)) * heading(chance)
        far = np.hypot(streak.real / chance.uniform(0.15, 0.3), streak.imag / chance.uniform(0.03, 0.07))
        sheen += chance.uniform(0.65, 1.05) * np.exp(-(far**2))
    kept = cv2.cvtColor(cv2.resize((255 * (1 - sheen).clip(0)).astype(np.uint8), size), cv2.COLOR_GRAY2BGR)
    picture = cv2.bitwise_not(cv2.multiply(cv2.bitwise_not(picture), kept, scale=1 / 255))

    if shaken:
        picture = cv2.filter2D(picture, -1, _shake(chance.uniform(0.003, 0.008) * width, chance))
    picture = cv2.GaussianBlur(picture, (0, 0), (0.5 + harsh * chance.uniform(0, 0.8)) * width / 2304)
    # One tile of noise, repeated, as fresh noise for every pixel would be the slowest step.
    grain = chance.normal(0, 1, (331, 331, 1)) + chance.normal(0, 0.6, (331, 331, 3))
    tile = np.rint(grain * (1 + harsh * chance.uniform(0, 4))).astype(np.int8)
    noise = np.tile(tile, (height // 331 + 1, width // 331 + 1, 1))[:height, :width]
    picture = cv2.add(picture, noise, dtype=cv2.CV_8U)
    quality = 92 if easy else int(chance.integers(70, 94))
    return cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, quality])[1].tobytes()


def _shake(length: float, chance: Chance) -> Array:
    """The trail of a point of light along a slightly bent path."""
    time, reach = np.linspace(-0.5, 0.5, 200), int(length) + 1
    path = length * heading(chance) * (time + 1j * chance.uniform(-0.6, 0.6) * time**2)
    trail = np.histogram2d(path.real, path.imag, np.arange(-reach, reach + 2) - 0.5)[0]
    return np.asarray(trail / trail.sum())
