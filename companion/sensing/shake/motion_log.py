"""The accelerometer's CSV: written as the station writes it, and read as any logger does."""

import io

import numpy as np
from numpy.typing import NDArray

from companion.sensing.shake.errors import BeadsError, BeyondLimits
from companion.sensing.shake.log_table import names_columns, read_table
from companion.sensing.shake.log_units import in_si, seconds_in

MIN_RATE = 800
MAX_RATE = 100_000

_COLUMNS = ("t", "ax", "ay", "az")
# The units of this program's header and of Klipper's, in m/s².
_KNOWN_HEADERS = {",".join(_COLUMNS): 1.0, "#time,accel_x,accel_y,accel_z": 0.001}
_NEEDED = f"counting needs {MIN_RATE} to {MAX_RATE:,} samples a second (Hz), and best 1,000"
_LONGEST_GAP = 0.025
# Where clocks start again: at midnight, and in a microcontroller's 16, 30 or 32 bits.
_CLOCK_PERIODS = (86_400, 2**16, 2**30, 2**32)
_MAX_ACCELERATION = 2000


def format_log(samples: NDArray[np.floating], rate: float) -> bytes:
    log = io.BytesIO()
    table = np.column_stack([np.arange(len(samples)) / rate, samples])
    np.savetxt(log, table, ("%.6f", "%.4f", "%.4f", "%.4f"), ",", header=",".join(_COLUMNS), comments="")
    return log.getvalue()


def parse_log(data: bytes, max_seconds: float) -> tuple[NDArray[np.float64], float]:
    """The samples in m/s², and their rate."""
    table = read_table(_text(data))
    if len(table.rows) < 2:
        raise BeadsError("the log has no samples under its header")
    rate = _rate(table.rows[:, 0], table.names[0], max_seconds)
    samples = in_si(table.rows[:, 1:], rate, table.names[1:], _KNOWN_HEADERS.get(table.header))
    if abs(samples).max() > _MAX_ACCELERATION:
        raise BeadsError(
            f"the accelerations reach {abs(samples).max():.3g} m/s², which no hand does; "
            "name their units in the header, as in ax (mm/s²)"
        )
    return samples, rate


def has_header(data: bytes) -> bool:
    """Whether a file that begins so is a log, and not somebody's notes."""
    return names_columns(_text(data))


def _text(data: bytes) -> str:
    """A logger that loses power leaves the rest of its block as zeros."""
    return data.decode("utf-8-sig", errors="replace").replace("\0", "")


def _rate(times: NDArray[np.float64], name: str, max_seconds: float) -> float:
    for period in _CLOCK_PERIODS:
        if 0.999 * period < times.max() < period:
            times = np.unwrap(times, period=period)
    steps = np.diff(times)
    if steps.min() < 0 or steps.max() == 0:
        raise BeadsError(f"t does not rise after {times[steps.argmin()]:.12g}; keep the rows in time order")
    unit = seconds_in(name, times)
    span, gap = (times[-1] - times[0]) * unit, steps.max() * unit
    rate = float(len(steps) / span)
    # A fast log that paused once is slow only on average.
    is_slow = round(rate) < MIN_RATE and (gap <= _LONGEST_GAP or (len(steps) - 1) < MIN_RATE * (span - gap))
    if is_slow or round(rate) > MAX_RATE:
        raise BeyondLimits(f"{rate:.3g} samples a second is too {'slow' if is_slow else 'fast'}; {_NEEDED}")
    if gap > _LONGEST_GAP:
        raise BeadsError(f"t jumps by {gap:.3g} s after {times[steps.argmax()]:.12g}: samples are missing")
    if span > max_seconds:
        raise BeyondLimits(f"too long; a recording may last {max_seconds} s at most")
    return rate
