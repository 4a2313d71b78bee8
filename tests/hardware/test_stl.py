"""The committed STL files are those that `make -C hardware` makes from today's models."""

import hashlib
import re

import pytest

from tests.hardware.shapes import HARDWARE, STL, Part

MODELS = HARDWARE / "models"
PRINTED = {
    part: model
    for model in sorted(MODELS.glob("*.scad"))
    for parts in re.findall(r"^part = .* // \[(.*)\]", model.read_text("utf-8"), re.M)
    for part in parts.split(", ")
}


def sources(model):
    used = re.findall(r"^(?:use|include) <(.*)>", model.read_text("utf-8"), re.M)
    return {model}.union(*(sources(MODELS / name) for name in used))


def test_no_model_or_file_has_changed_since_the_files_were_made():
    files = set(STL.glob("*.stl")).union(*map(sources, PRINTED.values()))
    now = {str(file.relative_to(HARDWARE)): hashlib.sha256(file.read_bytes()).hexdigest() for file in files}
    then = {name: digest for digest, name in map(str.split, (STL / "SHA256SUMS").read_text().splitlines())}
    assert now == then, "run make -C hardware, and commit hardware/stl"


@pytest.mark.parametrize("name", PRINTED)
def test_a_file_is_binary_and_small(name):
    data = (STL / f"{name}.stl").read_bytes()
    assert len(data) == 84 + 50 * int.from_bytes(data[80:84], "little") < 400_000


@pytest.mark.long
@pytest.mark.parametrize("name", PRINTED)
def test_a_file_has_the_shape_of_a_fresh_render(name, tmp_path):
    fresh, kept = Part.render(name, tmp_path, {}).solid, Part.committed(name).solid
    assert (fresh - kept).volume() + (kept - fresh).volume() < 0.1
