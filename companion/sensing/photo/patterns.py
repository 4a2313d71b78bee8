"""The black and white cells of every tag, for printing.

They come from OpenCV, which a server could never unload, so a child process looks them up once.
"""

import json
import os
import subprocess
import sys
import threading
from functools import cache

Pattern = list[str]  # rows from the top, with "#" for a black cell

_MOST_SECONDS = 60
_looking_up = threading.Lock()


def pattern_of(kind: str, sticker: int) -> Pattern:
    """`kind` is "card" or "igloo". The tag's black border is included."""
    with _looking_up:
        return _all_patterns()[kind][sticker]


@cache
def _all_patterns() -> dict[str, list[Pattern]]:
    child = subprocess.run(
        [sys.executable, "-P", "-m", __name__],
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1", "PYTHONPATH": os.pathsep.join(sys.path)},
        stdout=subprocess.PIPE,
        timeout=_MOST_SECONDS,
        check=True,
    )
    return dict(json.loads(child.stdout))


def _look_up() -> dict[str, list[Pattern]]:
    from companion.sensing.photo.tags import FAMILIES

    patterns: dict[str, list[Pattern]] = {}
    for kind, family in FAMILIES.items():
        cells = family.markerSize + 2
        tags = (family.generateImageMarker(sticker, cells) for sticker in range(len(family.bytesList)))
        patterns[kind] = [["".join("." if cell else "#" for cell in row) for row in tag] for tag in tags]
    return patterns


if __name__ == "__main__":
    json.dump(_look_up(), sys.stdout)
