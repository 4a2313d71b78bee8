"""The pages of a database file and its write-ahead log, read without SQLite.

SQLite stops at the first bad page, and cannot reach the sound ones below it. Its own recovery is not in
Python's module. The format is at https://www.sqlite.org/fileformat2.html.
"""

import contextlib
import struct
from pathlib import Path
from typing import IO

_MAGIC = b"SQLite format 3\0"
_LOG_MAGIC = {b"\x37\x7f\x06\x82": "<", b"\x37\x7f\x06\x83": ">"}  # the byte order of its checksums
_SIZES = [2**power for power in range(9, 16)]
_USUAL_SIZE = 4096


class Pages(contextlib.ExitStack):
    """They are numbered from 1. One that is missing or cannot be read is all zeros."""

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
        """Those that are no longer in use, and may hold rows that were deleted."""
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
