"""A springboard and twelve igloos, moved by Newton's law. Its constants are estimates."""

import math
from typing import Literal

import numpy as np
from numpy.typing import NDArray

RATE = 1000
LET_GO_SECONDS = 0.6
THALER = 0.6e-3  # kg

# `flick` is so hard that the igloo hops. `finger` never lets go, and `knock` is on the table.
Touch = Literal["press", "flick", "finger", "knock"]

_GRAVITY = 9.80665
_GLASS = 2500.0  # kg/m³
_FINGER_STIFFNESS, _FINGER_DAMPING = 600.0, 2.0  # N/m, N s/m
_CLAMP_GIVE = 0.4e-3  # how far the leaves' ends move, in metres, before the clamps slip


class EmulatedSpringboard:
    """`seed` picks the board and the box. Warmth and slipping clamps make it drift as it is used."""

    def __init__(self, seed: int, bead_millimetres: float = 5.0) -> None:
        self._rng = rng = np.random.default_rng(seed)
        self.bead = _GLASS * math.pi / 6 * (bead_millimetres / 1000) ** 3
        shell = rng.uniform(5e-3, 10e-3)
        self.igloos = {count: shell + rng.normal(0, 30e-6) + count * self.bead for count in range(2, 14)}
        self.stiffness = rng.uniform(60, 90)
        self.damping = rng.uniform(0.008, 0.02)  # N s/m
        self.rubbing = 0.0  # newtons, of a wire that touches
        self.scatter = rng.uniform(1e-4, 3e-4)  # of the frequency, as the igloo and the wires settle
        self.slip_chance = 0.03  # at each press
        self.moving = rng.uniform(14e-3, 22e-3)
        self._stiffening, self._clamps = rng.uniform(0, 120), rng.uniform(0.002, 0.008)
        self._slips = rng.uniform(3e-4, 12e-4)
        self._warmth = 0.0

    def wait(self, seconds: float) -> None:
        """The frequency wanders by 0.1% in two hours, and by 0.3% from day to day."""
        kept = math.exp(-seconds / 130_000)
        self._warmth = kept * self._warmth + math.sqrt(1 - kept**2) * self._rng.normal(0, 30e-4)

    def ring(
        self, count: int, touch: Touch = "press", extra: float = 0.0, seconds: float = 2.6
    ) -> NDArray[np.float64]:
        """What the accelerometer feels: rows of x, y, z in m/s².

        A `count` of 0 is the empty board, and `extra` is in kilograms.
        """
        rng = self._rng
        self.wait(8)
        if rng.random() < self.slip_chance:
            self.stiffness *= 1 + 2 * rng.normal(0, self._slips)
        stiffness = self.stiffness * (1 + 2 * (self._warmth + rng.normal(0, self.scatter)))
        load = self.igloos.get(count, 0.0) + extra
        push = rng.uniform(1.1, 1.8) if touch == "flick" else rng.uniform(0.45, 0.9)
        depth = 0.0 if touch == "knock" else push * _GRAVITY * (self.moving + 9e-3) / stiffness
        let_go = {"finger": seconds, "knock": 0.0}.get(touch, LET_GO_SECONDS)
        felt = self._swing(stiffness, load, depth, let_go, self._table(seconds, touch == "knock"))
        return np.outer(felt + _GRAVITY, (0, 0, 1)) + rng.normal(0, 0.06, (len(felt), 3))

    def _table(self, seconds: float, is_knocked: bool) -> NDArray[np.float64]:
        """The table's own acceleration: a tremor, and now and then a knock."""
        times = np.arange(round(seconds * RATE)) / RATE
        shaking = self._rng.normal(0, 0.03, len(times))
        if is_knocked or self._rng.random() < 0.1:
            since = np.maximum(times - self._rng.uniform(0, seconds), 0)
            shaking += self._rng.uniform(0.5, 2) * np.exp(-25 * since) * np.sin(220 * since)
        return shaking

    def _swing(
        self, stiffness: float, load: float, depth: float, let_go: float, table: NDArray[np.float64]
    ) -> NDArray[np.float64]:
        """The nest's acceleration. Heights are above where it rests with its load."""
        step, felt = 1 / RATE, []
        height = speed = clamps = 0.0
        hop: tuple[float, float] | None = None  # the igloo's height and speed above the nest
        finger_to = -depth * (1 + stiffness / _FINGER_STIFFNESS)
        for sample, shaking in enumerate(table.tolist()):
            force = -stiffness * (height + self._stiffening * height**3 + self._clamps * clamps)
            force -= self.damping * speed + self.rubbing * math.tanh(speed * 500)
            if 0.1 < (time := sample * step) < let_go:
                force += _FINGER_STIFFNESS * (finger_to * min((time - 0.1) / 0.04, 1) - height)
                force -= _FINGER_DAMPING * speed
            acceleration = force / (self.moving + load)
            if hop is None and load and acceleration < -_GRAVITY:
                hop = 0.0, 0.0
            if hop:
                acceleration = (force + load * _GRAVITY) / self.moving
                parting = hop[1] - (_GRAVITY + acceleration) * step
                hop = hop[0] + parting * step, parting
                if hop[0] < 0:  # it lands, and does not bounce
                    acceleration += parting * load / (self.moving + load) / step
                    hop = None
            speed += (acceleration - shaking) * step
            height += speed * step
            clamps += (speed - abs(speed) * clamps / _CLAMP_GIVE) * step
            felt.append(acceleration)
        return np.array(felt)
