"""The accelerometer's CSV log: written as the station writes it, and read as any logger writes it."""

import csv
import io
import itertools
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from companion.sensing.errors import BeyondLimits, SensingError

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
        raise SensingError("the log has no samples under its header")
    rate = _rate(table.rows[:, 0], table.names[0], max_seconds)
    samples = in_si(table.rows[:, 1:], rate, table.names[1:], _KNOWN_HEADERS.get(table.header))
    if abs(samples).max() > _MAX_ACCELERATION:
        raise SensingError(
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
        raise SensingError(f"t does not rise after {times[steps.argmin()]:.12g}; keep the rows in time order")
    unit = seconds_in(name, times)
    span, gap = (times[-1] - times[0]) * unit, steps.max() * unit
    rate = float(len(steps) / span)
    # A fast log that paused once is slow only on average.
    is_slow = round(rate) < MIN_RATE and (gap <= _LONGEST_GAP or (len(steps) - 1) < MIN_RATE * (span - gap))
    if is_slow or round(rate) > MAX_RATE:
        raise BeyondLimits(f"{rate:.3g} samples a second is too {'slow' if is_slow else 'fast'}; {_NEEDED}")
    if gap > _LONGEST_GAP:
        raise SensingError(f"t jumps by {gap:.3g} s after {times[steps.argmax()]:.12g}: samples are missing")
    if span > max_seconds:
        raise BeyondLimits(f"too long; a recording may last {max_seconds} s at most")
    return rate


_TITLE_LINES = 100
_LONGEST_HEADER = 5000
_DELIMITERS = ";\t,| "
_TIME_OF_DAY = re.compile(r"(\d\d?):(\d\d):(\d\d)(?:[.:](\d+))?")
_SERIAL_MONITOR = re.compile(r"^\d\d:\d\d:\d\d\.\d{3} -> ", re.MULTILINE)
_SPACE_IN_A_NAME = re.compile(r"(?<=^#) +|(?<=\w) +(?=[\[(])")  # as in `# time [s]`
_NO_HEADER = "no header that names a time and three accelerations, as t,ax,ay,az does in a UTF-8 CSV"


@dataclass(frozen=True, eq=False)
class Table:
    """Columns for t, x, y and z, and their names with any units, as `words` gives them."""

    header: str
    """The four names as written, in lower case and joined by commas."""
    names: list[str]
    rows: NDArray[np.float64]


class _Header(NamedTuple):
    start: int  # the index of the line after it
    delimiter: str
    written: list[str]
    names: list[str]
    columns: list[int]  # the places of t, x, y and z


def read_table(text: str) -> Table:
    lines = _lines(text)
    try:
        start, delimiter, written, names, columns = _header(lines)
        rows = list(_rows(lines, start, delimiter, columns))
    except csv.Error as error:
        raise SensingError(_NO_HEADER) from error
    if len(rows) > 1 and not text.endswith(("\n", "\r")):
        above, last = _cells(lines[-2:], delimiter)
        if _is_cut(last, above, columns):
            rows.pop()
    header = ",".join(written[column].strip().lower() for column in columns)
    return Table(header, [names[column] for column in columns], np.array(rows))


def names_columns(text: str) -> bool:
    try:
        return bool(_header(_lines(text)))
    except (SensingError, csv.Error):
        return False


def _lines(text: str) -> list[str]:
    return _SERIAL_MONITOR.sub("", text).splitlines()


def _is_cut(last: list[str], above: list[str], columns: list[int]) -> bool:
    """A logger that is unplugged may stop within a row's last number, which leaves it the shorter."""
    if not len(last) == max(columns) + 1 <= len(above) or math.isnan(_number(last[-1])):
        return False
    return len(last[-1].lstrip("-")) < len(above[len(last) - 1].lstrip("-"))


def _cells(lines: Iterable[str], delimiter: str) -> Iterator[list[str]]:
    """Line by line, so that a stray quote cannot swallow the lines after it."""
    for line in lines:
        if '"' in line:
            yield next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
        else:
            yield line.split(None if delimiter == " " else delimiter)


def _header(lines: list[str]) -> _Header:
    """A title may name the columns too, so one that is as wide as the rows comes first."""
    first = None
    for header in _headers(lines):
        row = next(_cells([lines[(header.start + len(lines) - 1) // 2]], header.delimiter))
        if len(row) == len(header.names):
            return header
        first = first or header
    if first is None:
        raise SensingError(_NO_HEADER)
    return first


def _headers(lines: list[str]) -> Iterator[_Header]:
    for start, delimiter in itertools.product(range(min(_TITLE_LINES, len(lines))), _DELIMITERS):
        two = (_SPACE_IN_A_NAME.sub("", line[:_LONGEST_HEADER]) for line in lines[start : start + 2])
        written, *below = _cells(two, delimiter)
        if not find_columns([words(name) for name in written]):
            continue
        is_units = below and len(below[0]) > 3 and all(math.isnan(_number(cell)) for cell in below[0])
        units = below[0] if is_units and len(below[0]) <= len(written) else []
        names = [
            words(f"{name} {unit}") for name, unit in itertools.zip_longest(written, units, fillvalue="")
        ]
        if columns := find_columns(names):
            yield _Header(start + 1, delimiter, written, names, columns)


def _rows(lines: list[str], start: int, delimiter: str, columns: list[int]) -> Iterator[list[float]]:
    """Lines with none of the accelerations are passed over. If samples went missing, the times show it."""
    last = next(number for number in range(len(lines), 0, -1) if lines[number - 1].strip())
    for number, cells in enumerate(_cells(lines[start:], delimiter), start + 1):
        row = [_number(cells[column]) if column < len(cells) else math.nan for column in columns]
        if math.isfinite(sum(row)):
            yield row
        elif not (all(map(math.isnan, row[1:])) or cells[0].startswith("#") or number == last):
            shown = lines[number - 1][:60]
            raise SensingError(f"line {number} is {shown!r}, and needs a number each for t, ax, ay and az")


def _number(cell: str) -> float:
    """A comma within a cell is a decimal comma, since no logger groups its thousands."""
    try:
        return float(cell.replace(",", ".").replace("\N{MINUS SIGN}", "-").replace("\N{EN DASH}", "-"))
    except ValueError:
        if clock := _TIME_OF_DAY.search(cell.replace(",", ".")):
            return 3600 * int(clock[1]) + 60 * int(clock[2]) + float(f"{clock[3]}.{clock[4] or 0}")
        return math.nan


_TIME_UNIT = r"[mun]?s|secs?|seconds|millis\w*|micros\w*"
_TIME = re.compile(rf"time|elapsed|epoch|clock|stamp|tick|zeit|temps|tiempo|^(t|ts|{_TIME_UNIT})\b")
_ACCELERATION = re.compile(r"acc|^(a|ac|g f|gf) ?x\b|\bm ?/? ?s\b|\bm?g$")
_OTHER_SENSOR = re.compile(r"gyr|magn?\b|magnet|\brot|\bang|^grav|\b(rad|deg|dps|u t|ut)\b|°|^([wbm]|gy) ?x$")
_WITHOUT_GRAVITY = re.compile(r"\blin|user|free|without")


def words(name: str) -> str:
    """`AccelX_mg` as `accel x mg`, and `t [µs]` as `t us`."""
    # Where Windows wrote the file, µ and ² arrive as the replacement character.
    name = re.sub(r"[µμ\ufffd](?=[sT])", "u", name)
    name = re.sub(r"(?<=[a-z]{2})(?=[A-Z])|(?<=\b[aA])(?=X|Y|Z)", " ", name)
    return " ".join(re.findall(r"[^\W\d_²]+|\d+|°", name.lower()))


def find_columns(names: Sequence[str]) -> list[int] | None:
    """The places of t, x, y and z among names that have been through `words`."""
    times = [place for place, name in enumerate(names) if _TIME.search(name)]
    numbered = [
        places
        for places in _triples(names, "012") + _triples(names, "123")
        if _ACCELERATION.search(names[places[0]])
    ]
    axes = [
        places
        for places in _triples(names, "xyz") + numbered
        if not _OTHER_SENSOR.search(names[places[0]]) and not set(places) & set(times)
    ]
    if not times or not axes:
        return None
    time = min(times, key=lambda place: _clock_rank(names[place]))
    return [time, *min(axes, key=lambda places: _rank(names[places[0]]))]


def _triples(names: Sequence[str], axes: str) -> list[list[int]]:
    """Columns whose names differ only in the three characters of `axes`."""
    places = {name: place for place, name in reversed(list(enumerate(names)))}
    spellings = (
        [name[: x.start()] + axis + name[x.end() :] for axis in axes]
        for name in names
        for x in re.finditer(axes[0], name)
    )
    return [[places[name] for name in three] for three in spellings if places.keys() >= set(three)]


def _clock_rank(name: str) -> tuple[bool, ...]:
    """Lowest for the sensor's own clock, which names its unit. The other is the time of day."""
    return (
        bool(re.search(r"delta|interval|period|step", name)),
        not re.search(rf"\b({_TIME_UNIT})\b", name),
        name == "t",  # the temperature, if there is any other
    )


def _rank(name: str) -> tuple[bool, ...]:
    """Lowest for accelerations with gravity. Physics Toolbox calls those gFx, and those without it ax."""
    return (
        not _ACCELERATION.search(name),
        name in ("gx", "g x"),  # a gyroscope's, if there is any other
        bool(_WITHOUT_GRAVITY.search(name)),
        not name.startswith("gf"),
    )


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
            raise SensingError(f"in the header's unit, gravity would be {pull:.3g} m/s²; correct the unit")
        return samples
    if unit := _unit_by_gravity(samples, rate) or usual:
        return samples * unit
    raise SensingError(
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
