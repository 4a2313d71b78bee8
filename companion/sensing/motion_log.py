"""The accelerometer's CSV log: written as the station writes it, and read as any logger writes it.

Reading takes four steps: find the header and its columns, read the rows, work out the sample rate, and
convert the accelerations to m/s².
"""

import contextlib
import csv
import io
import itertools
import math
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from companion.sensing.errors import BeyondLimits, SensingError

G = 9.80665
MIN_RATE, MAX_RATE = 800, 100_000

_Floats = NDArray[np.float64]

_HEADER = "t,ax,ay,az"
# The acceleration unit of this program's header and of Klipper's, in m/s².
_KNOWN_HEADERS = {_HEADER: 1.0, "#time,accel_x,accel_y,accel_z": 0.001}
_MAX_ACCELERATION = 2000
_SERIAL_MONITOR = re.compile(r"^\d\d:\d\d:\d\d\.\d{3} -> ", re.MULTILINE)


def format_log(samples: NDArray[np.floating], rate: float) -> bytes:
    log = io.BytesIO()
    table = np.column_stack([np.arange(len(samples)) / rate, samples])
    np.savetxt(log, table, ("%.6f", "%.4f", "%.4f", "%.4f"), ",", header=_HEADER, comments="")
    return log.getvalue()


def parse_log(data: bytes, max_seconds: float) -> tuple[_Floats, float]:
    """Returns the samples in m/s², and their rate."""
    lines = _lines(data)
    if not (header := _find_header(lines)):
        raise SensingError(
            f"no header that names a time and three accelerations, as {_HEADER} does in a UTF-8 CSV"
        )
    rows = _read_rows(lines, header)
    if not data.rstrip(b"\0").endswith((b"\n", b"\r")) and _ends_in_mid_number(lines, header):
        rows = rows[:-1]
    if len(rows) < 2:
        raise SensingError("the log has no samples under its header")
    time_name, *names = (header.names[column] for column in header.columns)
    rate = _sample_rate(rows[:, 0], time_name, max_seconds)
    samples = _in_si(rows[:, 1:], rate, names, header.known_unit)
    if abs(samples).max() > _MAX_ACCELERATION:
        raise SensingError(
            f"the accelerations reach {abs(samples).max():.3g} m/s², which no hand does; "
            "name their units in the header, as in ax (mm/s²)"
        )
    return samples, rate


def has_header(data: bytes) -> bool:
    """Whether a file that begins with these bytes is a log, and not somebody's notes."""
    return _find_header(_lines(data)) is not None


def _lines(data: bytes) -> list[str]:
    """Drops the zeros that a logger leaves as it loses power, and the Arduino serial monitor's timestamps."""
    text = data.decode("utf-8-sig", errors="replace").replace("\0", "")
    return (_SERIAL_MONITOR.sub("", text) if " -> " in text else text).splitlines()


# The header

_TITLE_LINES = 100
_LONGEST_HEADER = 5000
_DELIMITERS = ";\t,| "
_SPACE_IN_A_NAME = re.compile(r"(?<=^#) +|(?<=\w) +(?=[\[(])")  # as in `# time [s]`
_TIME_UNIT = r"[mun]?s|secs?|seconds|millis\w*|micros\w*"
_TIME = re.compile(rf"time|elapsed|epoch|clock|stamp|tick|zeit|temps|tiempo|^(t|ts|{_TIME_UNIT})\b")
_ACCELERATION = re.compile(r"acc|^(a|ac|g f|gf) ?x\b|\bm ?/? ?s\b|\bm?g$")
_OTHER_SENSOR = re.compile(r"gyr|magn?\b|magnet|\brot|\bang|^grav|\b(rad|deg|dps|u t|ut)\b|°|^([wbm]|gy) ?x$")
_WITHOUT_GRAVITY = re.compile(r"\blin|user|free|without")


class _Header(NamedTuple):
    start: int  # the index of the line after it
    delimiter: str
    names: list[str]  # with any units, as `_words` gives them
    columns: list[int]  # the indexes of t, x, y and z
    known_unit: float | None


