"""What `igloo scan` makes of drawn tables. benchmarks/stickers.py has the rates."""

import functools
import io
import json
from pathlib import Path

import cv2
import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image, ImageOps

from benchmarks.stickers import marks
from companion.cli import main
from companion.sensing.photo.decoding import decode_photo
from companion.sensing.photo.reader import read_table
from companion.sensing.photo.thalers import stray_colours
from firmware.emulated.tables import Stake, draw_table, random_round

CARDS = [(2,), (5,), (9,), (13,), (3, 4), (7, 8), (11, 12), (4, 5, 6), (8, 9, 10)]
STAKES = [Stake((3, 4), 3, "red"), Stake((3, 4), 7, "green"), Stake((9,), 12, "blue")]
COLOURS = ["red", "green", "blue"]
CLAIMS = [
    {"card": [3, 4], "igloo": 3, "colour": "red", "sure": True},
    {"card": [3, 4], "igloo": 7, "colour": "green", "sure": True},
    {"card": [9], "igloo": 12, "colour": "blue", "sure": True},
]


@functools.cache
def drawn(stakes=3, trouble=None, overhead=True):
    troubles = [trouble] if trouble else []
    return draw_table(CARDS, STAKES[:stakes], COLOURS, 0, easy=True, overhead=overhead, troubles=troubles)


@pytest.fixture
def scan(tmp_path):
    def run(jpeg, colours=COLOURS):
        (tmp_path / "table.jpg").write_bytes(jpeg)
        arguments = ["scan", str(tmp_path / "table.jpg"), "--colours", ",".join(colours), "--json"]
        return json.loads(CliRunner().invoke(main, arguments, catch_exceptions=False).stdout)

    return run


@pytest.mark.parametrize("overhead", [False, True])
def test_a_plain_table_is_read_whole_and_sure(scan, overhead):
    result = scan(drawn(overhead=overhead).jpeg)
    assert (result["claims"], result["sure"], len(result["cards"])) == (CLAIMS, True, 9)


def test_a_front_cameras_mirror_image_gives_the_same_claims(scan):
    file = io.BytesIO()
    ImageOps.mirror(Image.open(io.BytesIO(drawn().jpeg))).save(file, "JPEG", quality=90)
    assert scan(file.getvalue())["claims"] == CLAIMS


def test_hard_tables_are_mostly_right_and_never_sure_and_wrong(scan):
    rounds = [random_round(seed) for seed in range(3)]
    found = [marks(scan(table.jpeg, colours), table.claims) for colours, table in rounds]
    assert sum(each["right"] for each in found) >= 0.9 * sum(each["plain"] for each in found) > 10
    assert not any(each["sure and wrong"] or each["silent"] for each in found)


@pytest.mark.parametrize("trouble", ["upright", "cropped"])
def test_a_stake_that_cannot_be_read_is_reported(scan, trouble):
    result = scan(drawn(trouble=trouble, overhead=False).jpeg)
    assert (trouble in [each["kind"] for each in result["troubles"]], result["sure"]) == (True, False)


@pytest.mark.parametrize(("trouble", "unknown"), [("covered", "card"), ("lonely", "colour")])
def test_what_is_out_of_sight_is_not_made_up(scan, trouble, unknown):
    (claim,) = scan(drawn(1, trouble, overhead=False).jpeg)["claims"]
    assert claim == CLAIMS[0] | {unknown: None, "sure": False}


def test_a_colour_that_is_not_in_the_box_is_refused_by_name():
    result = CliRunner().invoke(main, ["scan", "table.jpg", "--colours", "red,gren"])
    assert (result.exit_code, "'gren' is no thaler's colour" in result.output) == (2, True)


@pytest.mark.parametrize("shallow", [False, True])
def test_a_picture_that_shows_no_colours_gives_its_cards_and_igloos_and_guesses_no_thaler(scan, shallow):
    picture = cv2.imdecode(np.frombuffer(drawn().jpeg, np.uint8), cv2.IMREAD_COLOR)
    result = scan(cv2.imencode(".png", picture * np.uint16(4) if shallow else picture[..., 1])[1].tobytes())
    assert result["claims"] == [claim | {"colour": None, "sure": False} for claim in CLAIMS]


def blurred(jpeg, chosen, sigma):
    """Where `chosen` is true of a pixel's place, in parts of the picture's width and height."""
    picture = cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR)
    y, x = np.indices(picture.shape[:2]) / np.reshape(picture.shape[:2], (2, 1, 1))
    mixed = np.where(chosen(x, y)[..., None], cv2.GaussianBlur(picture, (0, 0), sigma), picture)
    return cv2.imencode(".jpg", mixed)[1].tobytes()


def test_blurred_squares_of_cloth_do_not_make_up_the_twelve_igloos(scan):
    result = scan(Path(__file__).with_name("portrait-mode.jpg").read_bytes(), ["violet", "green"])
    assert len(result["claims"]) < 7
    assert (result["troubles"][-1]["kind"], result["sure"]) == ("blurred", False)


@pytest.mark.parametrize(("piece", "troubles"), [("spot", ["blurred"]), ("thaler", [])])
def test_a_blurred_igloo_or_thaler_vouches_for_nothing(scan, piece, troubles):
    jpeg = drawn().jpeg
    picture = decode_photo(jpeg)
    at = getattr(read_table(picture, COLOURS).igloos[-1], piece)
    tall = picture.shape[0] / picture.shape[1]
    sigma = at.radius * picture.shape[1] / 5
    result = scan(blurred(jpeg, lambda x, y: np.hypot(x - at.x, y * tall - at.y) < 1.5 * at.radius, sigma))
    assert [claim for claim in result["claims"] if claim["sure"] and claim["igloo"] == 12] == []
    assert ([each["kind"] for each in result["troubles"]][-1:], result["sure"]) == (troubles, False)


def test_a_blurred_background_costs_no_question(scan):
    result = scan(blurred(drawn().jpeg, lambda x, y: (y < 0.08) | (x < 0.08), 10))
    assert (result["claims"], result["sure"]) == (CLAIMS, True)


def test_a_thaler_of_a_colour_that_nobody_chose_goes_to_nobody():
    stakes = [Stake((3, 4), 3, "red"), Stake((9,), 7, "orange"), Stake((13,), 12, "blue")]
    jpeg = draw_table(CARDS, stakes, ["red", "orange", "blue"], 0, easy=True, overhead=True).jpeg
    igloos = read_table(decode_photo(jpeg), ["red", "green"]).igloos
    assert [igloo.other_colour for igloo in igloos] == [None, "orange", "blue"]
    assert [max(igloo.colours.values()) > 0.5 for igloo in igloos] == [True, False, False]


@pytest.mark.parametrize("hue", [-9, 7])
def test_an_odd_shade_of_red_is_still_red(hue):
    thalers = np.tile([hue, 0.9, 0.5], (5, 1))
    assert stray_colours(thalers, np.ones(5), ["red", "green"], {}).max() < 0.1
