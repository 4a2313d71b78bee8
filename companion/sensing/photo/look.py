"""Reads the end of a round from one photo: each overturned igloo's count, card and thaler."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from companion.sensing.photo.colours import ALL_COLOURS
from companion.sensing.photo.findings import COUNTS, Findings, Trouble
from companion.sensing.photo.pairing import pair
from companion.sensing.photo.photos import Picture
from companion.sensing.photo.pieces import Pieces
from companion.sensing.photo.tags import Tag, find_tags
from companion.sensing.photo.troubles import find_troubles

_FEWEST_LEVELS = 12


def read_table(
    picture: Picture, colours: Sequence[str] = ALL_COLOURS, hues: Mapping[str, float] | None = None
) -> Findings:
    """`colours` are the thalers in play, and `hues` what some of them were found to look like in this box."""
    if tags := find_tags(picture):
        return _read(picture, tags, colours, hues or {})
    # A front camera may save a mirror image without saying so, and no tag reads in a mirror.
    flipped = np.ascontiguousarray(picture[:, ::-1])
    findings = _read(flipped, find_tags(flipped), colours, hues or {})
    return findings.mirrored((picture.shape[1] - 1) / max(picture.shape[:2]))


def _read(picture: Picture, tags: list[Tag], colours: Sequence[str], hues: Mapping[str, float]) -> Findings:
    best = {(tag.kind, tag.id): tag for tag in reversed(tags)}
    card_tags = [tag for tag in best.values() if tag.kind == "card"]
    igloo_tags = [tag for tag in best.values() if tag.kind == "igloo" and tag.id in COUNTS]
    stickers = tuple(sorted(tag.id for tag in card_tags))
    if not igloo_tags:
        return Findings(stickers, (), (Trouble("no-igloo"),))
    igloo_tags.sort(key=lambda tag: tag.id)
    pieces = Pieces(picture, card_tags, igloo_tags)
    igloos, spare = pair(pieces, colours, hues)
    if not _shows_colours(picture):
        igloos = [replace(igloo, colours={}, hue=None) for igloo in igloos]
    return Findings(stickers, tuple(igloos), tuple(find_troubles(pieces, spare)))


def _shows_colours(picture: Picture) -> bool:
    """Not if it is grey, or has as few levels as Pillow leaves of 10 bits in a 16-bit colour PNG."""
    some = picture[::16, ::16]
    return bool(np.ptp(some, axis=2).any()) and len(np.unique(some)) >= _FEWEST_LEVELS
