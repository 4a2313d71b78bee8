from dataclasses import dataclass

import numpy as np
import pytest
from manifold3d import Manifold

from tests.hardware.shapes import BOARDS_AND_CABLE_END, CRADLES, box, collide, disc, dome, gy521, inmp441, rod

DEFAULT = {"igloo_diameter": 42, "shoulder_height": 12, "shoulder_diameter": 37}


@dataclass
class Assembly:
    cradle: Manifold
    cover: Manifold
    igloo: Manifold
    at: dict
    size: dict
    cable: float


@pytest.fixture(scope="module", params=CRADLES)
def made(request, render):
    settings = CRADLES[request.param]
    size = {name: settings.get(name, value) for name, value in DEFAULT.items()}
    cradle = render("cradle", **settings)
    at = cradle.layout
    cover = render("cover", **settings).solid.rotate((180, 0, 0)).translate((0, 0, at["cover"] + 0.001))
    igloo = dome(**size).translate((0, 0, at["deck"] + 0.001))
    return Assembly(cradle.solid, cover, igloo, at, size, settings.get("cable_diameter", 4))


def corners(solid):
    return solid.to_mesh().vert_properties[:, :3]


@pytest.mark.long
def test_the_igloo_pushes_each_jaw_out_by_the_squeeze_and_touches_nothing_else(made):
    jaws = [piece for piece in (made.cradle ^ made.igloo).decompose() if piece.volume() > 1e-3]
    assert len(jaws) == 2
    for jaw in jaws:
        points = corners(jaw)
        assert points[:, 0].max() < 0, "a jaw must reach past the middle to hold the igloo in"
        innermost = points[np.hypot(*points[:, :2].T).argmin()]
        assert made.size["shoulder_diameter"] / 2 - np.hypot(*innermost[:2]) == pytest.approx(0.8, abs=0.07)
        assert innermost[2] - made.at["deck"] == pytest.approx(made.size["shoulder_height"], abs=0.05)
    assert not collide(made.cover, made.igloo)


@pytest.mark.parametrize("way", [(1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0), (0, 0, 1), (0, 0, -1)])
def test_the_igloo_has_no_play(made, way):
    seated = (made.cradle ^ made.igloo).volume()
    moved = made.igloo.translate(0.25 * np.array(way))
    if way == (1, 0, 0):  # the jaws push it this way themselves
        rests = (made.cradle ^ moved).trim_by_plane((1, 0, 0), 0).decompose()
        assert sorted(np.sign(corners(rest)[:, 1].mean()) for rest in rests) == [-1, 1]
    else:
        assert (made.cradle ^ moved).volume() > seated * 1.02


def test_the_jaws_are_free_of_the_floor(made):
    first_layers = made.cradle ^ box(60, 200, 1).translate((-30, 0, 0))
    assert len(first_layers.decompose()) == 3


def test_the_igloo_slides_in_upright_and_only_the_jaws_give(made):
    way_in = Manifold.batch_hull([made.igloo, made.igloo.translate((-80, 0, 0))])
    pieces = [corners(piece) for piece in (made.cradle ^ way_in).decompose() if piece.volume() > 1e-3]
    assert all(points[:, 0].max() < 0 for points in pieces)
    opening = 2 * min(np.abs(points[:, 1]).min() for points in pieces if points[:, 2].max() > 10)
    assert 1.5 < (made.size["shoulder_diameter"] - opening) / 2 < 4


def test_the_floor_hides_the_whole_underside(made):
    underside = disc(made.size["igloo_diameter"], 1.2).translate((0, 0, 0.1))
    assert (underside - made.cradle).volume() < 1e-3


def test_the_accelerometer_fits_its_pocket_closely(made):
    board = gy521().translate(made.at["board"])
    assert not collide(board, made.cradle + made.cover)
    for shift in [(0.5, 0, 0), (-0.5, 0, 0), (0, 0.5, 0), (0, -0.5, 0), (0, 0, -0.1)]:
        assert collide(board.translate(shift), made.cradle)


def test_the_microphone_drops_in_and_has_a_clear_way_to_the_igloo(made):
    microphone = inmp441().rotate((0, 90, 0)).translate(np.add(made.at["microphone"], (0.1, 0, 0)))
    assert not collide(microphone, made.cover)
    for lift in range(0, 20, 2):
        assert not collide(microphone.translate((0, 0, lift)), made.cradle)
    for shift in [(0.5, 0, 0), (-0.5, 0, 0), (0, 0.5, 0), (0, -0.5, 0), (0, 0, -0.5)]:
        assert collide(microphone.translate(shift), made.cradle)
    sound = rod(4, 15).translate(np.subtract(made.at["microphone"], (15, 0, 0)))
    assert not collide(sound, made.cradle)
    assert collide(sound, made.igloo)


def test_the_cable_leaves_by_the_tail_and_a_tie_passes_round_it(made):
    closed = made.cradle + made.cover
    cable = rod(made.cable - 0.05, 40).translate(made.at["tie"])
    assert not collide(cable, closed)
    for shift in [(0, 0.4, 0), (0, -0.4, 0), (0, 0, 0.4), (0, 0, -0.4)]:
        assert collide(cable.translate(shift), closed)
    for side in (-1, 1):
        strap = box(2.5, 1.1, 12).translate((made.at["tie"][0], side * (made.cable / 2 + 1), -2))
        assert not collide(strap, closed)
        assert collide(strap.translate((1, 0, 0)), made.cradle)


def test_the_cover_jams_on_six_small_ribs(made):
    ribs = [piece for piece in (made.cradle ^ made.cover).decompose() if piece.volume() > 1e-3]
    assert len(ribs) == 6
    assert all(np.ptp(corners(rib)[:, 1]) == pytest.approx(0.15, abs=0.01) for rib in ribs)


def test_the_cradle_weighs_what_the_counting_was_measured_with(render):
    assert 20 <= render("cradle").grams + render("cover").grams + BOARDS_AND_CABLE_END <= 35
