"""Reading one ring's frequency and damping."""

from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from companion.sensing.recording import Motion, Recording, read_recording
from companion.sensing.springboard.inspection import inspect
from companion.sensing.springboard.ring import read_ring
from tests.rings import read, springboard
from tests.shakes import recording

RELEASED = Path(__file__).parent / "released"


def beam(hertz, seconds=2.5, rate=1000, decay=0.4, knock_at=None):
    """With an overtone and noise, lying any way up."""
    times = np.arange(round(seconds * rate)) / rate
    phase = 2 * np.pi * hertz * times + (0.1 * (times > knock_at) if knock_at else 0)
    swing = 6 * np.exp(-decay * times) * np.cos(phase) + np.exp(-times) * np.sin(6.27 * phase) + 9.81
    samples = np.outer(swing, Rotation.from_euler("xy", (1, 2)).apply((0, 0, 1)))
    return Recording(None, Motion(samples + np.random.default_rng(0).normal(0, 0.06, samples.shape), rate))


@pytest.mark.parametrize(
    ("hertz", "rate"), [(3, 1000), (4.26, 800), (8.123, 1000), (16.33, 3200), (30, 1000)]
)
def test_a_beam_of_any_usual_frequency_is_read_to_a_fiftieth_of_a_percent(hertz, rate):
    ring = read_ring(beam(hertz, rate=rate))
    assert (ring.hertz, ring.decay) == (pytest.approx(hertz, rel=2e-4), pytest.approx(0.4, rel=0.03))


def test_a_knock_in_mid_ring_does_not_bend_the_frequency():
    # One line through the whole phase would be 0.1% high.
    assert read_ring(beam(8, knock_at=1.0)).hertz == pytest.approx(8, rel=1e-4)


def test_an_igloo_that_hops_is_read_once_it_has_settled():
    board = springboard()
    gentle = read(board.ring(7)).hertz
    for _ in range(5):
        assert read(board.ring(7, "flick")).hertz == pytest.approx(gentle, rel=8e-4)


@pytest.mark.parametrize(
    ("made", "code"),
    [
        (lambda: read(springboard().ring(5, "finger")), "held"),
        (lambda: read(springboard().ring(5, "knock")), "still"),
        (lambda: read(np.tile((0.0, 0.0, 9.81), (2000, 1))), "still"),
        (lambda: read(springboard().ring(5, seconds=1.1)), "too-short"),
        (lambda: read_ring(beam(8, seconds=0.01)), "still"),
        (lambda: read_ring(beam(8, decay=-0.3)), "unsteady"),
        (lambda: read_ring(recording(5)), "unsteady"),
        (lambda: read_ring(read_recording(RELEASED / "shaken-board.csv")), "unsteady"),
        (lambda: read_ring(recording(5, motion=False)), "wrong-sensor"),
    ],
)
def test_what_is_no_ring_gets_its_reason(made, code):
    assert made().code == code


@pytest.mark.parametrize(
    ("fault", "found", "says"),
    [
        ({}, [], ""),
        ({"stiffness": 25}, ["frequency"], "Shorten"),
        ({"stiffness": 200}, ["frequency"], "Lengthen"),
        ({"damping": 0.05}, ["damping"], "Tighten the clamps"),
        ({"scatter": 20e-4}, ["repeatability"], "weigh the base down"),
        ({"rubbing": 0.0012, "damping": 0.004}, ["rubbing"], "slack loop"),
    ],
)
def test_a_new_board_is_told_what_to_adjust(fault, found, says):
    board = springboard()
    vars(board).update(fault)
    findings = inspect([read(board.ring(0)) for _ in range(5)])
    assert [finding.name for finding in findings if finding.fix] == found
    assert says in "".join(finding.fix for finding in findings)
