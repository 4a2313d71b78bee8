"""Finds the time and the three accelerations among the names that loggers give their columns."""

import re
from collections.abc import Sequence

_TIME = re.compile(
    r"time|elapsed|epoch|clock|zeit|temps|tiempo|^(t|ts|secs?|seconds|[mun]s|millis\w*|micros\w*)\b"
)
_ACCELERATION = re.compile(r"acc|^(a|ac|g f|gf) ?x\b|\bm ?/? ?s\b|\bm?g$")
_OTHER_SENSOR = re.compile(r"gyr|magn?\b|magnet|\brot|\bang|^grav|\b(rad|deg|dps|u t|ut)\b|°|^[gwbm] ?y? ?x$")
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
    axes = [
        places
        for places in _triples(names)
        if not _OTHER_SENSOR.search(names[places[0]]) and not set(places) & set(times)
    ]
    if not times or not axes:
        return None
    # A clock that names its unit is the sensor's own, and the other is the time of day.
    time = min(
        times, key=lambda place: not re.search(r"\b([mun]?s|sec\w*|millis\w*|micros\w*)\b", names[place])
    )
    return [time, *min(axes, key=lambda places: _rank(names[places[0]]))]


def _triples(names: Sequence[str]) -> list[list[int]]:
    """Columns whose names differ only in an x, a y and a z."""
    places = {name: place for place, name in reversed(list(enumerate(names)))}
    spellings = (
        [name[: x.start()] + axis + name[x.end() :] for axis in "xyz"]
        for name in names
        for x in re.finditer("x", name)
    )
    return [[places[name] for name in three] for three in spellings if places.keys() >= set(three)]


def _rank(name: str) -> tuple[bool, bool, bool]:
    """Lowest for accelerations with gravity. Physics Toolbox calls those gFx, and those without it ax."""
    return not _ACCELERATION.search(name), bool(_WITHOUT_GRAVITY.search(name)), not name.startswith("gf")
