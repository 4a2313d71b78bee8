"""Finds the time and the three accelerations among the names that loggers give their columns."""

import re
from collections.abc import Sequence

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
