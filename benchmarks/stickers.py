"""How many card stickers are read from drawn 1080p scenes, beside OpenCV's detector as it comes.

python -m benchmarks.stickers [--scenes N] [--seed N]
"""

import time
from collections import Counter
from collections.abc import Callable

import click
import cv2
import numpy as np

from companion.stickers.ids import STANDARD
from companion.stickers.photos import Picture, decode_photo
from companion.stickers.reader import FAMILY, find_stickers
from firmware.emulated.scenes import lay_out, photograph

# A tag's side in pixels, and the most blur. A 20 mm tag is 49 pixels from 60 cm.
CONDITIONS = ((48, 1.4), (48, 2.2), (32, 1.4), (24, 1.4))
CARDS = 15


def _stock(picture: Picture) -> set[int]:
    corners, ids, _ = cv2.aruco.ArucoDetector(FAMILY).detectMarkers(picture)
    return set(map(int, np.ravel(ids))) if corners else set()


READERS: dict[str, Callable[[Picture], set[int]]] = {
    "OpenCV as it comes": _stock,
    "camera frame": lambda picture: {seen.sticker for seen in find_stickers(picture, thorough=False)},
    "photo": lambda picture: {seen.sticker for seen in find_stickers(picture)},
}


@click.command(help=__doc__)
@click.option("--scenes", default=40, show_default=True, help=f"For each condition, with {CARDS} cards each.")
@click.option("--seed", default=0, show_default=True)
def main(scenes: int, seed: int) -> None:
    cv2.setNumThreads(1)
    chance = np.random.default_rng(seed)
    invented, seconds = Counter[str](), dict.fromkeys(READERS, 0.0)
    click.echo(f"| Tag, blur up to | {' | '.join(READERS)} |\n|---|---|---|---|")
    for size, blur in CONDITIONS:
        read = Counter[str]()
        for scene in chance.integers(2**31, size=scenes).tolist():
            stickers = chance.choice(STANDARD, CARDS, replace=False).tolist()
            how = {
                "tilt": chance.uniform(0, 35),
                "blur": chance.uniform(blur / 2, blur),
                "shade": chance.uniform(0.3, 0.75),
            }
            picture = decode_photo(photograph(lay_out(stickers, scene, size), scene, **how))
            for name, reader in READERS.items():
                began = time.process_time()
                found = reader(picture)
                seconds[name] += time.process_time() - began
                read[name] += len(found & set(stickers))
                invented[name] += len(found - set(stickers))
        click.echo(
            f"| {size} px, {blur} | {' | '.join(f'{read[name] / scenes / CARDS:.1%}' for name in READERS)} |"
        )
    click.echo(f"| Invented | {' | '.join(str(invented[name]) for name in READERS)} |")
    stock = seconds["OpenCV as it comes"]
    click.echo(f"| Time | {' | '.join(f'{spent / stock:.1f}x' for spent in seconds.values())} |")


if __name__ == "__main__":
    main()
