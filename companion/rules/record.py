"""The game record: UTF-8 JSON Lines, a header and then one event a line."""

import json
from collections.abc import Iterable

from companion.rules.game import Standing
from companion.rules.log import Log
from companion.rules.refusals import Malformed, Refusal
from companion.rules.schema import Json, read_object

MAX_RECORD_BYTES = 20_000_000


def replay(record: bytes) -> Standing:
    """Play a record through the rules. Raises a `Refusal` whose `line` counts the header as 1."""
    return read_record(record).state.standing()


def read_record(record: bytes) -> Log:
    log, number = None, 1
    try:
        if len(record) > MAX_RECORD_BYTES:
            raise Malformed("record-too-large", limit=MAX_RECORD_BYTES // 1_000_000)
        # Split as bytes: `str.splitlines` also breaks at separators that a name may hold.
        for number, line in enumerate(record.splitlines(), start=1):  # noqa: B007
            text = _decode(line)
            if not text.strip():
                continue
            if log is None:
                log = Log(read_object(text))
            else:
                log.play(read_object(text))
        if log is None:
            raise Malformed("empty-record")
    except Refusal as refusal:
        refusal.line = number
        raise
    return log


def write_record(log: Log) -> bytes:
    return write_lines([log.raw_header, *log.events])


def write_lines(lines: Iterable[Json]) -> bytes:
    return "".join(json.dumps(line, ensure_ascii=False) + "\n" for line in lines).encode()


def _decode(line: bytes) -> str:
    try:
        return line.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise Malformed("not-utf-8") from None
