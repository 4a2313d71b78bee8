"""The committed case, panel and bay, put together with what goes into them. Millimetres."""

import itertools
import subprocess
from xml.etree import ElementTree

import numpy as np
import pytest
from manifold3d import CrossSection, Manifold

from tests.hardware.shapes import HARDWARE, Part, box, collide, disc, layout_in, rod

# Each socket's middle along the Pi's short edge, its width and its height.
SOCKETS = {
    "Pi 4": [(9, 14.5, 16), (27, 14.5, 16), (45.75, 16, 13.5)],
    "Pi 5": [(10.2, 16, 13.5), (29.1, 14.5, 16), (47, 14.5, 16)],
}
PI_HOLES = list(itertools.product((3.5, 61.5), (3.5, 52.5)))
BOARD = 1.4
WAYS = [(1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0)]


def cube(corner, size):
    return Manifold.cube(size).translate(corner)


def union(solids):
    return sum(solids, Manifold())


class Box:
    def __init__(self, at, springboard):
        self.at, self.board = at, springboard["frame"].layout
        self.rim = at["case"][2]
        self.top = self.rim + at["panel"]
        self.case = Part.committed("case").solid
        self.bay = Part.committed("bay").solid.translate((at["case"][0] + 0.001, 0, 0))
        self.panel = self.face_up(Part.committed("panel"))
        self.shell = self.case + self.panel + self.bay
        nest = springboard["nest"].solid.translate((0, 0, self.board["nest"][2]))
        sole = -self.board["base"][2] - self.board["foot"]
        feet = union(disc(9.3, self.board["foot"]).translate((*foot, sole)) for foot in self.board["feet"])
        self.springboard = self.in_bay(
            springboard["base-board"].solid + springboard["frame"].solid + nest + feet
        )

    def face_up(self, panel):
        return panel.solid.rotate((180, 0, 0)).translate((0, self.at["case"][1], self.top + 0.001))

    def in_bay(self, solid):
        return solid.rotate((0, 0, -90)).translate(self.at["springboard"])

    def on_pi(self, solid):
        return solid.rotate((0, 0, 180)).translate(np.add(self.at["pi"], (0, 0, 0.001)))

    def pi(self, model="Pi 4"):
        """With its sockets, header, card and a heat sink, and solder joints underneath."""
        sockets = union(cube((66, y - wide / 2, BOARD), (22, wide, high)) for y, wide, high in SOCKETS[model])
        top = cube((7, 50, 0), (51, 5, 10)) + cube((6, -1.5, 0), (52, 45, 14))
        under = (
            cube((7, 0, -2), (51, 56, 2)) + cube((66, 0, -2), (19, 56, 2)) + cube((-3, 22, -2), (15, 12, 2))
        )
        return self.on_pi(cube((0, 0, 0), (85, 56, BOARD)) + sockets + top + under)

    def jumpers(self):
        """Plugs on the whole header, and room for their wires to bend."""
        return self.on_pi(cube((7, 48, 10.1), (51, 9, 24)))

    def buttons(self, body=24):
        """Arcade buttons: a flange, a body, and terminals with their wires."""
        one = disc(28, 7).translate((0, 0, 0.01)) + disc(body, 22).translate((0, 0, -21.9))
        one += box(12, 8, 40).translate((0, 0, -40))
        return [one.translate((*place, self.top)) for place in self.at["buttons"]]

    def pad(self):
        """The PN532, chips down, with solder joints on its back."""
        board = box(42.7, 40.4, 1.6).translate((0, 0, -1.6)) + box(36, 34, 5).translate((0, 0, -4))
        return board.translate((*self.at["pad"], self.rim))

    def pad_plugs(self):
        return box(36, 34, 30).translate((*self.at["pad"], self.rim - 34.1))

    def light(self):
        return (disc(5, 8.6) + disc(5.9, 1).translate((0, 0, -1))).translate((*self.at["light"], self.rim))

    def buzzer(self, diameter=12.2):
        return disc(diameter, 6.5).translate((*self.at["buzzer"], self.rim - 6.5))

    def screws(self):
        """The panel's M3 x 10, as thick as their core, and the bay's with their heads and nuts."""
        down = disc(2.5, 10).translate((0, 0, -9.99)) + disc(6, 2.4).translate((0, 0, 0.01))
        across = rod(3, 10).translate((-7.9, 0, 0)) + rod(6, 2.4).translate((2.01, 0, 0))
        across += rod(6.4, 2.4).translate((-4.41, 0, 0))
        return [down.translate((*place, self.top)) for place in self.at["panel_screws"]] + [
            across.translate(place) for place in self.at["bay_screws"]
        ]


@pytest.fixture(scope="module")
def made(render, tmp_path_factory):
    echoes = tmp_path_factory.mktemp("enclosure") / "layout.echo"
    subprocess.run(["openscad", "-o", echoes, HARDWARE / "models/enclosure.scad"], check=True)
    return Box(
        layout_in(echoes.read_text()), {name: render(name) for name in ("frame", "nest", "base-board")}
    )


