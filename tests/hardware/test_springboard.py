"""The springboard as a spring and a mass, worked out from its meshes. Millimetres, grams and newtons."""

import functools
import re
from dataclasses import dataclass

import numpy as np
import pytest
from manifold3d import CrossSection

from tests.hardware.shapes import HARDWARE, SPRINGBOARDS, Part, box, collide, disc, gy521, rod

GUIDE = (HARDWARE / "springboard.md").read_text("utf-8")
GRAVITY = 9.81e-3  # N/g
STEEL, ALUMINIUM, MDF = 7.85e-3, 2.7e-3, 0.75e-3  # g/mm³
MODULUS, FATIGUE_LIMIT = 200_000, 400  # MPa, of hardened spring steel
SENSOR_AND_GLUE = 2
LIGHTEST_IGLOO = 3
HEAVIEST_IGLOO = {"default": 10, "heavy": 14, "large": 10}


@dataclass
class Springboard:
    parts: dict[str, Part]
    at: dict
    heaviest_igloo: float

    @property
    def grams(self):
        length, width, thickness = self.at["leaf"]
        s = np.linspace(0, 1, 1001)
        swinging = length * np.mean(bend(s) ** 2) + self.at["jaw"][0]
        return (
            self.parts["nest"].grams
            + self.parts["jaws"].mesh.volume * self.at["jaw_density"] / 1000
            + self.parts["spacers"].mesh.volume * ALUMINIUM
            + self.parts["moving-screws"].mesh.volume * STEEL
            + 2 * swinging * width * thickness * STEEL
            + SENSOR_AND_GLUE
        )

    @property
    def rigidity(self):
        _, width, thickness = self.at["leaf"]
        return MODULUS * width * thickness**3 / 12

    @property
    def stiffness(self):
        """Of two cantilevers whose ends cannot turn."""
        return 2 * 12 * self.rigidity / self.at["leaf"][0] ** 3

    @property
    def travel(self):
        return self.at["nest"][2] - self.parts["stops"].mesh.bounds[1, 2]

    def hertz(self, load=0):
        return np.sqrt(self.stiffness * 1e6 / (self.grams + load)) / (2 * np.pi)

    def sag(self, load=0):
        # Half of each leaf's weight hangs on the clamp, though only 13/35 of it swings.
        leaves = 2 * np.prod(self.at["leaf"]) * STEEL
        return (self.grams + leaves * (1 / 2 - 13 / 35) + load) * GRAVITY / self.stiffness

    def press(self, load=0):
        """The acceleration on leaving the lower stop, as a multiple of gravity."""
        return self.stiffness * (self.travel - self.sag(load)) / ((self.grams + load) * GRAVITY)

    def stress(self, drop):
        length, _, thickness = self.at["leaf"]
        return 3 * MODULUS * thickness * drop / length**2

    def lowered(self, solid, drop):
        """The leaves keep their length, so the clamp draws back a little as it sinks."""
        return solid.translate((-0.6 * drop**2 / self.at["leaf"][0], 0, -drop))

    def leaves(self, drop):
        length, width, thickness = self.at["leaf"]
        s = np.linspace(0.01, 0.99, 30)
        line = np.column_stack([(s - 1) * length - self.at["jaw"][0] / 2, -drop * bend(s)])
        outline = CrossSection([[*line, *(line + np.array((0, thickness)))[::-1]]])
        leaf = outline.extrude(width).rotate((90, 0, 0))
        lower, upper = (leaf.translate((0, width / 2, level)) for level in self.at["leaf_levels"])
        return lower + upper

    @functools.cached_property
    def nest(self):
        return self.parts["nest"].solid.translate((0, 0, self.at["nest"][2]))

    @functools.cached_property
    def clamp(self):
        return self.parts["jaws"].solid + self.parts["spacers"].solid

    @functools.cached_property
    def igloo(self):
        """As wide as an igloo all the way up, with a porch."""
        diameter, porch = self.at["igloo"]
        shape = disc(diameter, 25) + box(16, porch, 10).translate((-diameter / 2, 0, 0))
        return shape.translate((self.at["nest"][0], 0, self.at["seat"] + 0.001))

    @functools.cached_property
    def moving(self):
        sensor = gy521().rotate((180, 0, 0)).translate(np.subtract(self.at["nest"], (0, 0, 1)))
        return self.nest + self.clamp + self.parts["moving-screws"].solid + sensor + self.igloo

    @functools.cached_property
    def fixed(self):
        heads = box(6, self.at["jaw"][1], 3).translate((0, 0, self.clamp.bounding_box()[5]))
        clamp = (self.clamp + heads).translate((self.at["anchor"][0], 0, 0))
        return self.parts["frame"].solid + self.parts["base-board"].solid + clamp


def bend(s):
    """The share of the end's drop at each share of a leaf's length."""
    return s**2 * (3 - 2 * s)


