import numpy as np
import pytest

from tests.hardware.shapes import CRADLES, ENCLOSURE, SENSOR_IGLOOS, SPRINGBOARDS, make

GRAMS = {"cradle": (10, 28), "cover": (2, 5), "base": (6, 15), "bowl": (4, 9), "lid": (11, 24)}
GRAMS |= {"nest": (4, 10), "frame": (45, 65), "case": (120, 160), "panel": (65, 90), "bay": (75, 105)}
PRINTS = [
    pytest.param(name, settings, id=f"{name}-{size}")
    for names, sizes in [
        (("cradle", "cover"), CRADLES),
        (("base", "bowl", "lid"), SENSOR_IGLOOS),
        (("nest", "frame"), SPRINGBOARDS),
        (ENCLOSURE, {"default": {}}),
    ]
    for name in names
    for size, settings in sizes.items()
]


@pytest.mark.parametrize(("name", "settings"), PRINTS)
def test_a_part_is_one_sound_body(render, name, settings):
    part = render(name, **settings)
    assert part.mesh.is_watertight
    assert part.mesh.is_winding_consistent
    assert part.mesh.body_count == 1
    least, most = GRAMS[name]
    assert least < part.grams < most


@pytest.mark.parametrize(("name", "settings"), PRINTS)
def test_a_part_lies_flat_on_a_180_mm_bed_and_needs_no_support(render, name, settings):
    mesh = render(name, **settings).mesh
    assert mesh.bounds[0, 2] == pytest.approx(0, abs=1e-4)
    assert mesh.extents.max() <= 175
    on_bed = mesh.triangles[:, :, 2].max(axis=1) < 1e-4
    assert mesh.area_faces[on_bed].sum() > 200

    overhanging = (mesh.face_normals[:, 2] < -np.sin(np.radians(47))) & ~on_bed
    if name == "lid":
        bridge = overhanging & (mesh.face_normals[:, 2] < -0.9999)
        assert np.ptp(mesh.triangles[bridge].reshape(-1, 3), axis=0).max() < 22
        overhanging &= ~bridge
    assert mesh.area_faces[overhanging].sum() < 1


@pytest.mark.parametrize(
    ("name", "settings", "complaint"),
    [
        ("cradle", {"igloo_diameter": 4.2}, "igloo_diameter is 4.2, but must be 32 to 65 mm"),
        ("cradle", {"igloo_diameter": "42mm"}, "unknown variable '42mm'"),
        ("cradle", {"igloo_diameter": 50}, "shoulder_diameter is 37"),
        ("cradle", {"shoulder_diameter": 43}, "shoulder_diameter is 43"),
        ("cradle", {"shoulder_height": 0}, "shoulder_height is 0"),
        ("cradle", {"squeeze": -1}, "squeeze is -1"),
        ("cradle", {"jaw_thickness": 4, "squeeze": 1.5}, "the jaws could crack"),
        ("cradle", {"iglu_diameter": 44}, "No such setting: iglu_diameter"),
        ("cover", {"cable_diameter": 12}, "cable_diameter is 12"),
        ("nest", {"leaf_thickness": 2}, "leaf_thickness is 2, but must be 0.15 to 0.25 mm"),
        ("nest", {"jaw_density": 7850}, "jaw_density is 7850, but must be 2.7 to 8.5 g/cm3"),
        ("frame", {"leaf_thickness": 0.15}, "the nest would sag too far"),
        ("frame", {"leaf_thickness": 0.25, "leaf_length": 70}, "the leaves are too stiff"),
        ("nest", {"igloo_diameter": 65, "leaf_length": 65}, "the nest would reach the fixed clamp"),
        ("panel", {"button_hole": 30}, "button_hole is 30, but must be 12 to 25 mm"),
        ("lid", {"dome_diameter": 20}, "dome_diameter is 20"),
        ("base", {"dome_diameter": 40, "board_length": 26, "board_width": 18}, "the boards do not fit"),
    ],
)
def test_nonsense_is_refused_and_makes_no_file(tmp_path, name, settings, complaint):
    made = make(name, tmp_path, settings)
    assert made.returncode != 0
    assert complaint in made.stderr
    assert not list(tmp_path.iterdir())
