import io
import struct
from pathlib import Path

import cv2
import numpy as np
import pillow_heif
import pytest
from PIL import ExifTags, Image, ImageFile

from companion.sensing.photo import BadPhoto
from companion.sensing.photo.decoding import decode_photo

PHOTOS = Path(__file__).with_name("photos")
CLEAN = (PHOTOS / "clean.jpg").read_bytes()
END = b"\xff\xd9"


def saved(picture, kind, **options):
    file = io.BytesIO()
    if kind == "HEIF":  # the product's own library only reads it
        pillow_heif.from_pillow(picture).save(file, enc_params={"preset": "ultrafast"}, **options)
    else:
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


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "AVIF", "HEIF", "TIFF"])
def test_a_shrunk_picture_is_turned_upright_once(kind):
    picture, exif = Image.new("RGB", (3900, 60)), Image.Exif()
    picture.paste("red", (0, 0, 900, 60))
    exif[ExifTags.Base.Orientation] = 6
    upright = decode_photo(saved(picture, kind, exif=exif.tobytes()))
    assert upright.shape == (2600, 40, 3)
    assert upright[0, 0].tolist() == pytest.approx([255, 0, 0], abs=9)


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP"])
def test_unreadable_exif_is_ignored(kind):
    assert decode_photo(blank(kind, (8, 4), exif=b"Exif\0\0nonsense")).shape == (4, 8, 3)


@pytest.mark.parametrize("photo", [CLEAN.removesuffix(END), CLEAN + b"a motion photo's film"])
def test_what_follows_a_jpegs_pixels_does_not_matter(photo):
    assert (decode_photo(photo) == np.asarray(Image.open(io.BytesIO(CLEAN)).convert("RGB"))).all()


def test_a_progressive_jpeg_needs_no_end_marker():
    photo = saved(Image.open(io.BytesIO(CLEAN)), "JPEG", progressive=True)
    assert (decode_photo(photo.removesuffix(END)) == decode_photo(photo)).all()


def test_a_phones_jpeg_with_a_second_picture_in_it_may_be_as_large_as_any():
    photo = blank("MPO", (6000, 4500), save_all=True, append_images=[Image.new("L", (8, 8))])
    assert decode_photo(photo).shape == (1950, 2600, 3)


def test_a_grey_picture_is_not_taken_for_a_cut_one():
    assert (decode_photo(saved(Image.new("L", (64, 64), 128), "JPEG")) == 128).all()


@pytest.mark.parametrize("kind", [".png", ".tiff"])
@pytest.mark.parametrize(("bits", "channels", "error"), [(10, 1, 1), (12, 1, 1), (12, 3, 16), (16, 3, 1)])
def test_fewer_bits_than_the_file_holds_fill_the_range(kind, bits, channels, error):
    ramp = np.tile(np.arange(256)[:, None], (4, 1, channels))
    photo = cv2.imencode(kind, (ramp * (2**bits - 1) // 255).astype(np.uint16))[1].tobytes()
    assert abs(decode_photo(photo) - ramp).max() <= error


def test_half_a_jpeg_is_damaged_even_with_an_end_marker():
    with pytest.raises(BadPhoto, match="damaged"):
        decode_photo(CLEAN[: len(CLEAN) // 2] + END)


@pytest.mark.parametrize("kind", ["JPEG", "HEIF", "PNG", "WEBP", "BMP", "TIFF", "GIF"])
def test_half_a_photo_is_damaged(kind):
    photo = saved(Image.open(io.BytesIO(CLEAN)), kind)
    with pytest.raises(BadPhoto, match="damaged"):
        decode_photo(photo[: len(photo) // 2])


@pytest.mark.parametrize(
    ("make", "says"),
    [
        (lambda: claiming((20_000, 11_000)), "210 megapixels"),
        (lambda: claiming((6000, 4500), progressive=True), "25 megapixels"),
        (lambda: one_colour_a_scan(claiming((6000, 4500))), "25 megapixels"),
        (lambda: blank("PNG", (6000, 4500), "1"), "25 megapixels"),
        (lambda: blank("GIF", (1, 1)).replace(b"\1\0\1\0", b"\xff" * 4, 1), "210 megapixels"),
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