@pytest.fixture(scope="module")
def build(render):
    @functools.cache
    def build(kind):
        names = "nest", "frame", "jaws", "spacers", "moving-screws", "stops", "base-board"
        parts = {name: render(name, **SPRINGBOARDS[kind]) for name in names}
        return Springboard(parts, parts["nest"].layout, HEAVIEST_IGLOO[kind])

    return build


@pytest.fixture(params=SPRINGBOARDS)
def board(request, build):
    return build(request.param)


@pytest.mark.long
def test_it_swings_in_the_stations_range_even_with_leaves_a_twentieth_too_thin_or_thick(board):
    assert board.hertz() * 0.95**1.5 > 7
    assert board.hertz() * 1.05**1.5 < 14
    assert board.hertz(board.heaviest_igloo) > 3


def test_the_model_knows_its_own_weight_and_the_weight_that_sets_the_stop(board):
    assert board.at["moving_grams"] == pytest.approx(board.grams, abs=0.4)
    assert board.sag(board.at["stop_grams"]) == pytest.approx(board.travel, abs=0.1)


def test_one_stop_suits_the_empty_board_and_every_igloo(board):
    for load in (0, LIGHTEST_IGLOO, board.heaviest_igloo):
        assert 0.3 < board.press(load) < 0.95
        assert board.travel - board.sag(load) > 0.8, "a finger must feel the press"


def test_nothing_touches_anywhere_in_the_swing(board):
    highest = 2 * board.sag() - board.travel
    stops = board.parts["stops"].solid
    for drop in np.linspace(highest - 1.5, board.travel - 0.05, 6):
        moving, leaves = board.lowered(board.moving, drop), board.leaves(drop)
        assert not collide(leaves, moving + board.fixed + stops)
        assert not collide(moving, stops)
        for shift in [(0, 0, -2), (0, 0.8, 0), (0, -0.8, 0), (2, 0, 0), (-2, 0, 0)]:
            assert not collide(moving.translate(shift), board.fixed)


def test_the_tab_meets_the_lower_stop_and_a_jaw_the_upper_one(board):
    stops = board.parts["stops"].solid
    assert collide(board.lowered(board.nest, board.travel + 0.1), stops)
    assert not collide(board.lowered(board.moving, -1.9), stops + board.fixed)
    assert collide(board.lowered(board.parts["jaws"].solid, -2.2), stops)


def test_the_leaves_stay_far_from_tiring_at_the_stop_and_on_the_walls(board):
    assert board.stress(board.travel) < FATIGUE_LIMIT / 2.5
    assert collide(board.lowered(board.nest, board.travel + 2.7), board.parts["frame"].solid)
    assert board.stress(board.travel + 2.7) < FATIGUE_LIMIT / 1.5


def test_neither_the_load_nor_a_firm_finger_buckles_a_leaf(board):
    length = board.at["leaf"][0]
    buckling = 4 * np.pi**2 * board.rigidity / length**2
    spacing = np.ptp(board.at["leaf_levels"])
    middle = board.at["anchor"][0] / 2
    weight = (board.grams + board.heaviest_igloo) * GRAVITY
    # At worst all the weight is at the clamp, and all the press at the tab's end.
    swinging = weight * -middle + (board.stiffness * board.travel - weight) * (board.at["tab_end"] - middle)
    leaning = 5 * (board.at["tab_end"] - board.at["stop"][0])
    assert (swinging + leaning) / spacing < buckling / 2


def test_an_igloo_stands_on_three_pads_round_its_sticker_and_has_little_play(board):
    assert not collide(board.igloo, board.nest + board.parts["moving-screws"].solid)
    pads = (board.igloo.translate((0, 0, -0.3)) ^ board.nest).decompose()
    centres = [np.reshape(pad.bounding_box(), (2, 3)).mean(axis=0) - board.at["nest"] for pad in pads]
    assert sorted(np.degrees(np.arctan2(y, x)) for x, y, _ in centres) == pytest.approx([-120, 0, 120], abs=2)
    sticker = disc(34, 1).translate((board.at["nest"][0], 0, board.at["seat"] - 0.5))
    assert not collide(sticker, board.nest)
    for shift in [(0.5, 0, 0), (-0.5, 0, 0), (0, 0.5, 0), (0, -0.5, 0)]:
        assert collide(board.igloo.translate(shift), board.nest)


def test_the_floor_hides_the_number(board):
    underside = disc(board.at["igloo"][0], 0.8).translate(np.add(board.at["nest"], (0, 0, 0.1)))
    assert (underside - board.nest).volume() < 1e-3


