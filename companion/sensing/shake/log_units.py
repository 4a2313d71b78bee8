"""A log's units: those that it states, or else those that its pace and gravity point to."""

import re

import numpy as np
from numpy.typing import NDArray

from companion.sensing.shake.errors import BeadsError

G = 9.80665

# Each unit's spellings, as `log_columns.words` gives them, and its size in seconds or m/s².
_TIMES = {
    r"ns|nano\w*": 1e-9,
    r"us|usecs?|micro\w*": 1e-6,
    r"ms|msecs?|milli\w*": 1e-3,
    r"s|secs?|seconds?": 1.0,
}
_ACCELERATIONS = {
    r"mm (per )?s\w*|mmp?ss?": 1e-3,
    r"cm (per )?s\w*|gal": 1e-2,
    r"ft (per )?s\w*": 0.3048,
    r"in (per )?s(ec)?": 0.0254,
    r"m (per )?s\w*|mp?ss?": 1.0,
    r"mg|milli ?g": G / 1000,
    r"g(?! ?[xyzf]\b)": G,
}
# What gravity reads as in g, m/s², mg and mm/s², and in a chip's raw counts at its usual ranges.
_GRAVITIES = np.array([1, G, 1000, 1000 * G, 256, 512, 2048, 4096, 8192, 16_384])
_TOLERANCE = 1.15
# With no rest in the log, the swing of the arm pulls the mean this far from gravity.
_LEAST_PULL, _MOST_PULL = 0.45, 3.0
_HARDEST_SWING = 8  # in g, as a root mean square
_REST_SECONDS = 0.15
# The geometric mean of a usual log's step and length. Units lie a thousandfold apart, so it can be rough.
_USUAL_SECONDS = 0.09


def seconds_in(name: str, times: NDArray[np.float64]) -> float:
    """The size of the time column's unit."""
    pace = (times[-1] - times[0]) / np.sqrt(len(times) - 1)
    return _stated(name, _TIMES) or min(
        _TIMES.values(), key=lambda unit: abs(np.log(pace * unit / _USUAL_SECONDS))
    )


def in_si(
    samples: NDArray[np.float64], rate: float, names: list[str], usual: float | None
) -> NDArray[np.float64]:
    """The accelerations in m/s². `usual` is the unit that this logger is known to write, if any."""
    stated = [unit for name in names if (unit := _stated(name, _ACCELERATIONS))]
    if stated:
        samples = samples * (stated if len(stated) == len(names) else stated[0])
        # A weak pull alone proves nothing, since a logger may have taken gravity out.
        unit = _unit_by_gravity(samples, rate)
        pull = G / unit if unit else max(gravity_at_rest(samples, rate) or G, G)
        if not G / 5 < pull < 5 * G:
            raise BeadsError(f"in the header's unit, gravity would be {pull:.3g} m/s²; correct the unit")
        return samples
    if unit := _unit_by_gravity(samples, rate) or usual:
        return samples * unit
    raise BeadsError(
        "the accelerations' units are not stated, and gravity does not settle them; "
        "name them in the header, as in ax (m/s²), ax (g) or ax (mm/s²)"
    )


def gravity_at_rest(samples: NDArray[np.float64], rate: float) -> float | None:
    """What the sensor read while it lay still, if it ever did."""
    length = min(max(round(_REST_SECONDS * rate), 2), len(samples))
    blocks = samples[: len(samples) // length * length].reshape(-1, length, 3)
    pulls, wobbles = np.linalg.norm(blocks.mean(axis=1), axis=1), np.linalg.norm(blocks.std(axis=1), axis=1)
    resting = wobbles <= np.maximum(pulls, _swing(samples)) / 20
    return float(np.median(pulls[resting])) if resting.any() else None


def _unit_by_gravity(samples: NDArray[np.float64], rate: float) -> float | None:
    if (pull := gravity_at_rest(samples, rate)) is not None:
        gravities, least, most = _GRAVITIES, 1 / _TOLERANCE, _TOLERANCE
    else:
        pull = float(np.linalg.norm(samples.mean(axis=0)))
        gravities, least, most = _GRAVITIES[:2], _LEAST_PULL, _MOST_PULL
    ratios = pull / gravities
    fits = (least < ratios) & (ratios < most) & (_swing(samples) < _HARDEST_SWING * gravities)
    return float(G / gravities[fits][abs(np.log(ratios[fits])).argmin()]) if fits.any() else None


def _swing(samples: NDArray[np.float64]) -> float:
    return float(np.linalg.norm(samples.std(axis=0)))


def _stated(name: str, units: dict[str, float]) -> float | None:
    return next((size for spellings, size in units.items() if re.search(rf"\b({spellings})\b", name)), None)
