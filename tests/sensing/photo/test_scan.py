import io
import json

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import ExifTags, Image

from companion.cli import main
from companion.rules.header import COLOURS
from companion.sensing.photo.decoding import decode_photo
from companion.sensing.photo.findings import ALL_COLOURS
from companion.sensing.photo.reader import read_table
from companion.sensing.photo.stickers import card_of, sticker_of
from firmware.emulated.tables import draw_table
from tests.sensing.photo.test_decoding import saved

PHOTO = draw_table([(4, 5), (7,), card_of(76)[0]], [], [], 0, overhead=True, easy=True).jpeg
CARDS = [[7], [4, 5]]


def scan(tmp_path, *photos):
    files = [tmp_path / f"{number}.JPG" for number in range(len(photos))]
    for file, photo in zip(files, photos, strict=True):
        file.write_bytes(photo)
    result = CliRunner().invoke(main, ["scan", *map(str, files), "--json"], catch_exceptions=False)
    return result.exit_code, [json.loads(line) for line in result.stdout.splitlines()]


def test_sticker_ids_are_those_that_were_promised():
    promised = {0: (2,), 11: (13,), 12: (2, 3), 22: (12, 13), 23: (2, 3, 4), 32: (11, 12, 13), 33: (2, 4)}
    assert {sticker: card_of(sticker)[0] for sticker in promised} == promised
    assert (sticker_of((2,), 2), sticker_of((2,), 3), card_of(587)) == (298, None, None)
    assert all(sticker_of(*card_of(sticker)) == sticker for sticker in range(587))


def test_tilted_blurred_and_shaded_cards_are_all_read_and_none_invented():
    stickers = list(range(0, 33, 3))
    photo = draw_table([card_of(sticker)[0] for sticker in stickers], [], [], 1).jpeg
    assert [card.sticker for card in read_table(decode_photo(photo)).cards] == stickers


@pytest.mark.parametrize(
    ("orientation", "stored"),
    [(5, Image.TRANSPOSE), (6, Image.ROTATE_90)],
)
def test_a_phones_orientation_does_not_matter(tmp_path, orientation, stored):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    _, (result,) = scan(tmp_path, saved(Image.open(io.BytesIO(PHOTO)).transpose(stored), "JPEG", exif=exif))
    assert (result["cards"], result["other_stickers"]) == (CARDS, [76])


def test_photos_as_people_save_them_read_the_same(tmp_path):
    grey = Image.open(io.BytesIO(PHOTO)).convert("L").resize((1312, 738))
    ink = Image.merge("LA", [Image.new("L", grey.size), grey.point(lambda level: 255 - level)])
    photos = [
        saved(grey.convert("CMYK"), "JPEG"),
        saved(grey.convert("RGB"), "WEBP"),
        saved(Image.fromarray(np.asarray(grey).astype(np.uint16) * 257), "PNG"),
        saved(ink, "PNG"),
        saved(Image.fromarray(np.asarray(grey).astype(np.uint16) * 4), "PNG"),
        saved(grey, "HEIF"),
        saved(grey.resize((4160, 2340)), "JPEG", progressive=True),
    ]
    status, results = scan(tmp_path, *photos)
    assert (status, [result["cards"] for result in results]) == (0, [CARDS] * len(photos))


def test_each_bad_photo_gets_its_reason_and_the_rest_are_still_read(tmp_path):
    bad = {
        "no JPEG": b"",
        "damaged": PHOTO[:20_000],
        "25 megapixels": saved(Image.new("1", (12_000, 11_000)), "PNG"),
        "larger than 60 MB": PHOTO + bytes(60_000_000),
    }
    status, results = scan(tmp_path, *bad.values(), saved(Image.new("L", (1, 1)), "PNG"))
    assert all(says in result["error"] for says, result in zip(bad, results, strict=False))
    assert (status, results[-1]["cards"]) == (1, [])


def test_the_reader_knows_the_colours_of_a_record():
    assert ALL_COLOURS == COLOURS
