"""Counting from one choice of sensors and bands, in a quiet room or a noisy one."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
import pydantic

from companion.sensing.shake.evidence import Evidence
from companion.sensing.shake.features import WIDTHS, Measurement
from companion.sensing.shake.reader import Array, Counts, Reader, train, train_noise_meter
from companion.sensing.shake.sound import Rattle
from companion.sensing.shake.windows import Signal

Parts = tuple[Literal["mid", "treble", "motion"], ...]

# Best first. A recording is counted from the first view whose parts it has.
VIEWS: tuple[Parts, ...] = (
    ("mid", "treble", "motion"),
    ("mid", "motion"),
    ("mid", "treble"),
    ("mid",),
    ("motion",),
)

# Between these levels of noise, the noisy reader takes over from the quiet one.
_HANDOVER = (0.25, 0.65)
_QUIET_FLOOR = 0.04
# The rest were chosen by the log loss of left-out sittings and hands on simulated boxes.
# A calibration's takes share a sitting, so their spread misses how another day's shakes differ. That adds
# about 4% of the count however well the takes agreed, and makes a wide calibration a little less telling.
_ANOTHER_DAY, _CALIBRATED = 0.044, 0.88
_KNOWN_HAND, _STRANGE_HAND, _NEW_STROKE = 0.3, 0.6, 4.5
_STRANGE_SHAKE = 0.35
_SHORTNESS = 0.4


@dataclass(frozen=True, eq=False)
class Reading:
    value: float
    centres: Signal
    spreads: Signal
    strangeness: float
    noise: float

    def evidence(self, shortness: float = 1, new_stroke: float = 0) -> Evidence:
        """The reading as evidence. `shortness` is usual duration over actual; see `Habits.new_stroke`."""
        # A shake unlike any in the calibration is most likely by another hand, and its error will repeat.
        strangeness = float(np.clip(self.strangeness, 0.6, 20))
        usual = np.hypot(_CALIBRATED * self.spreads, _ANOTHER_DAY)
        spreads = usual * strangeness**_STRANGE_SHAKE * np.clip(shortness, 0.8, 4) ** _SHORTNESS
        unlike = max(0.0, np.log(strangeness))
        hand_spread = float(np.median(usual))
        hand_spread *= math.hypot(_KNOWN_HAND, _STRANGE_HAND * unlike, _NEW_STROKE * new_stroke)
        return Evidence(self.value, tuple(self.centres.tolist()), tuple(spreads.tolist()), hand_spread)


class View(pydantic.BaseModel, frozen=True):
    """The readers for one set of parts. There are two, since one trained on noise is worse in quiet."""

    parts: Parts
    quiet: Reader
    noisy: Reader | None
    noise_meter: Array | None

    @pydantic.model_validator(mode="after")
    def _fits_together(self) -> Self:
        features = sum(WIDTHS[part] for part in self.parts)
        if any(reader and len(reader.middle) != features for reader in (self.quiet, self.noisy)):
            raise ValueError("the wrong number of features")
        if self.noise_meter is not None and self.noise_meter.shape != (features + 1,):
            raise ValueError("the wrong number of features")
        return self

    @classmethod
    def fit(cls, parts: Parts, measurements: Sequence[Measurement], counts: Counts) -> "View":
        quiet = train(np.array([[shake.table(parts)] for shake in measurements]), counts).reader
        if "mid" not in parts:
            return cls(parts=parts, quiet=quiet, noisy=None, noise_meter=None)
        tables = np.array([shake.noisy_tables(parts) for shake in measurements])
        noisy = train(tables, counts).reader
        return cls(parts=parts, quiet=quiet, noisy=noisy, noise_meter=train_noise_meter(tables, noisy))

    def read(self, measurement: Measurement) -> Reading:
        table = measurement.table(self.parts)
        value, strangeness = self.quiet.read(table)
        rattle = measurement.rattle
        # A recording with a quiet moment in it was made in a quiet room, however blurred its clicks are.
        quiet_room = not isinstance(rattle, Rattle) or rattle.floor < _QUIET_FLOOR
        if quiet_room or self.noisy is None or self.noise_meter is None:
            return Reading(value, self.quiet.centres, self.quiet.spreads[0], strangeness, 0.0)

        noise = float(np.append(table.mean(axis=0), 1) @ self.noise_meter)
        share = float(np.interp(noise, _HANDOVER, (0, 1)))
        noisy_value, noisy_strangeness = self.noisy.read(table)
        levels = np.arange(len(self.noisy.spreads))
        noisy_spreads = np.array([np.interp(noise, levels, column) for column in self.noisy.spreads.T])
        return Reading(
            (1 - share) * value + share * noisy_value,
            (1 - share) * self.quiet.centres + share * self.noisy.centres,
            (1 - share) * self.quiet.spreads[0] + share * noisy_spreads,
            (1 - share) * strangeness + share * noisy_strangeness,
            noise,
        )