@pytest.mark.parametrize("model", SOCKETS)
def test_everything_fits_and_no_two_things_collide(made, model):
    things = [made.case, made.panel, made.bay, made.springboard, made.pi(model), made.jumpers(), made.pad()]
    things += [made.pad_plugs(), made.light(), made.buzzer(), *made.buttons(), *made.screws()]
    pairs = itertools.combinations(enumerate(things), 2)
    assert [(m, n) for (m, one), (n, other) in pairs if collide(one, other)] == []


def test_the_panels_parts_are_held_in_their_places(made):
    for thing in (made.pad(), made.light(), made.buzzer(), *made.buttons()):
        for way in WAYS:
            assert collide(thing.translate(0.5 * np.array(way)), made.panel)
    assert not collide(disc(2.5, 10).translate((*made.at["buzzer"], made.rim - 1)), made.panel)


def test_each_screw_has_plastic_to_bite(made):
    for place in made.at["panel_screws"]:
        assert (disc(3, 7).translate((*place, made.rim - 7)) ^ made.case).volume() > 8
    for hole in PI_HOLES:
        assert not collide(made.on_pi(disc(2, 4.6).translate((*hole, -4.6))), made.case)
        assert (made.on_pi(disc(2.5, 4.6).translate((*hole, -4.6))) ^ made.case).volume() > 4


@pytest.mark.parametrize("model", SOCKETS)
def test_the_pi_drops_in_and_its_plugs_reach_it_with_the_panel_on(made, model):
    for lift in range(0, 50, 2):
        assert not collide(made.pi(model).translate((0, 0, lift)), made.case)
    power = cube((11.2 - 6.5, -40, BOARD + 1.6 - 4), (13, 38.5, 8))
    plugs = union(cube((88, y - 8, BOARD), (40, 16, high)) for y, _, high in SOCKETS[model])
    assert not collide(made.on_pi(power + plugs), made.shell)


def test_the_cables_leave_under_the_closed_panel(made):
    cable = rod(3.95, 20).translate((-10, 0, 0))
    for way in (
        cable.translate(made.at["springboard_cable"]),
        cable.rotate((0, 0, 90)).translate(made.at["cradle_cable"]),
        box(16, 20, 0.5).translate(made.at["ribbon"]),
    ):
        assert not collide(way, made.shell)
        assert collide(way.translate((0, 0, -1)), made.case)


def test_the_pads_antenna_is_just_under_the_surface_and_3_cm_from_metal(made):
    over = box(30, 30, 10).translate((*made.at["pad"], made.rim)) ^ made.panel
    assert over.volume() / 30**2 == pytest.approx(1.2, abs=0.01)
    assert made.top - made.rim < 3
    clamps = made.in_bay(cube((-100, -15, 0), (130, 30, 55)))
    switches = union(made.buttons()).trim_by_plane((0, 0, -1), -made.rim)
    for metal in (made.pi(), made.buzzer(), clamps, switches, *made.screws()):
        assert made.pad().min_gap(metal, 40) >= 30


def test_the_springboard_stands_on_the_table_and_touches_nothing_of_the_box(made):
    assert made.springboard.bounding_box()[2] == pytest.approx(-made.at["bumper"])
    assert made.springboard.min_gap(made.shell, 10) > 4.9
    assert made.springboard.min_gap(union(made.screws()), 10) > 2.5
    # The tallest rubber feet that the guide allows raise the box by 2 mm more.
    assert made.springboard.min_gap(made.shell.translate((0, 0, 2)), 10) > 3.9


def test_the_box_carries_the_springboard_when_it_is_lifted(made):
    lifted = made.bay.translate((0, 0, 6.1))
    for way in [(0, 0, 0), *WAYS]:
        sunk = made.springboard.translate(4.5 * np.array(way))
        borne = (lifted ^ sunk).project()
        assert (CrossSection.hull(sunk.slice(20)).offset(-20) - borne.hull()).is_empty()
        assert borne.area() > 5000


def test_the_tab_points_at_the_player_with_room_for_a_hand(made):
    tab = (made.board["tab_end"], 0, made.board["nest"][2])
    hand = made.in_bay(cube(np.add(tab, (0, -50, -40)), (150, 100, 100)))
    assert hand.bounding_box()[1] < -100
    assert not collide(hand, made.shell + made.springboard + union(made.buttons()))


def test_the_plan_in_the_guide_is_to_scale(made):
    drawing = ElementTree.parse(HARDWARE / "pictures/table.svg")
    circles = drawing.findall(".//{*}g[@id='places']/{*}circle")
    drawn = [(float(circle.get("cx")), float(circle.get("cy"))) for circle in circles]
    nest = np.add(made.at["springboard"][:2], (0, -made.board["nest"][0]))
    places = [*made.at["buttons"], made.at["pad"], made.at["light"], made.at["buzzer"], nest]
    assert np.array(drawn) == pytest.approx(np.array(places), abs=0.1)


@pytest.mark.long
def test_the_panel_takes_other_buttons_and_a_larger_buzzer(made, render):
    panel = made.face_up(render("panel", button_hole=16.2, buzzer_diameter=22))
    for thing in (made.buzzer(22), *made.buttons(16)):
        assert not collide(thing, panel + made.case)
        assert collide(thing.translate((0.5, 0, 0)), panel)
