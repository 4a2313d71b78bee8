"""Decodes a photo to upright RGB pixels, in the memory that a small Pi can spare."""

import contextlib
import io
import struct
import warnings

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError
from PIL.JpegImagePlugin import JpegImageFile

from companion.sentence import sentence
from companion.stickers import MAX_PHOTO_BYTES
from companion.stickers import BadPhoto as BadPhoto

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
    "BMP": (25, 40),
    "TIFF": (16, 40),
    "GIF": (25, 40),
}

_HEIC_BRANDS = (b"heic", b"heix", b"hevc", b"heim", b"heis", b"mif1", b"msf1")
_JPEG_START, _JPEG_SCAN, _JPEG_END = b"\xff\xd8\xff", b"\xff\xda", b"\xff\xd9"
_DAMAGE = (OSError, SyntaxError, ValueError, EOFError, RuntimeError, IndexError, TypeError, struct.error)

Picture = NDArray[np.uint8]  # rows, columns, and red, green and blue


def decode_photo(data: bytes) -> Picture:
    """Shrinks it if a side is over `LONGER_SIDE`. What would take too much memory is refused undecoded."""
    if data[4:8] == b"ftyp" and data[8:12] in _HEIC_BRANDS and b"avif" not in data[:40]:
        raise BadPhoto(
            sentence(
                "This is a HEIC photo. Export it as JPEG, or on an iPhone choose "
                "Settings > Camera > Formats > Most Compatible and take it again."
            )
        )
    try:
        with warnings.catch_warnings(action="ignore"):
            return _pixels(data)
    except Image.DecompressionBombError:
        raise _too_many_pixels(max(megapixels for megapixels, _ in _OTHERS.values())) from None
    except UnidentifiedImageError:
        raise BadPhoto(sentence("This is no JPEG, PNG, WebP, AVIF, BMP, TIFF or GIF picture.")) from None
    except _DAMAGE as error:
        raise BadPhoto(sentence("The photo is damaged: {error}.", error=error)) from None


def small_jpeg(picture: Picture) -> bytes:
    small, file = Image.fromarray(picture), io.BytesIO()
    small.thumbnail((_ON_A_PAGE, _ON_A_PAGE), Image.Resampling.HAMMING)
    small.save(file, "JPEG", quality=70)
    return file.getvalue()


def whole_jpeg(picture: Picture) -> bytes:
    """Made from the pixels, so it does not say where, when or by what the photo was taken."""
    file = io.BytesIO()
    Image.fromarray(picture).save(file, "JPEG", quality=90)
    return file.getvalue()


def _pixels(data: bytes) -> Picture:
    """Each step replaces `photo`, so that no more than two copies exist at once."""
    photo = _open_jpeg(data) if data.startswith(_JPEG_START) else _open_other(data)
    photo.load()
    orientation = None
    with contextlib.suppress(*_DAMAGE):
        orientation = photo.getexif().get(ExifTags.Base.Orientation)

    # Pillow would shrink these badly, or make a full copy of its own to do so.
    if photo.mode.startswith("I"):  # 16 bits, which `convert` would clip
        photo = photo.convert("I")
        photo = photo.point(lambda level: level / 256)
    elif photo.has_transparency_data:
        photo = photo.convert("RGBA")
        photo = _on_white(photo)
    elif photo.mode in ("1", "P"):
        photo = photo.convert("RGB")

    photo.thumbnail((LONGER_SIDE, LONGER_SIDE), Image.Resampling.HAMMING, reducing_gap=None)
    if photo.mode != "RGB":
        photo = photo.convert("RGB")

    # Some orientations mirror, which makes tags unreadable. The other fields are dropped first, because
    # Pillow would write them back, and fail on a broken one.
    photo.info.clear()
    with contextlib.suppress(*_DAMAGE):
        photo.getexif()[ExifTags.Base.Orientation] = orientation
        ImageOps.exif_transpose(photo, in_place=True)
    return np.asarray(photo)


def _open_jpeg(data: bytes) -> Image.Image:
    file = io.BytesIO(data)
    photo = JpegImageFile(file)  # `Image.open` refuses 200 megapixels
    # The file now stands after the first scan's header, whose length tells whether it has every colour.
    has_every_colour = data.startswith(_JPEG_SCAN, file.tell() - 8 - 2 * photo.layers)
    if has_every_colour and not photo.info.get("progressive"):
        _check_size(photo, data, *_BASELINE_JPEG)
        # At an end marker the decoder paints whatever is missing grey. With a few zeros in its place, a
        # whole picture is decoded whether it had one or not, and a cut one runs out of data.
        file.seek(len(data) - len(_JPEG_END) * data.endswith(_JPEG_END))
        file.write(bytes(16))
    else:
        _check_size(photo, data, *_PROGRESSIVE_JPEG)
    photo.draft(None, (_LEAST_DRAFT, 1) if photo.width > photo.height else (1, _LEAST_DRAFT))
    return photo


def _open_other(data: bytes) -> Image.Image:
    photo = Image.open(io.BytesIO(data), formats=list(_OTHERS))
    _check_size(photo, data, *_OTHERS[str(photo.format)])
    return photo


def _check_size(photo: Image.Image, data: bytes, megapixels: int, megabytes: int) -> None:
    if len(data) > megabytes * 1_000_000:
        raise BadPhoto(sentence("The photo is larger than {limit} MB.", limit=megabytes))
    if photo.width * photo.height > megapixels * 1_000_000:
        raise _too_many_pixels(megapixels)
    if max(photo.size) > _MAX_SIDE:
        raise BadPhoto(sentence("The photo is more than {limit} pixels long.", limit=_MAX_SIDE))


def _too_many_pixels(limit: int) -> BadPhoto:
    return BadPhoto(
        sentence(
            "The photo has more than {limit} megapixels, the most for its kind of file. "
            "Send a smaller one, or the camera's own JPEG.",
            limit=limit,
        )
    )


def _on_white(photo: Image.Image) -> Image.Image:
    white = Image.new("RGB", photo.size, "white")
    white.paste(photo, mask=photo)
    return white
