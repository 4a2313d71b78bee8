"""A calibration's rings on disk: `<count>/<name>.csv`, where the names give their order."""

import re
from pathlib import Path

from companion.sensing.shake.errors import BeadsError
from companion.sensing.shake.recording import read_recording
from companion.sensing.springboard.board import EMPTY
from companion.sensing.springboard.errors import NotARing
from companion.sensing.springboard.fitting import RingTake
from companion.sensing.springboard.ring import Ring, read_ring

MAX_RINGS = 400


def holds_rings(found: list[tuple[int, Path]]) -> bool:
    """An igloo's ring counts too, so that the error names the missing empty board, and not a bad shake."""
    tried = [path for count, path in found if count == EMPTY][:10] + [path for _, path in found[-3:]]
    return any(isinstance(_read(path), Ring) for path in tried)


def read_rings(found: list[tuple[int, Path]]) -> list[RingTake]:
    if len(found) > MAX_RINGS:
        raise BeadsError(f"A calibration takes {MAX_RINGS} rings at most, not {len(found)}")
    in_order = sorted(found, key=lambda take: (_numbers_padded(take[1].stem), take[0]))
    return [RingTake(str(path), count, _read(path)) for count, path in in_order]


def _numbers_padded(name: str) -> str:
    return re.sub(r"\d+", lambda number: number[0].zfill(20), name)


def _read(path: Path) -> Ring | NotARing:
    try:
        return read_ring(read_recording(path))
    except BeadsError as error:
        return NotARing("unreadable", str(error).removeprefix(f"{path}: "))
