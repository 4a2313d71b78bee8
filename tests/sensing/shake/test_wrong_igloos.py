"""Is an igloo wrong?"""

import functools

import numpy as np
import pytest
from click.testing import CliRunner

from companion.cli import main
from companion.demo import props
from companion.sensing.shake.features import measure
from companion.sensing.shake.wrong_igloos import misfilled
from firmware.emulated.shakes import DEMO_BOX, DEMO_HAND, simulate
from tests.shakes import recording


@functools.cache
def spare(beads):
    """Shakes that are not among the calibration's."""
    return [measure(recording(beads, seed), to_learn=False) for seed in (10, 11, 12)]


@pytest.fixture
def shakes(takes):
    return [(take.count, take.measurement) for take in takes]


def refilled(shakes, igloo, beads):
    return [shake for shake in shakes if shake[0] != igloo] + [(igloo, shake) for shake in spare(beads)]


def named(shakes):
    return sorted((flag.count, flag.sounds_like) for flag in misfilled(shakes))


def test_a_rightly_filled_box_has_no_suspect(model):
    assert model.report.misfilled == []


@pytest.mark.parametrize(("igloo", "beads"), [(2, 4), (3, 4), (5, 4), (6, 4), (9, 11), (13, 11)])
def test_a_wrong_igloo_is_named_with_its_count_and_its_neighbours_are_not(shakes, igloo, beads):
    assert named(refilled(shakes, igloo, beads)) == [(igloo, beads)]


def test_two_beads_are_plainer_among_few_than_among_many(shakes):
    (few,), (many,) = misfilled(refilled(shakes, 6, 4)), misfilled(refilled(shakes, 13, 11))
    assert (few.grade, many.grade) == ("very-likely", "possibly")
    assert few.chance > many.chance > 0.5


@pytest.mark.parametrize(("one", "other"), [(4, 5), (4, 9)])
def test_swapped_stickers_are_both_named(shakes, one, other):
    swapped = [({one: other, other: one}.get(count, count), shake) for count, shake in shakes]
    assert named(swapped) == [(one, other), (other, one)]


def test_one_shake_of_another_igloo_is_not_held_against_the_right_one(shakes):
    assert named([*shakes, (4, spare(11)[0])]) == []


def test_one_shake_an_igloo_is_too_few_to_tell(shakes):
    assert misfilled(shakes[::4]) is None


def test_copies_of_one_recording_accuse_nobody(shakes):
    assert named([(count, shakes[0][1]) for count, _ in shakes]) == []


def test_the_demo_shakes_the_beads_that_are_really_inside(monkeypatch):
    monkeypatch.setitem(props.misfilled, 2, 3)
    inside = simulate(3, DEMO_BOX, DEMO_HAND, props.MISFILLED_SEEDS, seconds=3.0)
    assert np.array_equal(props.shake(2, 0).sound, inside.sound)
    assert not np.array_equal(props.shake(3, 0).sound, inside.sound)


@pytest.mark.parametrize("wrong", ["1", "14", "5:5", "5:0", "5:16", "five"])
def test_the_demo_refuses_an_impossible_misfilling(wrong):
    result = CliRunner().invoke(main, ["demo", "--misfilled", wrong])
    assert result.exit_code == 2
    assert "an igloo from 2 to 13" in result.stderr
