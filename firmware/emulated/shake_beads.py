"""Beads bouncing about in a shaken dome.

Plain floats, because with thirteen beads at most a NumPy call costs more than the sums it would do.
"""

import itertools
import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

_DOME_RADIUS = 0.017
_FRICTION = 0.15
_SAMPLES_A_STEP = 2
# Slower than this, a bead is lying against the shell or another bead, and makes no click.
_RESTING_SPEED = 0.03

_Impact = tuple[float, float, float, float, float]


@dataclass(frozen=True)
class Beads:
    count: int
    radius: float
    restitution: float


@dataclass(frozen=True, eq=False)
class Impacts:
    """When each impact came (s), how much it changed the bead's speed (m/s), and which way it pushed."""

    times: NDArray[np.float64]
    kicks: NDArray[np.float64]
    directions: NDArray[np.float64]


def rattle(
    beads: Beads, stroke: NDArray[np.float64], rate: int, chance: np.random.Generator
) -> tuple[Impacts, Impacts]:
    """The impacts on the shell and those between beads, in a dome whose acceleration is `stroke`."""
    step = _SAMPLES_A_STEP / rate
    reach = _DOME_RADIUS - beads.radius
    places = _scatter(beads, chance)
    speeds = [[0.0, 0.0, 0.0] for _ in places]
    pairs = list(itertools.combinations(zip(places, speeds, strict=True), 2))
    on_shell: list[_Impact] = []
    on_beads: list[_Impact] = []

    for index, (ax, ay, az) in enumerate((stroke[::_SAMPLES_A_STEP] * step).tolist()):
        now = index * step
        # What one step's pull gives a bead at rest is the shell carrying it, not an impact.
        resting = _RESTING_SPEED + 1.2 * math.hypot(ax, ay, az)
        for place, speed in zip(places, speeds, strict=True):
            speed[:] = vx, vy, vz = speed[0] - ax, speed[1] - ay, speed[2] - az
            x, y, z = place[0] + vx * step, place[1] + vy * step, place[2] + vz * step
            if z < 0:
                z = 0.0
                if kick := _bounce(speed, 0.0, 0.0, -1.0, resting, beads.restitution):
                    on_shell.append((now, kick, 0.0, 0.0, -1.0))
            if (out := math.hypot(x, y, z)) > reach:
                nx, ny, nz = x / out, y / out, z / out
                x, y, z = nx * reach, ny * reach, nz * reach
                if kick := _bounce(speed, nx, ny, nz, resting, beads.restitution):
                    on_shell.append((now, kick, nx, ny, nz))
            place[:] = x, y, z
        for (here, mine), (there, theirs) in pairs:
            if 0 < (apart := math.dist(here, there)) < 2 * beads.radius:
                kick = _collide(here, mine, there, theirs, apart, beads)
                if kick > resting:
                    on_beads.append((now, kick, 0.0, 0.0, 0.0))
    return _gather(on_shell, step, chance), _gather(on_beads, step, chance)


def _scatter(beads: Beads, chance: np.random.Generator) -> list[list[float]]:
    """Beads on the floor in a sunflower's spiral, which keeps them apart."""
    turn = chance.uniform(0, 2 * np.pi)
    spots = [(1.25 * beads.radius * math.sqrt(n + 0.5), turn + 2.4 * n) for n in range(beads.count)]
    return [[out * math.cos(angle), out * math.sin(angle), 0.0] for out, angle in spots]


def _bounce(speed: list[float], nx: float, ny: float, nz: float, resting: float, restitution: float) -> float:
    """Turn a bead back from a wall with this outward normal. Returns the kick, or 0 for no impact."""
    closing = speed[0] * nx + speed[1] * ny + speed[2] * nz
    if closing <= 0:
        return 0.0
    back = closing * restitution if closing > resting else 0.0
    sx, sy, sz = speed[0] - closing * nx, speed[1] - closing * ny, speed[2] - closing * nz
    # Friction can do no more than set a ball rolling, at five sevenths of its sliding speed.
    kept = max(5 / 7, 1 - _FRICTION * (closing + back) / (math.hypot(sx, sy, sz) + 1e-9))
    speed[:] = sx * kept - back * nx, sy * kept - back * ny, sz * kept - back * nz
    return closing + back if back else 0.0


def _collide(
    here: list[float], mine: list[float], there: list[float], theirs: list[float], apart: float, beads: Beads
) -> float:
    """Part two overlapping beads and return the kick that each gives the other."""
    nx, ny, nz = (there[0] - here[0]) / apart, (there[1] - here[1]) / apart, (there[2] - here[2]) / apart
    push = beads.radius - apart / 2
    here[:] = here[0] - push * nx, here[1] - push * ny, here[2] - push * nz
    there[:] = there[0] + push * nx, there[1] + push * ny, there[2] + push * nz
    closing = (mine[0] - theirs[0]) * nx + (mine[1] - theirs[1]) * ny + (mine[2] - theirs[2]) * nz
    if closing <= 0:
        return 0.0
    kick = closing * (1 + beads.restitution) / 2
    mine[:] = mine[0] - kick * nx, mine[1] - kick * ny, mine[2] - kick * nz
    theirs[:] = theirs[0] + kick * nx, theirs[1] + kick * ny, theirs[2] + kick * nz
    return kick


def _gather(impacts: list[_Impact], step: float, chance: np.random.Generator) -> Impacts:
    table = np.array(impacts).reshape(-1, 5)
    # Spread over their step, or the rattle would hum at the step rate.
    return Impacts(table[:, 0] + chance.uniform(0, step, len(table)), table[:, 1], table[:, 2:])
