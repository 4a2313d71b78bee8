"""`igloo learn`, its box file, and `igloo scan --box`."""

import io
import json
import zipfile
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

from companion.cli import main
from companion.sensing.photo.looks import read_box_file
from firmware.emulated.tables import Stake, draw_table
from tests.sensing.photo.test_bare_cards import NAMES, PLACES, table

RELEASED = Path(__file__).parents[2] / "released"
TAP = {"file": "a.png", "at": PLACES[0], "card": [3]}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Image.fromarray(table()).save("a.png", compress_level=0)


def igloo(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def learn(*taps):
    Path("taps").write_text("\n".join(tap if isinstance(tap, str) else json.dumps(tap) for tap in taps))
    return igloo("learn", "taps", "--box", "box.zip")


def seen_in(photo, box="box.zip"):
    return json.loads(igloo("scan", photo, "--box", box, "--json").stdout)["seen"]


def test_taps_and_centres_are_in_the_pixels_of_a_large_photo():
    Image.fromarray(table()).resize((4080, 2880)).save("large.jpg")
    places = np.multiply(PLACES, 6).tolist()
    taps = (
        {"file": "large.jpg", "at": at, "card": card} for at, card in zip(places, NAMES[:5], strict=False)
    )
    assert learn(*taps).stdout == "Wrote box.zip. Cards: 5. Igloos: 0.\n"
    seen = sorted(seen_in("large.jpg"), key=lambda card: (card["at"][1] > 1400, card["at"][0]))
    assert np.abs(np.subtract([card["at"] for card in seen], places)).max() < 12
    assert [card["sure"] and tuple(card["card"]) for card in seen] == [*NAMES[:5], False]


def test_an_igloo_is_learnt_too():
    drawn = draw_table(
        [(2,), (5,), (3, 4)], [Stake((5,), 7, "red")], ["red"], 0, easy=True, overhead=True, box=1
    )
    Path("round.jpg").write_bytes(drawn.jpeg)
    learn(*({"file": "round.jpg", **tap} for tap in drawn.taps if "igloo" in tap))
    assert [look[:2] for look in read_box_file(Path("box.zip"))] == [("igloo", (7,))]


def test_a_tap_on_nothing_is_a_warning_unless_it_is_the_only_one():
    astray = TAP | {"at": [5, 5], "card": [5, 4]}
    assert (learn(astray).exit_code, Path("box.zip").exists()) == (1, False)
    result = learn("\ufeff" + json.dumps(TAP) + "\r", "", astray)
    assert (result.exit_code, result.stderr) == (
        0,
        "Warning: taps, line 3: no card shows at [5, 5] in a.png.\n",
    )


@pytest.mark.parametrize(
    ("tap", "message"),
    [
        ("a.png,130,130,3", "line 2 is not one JSON object"),
        ({"at": [1, 2], "card": [3]}, '"file" must be the name of a photo, and is missing'),
        (TAP | {"at": "130,130"}, '"at" must be a pixel as [x, y], not "130,130"'),
        (TAP | {"at": [130, 900]}, "outside the photo, which is 680 by 480 pixels"),
        (TAP | {"card": [2, 3, 4, 5, 6]}, "one to four counts from 2 to 13"),
        (TAP | {"card": [True]}, "one to four counts from 2 to 13, not [true]"),
        (TAP | {"igloo": 7}, 'either "card" or "igloo"'),
        (TAP | {"card": None, "igloo": 14}, '"igloo" must be a count from 2 to 13, not 14'),
        (TAP | {"card": [4]}, "an earlier line calls this same card [3]"),
        (TAP | {"file": "b.png"}, "b.png: Cannot read the file: No such file"),
        (TAP | {"file": "taps"}, "This is no JPEG"),
    ],
)
def test_a_bad_line_is_named_with_its_cause(tap, message):
    result = learn(TAP, tap)
    assert (result.exit_code, Path("box.zip").exists()) == (1, False)
    assert "taps, line 2" in result.stderr
    assert message in result.stderr


def test_a_box_file_of_the_first_format_still_names_its_cards():
    seen = seen_in("a.png", RELEASED / "box-1.zip")
    assert sorted(card["card"] for card in seen if card["sure"]) == [[3], [6]]


def zipped(files):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is not a box file"),
        ((RELEASED / "backup-1.zip").read_bytes(), "is not a box file"),
        (zipped({"looks.json": "[]"}), "is not a box file"),
        (zipped({"looks.json": '{"format": "igloo-looks", "version": 2}'}), "needs a newer Igloo Companion"),
        (zipped({"looks.json": '{"format": "igloo-looks", "version": 1}', "card/3/a.png": ""}), "is damaged"),
        ((RELEASED / "box-1.zip").read_bytes()[:-40], "is damaged"),
        ((RELEASED / "box-1.zip").read_bytes().replace(b"IDAT", b"IDAX"), "is damaged"),
        (None, "No such file"),
    ],
    ids=["empty", "backup", "foreign", "newer", "no picture", "cut", "changed", "missing"],
)
def test_a_file_that_is_no_usable_box_is_refused(content, message):
    if content is not None:
        Path("box.zip").write_bytes(content)
    result = igloo("scan", "a.png", "--box", "box.zip")
    assert (result.exit_code, message in result.stderr) == (1, True)
