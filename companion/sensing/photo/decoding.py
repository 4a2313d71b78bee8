"""Decodes a photo to upright RGB pixels, in the memory that a small Pi can spare."""

import contextlib
import io
import struct
import warnings

import numpy as np
from numpy.typing import NDArray
from pi_heif import register_heif_opener
from PIL import Image, ImageOps, UnidentifiedImageError
from PIL.JpegImagePlugin import JpegImageFile

from companion.sensing.photo import MAX_PHOTO_BYTES, BadPhoto
from companion.sentence import sentence

LONGER_SIDE = 2600
_ON_A_PAGE = 1600
_LEAST_DRAFT = 2000
_MAX_SIDE = 65_500  # as in JPEG. Each row and column costs memory, however thin the picture is

# The most megapixels and MB. At these, each kind's costliest form takes about 250 MB to decode.
_BASELINE_JPEG = (210, MAX_PHOTO_BYTES // 1_000_000)  # the only kind that shrinks as it is decoded
_PROGRESSIVE_JPEG = (25, 20)
_OTHERS = {
    "PNG": (25, 40),
    "WEBP": (13, 20),
    "AVIF": (13, 20),
    # An iPhone's 48 take twice that. Where there is not so much, only the process that reads photos dies.
    "HEIF": (51, 30),
    "BMP": (25, 40),
    "TIFF": (16, 40),
    "GIF": (25, 40),
}

_JPEG_SCAN, _JPEG_END = b"\xff\xda", b"\xff\xd9"
_DARK = 64  # in 8 bits, so 14 of 16
_DAMAGE = (OSError, SyntaxError, ValueError, EOFError, RuntimeError, IndexError, TypeError, struct.error)

Picture = NDArray[np.uint8]  # rows, columns, and red, green and blue

register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)
Image.MAX_IMAGE_PIXELS = _BASELINE_JPEG[0] * 1_000_000 // 2  # Pillow refuses twice as many


def decode_photo(data: bytes) -> Picture:
    """Shrinks the photo if a side is over `LONGER_SIDE`. One that needs too much memory is refused."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return _pixels(data)
    except Image.DecompressionBombError:
        raise BadPhoto(
            sentence("The photo has more than {limit} megapixels.", limit=_BASELINE_JPEG[0])
        ) from None
    except UnidentifiedImageError:
        raise BadPhoto(
            sentence("This is no JPEG, PNG, HEIC, WebP, AVIF, BMP, TIFF or GIF picture.")
        ) from None
    except _DAMAGE as error:
        raise BadPhoto(sentence("The photo is damaged: {error}.", error=error)) from None


def small_jpeg(picture: Picture) -> bytes:
    small, file = Image.fromarray(picture), io.BytesIO()
    small.thumbnail((_ON_A_PAGE, _ON_A_PAGE), Image.Resampling.HAMMING)
    small.save(file, "JPEG", quality=70)
    return file.getvalue()


def whole_jpeg(picture: Picture) -> bytes:
    """Encodes the pixels alone, so the file does not say where, when or by what the photo was taken."""
    file = io.BytesIO()
    Image.fromarray(picture).save(file, "JPEG", quality=90)
    return file.getvalue()


def _pixels(data: bytes) -> Picture:
    """Each step replaces `photo`, so that no more than two copies exist at once."""
    photo: Image.Image = Image.open(file := io.BytesIO(data), formats=["JPEG", *_OTHERS])
    _check_size(photo, len(data), *_limits(photo, data))
    is_jpeg, may_be_deep = isinstance(photo, JpegImageFile), photo.format in ("PNG", "TIFF")
    photo.draft(None, (_LEAST_DRAFT, 1) if photo.width > photo.height else (1, _LEAST_DRAFT))
    if is_jpeg:  # some cameras write no end marker, and a second one does no harm
        file.seek(0, io.SEEK_END)
        file.write(_JPEG_END)
    photo.load()
    if is_jpeg and _is_blank(photo, photo.height - 1) and not _is_blank(photo, 0):
        raise BadPhoto(sentence("The photo is damaged: its lower part is missing."))
    # Pillow turns the picture first, and may then fail to write a broken EXIF field back.
    with contextlib.suppress(AttributeError, *_DAMAGE):
        ImageOps.exif_transpose(photo, in_place=True)

    # Pillow would shrink these badly, or make a full copy of its own to do so.
    if photo.mode.startswith(("I", "F")):  # which `convert` would clip
        photo = photo.convert("F" if photo.mode == "F" else "I")
        photo = _brightened(photo)
    elif photo.has_transparency_data:
        photo = photo.convert("RGBA")
        photo = _on_white(photo)
    elif photo.mode in ("1", "P"):
        photo = photo.convert("RGB")

    photo.thumbnail((LONGER_SIDE, LONGER_SIDE), Image.Resampling.HAMMING, reducing_gap=None)
    if photo.mode != "RGB":
        photo = photo.convert("RGB")
    return np.asarray(_brightened(photo) if may_be_deep else photo)


def _limits(photo: Image.Image, data: bytes) -> tuple[int, int]:
    if not isinstance(photo, JpegImageFile):
        return _OTHERS[str(photo.format)]
    JpegImageFile(header := io.BytesIO(data))
    # The length of the first scan's header tells whether it has every colour. If not, all scans are held.
    is_one_scan = data.startswith(_JPEG_SCAN, header.tell() - 8 - 2 * photo.layers)
    return _BASELINE_JPEG if is_one_scan and not photo.info.get("progressive") else _PROGRESSIVE_JPEG


def _check_size(photo: Image.Image, size: int, megapixels: int, megabytes: int) -> None:
    if size > megabytes * 1_000_000:
        raise BadPhoto(sentence("The photo is larger than {limit} MB.", limit=megabytes))
    if photo.width * photo.height > megapixels * 1_000_000:
        raise BadPhoto(
            sentence(
                "The photo has more than {limit} megapixels, the most for its kind of file. "
                "Send a smaller one, or the camera's own JPEG.",
                limit=megapixels,
            )
        )
    if max(photo.size) > _MAX_SIDE:
        raise BadPhoto(sentence("The photo is more than {limit} pixels long.", limit=_MAX_SIDE))


def _is_blank(photo: Image.Image, row: int) -> bool:
    """Whether that row has the grey in which a JPEG's missing part is painted."""
    return bool((np.asarray(photo.crop((0, row, photo.width, row + 1)).convert("RGB")) == 128).all())


def _brightened(photo: Image.Image) -> Image.Image:
    """Fits the levels to 8 bits. A camera may fill only 10 or 12 of a file's 16."""
    brightest = float(np.max(photo.getextrema())) or 255
    return photo if _DARK <= brightest <= 255 else photo.point(lambda level: level * (255 / brightest))


def _on_white(photo: Image.Image) -> Image.Image:
    white = Image.new("RGB", photo.size, "white")
    white.paste(photo, mask=photo)
    return white
