"""Reading the pages, b-trees and records of a database file and its write-ahead log without SQLite.

SQLite stops at the first bad page, and cannot reach the sound ones below it. Its own recovery is not in
Python's module. The format is at https://www.sqlite.org/fileformat2.html.
"""

import contextlib
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import IO, NamedTuple

_MAGIC = b"SQLite format 3\0"
_LOG_MAGIC = {b"\x37\x7f\x06\x82": "<", b"\x37\x7f\x06\x83": ">"}  # the byte order of its checksums
_SIZES = [2**power for power in range(9, 16)]
_USUAL_SIZE = 4096


class Pages(contextlib.ExitStack):
    """A database's pages, numbered from 1. One that is missing or cannot be read is all zeros."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        self._file, self._log = self._open(path), self._open(Path(f"{path}-wal"))
        size = number(_read(self._file, 0, 18), 16, 2)
        self.size = size if size in _SIZES else _USUAL_SIZE
        self.count = -(-path.stat().st_size // self.size) if self._file else 0
        self._in_log: dict[int, int] = {}
        self._read_log()
        self._header = self[1] if self[1].startswith(_MAGIC) else bytes(100)

    def __getitem__(self, page: int) -> bytes:
        if page in self._in_log:
            return _read(self._log, self._in_log[page], self.size)
        return _read(self._file if 0 < page <= self.count else None, (page - 1) * self.size, self.size)

    @property
    def user_version(self) -> int:
        return number(self._header, 60)

    def free(self) -> set[int]:
        """The pages that are no longer in use, and may hold rows that were deleted."""
        free: set[int] = set()
        trunk = number(self._header, 32)
        while trunk and trunk not in free:
            page = self[trunk]
            if (leaves := number(page, 4)) > self.size // 4 - 2:
                break
            free |= {trunk, *struct.unpack_from(f">{leaves}I", page, 8)}
            trunk = number(page, 0)
        return free

    def _open(self, path: Path) -> IO[bytes] | None:
        return self.enter_context(path.open("rb", buffering=0)) if path.exists() else None

    def _read_log(self) -> None:
        """Notes where each page's newest copy is, up to the last transaction that is whole."""
        header = _read(self._log, 0, 32)
        if not (order := _LOG_MAGIC.get(header[:4])):
            return
        sums, offset, uncommitted = struct.unpack(">II", header[24:]), 32, {}
        while (frame := _read(self._log, offset, 24 + self.size))[8:16] == header[16:24]:
            for first, second in struct.iter_unpack(f"{order}II", frame[:8] + frame[24:]):
                low = (sums[0] + first + sums[1]) & 0xFFFFFFFF
                sums = low, (sums[1] + second + low) & 0xFFFFFFFF
            if sums != struct.unpack(">II", frame[16:24]) or not number(frame, 0):
                return
            uncommitted[number(frame, 0)] = offset + 24
            if count := number(frame, 4):
                self.count = count
                self._in_log |= uncommitted
                uncommitted.clear()
            offset += len(frame)


def number(data: bytes, offset: int, length: int = 4) -> int:
    return int.from_bytes(data[offset : offset + length])


def _read(file: IO[bytes] | None, offset: int, length: int) -> bytes:
    if file:
        with contextlib.suppress(OSError):  # a bad sector
            file.seek(offset)
            return file.read(length).ljust(length, b"\0")
    return bytes(length)


Value = int | float | str | bytes | None

# A page's first byte. A table WITHOUT ROWID is stored as an index is, with rows in its branches too.
_INDEX_BRANCH, _TABLE_BRANCH, _INDEX_LEAF, _TABLE_LEAF = 2, 5, 10, 13
_BRANCHES, _LEAVES = (_INDEX_BRANCH, _TABLE_BRANCH), (_INDEX_LEAF, _TABLE_LEAF)
_INTEGER_BYTES = {1: 1, 2: 2, 3: 3, 4: 4, 5: 6, 6: 8}
_CONSTANTS = {0: None, 8: 0, 9: 1}


