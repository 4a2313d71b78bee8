"""Which sticker goes on which card, and the printable sheet of stickers."""

import json
from collections.abc import Callable, Sequence
from functools import cache
from itertools import combinations, product
from pathlib import Path

from companion.sensing import COUNTS
from companion.sensing.photo import CARD_TAG_MM, IGLOO_TAG_MM
from companion.sensing.photo.findings import CardName, Numbers
from companion.sensing.photo.pdf import Page, document
from companion.sentence import sentence

STANDARD = 33  # the number of cards in the standard deck
_TAGS = 587  # in the family 36h11

_ALL = [face for size in (1, 2, 3) for face in combinations(range(2, 14), size)]
# The standard deck comes first, then every other card that an edited deck can hold, then second copies.
# Printed stickers outlive releases, so this order can never change.
_FACES = sorted(_ALL, key=lambda face: face[-1] - face[0] != len(face) - 1)
_CARDS = [CardName(face, copy) for copy in (1, 2) for face in _FACES][:_TAGS]


def card_of(sticker: int) -> CardName | None:
    return _CARDS[sticker] if 0 <= sticker < len(_CARDS) else None


def sticker_of(numbers: Numbers, copy: int = 1) -> int | None:
    name = CardName(numbers, copy)
    return _CARDS.index(name) if name in _CARDS else None


PAPERS = {"a4": (210.0, 297.0), "letter": (215.9, 279.4)}

# In millimetres. The square and the disc are the smallest that leave a white cell all round their tags.
_SQUARE, _DISC = 25, 34
_WIDTH, _TOP = 180, 62  # of the stickers on a page
_CARD_COLUMNS, _CARD_ROWS, _CARD_ROW_HEIGHT = 6, 6, 34
_IGLOO_COLUMNS = 4

_PRINTING = sentence("Print at 100%, not “fit to page”, on plain paper or matte sticker paper.")
_GLUING = sentence("On plain paper, use a glue stick. No tape on top: it shines, and hides the pattern.")
_FOR_CARDS = (
    sentence("Stickers for the cards"),
    _PRINTING,
    sentence("Cut out one at a time, along the grey line. The numbers below it say which card it is for."),
    sentence("Stick each square in a corner of its card, on the front, clear of the numbers."),
    _GLUING,
)
_FOR_IGLOOS = (
    sentence("Stickers for the igloos"),
    _PRINTING,
    sentence("Cut just inside the grey circles, all alike, so that no edge gives an igloo away."),
    sentence("Stick each disc under the igloo with that number, in the middle. Nothing may stick out."),
    _GLUING,
)

Translate = Callable[[str], str]


def sticker_sheet(cards: Sequence[tuple[Numbers, int]], paper: str, translate: Translate = str) -> bytes:
    """Returns a PDF. Cards for which there is no sticker, such as a third copy, are left out."""
    stickers = [(sticker, card) for card in cards if (sticker := sticker_of(*card)) is not None]
    per_page = _CARD_COLUMNS * _CARD_ROWS
    pages = []
    for start in range(0, len(stickers), per_page):
        pages.append(_headed_page(paper, _FOR_CARDS, translate))
        _draw_cards(pages[-1], stickers[start : start + per_page])
    pages.append(_headed_page(paper, _FOR_IGLOOS, translate))
    _draw_igloos(pages[-1])
    return document(pages, translate(sentence("Stickers for Igloo Pop")))


def _headed_page(paper: str, words: Sequence[str], translate: Translate) -> Page:
    page = Page(*PAPERS[paper])
    left = (page.width - _WIDTH) / 2
    title, *steps = map(translate, words)
    page.write(left, 20, title, 7, bold=True)
    for number, step in enumerate(steps, start=1):
        page.write(left, 23 + 5.5 * number, f"{number}. {step}", 3.7)
    page.fill([(left, 51, 100, 2)])
    page.write(left + 103, 53.2, translate(sentence("This bar must measure 100 mm.")), 3.7)
    return page


def _draw_cards(page: Page, stickers: Sequence[tuple[int, tuple[Numbers, int]]]) -> None:
    for place, (sticker, (numbers, copy)) in enumerate(stickers):
        row, column = divmod(place, _CARD_COLUMNS)
        x, top = _middle_of(page, column, _CARD_COLUMNS), _TOP + row * _CARD_ROW_HEIGHT
        page.outline(x - _SQUARE / 2, top, _SQUARE, _SQUARE)
        _draw_tag(page, x, top + _SQUARE / 2, "card", sticker)
        name = "-".join(map(str, numbers)) + (f" #{copy}" if copy > 1 else "")
        page.write_number(x, top + _SQUARE + 4.2, name, 4)


def _draw_igloos(page: Page) -> None:
    for place, count in enumerate(COUNTS):
        row, column = divmod(place, _IGLOO_COLUMNS)
        x, y = _middle_of(page, column, _IGLOO_COLUMNS), _TOP + (row + 0.5) * _WIDTH / _IGLOO_COLUMNS
        page.circle(x, y, _DISC / 2)
        _draw_tag(page, x, y, "igloo", count)
        # Upside down, a 6 would pass for a 9.
        page.write_number(x, y + 15.4, f"{count}." if count in (6, 9) else str(count), 5.2)


def _middle_of(page: Page, column: int, columns: int) -> float:
    return (page.width - _WIDTH) / 2 + (column + 0.5) * _WIDTH / columns


def _draw_tag(page: Page, x: float, y: float, kind: str, sticker: int) -> None:
    size, cells = CARD_TAG_MM if kind == "card" else IGLOO_TAG_MM, tag_cells(kind, sticker)
    cell = size / len(cells)
    page.fill(
        (x - size / 2 + column * cell, y - size / 2 + row * cell, cell, cell)
        for row, column in product(range(len(cells)), repeat=2)
        if cells[row][column] == "1"
    )


def tag_cells(kind: str, sticker: int) -> list[str]:
    """Returns a "card" or "igloo" tag's rows, with its border. A black cell is "1".

    The file holds each tag's inner cells as bits. OpenCV has them too, but a server could never unload it.
    """
    side = 6 if kind == "card" else 5
    bits = f"{_tag_codes()[kind][sticker]:0{side**2}b}"
    border = "1" * (side + 2)
    return [border, *(f"1{bits[row * side :][:side]}1" for row in range(side)), border]


@cache
def _tag_codes() -> dict[str, list[int]]:
    return dict(json.loads(Path(__file__).with_name("tag_codes.json").read_bytes()))
