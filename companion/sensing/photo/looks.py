"""How a box's looks are stored: `looks.json`, and `card/4-5/<origin>.png` or `igloo/7/<origin>.png` for each.

The server keeps these in a folder, and `igloo learn` writes them as one zip. The pictures are all that is
stored, so a later release may compare them differently.
"""

import re

from companion.sensing.photo.findings import Look

FORMAT_FILE = "looks.json"
FORMAT = {"format": "igloo-looks", "version": 1}

_PATH = re.compile(r"(card|igloo)/(\d\d?(?:-\d\d?){0,3})/([0-9a-z-]{1,80})\.png", re.ASCII)


def path_of(look: Look, origin: str) -> str:
    return f"{look.kind}/{'-'.join(map(str, look.numbers))}/{origin}.png"


def look_at(path: str, image: bytes = b"") -> Look | None:
    """Returns None if no look has such a path."""
    if not (parts := _PATH.fullmatch(path)):
        return None
    return Look("card" if parts[1] == "card" else "igloo", tuple(map(int, parts[2].split("-"))), image)
