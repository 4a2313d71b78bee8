"""Picks the time and the accelerations out of a log's text, past titles, units and a logger's chatter."""

import csv
import itertools
import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from companion.sensing.shake.errors import BeadsError
from companion.sensing.shake.log_columns import find_columns, words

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
        raise BeadsError(_NO_HEADER) from error
    if len(rows) > 1 and not text.endswith(("\n", "\r")):
        above, last = _cells(lines[-2:], delimiter)
        if _is_cut(last, above, columns):
            rows.pop()
    header = ",".join(written[column].strip().lower() for column in columns)
    return Table(header, [names[column] for column in columns], np.array(rows))


def names_columns(text: str) -> bool:
    try:
        return bool(_header(_lines(text)))
    except (BeadsError, csv.Error):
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
        raise BeadsError(_NO_HEADER)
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
            raise BeadsError(f"line {number} is {shown!r}, and needs a number each for t, ax, ay and az")


def _number(cell: str) -> float:
    """A comma within a cell is a decimal comma, since no logger groups its thousands."""
    try:
        return float(cell.replace(",", ".").replace("\N{MINUS SIGN}", "-").replace("\N{EN DASH}", "-"))
    except ValueError:
        if clock := _TIME_OF_DAY.search(cell.replace(",", ".")):
            return 3600 * int(clock[1]) + 60 * int(clock[2]) + float(f"{clock[3]}.{clock[4] or 0}")
        return math.nan
