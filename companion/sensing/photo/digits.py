"""Guesses a card or an igloo from its printed numbers, before the box has been shown it.

A small network, which `tools/train_digits.py` trained on rendered type, marks each upright number from 2
to 13. It is run on the picture at every likely turn. Its answer is a guess for a person to confirm.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from companion.sensing import COUNTS
from companion.sensing.photo.findings import CardName, Findings, Numbers, SeenCard

Field = NDArray[np.float32]

WEIGHTS = Path(__file__).with_name("digits.npz")
# Each layer's stride and dilation. All are 3 by 3, and together they see 51 pixels across.
LAYERS = ((2, 1), (1, 1), (2, 1), (1, 1), (1, 2), (1, 2))
STRIDE = 4

# The network reads type of 9 to 25 pixels. These are the sizes that bring usual type to that.
_CARD_PIXELS, _IGLOO_PIXELS = (190, 110), (56, 36)
_IGLOO_TURNS = 20
# A card's next number usually lies 2 to 9 cells from the last. Anywhere else, its log odds are so much lower.
_BESIDE, _APART = (abs(np.hypot(*np.mgrid[-9:10, -9:10]) - 5.5) <= 3.5).astype(np.uint8), 9.0
_IN_THE_ROW = np.ones((1, 17), np.uint8)  # the cells where the number before or after would be
_MOST_NUMBERS = _MOST_GUESSES = 3
_LIKE_A_LOOK = 0.5
_AGREEING_ODDS = 15  # under one first guess in twenty is wrong, and seldom in the same way as a look
_MARKED = 4.5  # a dot or a line puts at least this between the log odds of 6 and of 9
_LEAST_ODDS = -4.0  # with lower log odds than this, no number was seen at all


def with_guesses(findings: Findings, deck: Sequence[Numbers]) -> Findings:
    """Adds guesses to each piece that the box is not sure of."""
    cards = (
        _with_guesses(card, deck) if card.image and not card.sure_name else card for card in findings.cards
    )
    unsure = [igloo for igloo in findings.igloos if igloo.image and not igloo.sure_count]
    counts = iter(guess_counts([igloo.image for igloo in unsure], list(findings.by_count)))
    igloos = (replace(igloo, guesses=next(counts)) if igloo in unsure else igloo for igloo in findings.igloos)
    return replace(findings, cards=tuple(cards), igloos=tuple(igloos))


def _with_guesses(card: SeenCard, deck: Sequence[Numbers]) -> SeenCard:
    """A card that is likely a known one becomes sure if its digits say the same. A guess alone never does."""
    scores, names = _card_scores(card.image, deck), card.names
    guesses = _ranked(scores)
    if (
        guesses
        and scores[guesses[0]] > 0
        and (chance := names.get(name := CardName(guesses[0]), 0)) > _LIKE_A_LOOK
    ):
        total = _AGREEING_ODDS * chance + 1 - chance
        names = {each: names[each] * (_AGREEING_ODDS if each == name else 1) / total for each in names}
    return replace(card, names=names, guesses=guesses)


def _card_scores(image: bytes, deck: Sequence[Numbers]) -> dict[Numbers, float]:
    """For each card of the deck, the log odds that a look's picture shows its numbers.

    There are none if something covers the card beside them, since that may hide one more.
    """
    grey, covered = _grey(image)
    views = [(_resized(grey, pixels), turn) for pixels in _CARD_PIXELS for turn in range(4)]
    maps = [_log_odds([np.rot90(small, turn)])[0] for small, turn in views]
    scores = {numbers: [_together(odds, numbers) for odds in maps] for numbers in deck}
    best = max(scores, key=lambda numbers: max(scores[numbers]), default=())
    if best and len(best) < _MOST_NUMBERS:
        view = int(np.argmax(scores[best]))
        found = maps[view][..., np.subtract(best, COUNTS[0])].max(axis=2) > 0
        hidden = cv2.resize(np.rot90(covered, views[view][1]).astype(np.uint8), found.shape[::-1])
        if hidden[cv2.dilate(found.astype(np.uint8), _IN_THE_ROW) > 0].any():
            return {}
    return {numbers: max(scores[numbers]) for numbers in deck}


def guess_counts(images: Sequence[bytes], taken: Sequence[int] = ()) -> list[tuple[int, ...]]:
    """For each igloo's picture, the counts that it may show. The clearest igloos get their first choice."""
    odds = [dict(zip(COUNTS, _igloo_odds(_grey(image)[0]).tolist(), strict=True)) for image in images]
    guesses: dict[int, tuple[int, ...]] = {}
    for igloo in sorted(range(len(images)), key=lambda at: -max(odds[at].values())):
        free: dict[Numbers, float] = {
            (count,): odd for count, odd in odds[igloo].items() if count not in taken
        }
        guesses[igloo] = tuple(count for (count,) in _ranked(free))
        taken = [*taken, *guesses[igloo][:1]]
    return [guesses[igloo] for igloo in range(len(images))]


