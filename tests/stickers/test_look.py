"""What `igloo scan` makes of drawn tables. benchmarks/stickers.py has the rates."""

import io
import json

import cv2
import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image, ImageOps

from benchmarks.stickers import marks
from companion.cli import main
from firmware.emulated.tables import Stake, draw_table, random_round

CARDS = [(2,), (5,), (9,), (13,), (3, 4), (7, 8), (11, 12), (4, 5, 6), (8, 9, 10)]
STAKES = [Stake((3, 4), 3, "red"), Stake((3, 4), 7, "green"), Stake((9,), 12, "blue")]
COLOURS = ["red", "green", "blue"]
CLAIMS = [
    {"card": [3, 4], "igloo": 3, "colour": "red", "sure": True},
    {"card": [3, 4], "igloo": 7, "colour": "green", "sure": True},
    {"card": [9], "igloo": 12, "colour": "blue", "sure": True},
]


def drawn(stakes=STAKES, **how):
    return draw_table(CARDS, stakes, COLOURS, 0, easy=True, **how)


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
    rounds = [random_round(seed) for seed in range(4)]
    found = [marks(scan(table.jpeg, colours), table.claims) for colours, table in rounds]
    assert sum(each["right"] for each in found) >= 0.9 * sum(each["plain"] for each in found) > 10
    assert not any(each["sure and wrong"] or each["silent"] for each in found)


@pytest.mark.parametrize(("trouble", "told"), [("upright", "upright"), ("cropped", "cropped")])
def test_a_stake_that_cannot_be_read_is_reported(scan, trouble, told):
    result = scan(drawn(troubles=[trouble]).jpeg)
    assert (told in [each["kind"] for each in result["troubles"]], result["sure"]) == (True, False)


@pytest.mark.parametrize(("trouble", "unknown"), [("covered", "card"), ("lonely", "colour")])
def test_what_is_out_of_sight_is_not_made_up(scan, trouble, unknown):
    (claim,) = scan(drawn(STAKES[:1], troubles=[trouble]).jpeg)["claims"]
    assert claim == CLAIMS[0] | {unknown: None, "sure": False}


def test_a_colour_that_is_not_in_the_box_is_refused_by_name():
    result = CliRunner().invoke(main, ["scan", "table.jpg", "--colours", "red,gren"])
    assert (result.exit_code, "'gren' is no thaler's colour" in result.output) == (2, True)


@pytest.mark.parametrize("shallow", [False, pytest.param(True, marks=pytest.mark.long)])
def test_a_picture_that_shows_no_colours_gives_its_cards_and_igloos_and_guesses_no_thaler(scan, shallow):
    picture = cv2.imdecode(np.frombuffer(drawn().jpeg, np.uint8), cv2.IMREAD_COLOR)
    result = scan(cv2.imencode(".png", picture * np.uint16(4) if shallow else picture[..., 1])[1].tobytes())
    assert result["claims"] == [claim | {"colour": None, "sure": False} for claim in CLAIMS]
