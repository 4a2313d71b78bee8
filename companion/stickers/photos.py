"""Decodes a photo to upright RGB pixels."""

import io
import warnings

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps, UnidentifiedImageError

from companion.sentence import sentence
from companion.stickers import MAX_PHOTO_BYTES

MAX_PIXELS = 120_000_000
_FORMATS = ("JPEG", "PNG", "WEBP", "BMP", "TIFF", "GIF")
_HEIC_BRANDS = (b"heic", b"heix", b"hevc", b"heim", b"heis", b"mif1", b"msf1")

Picture = NDArray[np.uint8]  # rows, columns, and red, green and blue


class BadPhoto(Exception):
    """A photo that cannot be read. Its text says why."""

    def __init__(self, why: str) -> None:
        super().__init__(why)
        self.why = why


def decode_photo(data: bytes) -> Picture:
    if len(data) > MAX_PHOTO_BYTES:
        raise BadPhoto(sentence("The photo is larger than {limit} MB.", limit=MAX_PHOTO_BYTES // 1_000_000))
    if data[4:8] == b"ftyp" and data[8:12] in _HEIC_BRANDS:
        raise BadPhoto(
            sentence(
                "This is a HEIC photo. Export it as JPEG, or on an iPhone choose "
                "Settings > Camera > Formats > Most Compatible and take it again."
            )
        )
    try:
        with warnings.catch_warnings(action="ignore"):
            photo = Image.open(io.BytesIO(data), formats=_FORMATS)
            if photo.width * photo.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            return _pixels(
                ImageOps.exif_transpose(photo)
            )  # some orientations mirror, which makes tags unreadable
    except Image.DecompressionBombError:
        raise BadPhoto(
            sentence("The photo has more than {limit} megapixels.", limit=MAX_PIXELS // 1_000_000)
        ) from None
    except UnidentifiedImageError:
        raise BadPhoto(sentence("This is no JPEG, PNG, WebP, BMP, TIFF or GIF picture.")) from None
    except (OSError, SyntaxError, ValueError) as error:
        raise BadPhoto(sentence("The photo is damaged: {error}.", error=error)) from None


def _pixels(photo: Image.Image) -> Picture:
    if photo.mode.startswith("I"):  # 16 bits, which `convert` would clip
        photo = Image.fromarray((np.asarray(photo) >> 8).astype(np.uint8))
    if photo.has_transparency_data:
        photo = Image.alpha_composite(Image.new("RGBA", photo.size, "white"), photo.convert("RGBA"))
    return np.asarray(photo.convert("RGB"))
