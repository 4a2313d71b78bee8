"""The accelerometer's CSV, as the station writes it and as a spreadsheet saves it again."""

import csv
import io
import math
import operator

import numpy as np
from numpy.typing import NDArray

from companion.beads.errors import BeadsError, BeyondLimits

MIN_RATE = 800
MAX_RATE = 100_000

_COLUMNS = ("t", "ax", "ay", "az")
_NEEDED = "a UTF-8 CSV with the header t,ax,ay,az (seconds, m/s²) at 1,000 samples a second (Hz)"
_TITLE_LINES = 20
_LONGEST_GAP = 0.025
_MAX_ACCELERATION = 2000


def format_log(samples: NDArray[np.floating], rate: float) -> bytes:
    log = io.BytesIO()
    table = np.column_stack([np.arange(len(samples)) / rate, samples])
    np.savetxt(log, table, ("%.6f", "%.4f", "%.4f", "%.4f"), ",", header=",".join(_COLUMNS), comments="")
    return log.getvalue()


def parse_log(data: bytes, max_seconds: float) -> tuple[NDArray[np.float64], float]:
    """The samples and their rate."""
    try:
        table = _table(data.decode("utf-8-sig", errors="replace").splitlines())
    except csv.Error as error:
        raise BeadsError(f"not an accelerometer log; counting needs {_NEEDED}") from error
    if len(table) < 2:
        raise BeadsError("the log has no samples under its header")
    times, samples = table[:, 0], table[:, 1:]
    steps = np.diff(times)
    span = times[-1] - times[0]
    if steps.min() < 0 or span == 0:
        raise BeadsError(f"t does not rise after {times[steps.argmin()]:g}; keep the rows in time order")
    rate = float(len(steps) / span)
    if steps.max() > max(_LONGEST_GAP, 5 / rate):
        raise BeadsError(
            f"t jumps by {steps.max():.3g} s after {times[steps.argmax()]:g}: samples are missing"
        )
    if rate < MIN_RATE:
        raise BeyondLimits(f"{rate:.3g} samples a second is too slow; counting needs {_NEEDED}")
    if rate > MAX_RATE:
        raise BeyondLimits(f"{rate:.3g} samples a second is too fast; counting needs {_NEEDED}")
    if span > max_seconds:
        raise BeyondLimits(f"too long; a recording may last {max_seconds} s at most")
    # Gravity alone is 9.8 m/s², so a log that hovers about 1 is in g.
    if abs(samples).max() > _MAX_ACCELERATION or 0.7 < np.linalg.norm(samples.mean(axis=0)) < 1.4:
        raise BeadsError("the accelerations are not in m/s², in which gravity is 9.8")
    return samples, rate


def _table(lines: list[str]) -> NDArray[np.float64]:
    start, delimiter, columns = _header(lines)
    pick = operator.itemgetter(*columns)
    rows = []
    for number, cells in enumerate(csv.reader(lines[start:], delimiter=delimiter), start + 1):
        try:
            # No value here reaches a thousand, so a comma within a cell can only be a decimal comma.
            row = [float(cell.replace(",", ".")) for cell in pick(cells)]
        except (ValueError, IndexError):
            if not "".join(cells).strip():
                continue
            row = [math.nan]
        if not math.isfinite(sum(row)):
            shown = delimiter.join(cells)[:60]
            raise BeadsError(f"line {number} is {shown!r}, and needs a number each for t, ax, ay and az")
        rows.append(row)
    return np.array(rows)


def _header(lines: list[str]) -> tuple[int, str, list[int]]:
    """The index of the first line of samples, the delimiter, and where each of the four columns is."""
    for number, line in enumerate(lines[:_TITLE_LINES], 1):
        for delimiter in ",;\t":
            names = [name.strip().lower() for name in next(csv.reader([line], delimiter=delimiter))]
            if set(_COLUMNS) <= set(names):
                return number, delimiter, [names.index(column) for column in _COLUMNS]
    raise BeadsError(f"no header t,ax,ay,az; counting needs {_NEEDED}")
