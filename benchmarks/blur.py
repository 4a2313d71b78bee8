"""Blurs a part of a photo, as a portrait mode, a smudge on the lens or a shaking hand does."""

import cv2
import numpy as np

from companion.sensing.photo.decoding import Picture


def partly_blurred(picture: Picture, seed: int) -> Picture:
    """The part is one side of a line, a patch, or all but a patch. The blur is 0.1 to 0.8% of the width."""
    chance, (height, width) = np.random.default_rng(seed), picture.shape[:2]
    y, x = np.ogrid[:height, :width]
    x, y = (x - width * chance.uniform(0.25, 0.75)) / width, (y - height * chance.uniform(0.2, 0.8)) / width
    turn, far = chance.uniform(0, 2 * np.pi), np.hypot(x, y)
    depths = (
        x * np.cos(turn) + y * np.sin(turn),
        chance.uniform(0.04, 0.2) - far,
        far - chance.uniform(0.12, 0.3),
    )
    share = (
        (depths[chance.integers(3)] / chance.choice([0.002, 0.03, 0.1]) + 0.5).clip(0, 1).astype(np.float32)
    )
    sigma = width * 0.001 * 8 ** chance.random()
    side = int(3 * sigma) * 2 + 1
    y, x = np.mgrid[:side, :side] - side // 2
    along, across = x * np.cos(2 * turn) + y * np.sin(2 * turn), y * np.cos(2 * turn) - x * np.sin(2 * turn)
    kernels = (
        np.exp(-(x**2 + y**2) / (2 * sigma**2)),
        np.hypot(x, y) < 2 * sigma,
        (np.abs(along) < 2.5 * sigma) & (np.abs(across) < 1),
    )
    kernel = kernels[chance.choice(3, p=[0.5, 0.25, 0.25])].astype(np.float32)
    blurred = cv2.filter2D(picture, -1, kernel / kernel.sum())
    return np.asarray(cv2.blendLinear(blurred, picture, share, 1 - share), np.uint8)
