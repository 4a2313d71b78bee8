"""Regresses log(count) on a shake's features. The result for one shake is called its reading.

`train` fits one `Regression`. A `Regressor` holds two of them, for a quiet room and a noisy one.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Self

import numpy as np
import pydantic
from numpy.typing import NDArray

from companion.sensing import COUNTS
from companion.sensing.evidence import Evidence
from companion.sensing.shake.features import WIDTHS, Measurement, Parts
from companion.sensing.shake.signals import Signal

Counts = NDArray[np.int64]

_MIDDLE_COUNT = 7
_LANDMARKS = 150
# The kernel's variance, and its width in units of the scatter of takes.
_KERNEL_VARIANCE, _WIDTH = 10.0, 3.0
_WINDOW_RIDGE, _TAKE_RIDGE = 0.25, 0.1
_TAKE_SHARE = 0.35


def _finite_array(value: Any) -> Signal:
    try:
        array = np.array(value, dtype=float)
    except TypeError as error:
        raise ValueError("not an array of numbers") from error
    if not np.isfinite(array).all():
        raise ValueError("not finite")
    return array


Array = Annotated[Signal, pydantic.PlainValidator(_finite_array), pydantic.PlainSerializer(np.ndarray.tolist)]


class Regression(pydantic.BaseModel, frozen=True):
    """A linear model plus a Gaussian kernel on scaled features, averaged over a shake's windows."""

    middle: Array
    scale: Array
    landmarks: Array
    """Scaled calibration windows: the kernel's centres, also used to measure novelty."""
    weights: Array
    offset: pydantic.FiniteFloat
    usual_distance: Annotated[pydantic.FiniteFloat, pydantic.Field(gt=0)]
    centres: Array
    """The reading that each count gave when left out."""
    spreads: Array
    """How far such readings scattered: a row for each level of noise, a column for each count."""

    @pydantic.model_validator(mode="after")
    def _fits_together(self) -> Self:
        landmarks, features = self.landmarks.shape
        shapes = self.middle.shape, self.scale.shape, self.weights.shape, self.centres.shape
        expected = (features,), (features,), (features + landmarks,), (len(COUNTS),)
        if shapes != expected or self.spreads.shape[1:] != (len(COUNTS),):
            raise ValueError("arrays of the wrong size")
        if min(self.scale.min(), self.spreads.min()) <= 0:
            raise ValueError("a scale that is not positive")
        return self

    def read(self, table: Signal) -> tuple[float, float]:
        """Returns a shake's reading and its novelty, which is about 1 for shakes like the calibration's."""
        scaled = (table - self.middle) / self.scale
        distances = _distances(scaled, self.landmarks)
        reading = np.hstack([scaled, _kernel(distances)]).mean(axis=0) @ self.weights + self.offset
        return float(reading), float(distances.min(axis=1).mean() / self.usual_distance)


@dataclass(frozen=True, eq=False)
class Trained:
    """A regression, and its leave-one-out result for each take."""

    regression: Regression
    readings: Signal
    novelty: Signal


def train(tables: Signal, counts: Counts) -> Trained:
    """Fits a regression to `tables`, which is indexed by take, level of noise, window and feature."""
    takes, levels, windows, features = tables.shape
    truth = np.log(counts / _MIDDLE_COUNT)
    # High counts lie closer together on this scale, so they get more weight.
    importance = counts / _MIDDLE_COUNT
    middle, scale = _scaling(tables[:, 0].mean(axis=1), truth, importance)
    scaled = ((tables - middle) / scale).reshape(takes, levels * windows, features)

    # A fixed number of landmarks keeps the fit linear in the number of takes.
    owners = np.argsort(counts, kind="stable")[
        np.linspace(0, takes - 1, min(_LANDMARKS, 2 * takes), dtype=int)
    ]
    landmarks = scaled[owners, np.arange(len(owners)) * 5 % (levels * windows)].round(3)
    values, vectors = np.linalg.eigh(_kernel(_distances(landmarks, landmarks)))
    basis = vectors * np.sqrt(_KERNEL_VARIANCE / (abs(values) + 1e-6))
    distances = _distances(scaled, landmarks)
    # The constant is large so that the ridge leaves the offset alone.
    plane = np.concatenate([np.full((takes, levels * windows, 1), 10.0), scaled], axis=2)

    # Windows show how strokes differ; only whole takes show how one shake differs from another.
    by_window, from_windows = _ridge(
        np.dstack([plane, _kernel(distances) @ basis]), truth, importance, _WINDOW_RIDGE
    )
    whole = plane.reshape(takes, levels, windows, -1).mean(axis=2)
    by_take, from_takes = _ridge(whole, truth, importance, _TAKE_RIDGE)
    blend = (1 - _TAKE_SHARE) * by_window + _TAKE_SHARE * np.pad(by_take, (0, len(landmarks)))
    readings = (1 - _TAKE_SHARE) * from_windows.reshape(takes, levels, windows).mean(axis=2)
    readings += _TAKE_SHARE * from_takes

    distances[owners, :, np.arange(len(owners))] = np.inf
    nearest = distances.min(axis=2).reshape(takes, levels, windows).mean(axis=2)
    usual_distance = float(np.median(nearest)) + 1e-6
    centres, spreads = _centres_and_spreads(readings, counts)
    regression = Regression(
        middle=middle,
        scale=scale,
        landmarks=landmarks,
        weights=np.concatenate([blend[1 : features + 1], basis @ blend[features + 1 :]]),
        offset=10 * blend[0],
        usual_distance=usual_distance,
        centres=centres,
        spreads=spreads,
    )
    return Trained(regression, readings[:, 0], nearest[:, 0] / usual_distance)


