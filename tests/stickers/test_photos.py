import io
import struct
from pathlib import Path

import numpy as np
import pytest
from PIL import ExifTags, Image, ImageFile

from companion.stickers.photos import BadPhoto, decode_photo

PHOTOS = Path(__file__).with_name("photos")
CLEAN = (PHOTOS / "clean.jpg").read_bytes()
END = b"\xff\xd9"


def saved(picture, kind, **options):
    file = io.BytesIO()
    picture.save(file, kind, **options)
    return file.getvalue()


def blank(kind, size, mode="L", **options):
    return saved(Image.new(mode, size), kind, **options)


def claiming(size, **options):
    """A small JPEG whose header gives another size."""
    jpeg = blank("JPEG", (123, 45), "RGB", **options)
    return jpeg.replace(struct.pack(">HH", 45, 123), struct.pack(">HH", *size[::-1]), 1)


def one_colour_a_scan(jpeg):
    return jpeg[: jpeg.index(b"\xff\xda")] + b"\xff\xda\0\x08\x01\x01\0\0\x3f\0"


@pytest.mark.parametrize(
    ("kind", "size", "decoded"),
    [
        ("JPEG", (2600, 30), (2600, 30)),
        ("JPEG", (3900, 300), (2600, 200)),
        ("JPEG", (300, 4032), (150, 2016)),
        ("JPEG", (16_320, 12_240), (2040, 1530)),
        ("PNG", (1, 1), (1, 1)),
        ("PNG", (5200, 100), (2600, 50)),
        ("PNG", (1, 60_000), (1, 2600)),
    ],
)
def test_only_a_large_picture_is_shrunk(kind, size, decoded):
    assert decode_photo(blank(kind, size)).shape == (*decoded[::-1], 3)


@pytest.mark.parametrize("mode", ["1", "P", "I;16", "LA", "RGBA"])
def test_fine_stripes_shrink_to_grey_in_any_mode(mode):
    stripes = np.tile(np.uint8([0, 255]), (4, 2600))
    picture = Image.fromarray(stripes * np.uint16(257) if mode == "I;16" else stripes).convert(mode)
    assert abs(decode_photo(saved(picture, "PNG"))[:, 1:-1] - 127.5).max() < 2


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "AVIF", "TIFF"])
def test_a_shrunk_picture_is_turned_upright_once(kind):
    picture, exif = Image.new("RGB", (3900, 60)), Image.Exif()
    picture.paste("red", (0, 0, 900, 60))
    exif[ExifTags.Base.Orientation] = 6
    upright = decode_photo(saved(picture, kind, exif=exif))
    assert upright.shape == (2600, 40, 3)
    assert upright[0, 0].tolist() == pytest.approx([255, 0, 0], abs=9)


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP"])
def test_unreadable_exif_is_ignored(kind):
    assert decode_photo(blank(kind, (8, 4), exif=b"Exif\0\0nonsense")).shape == (4, 8, 3)


@pytest.mark.parametrize("photo", [CLEAN.removesuffix(END), CLEAN + b"a motion photo's film"])
def test_what_follows_a_jpegs_pixels_does_not_matter(photo):
    assert (decode_photo(photo) == np.asarray(Image.open(io.BytesIO(CLEAN)).convert("RGB"))).all()


def test_half_a_jpeg_is_damaged_even_with_an_end_marker():
    with pytest.raises(BadPhoto, match="damaged"):
        decode_photo(CLEAN[: len(CLEAN) // 2] + END)


@pytest.mark.parametrize("kind", ["JPEG", "progressive", "PNG", "WEBP", "BMP", "TIFF", "GIF"])
def test_half_a_photo_is_damaged(kind):
    options = {"kind": "JPEG", "progressive": True} if kind == "progressive" else {"kind": kind}
    photo = saved(Image.open(io.BytesIO(CLEAN)), **options)
    with pytest.raises(BadPhoto, match="damaged"):
        decode_photo(photo[: len(photo) // 2])


@pytest.mark.parametrize(
    ("make", "says"),
    [
        (lambda: claiming((20_000, 11_000)), "210 megapixels"),
        (lambda: claiming((6000, 4500), progressive=True), "25 megapixels"),
        (lambda: one_colour_a_scan(claiming((6000, 4500))), "25 megapixels"),
        (lambda: blank("PNG", (6000, 4500), "1"), "25 megapixels"),
        (lambda: blank("GIF", (1, 1)).replace(b"\1\0\1\0", b"\xff" * 4, 1), "25 megapixels"),
        (lambda: blank("TIFF", (5000, 4000), "1"), "16 megapixels"),
        (lambda: blank("WEBP", (4000, 3500), lossless=True, method=0), "13 megapixels"),
        (lambda: blank("PNG", (1, 70_000)), "65500 pixels long"),
        (lambda: blank("WEBP", (1, 1)) + bytes(20_000_000), "20 MB"),
    ],
)
def test_what_would_take_too_much_memory_is_refused_undecoded(make, says, monkeypatch):
    photo = make()
    monkeypatch.setattr(ImageFile.ImageFile, "load", lambda _: pytest.fail("It was decoded."))
    with pytest.raises(BadPhoto, match=says):
        decode_photo(photo)
