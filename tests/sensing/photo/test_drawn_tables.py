import cv2
import numpy as np
import pytest

from companion.sensing.photo.stickers import sticker_of
from firmware.emulated.tables import Stake, draw_table, random_round

CARDS = [(2,), (5,), (9,), (13,), (3, 4), (7, 8), (11, 12), (4, 5, 6), (8, 9, 10)]
STAKES = [Stake((3, 4), 3, "red"), Stake((3, 4), 7, "green"), Stake((9,), 12, "red")]


def draw(seed=0, stakes=STAKES, **how):
    return draw_table(CARDS, stakes, ["red", "green"], seed, easy=True, **how)


def tags(drawn, family):
    """Each tag's corners, by OpenCV's detector as it comes."""
    picture = cv2.imdecode(np.frombuffer(drawn.jpeg, np.uint8), cv2.IMREAD_GRAYSCALE)
    corners, ids, _ = cv2.aruco.ArucoDetector(cv2.aruco.getPredefinedDictionary(family)).detectMarkers(
        picture
    )
    return dict(zip(np.ravel(ids).tolist() if corners else [], corners, strict=True))


def test_a_seed_always_gives_the_same_round():
    assert random_round(1, scale=0.25) == random_round(1, scale=0.25) != random_round(3, scale=0.25)


def test_an_easy_scene_shows_every_tag_and_hides_nothing():
    drawn = draw(overhead=True)
    assert set(tags(drawn, cv2.aruco.DICT_APRILTAG_36h11)) == {sticker_of(card) for card in CARDS}
    assert set(tags(drawn, cv2.aruco.DICT_APRILTAG_25h9)) == {3, 7, 12}
    assert drawn.claims[0] == {"card": [3, 4], "igloo": 3, "colour": "red", "hidden": False}
    assert not any(claim["hidden"] for claim in drawn.claims)


def test_a_covered_sticker_cannot_be_read_and_hides_its_claim():
    drawn = draw(stakes=STAKES[:1], troubles=["covered"])
    assert sticker_of((3, 4)) not in tags(drawn, cv2.aruco.DICT_APRILTAG_36h11)
    assert drawn.claims[0]["hidden"]


@pytest.mark.parametrize("trouble", ["upright", "lonely"])
def test_an_unturned_igloo_or_a_missing_thaler_hides_one_claim(trouble):
    assert sum(claim["hidden"] for claim in draw(troubles=[trouble], scale=0.25).claims) == 1


def test_turning_igloos_over_moves_nothing_else():
    before, after = (
        tags(draw(upright=upright, overhead=True), cv2.aruco.DICT_APRILTAG_25h9) for upright in ([3, 7], [])
    )
    assert set(before) == {12}
    assert before[12] == pytest.approx(after[12], abs=1)
