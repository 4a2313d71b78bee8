"""Printed parts, and the things that go into them, as solids."""

import json
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import trimesh
from manifold3d import CrossSection, Manifold, Mesh

HARDWARE = Path(__file__).parents[2] / "hardware"
STL = HARDWARE / "stl"
PETG = 1.27e-3  # g/mm³, printed solid
BOARDS_AND_CABLE_END = 4  # g
CRADLES = {
    "default": {},
    "small": {"igloo_diameter": 35, "shoulder_height": 9, "shoulder_diameter": 32, "jaw_thickness": 2},
    "large": {"igloo_diameter": 54, "shoulder_height": 16, "shoulder_diameter": 46, "cable_diameter": 5.5},
}
SPRINGBOARDS = {
    "default": {},
    "heavy": {"jaw_density": 7.85, "leaf_length": 70},
    "large": {"igloo_diameter": 62, "porch_width": 22, "leaf_width": 10, "leaf_thickness": 0.25},
}
ENCLOSURE = "case", "panel", "bay"
SENSOR_IGLOOS = {"default": {}, "wide": {"dome_diameter": 54, "cable_diameter": 5.5}}


def make(part, folder, settings):
    """Runs the command of the build guide."""
    words = " ".join(f"{name}={value}" for name, value in settings.items())
    command = ["make", "-C", HARDWARE, part, f"OUT={folder}", f"SET={words}"]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def layout_in(echoes):
    return dict(json.loads(re.search(r"ECHO: layout = (.*)", echoes)[1]))


@dataclass(frozen=True)
class Part:
    mesh: trimesh.Trimesh
    layout: dict

    @classmethod
    def render(cls, name, folder, settings):
        made = make(name, folder, settings)
        assert made.returncode == 0, made.stderr
        return cls(trimesh.load_mesh(folder / f"{name}.stl"), layout_in(made.stderr))

    @classmethod
    def committed(cls, name):
        return cls(trimesh.load_mesh(STL / f"{name}.stl"), {})

    @property
    def solid(self):
        solid = Manifold(Mesh(self.mesh.vertices.astype(np.float32), self.mesh.faces.astype(np.uint32)))
        assert not solid.is_empty(), "an unsound mesh would collide with nothing"
        return solid

    @property
    def grams(self):
        return self.mesh.volume * PETG


def collide(one, other):
    return (one ^ other).volume() > 1e-3


def box(x, y, z):
    """Centred in x and y, standing on z = 0."""
    return Manifold.cube((x, y, z)).translate((-x / 2, -y / 2, 0))


def disc(diameter, height):
    return Manifold.cylinder(height, diameter / 2, diameter / 2, 96)


def rod(diameter, length):
    """From the origin along x."""
    return disc(diameter, length).rotate((0, 90, 0))


def gy521():
    """The board, its chips, and solder joints under the holes along either edge."""
    joints = box(20, 2, 1).translate((0, 6.7, -1)) + box(20, 2, 1).translate((0, -6.7, -1))
    return (box(21, 16, 1.6) + box(19, 12, 3.2) + joints).translate((0, 0, 0.01))


def inmp441():
    """Its port faces down, with solder joints round it; its chip is on top."""
    return disc(14, 1.6) + box(7, 9, 0.7).translate((0, 0, -0.7)) + box(5, 4, 2.8)


def dome(igloo_diameter, shoulder_height, shoulder_diameter):
    """Half an ellipsoid with these three measurements."""
    height = shoulder_height / np.sqrt(1 - (shoulder_diameter / igloo_diameter) ** 2)
    angles = np.linspace(0, np.pi / 2, 60)
    outline = np.column_stack([igloo_diameter / 2 * np.cos(angles), height * np.sin(angles)]).round(6)
    return Manifold.revolve(CrossSection([[(0, 0), *outline]]), 120)