def test_the_screws_pass_their_holes_and_clear_the_leaves(board):
    screws = board.parts["moving-screws"].solid
    assert not collide(screws, board.nest + board.clamp)
    assert board.at["screw_spacing"] - 3 - board.at["leaf"][1] > 1
    for side in (-1, 1):
        hole = (board.at["anchor"][0], side * board.at["screw_spacing"] / 2, 0)
        assert not collide(disc(3, 13).translate(hole), board.fixed)
        assert not collide(disc(9, 50).translate(np.add(hole, (0, 0, -50))), board.fixed)
    screwdriver = disc(3, 50).translate(np.add(board.at["stop"], (0, 0, 0.1)))
    assert not collide(screwdriver, board.lowered(board.moving, board.travel))


def test_a_fingertip_fits_on_the_tab_clear_of_the_igloo(board):
    finger = rod(16, 40).translate((board.at["stop"][0] - 8, 0, board.at["nest"][2] + 10.1))
    assert not collide(finger, board.moving + board.fixed)
    assert collide(finger.translate((0, 0, -0.5)), board.nest)


def test_the_base_is_heavy_and_a_press_falls_between_its_feet(board):
    assert board.parts["base-board"].mesh.volume * MDF == pytest.approx(600, abs=30)
    feet = CrossSection.hull_points(board.at["feet"])
    assert len(board.at["feet"]) == 3
    for foot in board.at["feet"]:
        assert (CrossSection.circle(5).translate(foot) - board.parts["base-board"].solid.project()).is_empty()
    for x in (board.at["tab_end"], board.at["nest"][0], board.at["anchor"][0]):
        assert (CrossSection.circle(5).translate((x, 0)) - feet).is_empty()


@pytest.mark.parametrize(("kind", "column", "igloo"), [("default", 1, 8), ("heavy", 2, 13)])
def test_the_guides_figures_are_the_models(build, kind, column, igloo):
    board = build(kind)
    figures = {
        "Moving part, g": f"{board.grams:.0f}",
        "Stiffness, N/m": f"{1000 * board.stiffness:.0f}",
        "Empty, Hz": f"{board.hertz():.1f}",
        "With the igloo, Hz": f"{board.hertz(igloo):.1f}",
        "Change for a bead of 0.16 g, %": f"{100 * (board.hertz(igloo) / board.hertz(igloo + 0.16) - 1):.2f}",
        "Sag when empty, mm": f"{board.sag():.1f}",
        "Sag with the igloo, mm": f"{board.sag(igloo):.1f}",
        "Weight that sets the stop, g": f"{board.at['stop_grams']}",
        "Sag at the stop, mm": f"{board.travel:.1f}",
        "A full press when empty, times gravity": f"{board.press():.1f}",
        "A full press with the igloo, times gravity": f"{board.press(igloo):.1f}",
        "Leaves' stress at the stop, MPa": f"{board.stress(board.travel):.0f}",
    }
    rows = re.findall(r"^\| (.*) \| ([\d.]+) \| ([\d.]+) \|$", GUIDE.partition("## Figures")[2], re.M)
    assert {row[0]: row[column] for row in rows} == figures
    assert f"to {board.heaviest_igloo} g, make the {'standard' if kind == 'default' else kind}" in GUIDE


def test_the_wooden_blocks_are_the_size_of_the_printed_ones(build):
    board = build("default")
    at = board.at
    blocks = re.findall(r"^\| ([\w ]+) \| \d+ \D (\d+) \D (\d+) \|", GUIDE, re.M)
    heights = {"Anchor": at["anchor"][2], "Tower": at["tower"][2], "Two guards": at["guard"]}
    assert {name: int(height) for name, _, height in blocks} == pytest.approx(heights, abs=0.5)
    assert f"{at['stop'][0] - at['tower'][0] / 2 - at['anchor'][0] - 10:.0f} mm clear of the anchor" in GUIDE
    assert f"lengthways {at['pin']:.0f} mm above" in GUIDE
    assert f"is that and {board.grams - board.parts['nest'].grams:.0f} g" in GUIDE


def test_the_two_minute_test_promises_no_more_than_the_scales_can_tell():
    rounding, shells, too_light = 0.1, 0.1, 0.06
    promises = re.findall(r"^\| ([\d.]+) (?:or more|to [\d.]+) \| ([\d.]+) \|", GUIDE, re.M)
    assert len(promises) == 2
    for reading, bead in promises:
        assert too_light <= float(bead) <= (float(reading) - rounding - shells) / 11
    hopeless = float(re.search(r"^\| ([\d.]+) or less \|", GUIDE, re.M)[1])
    assert (hopeless + rounding + shells) / 11 < too_light

    # Three igloos a side: 27 beads, and three pairs of shells that differ by chance.
    reading = float(re.search(r"A difference of ([\d.]+) g or more", GUIDE)[1])
    doubt = rounding + shells * np.sqrt(3)
    assert 27 * too_light + doubt <= reading <= 27 * 0.085 - doubt