def _train_noise_meter(tables: Signal, regression: Regression) -> Signal:
    """Fits weights, the offset last, from a shake's mean features to its level of noise (0 to 2)."""
    takes, levels = tables.shape[:2]
    scaled = ((tables.mean(axis=2) - regression.middle) / regression.scale).reshape(takes * levels, -1)
    centred, truth = scaled - scaled.mean(axis=0), np.tile(np.arange(levels), takes)
    weights = (
        np.linalg.solve(centred.T @ centred + np.eye(scaled.shape[1]), centred.T @ truth) / regression.scale
    )
    return np.append(weights, truth.mean() - tables.mean(axis=(0, 1, 2)) @ weights)


def _scaling(means: Signal, truth: Signal, importance: Signal) -> tuple[Signal, Signal]:
    """Scales each feature by its scatter among takes of one count, so that the telling ones weigh most."""
    trend = np.vander(truth, 3) @ np.polyfit(truth, means, 2, w=np.sqrt(importance))
    scatter = np.sqrt(np.average((means - trend) ** 2, axis=0, weights=importance))
    return means.mean(axis=0), np.maximum(scatter, 1e-3) * np.sqrt(means.shape[1])


def _distances(rows: Signal, landmarks: Signal) -> Signal:
    """Squared distances from every row to every landmark."""
    return np.asarray((rows**2).sum(axis=-1)[..., None] + (landmarks**2).sum(axis=1) - 2 * rows @ landmarks.T)


def _kernel(distances: Signal) -> Signal:
    return np.exp(-distances / (2 * _WIDTH**2))


def _ridge(design: Signal, truth: Signal, importance: Signal, ridge: float) -> tuple[Signal, Signal]:
    """Returns the weights, and each row's prediction with all the rows of its take left out."""
    _, rows, columns = design.shape
    root = np.sqrt(importance)[:, None]
    weighted = design * root[:, :, None]
    flat = weighted.reshape(-1, columns)
    solved = (flat @ np.linalg.inv(flat.T @ flat + ridge * np.eye(columns))).reshape(design.shape)
    weights = solved.sum(axis=1).T @ (truth * root[:, 0])
    # Leaving a block of rows out of a ridge has a closed form, so nothing is refitted.
    leverage = solved @ weighted.transpose(0, 2, 1)
    misses = np.linalg.solve(np.eye(rows) - leverage, (truth[:, None] - design @ weights)[:, :, None])
    return weights, truth[:, None] - misses[:, :, 0]


def _centres_and_spreads(readings: Signal, counts: Counts) -> tuple[Signal, Signal]:
    """Fits the centre and spread of each count's left-out readings, smoothed since takes are few."""
    truth, every = np.log(counts / _MIDDLE_COUNT), np.log(np.array(COUNTS) / _MIDDLE_COUNT)
    curve = np.polyfit(truth, readings.mean(axis=1), 2, w=np.sqrt(counts))
    misses = abs(readings - np.polyval(curve, truth)[:, None])
    # Few beads make few clicks, so they scatter more: by about a square root, unless many takes disagree.
    found = np.polyfit(truth, np.log(misses + 0.3 * misses.mean() + 1e-9).mean(axis=1), 1)[0] * 1.4
    slope = (len(counts) * found - 0.35 * 100) / (len(counts) + 100)
    # The mean miss is a little wider than the scale of a long-tailed spread, which leaves room for drift.
    size = 1.03 * (misses / np.exp(slope * truth)[:, None]).mean(axis=0)
    return np.polyval(curve, every), np.outer(np.maximum(size, 0.01), np.exp(slope * every))


