"""The printable sheet: a 20 mm tag on a 25 mm sticker for each card."""

import io
from collections.abc import Sequence

import cv2
from PIL import Image, ImageDraw, ImageFont

from companion.stickers.ids import Numbers, sticker_of
from companion.stickers.reader import FAMILY

PAPERS = {"a4": (210.0, 297.0), "letter": (215.9, 279.4)}

_DOTS_A_MM = 20  # so that a tag's cells, 2.5 mm each, are whole dots
_TAG, _STICKER = 20, 25
_COLUMNS, _ROWS = 6, 6
_PITCH = (30, 36)
_TOP = 40


def sticker_sheet(cards: Sequence[tuple[Numbers, int]], paper: str) -> bytes:
    """A PDF. Cards for which there is no sticker, such as a third copy, are left out."""
    stickers = [(sticker, card) for card in cards if (sticker := sticker_of(*card)) is not None]
    per_page = _COLUMNS * _ROWS
    first, *rest = (
        _page(stickers[start : start + per_page], paper) for start in range(0, len(stickers), per_page)
    )
    pdf = io.BytesIO()
    first.save(
        pdf, "PDF", resolution=_DOTS_A_MM * 25.4, save_all=True, append_images=rest, title="Card stickers"
    )
    return pdf.getvalue()


def _page(stickers: Sequence[tuple[int, tuple[Numbers, int]]], paper: str) -> Image.Image:
    width, height = PAPERS[paper]
    page = Image.new("1", (_dots(width), _dots(height)), 1)
    pen, font = ImageDraw.Draw(page), ImageFont.load_default(_dots(4))
    left = (width - _PITCH[0] * (_COLUMNS - 1) - _STICKER) / 2
    advice = "Print at 100% (not 'fit to page') on matte sticker paper, and cut at the corner marks."
    pen.text(
        (_dots(left), _dots(16)), f"{advice}\nThis bar must measure 100 mm:", font=font, spacing=_dots(1.5)
    )
    pen.rectangle((_dots(left), _dots(29), _dots(left + 100) - 1, _dots(31)), fill=0)
    for place, (sticker, (numbers, copy)) in enumerate(stickers):
        x, y = left + place % _COLUMNS * _PITCH[0], _TOP + place // _COLUMNS * _PITCH[1]
        tag = Image.fromarray(cv2.aruco.generateImageMarker(FAMILY, sticker, _dots(_TAG)))
        page.paste(tag.convert("1"), (_dots(x + (_STICKER - _TAG) / 2), _dots(y + (_STICKER - _TAG) / 2)))
        for corner_x, corner_y in (
            (x, y),
            (x + _STICKER, y),
            (x, y + _STICKER),
            (x + _STICKER, y + _STICKER),
        ):
            pen.line((_dots(corner_x - 1), _dots(corner_y), _dots(corner_x + 1), _dots(corner_y)), width=2)
            pen.line((_dots(corner_x), _dots(corner_y - 1), _dots(corner_x), _dots(corner_y + 1)), width=2)
        name = "-".join(map(str, numbers)) + (f" #{copy}" if copy > 1 else "")
        pen.text((_dots(x + _STICKER / 2), _dots(y + _STICKER + 1)), name, font=font, anchor="ma")
    return page


def _dots(millimetres: float) -> int:
    return round(millimetres * _DOTS_A_MM)
