"""The game record: UTF-8 JSON Lines, a header and then one event a line."""

import json
from collections.abc import Iterable, Iterator

from companion.rules.game import Standing
from companion.rules.header import FORMAT
from companion.rules.log import Log
from companion.rules.refusals import Malformed, Refusal
from companion.rules.schema import Json, read_object

MAX_RECORD_BYTES = 20_000_000
MAX_FILE_BYTES = 500_000_000  # of several records

_to_json = json.JSONEncoder(ensure_ascii=False).encode  # `json.dumps` would build one for each line


def replay(record: bytes) -> Standing:
    """Play a record through the rules. Raises a `Refusal` whose `line` counts the header as 1."""
    return read_record(record).state.standing()


def read_record(record: bytes) -> Log:
    (log,) = _read(record, may_be_several=False)
    return log


def read_records(file: bytes) -> Iterator[Log]:
    """Each game of a file in which records follow one another. A refusal's `line` is the file's."""
    return _read(file, may_be_several=True)


def _read(file: bytes, may_be_several: bool) -> Iterator[Log]:
    _check_size(len(file), MAX_FILE_BYTES if may_be_several else MAX_RECORD_BYTES)
    lines, log, number, size = _lines(file), None, 1, 0
    try:
        for number, line in enumerate(lines, start=1):  # noqa: B007
            _check_size(size := size + len(line), MAX_RECORD_BYTES)
            # Joining files leaves each one's byte order mark in place.
            if not (text := line.decode().removeprefix("\ufeff")).strip():
                continue
            entry = read_object(text)
            if log is None:
                log = Log(entry)
            elif may_be_several and entry.get("format") == FORMAT:
                yield log
                log, size = Log(entry), len(line)
            else:
                log.play(entry)
        if log is None:
            raise Malformed("empty-record")
    except Refusal as refusal:
        refusal.line = number
        raise
    yield log


def write_lines(lines: Iterable[Json]) -> bytes:
    return "".join(_to_json(line) + "\n" for line in lines).encode()


def _check_size(size: int, limit: int) -> None:
    if size > limit:
        refusal = Malformed("record-too-large", limit=limit // 1_000_000)
        refusal.line = 1
        raise refusal


def _lines(file: bytes) -> list[bytes]:
    """The file's lines in UTF-8. They are split as bytes, since a name may hold a Unicode line separator."""
    try:
        return file.decode(json.detect_encoding(file)).encode().splitlines()
    except UnicodeDecodeError as error:
        refusal = Malformed("not-utf-8")
        refusal.line = 1 + error.object.count(b"\n", 0, error.start)
        raise refusal from None