def _find_header(lines: list[str]) -> _Header | None:
    """A title may name the columns too, so a header that is as wide as the middle row is preferred."""
    first = None
    for start, delimiter in itertools.product(range(min(_TITLE_LINES, len(lines))), _DELIMITERS):
        two = (_SPACE_IN_A_NAME.sub("", line[:_LONGEST_HEADER]) for line in lines[start : start + 2])
        written, *below = (_cells(line, delimiter) for line in two)
        if not _find_columns([_words(name) for name in written]):
            continue
        is_units = (
            below and 3 < len(below[0]) <= len(written) and all(map(math.isnan, map(_number, below[0])))
        )
        with_units = itertools.zip_longest(written, below[0] if is_units else [], fillvalue="")
        names = [_words(f"{name} {unit}") for name, unit in with_units]
        if columns := _find_columns(names):
            unit = _KNOWN_HEADERS.get(",".join(written[column].strip().lower() for column in columns))
            header = _Header(start + 1, delimiter, names, columns, unit)
            if len(_cells(lines[(start + len(lines)) // 2], delimiter)) == len(names):
                return header
            first = first or header
    return first


def _words(name: str) -> str:
    """Turns `AccelX_mg` into `accel x mg`, and `t [µs]` into `t us`."""
    # Where Windows wrote the file, µ and ² arrive as the replacement character.
    name = re.sub(r"[µμ\ufffd](?=[sT])", "u", name)
    name = re.sub(r"(?<=[a-z]{2})(?=[A-Z])|(?<=\b[aA])(?=X|Y|Z)", " ", name)
    return " ".join(re.findall(r"[^\W\d_²]+|\d+|°", name.lower()))


def _find_columns(names: Sequence[str]) -> list[int] | None:
    """Returns the indexes of t, x, y and z among names that have been through `_words`."""
    times = [column for column, name in enumerate(names) if _TIME.search(name)]
    numbered = _triples(names, "012") + _triples(names, "123")
    triples = _triples(names, "xyz") + [xyz for xyz in numbered if _ACCELERATION.search(names[xyz[0]])]
    axes = [xyz for xyz in triples if not _OTHER_SENSOR.search(names[xyz[0]]) and not set(xyz) & set(times)]
    if not times or not axes:
        return None
    time = min(times, key=lambda column: _time_rank(names[column]))
    return [time, *min(axes, key=lambda xyz: _acceleration_rank(names[xyz[0]]))]


def _triples(names: Sequence[str], axes: str) -> list[list[int]]:
    """Finds columns whose names differ only in the three characters of `axes`."""
    columns = {name: column for column, name in reversed(list(enumerate(names)))}
    spellings = (
        [name[: x.start()] + axis + name[x.end() :] for axis in axes]
        for name in names
        for x in re.finditer(axes[0], name)
    )
    return [[columns[name] for name in three] for three in spellings if columns.keys() >= set(three)]


def _time_rank(name: str) -> tuple[bool, ...]:
    """Ranks the sensor's own clock first. It names its unit, unlike a column with the time of day."""
    return (
        bool(re.search(r"delta|interval|period|step", name)),
        not re.search(rf"\b({_TIME_UNIT})\b", name),
        name == "t",  # the temperature, if there is any other
    )


def _acceleration_rank(name: str) -> tuple[bool, ...]:
    """Ranks accelerations with gravity first. Physics Toolbox calls those gFx, and those without it ax."""
    return (
        not _ACCELERATION.search(name),
        name in ("gx", "g x"),  # a gyroscope's, if there is any other
        bool(_WITHOUT_GRAVITY.search(name)),
        not name.startswith("gf"),
    )


# The rows


def _read_rows(lines: list[str], header: _Header) -> _Floats:
    """NumPy reads plain numbers ten times as fast, so only a log with anything else is read line by line."""
    with contextlib.suppress(ValueError):
        if any(line.strip() for line in lines[header.start :]):
            delimiter = header.delimiter.strip(" ") or None
            rows = np.loadtxt(lines[header.start :], float, None, delimiter, usecols=header.columns, ndmin=2)
            if np.isfinite(rows).all():
                return rows
    return np.array(list(_rows_among_text(lines, header)))


def _rows_among_text(lines: list[str], header: _Header) -> Iterator[list[float]]:
    """Skips lines with none of the accelerations. If samples went missing there, the times show it."""
    last = next(number for number in range(len(lines), 0, -1) if lines[number - 1].strip())
    for number, line in enumerate(lines[header.start :], header.start + 1):
        cells = _cells(line, header.delimiter)
        row = [_number(cells[column]) if column < len(cells) else math.nan for column in header.columns]
        if math.isfinite(sum(row)):
            yield row
        elif not (all(map(math.isnan, row[1:])) or cells[0].startswith("#") or number == last):
            raise SensingError(
                f"line {number} is {line[:60]!r}, and needs a number each for t, ax, ay and az"
            )


def _ends_in_mid_number(lines: list[str], header: _Header) -> bool:
    """A logger that is unplugged may stop within a row's last number, which is then shorter than above."""
    above, last = (_cells(line, header.delimiter) for line in ["", *lines][-2:])
    if not len(last) == max(header.columns) + 1 <= len(above) or math.isnan(_number(last[-1])):
        return False
    return len(last[-1].lstrip("-")) < len(above[len(last) - 1].lstrip("-"))


def _cells(line: str, delimiter: str) -> list[str]:
    """Splits one line at a time, so that a stray quote cannot swallow the lines after it."""
    if '"' in line:
        return next(csv.reader([line[: csv.field_size_limit()]], delimiter=delimiter, skipinitialspace=True))
    return line.split(None if delimiter == " " else delimiter)


def _number(cell: str) -> float:
    """Reads a number or a time of day. A comma is a decimal comma, since no logger groups its thousands."""
    cell = cell.replace(",", ".")
    try:
        return float(cell.replace("\N{MINUS SIGN}", "-").replace("\N{EN DASH}", "-"))
    except ValueError:
        if clock := re.search(r"(\d\d?):(\d\d):(\d\d)(?:[.:](\d+))?", cell):
            return 3600 * int(clock[1]) + 60 * int(clock[2]) + float(f"{clock[3]}.{clock[4] or 0}")
        return math.nan


# The sample rate and the units

# Each unit's spellings, as `_words` gives them, and its size in seconds or m/s².
_TIME_UNITS = {
    r"ns|nano\w*": 1e-9,
    r"us|usecs?|micro\w*": 1e-6,
    r"ms|msecs?|milli\w*": 1e-3,
    r"s|secs?|seconds?": 1.0,
}
_ACCELERATION_UNITS = {
    r"mm (per )?s\w*|mmp?ss?": 1e-3,
    r"cm (per )?s\w*|gal": 1e-2,
    r"ft (per )?s\w*": 0.3048,
    r"in (per )?s(ec)?": 0.0254,
    r"m (per )?s\w*|mp?ss?": 1.0,
    r"mg|milli ?g": G / 1000,
    r"g(?! ?[xyzf]\b)": G,
}
# Clocks wrap round at midnight, and after a microcontroller's 16, 30 or 32 bits.
_CLOCK_PERIODS = (86_400, 2**16, 2**30, 2**32)
_LONGEST_GAP = 0.025
# The geometric mean of a usual log's step and length. Units lie a thousandfold apart, so it can be rough.
_USUAL_SECONDS = 0.09
# What gravity reads as in g, m/s², mg and mm/s², and in a chip's raw counts at its usual ranges.
_GRAVITIES = np.array([1, G, 1000, 1000 * G, 256, 512, 2048, 4096, 8192, 16_384])
_TOLERANCE = 1.15
# With no rest in the log, the swing of the arm moves the mean this far from gravity.
_LEAST_MEAN, _MOST_MEAN = 0.45, 3.0
_HARDEST_SWING = 8  # in g, as a root mean square
_REST_SECONDS = 0.15


def _sample_rate(times: _Floats, name: str, max_seconds: float) -> float:
    for period in _CLOCK_PERIODS:
        if 0.999 * period < times.max() < period:
            times = np.unwrap(times, period=period)
    steps = np.diff(times)
    if steps.min() < 0 or steps.max() == 0:
        raise SensingError(f"t does not rise after {times[steps.argmin()]:.12g}; keep the rows in time order")
    pace = (times[-1] - times[0]) / np.sqrt(len(steps)) / _USUAL_SECONDS
    unit = _stated_unit(name, _TIME_UNITS) or min(
        _TIME_UNITS.values(), key=lambda size: abs(np.log(pace * size))
    )
    span, gap = (times[-1] - times[0]) * unit, steps.max() * unit
    rate = float(len(steps) / span)
    # A fast log that paused once is slow only on average.
    is_slow = round(rate) < MIN_RATE and (gap <= _LONGEST_GAP or (len(steps) - 1) < MIN_RATE * (span - gap))
    if is_slow or round(rate) > MAX_RATE:
        raise BeyondLimits(
            f"{rate:.3g} samples a second is too {'slow' if is_slow else 'fast'}; "
            f"counting needs {MIN_RATE} to {MAX_RATE:,} samples a second (Hz), and best 1,000"
        )
    if gap > _LONGEST_GAP:
        raise SensingError(f"t jumps by {gap:.3g} s after {times[steps.argmax()]:.12g}: samples are missing")
    if span > max_seconds:
        raise BeyondLimits(f"too long; a recording may last {max_seconds} s at most")
    return rate


def _in_si(samples: _Floats, rate: float, names: list[str], known_unit: float | None) -> _Floats:
    """Converts to m/s², by the units that the header states or else by what gravity reads as."""
    if stated := [unit for name in names if (unit := _stated_unit(name, _ACCELERATION_UNITS))]:
        samples = samples * (stated if len(stated) == len(names) else stated[0])
        # Weak gravity alone proves nothing, since a logger may have taken gravity out.
        unit = _unit_by_gravity(samples, rate)
        gravity = G / unit if unit else max(gravity_at_rest(samples, rate) or G, G)
        if not G / 5 < gravity < 5 * G:
            raise SensingError(f"in the header's unit, gravity would be {gravity:.3g} m/s²; correct the unit")
        return samples
    if unit := _unit_by_gravity(samples, rate) or known_unit:
        return samples * unit
    raise SensingError(
        "the accelerations' units are not stated, and gravity does not settle them; "
        "name them in the header, as in ax (m/s²), ax (g) or ax (mm/s²)"
    )


def gravity_at_rest(samples: _Floats, rate: float) -> float | None:
    """Returns what the sensor read while it lay still, if it ever did."""
    length = min(max(round(_REST_SECONDS * rate), 2), len(samples))
    blocks = samples[: len(samples) // length * length].reshape(-1, length, 3)
    means, wobbles = np.linalg.norm(blocks.mean(axis=1), axis=1), np.linalg.norm(blocks.std(axis=1), axis=1)
    resting = wobbles <= np.maximum(means, _swing(samples)) / 20
    return float(np.median(means[resting])) if resting.any() else None


def _unit_by_gravity(samples: _Floats, rate: float) -> float | None:
    if (gravity := gravity_at_rest(samples, rate)) is not None:
        candidates, least, most = _GRAVITIES, 1 / _TOLERANCE, _TOLERANCE
    else:
        gravity = float(np.linalg.norm(samples.mean(axis=0)))
        candidates, least, most = _GRAVITIES[:2], _LEAST_MEAN, _MOST_MEAN
    ratios = gravity / candidates
    fits = (least < ratios) & (ratios < most) & (_swing(samples) < _HARDEST_SWING * candidates)
    return float(G / candidates[fits][abs(np.log(ratios[fits])).argmin()]) if fits.any() else None


def _swing(samples: _Floats) -> float:
    return float(np.linalg.norm(samples.std(axis=0)))


def _stated_unit(name: str, units: dict[str, float]) -> float | None:
    return next((size for spellings, size in units.items() if re.search(rf"\b({spellings})\b", name)), None)