def levelled(grey: Field) -> Field:
    """Takes out the brightness and the contrast around each pixel."""
    detail = grey - cv2.GaussianBlur(grey, (0, 0), 5)
    return np.asarray(detail / (np.sqrt(cv2.GaussianBlur(detail**2, (0, 0), 5)) + 5), np.float32)


def _ranked(scores: Mapping[Numbers, float]) -> tuple[Numbers, ...]:
    """Gives no guess for a lone 6 or 9 that has no dot or line, since a hurried child would accept either."""
    ranked = sorted((each for each in scores if scores[each] > _LEAST_ODDS), key=lambda each: -scores[each])
    if (
        ranked[:1] in ([(6,)], [(9,)])
        and abs(scores.get((6,), -np.inf) - scores.get((9,), -np.inf)) < _MARKED
    ):
        return ()
    return tuple(ranked[:_MOST_GUESSES])


def _together(odds: Field, numbers: Numbers) -> float:
    """The log odds of these numbers, each beside the one before. A child's face far off may look like a 9."""
    best = np.ascontiguousarray(odds[..., numbers[0] - COUNTS[0]])
    for number in numbers[1:]:
        best = np.maximum(cv2.dilate(best, _BESIDE), best.max() - _APART) + odds[..., number - COUNTS[0]]
    return float(best.max())


def _igloo_odds(grey: Field) -> Field:
    odds = []
    for side in _IGLOO_PIXELS:
        small, middle = _resized(grey, side), ((side - 1) / 2, (side - 1) / 2)
        turns = (
            cv2.getRotationMatrix2D(middle, 360 * turn / _IGLOO_TURNS, 1) for turn in range(_IGLOO_TURNS)
        )
        turned = [
            cv2.warpAffine(small, turn, (side, side), borderMode=cv2.BORDER_REPLICATE) for turn in turns
        ]
        odds.append(_log_odds(turned).max(axis=(0, 1, 2)))
    return np.asarray(np.max(odds, axis=0))


def _log_odds(pictures: Sequence[NDArray[np.generic]]) -> Field:
    """For each picture, each cell of it and each count, the log odds that this number is centred there."""
    values = np.array([levelled(np.ascontiguousarray(each, np.float32)) for each in pictures])[..., None]
    for depth, ((stride, spread), (kernel, bias)) in enumerate(zip(LAYERS, _weights(), strict=True)):
        padded = np.pad(np.maximum(values, 0) if depth else values, [(0, 0), *[(spread, spread)] * 2, (0, 0)])
        windows = sliding_window_view(padded, (2 * spread + 1,) * 2, (1, 2))
        patches = windows[:, ::stride, ::stride, :, ::spread, ::spread].transpose(0, 1, 2, 4, 5, 3)
        values = (patches.reshape(-1, len(kernel)) @ kernel + bias).reshape(*patches.shape[:3], -1)
    return np.asarray(values)


@cache
def _weights() -> list[tuple[Field, Field]]:
    with np.load(WEIGHTS) as stored:
        parts = [stored[f"arr_{at}"].astype(np.float32) for at in range(2 * len(LAYERS))]
    kernels = (kernel.transpose(2, 3, 1, 0).reshape(-1, len(kernel)) for kernel in parts[::2])
    return list(zip(kernels, parts[1::2], strict=True))


def _grey(image: bytes) -> tuple[Field, NDArray[np.bool_]]:
    """Returns the picture, in which what is covered has the grey of the rest, and where it is covered."""
    pixels = np.asarray(cv2.imdecode(np.frombuffer(image, np.uint8), cv2.IMREAD_UNCHANGED))
    grey = pixels[..., :3].mean(axis=2, dtype=np.float32)
    shows = pixels[..., 3] > 127 if pixels.shape[2] == 4 else np.ones(grey.shape, bool)
    return np.asarray(np.where(shows, grey, np.median(grey[shows]))), ~shows


def _resized(grey: Field, longer_side: int) -> Field:
    scale = longer_side / max(grey.shape)
    how = cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
    return np.asarray(cv2.resize(grey, None, fx=scale, fy=scale, interpolation=how), np.float32)