# Between these levels of noise, the noisy regression takes over from the quiet one.
_HANDOVER = (0.25, 0.65)
_QUIET_FLOOR = 0.04
# The rest were chosen by the log loss of left-out days and hands on simulated boxes.
# A calibration is made on one day, so its spread misses how another day's shakes differ. That adds
# about 4% of the count however well the takes agreed, and makes a wide calibration a little less telling.
_ANOTHER_DAY, _CALIBRATED = 0.044, 0.88
_KNOWN_HAND, _OTHER_HAND, _OTHER_STROKE = 0.3, 0.6, 4.5
_NOVEL_SHAKE = 0.35
_SHORTNESS = 0.4


@dataclass(frozen=True, eq=False)
class Reading:
    value: float
    centres: Signal
    spreads: Signal
    novelty: float
    noise: float

    def evidence(self, shortness: float = 1, stroke_distance: float = 0) -> Evidence:
        """`shortness` is the usual duration over this shake's. `Profile.stroke_distance` gives the other."""
        # A shake unlike any in the calibration is most likely by another hand, and its error will repeat.
        novelty = float(np.clip(self.novelty, 0.6, 20))
        usual = np.hypot(_CALIBRATED * self.spreads, _ANOTHER_DAY)
        spreads = usual * novelty**_NOVEL_SHAKE * np.clip(shortness, 0.8, 4) ** _SHORTNESS
        unlike = max(0.0, np.log(novelty))
        hand_spread = float(np.median(usual))
        hand_spread *= math.hypot(_KNOWN_HAND, _OTHER_HAND * unlike, _OTHER_STROKE * stroke_distance)
        return Evidence(self.value, tuple(self.centres.tolist()), tuple(spreads.tolist()), hand_spread)


class Regressor(pydantic.BaseModel, frozen=True):
    """The regressions for one choice of parts. There are two, as one trained on noise is worse in quiet."""

    parts: Parts
    quiet: Regression
    noisy: Regression | None
    noise_meter: Array | None

    @pydantic.model_validator(mode="after")
    def _fits_together(self) -> Self:
        features = sum(WIDTHS[part] for part in self.parts)
        shapes = {each.middle.shape for each in (self.quiet, self.noisy) if each}
        if shapes != {(features,)} or (
            self.noise_meter is not None and self.noise_meter.shape != (features + 1,)
        ):
            raise ValueError("the wrong number of features")
        return self

    @classmethod
    def fit(cls, parts: Parts, measurements: Sequence[Measurement], counts: Counts) -> "Regressor":
        quiet = train(np.array([[shake.table(parts)] for shake in measurements]), counts).regression
        if "mid" not in parts:
            return cls(parts=parts, quiet=quiet, noisy=None, noise_meter=None)
        tables = np.array([shake.noisy_tables(parts) for shake in measurements])
        noisy = train(tables, counts).regression
        return cls(parts=parts, quiet=quiet, noisy=noisy, noise_meter=_train_noise_meter(tables, noisy))

    def read(self, measurement: Measurement) -> Reading:
        table = measurement.table(self.parts)
        value, novelty = self.quiet.read(table)
        # A recording with a quiet moment in it was made in a quiet room, however blurred its clicks are.
        quiet_room = measurement.sound is None or measurement.sound.floor < _QUIET_FLOOR
        if quiet_room or self.noisy is None or self.noise_meter is None:
            return Reading(value, self.quiet.centres, self.quiet.spreads[0], novelty, 0.0)

        noise = float(np.append(table.mean(axis=0), 1) @ self.noise_meter)
        share = float(np.interp(noise, _HANDOVER, (0, 1)))
        noisy_value, noisy_novelty = self.noisy.read(table)
        levels = np.arange(len(self.noisy.spreads))
        noisy_spreads = np.array([np.interp(noise, levels, column) for column in self.noisy.spreads.T])
        return Reading(
            (1 - share) * value + share * noisy_value,
            (1 - share) * self.quiet.centres + share * self.noisy.centres,
            (1 - share) * self.quiet.spreads[0] + share * noisy_spreads,
            (1 - share) * novelty + share * noisy_novelty,
            noise,
        )
