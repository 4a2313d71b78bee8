"""An emulated springboard for the tests. It drifts only when a test says so."""

import functools

from companion.igloo_pop.box.ring_wizard import STEPS
from companion.sensing.motion_log import format_log
from companion.sensing.recording import Motion, Recording
from companion.sensing.springboard.calibration import RingTake, fit_board
from companion.sensing.springboard.ring import read_ring
from firmware.emulated.springboard import EmulatedSpringboard


def springboard(twins=False):
    """Its shells are alike. With `twins`, igloo 6 weighs what igloo 5 does."""
    board = EmulatedSpringboard(seed=2, bead_millimetres=5.5)
    board.slip_chance, board.scatter = 0, 1e-4
    board.igloos = {count: 8e-3 + count * board.bead for count in range(2, 14)}
    if twins:
        board.igloos[5] = board.igloos[6] = board.igloos[5] + board.bead / 2
    return board


def drift(board, beads):
    """As much as so many more beads would lower the frequency."""
    board.stiffness *= 1 - beads * board.bead / (board.moving + board.igloos[7])


def read(motion):
    return read_ring(Recording(None, Motion(motion, 1000)))


def takes(board):
    return [RingTake(str(place), count, read(board.ring(count))) for place, count in enumerate(STEPS)]


@functools.cache
def usual_takes(twins=False):
    return tuple(takes(springboard(twins)))


@functools.cache
def model(twins=False):
    return fit_board(usual_takes(twins))


@functools.cache
def logs(twins=False):
    board = springboard(twins)
    return [(count, format_log(board.ring(count), 1000)) for count in STEPS]