class Record(NamedTuple):
    rowid: int | None
    values: list[Value]


class Trees:
    def __init__(self, pages: Pages) -> None:
        self._pages = pages
        self._taken = pages.free()

    def walk(self, root: int) -> tuple[list[int], bool]:
        """The pages of that tree which can be reached, and whether those are all."""
        found, waiting, is_whole = [], [root], True
        while waiting:
            page = waiting.pop()
            kind, cells, last_child = _layout(page, data := self._pages[page])
            if page in self._taken or kind not in _BRANCHES + _LEAVES:
                is_whole = False
                continue
            self._taken.add(page)
            found.append(page)
            if kind in _BRANCHES:
                waiting += [last_child, *(number(data, cell) for cell in reversed(cells))]
        return found, is_whole

    def unreached(self) -> list[int]:
        """The pages that no walk has reached."""
        return [page for page in range(1, self._pages.count + 1) if page not in self._taken]

    def records(self, page: int) -> Iterator[Record | None]:
        """The records on a page, with None for each that is garbled."""
        kind, cells, _ = _layout(page, data := self._pages[page])
        for cell in cells if kind in (_INDEX_BRANCH, *_LEAVES) else ():
            try:
                yield self._record(data, kind, cell)
            except (LookupError, ValueError, struct.error):
                yield None

    def _record(self, data: bytes, kind: int, cell: int) -> Record:
        size, at = _varint(data, cell + 4 if kind == _INDEX_BRANCH else cell)
        rowid, at = _varint(data, at) if kind == _TABLE_LEAF else (None, at)
        room = self._pages.size
        most = room - 35 if kind == _TABLE_LEAF else (room - 12) * 64 // 255 - 23
        if size <= most:
            return Record(rowid, _values(data[at : at + size]))
        least = (room - 12) * 32 // 255 - 23
        here = least + (size - least) % (room - 4)
        end = at + (here if here <= most else least)
        payload, following = bytearray(data[at:end]), number(data, end)
        seen = {0}
        while len(payload) < size:
            if following in seen:
                raise ValueError("The rest of the record is missing.")
            seen.add(following)
            overflow = self._pages[following]
            payload += overflow[4:]
            following = number(overflow, 0)
        return Record(rowid, _values(bytes(payload[:size])))


def _layout(page: int, data: bytes) -> tuple[int, tuple[int, ...], int]:
    """The page's kind or 0, where its cells begin, and a branch's last child."""
    top = 100 if page == 1 else 0
    kind, count = data[top], number(data, top + 3, 2)
    pointers = top + (12 if kind in _BRANCHES else 8)
    if kind not in _BRANCHES + _LEAVES or pointers + 2 * count > len(data):
        return 0, (), 0
    return kind, struct.unpack_from(f">{count}H", data, pointers), number(data, top + 8)


def _values(payload: bytes) -> list[Value]:
    header_end, at = _varint(payload, 0)
    start = header_end
    values: list[Value] = []
    while at < header_end:
        code, at = _varint(payload, at)
        if code >= 12:
            field = payload[start : (start := start + (code - 12) // 2)]
            values.append(field.decode() if code % 2 else field)
        elif code == 7:
            values += struct.unpack(">d", payload[start : (start := start + 8)])
        elif code in _CONSTANTS:
            values.append(_CONSTANTS[code])
        else:
            field = payload[start : (start := start + _INTEGER_BYTES[code])]
            values.append(int.from_bytes(field, signed=True))
    if start != len(payload):
        raise ValueError("The record's fields do not fill it.")
    return values


def _varint(data: bytes, at: int) -> tuple[int, int]:
    """Reads a variable-length integer, and returns it and its end. None here needs a ninth byte."""
    value = 0
    for end in range(at, at + 8):
        value = value << 7 | data[end] & 0x7F
        if data[end] < 0x80:
            return value, end + 1
    raise ValueError("The number is too long.")
