"""An SPI bus with a PN532 on it, at the level of its frames."""

import threading
from collections import deque

_WRITE, _STATUS, _READ = 1, 2, 3
_FIRMWARE_VERSION, _SAM_CONFIGURATION, _LIST_PASSIVE_TARGET = 0x02, 0x14, 0x4A
_ACK = b"\x00\x00\xff\x00\xff\x00"
# The chip sends and expects the lowest bit first.
_REVERSED = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))


class EmulatedPn532:
    def __init__(self) -> None:
        self.plugged_in = True
        self.tag: bytes | None = None  # the UID of whatever lies on the pad
        self.tag_was_read = threading.Event()
        self._bus_lock = threading.Lock()
        self._replies: deque[bytes] = deque()
        self._searching = False

    def try_lock(self) -> bool:
        return self._bus_lock.acquire(blocking=False)

    def unlock(self) -> None:
        self._bus_lock.release()

    def configure(self, **_: int) -> None:
        """Any speed and mode will do."""

    def write(self, buffer: bytes) -> None:
        data = bytes(buffer).translate(_REVERSED)
        if not self.plugged_in or data[0] != _WRITE:
            return
        length, length_check, *rest = data[4:]
        if data[1:4] != b"\x00\x00\xff" or (length + length_check) & 0xFF or sum(rest) & 0xFF:
            return
        command = rest[1]
        self._replies = deque([_ACK])  # a new command cancels the last
        self._searching = command == _LIST_PASSIVE_TARGET
        if command == _FIRMWARE_VERSION:
            self._reply(command, b"\x32\x01\x06\x07")
        elif command == _SAM_CONFIGURATION:
            self._reply(command, b"")

    def write_readinto(self, out_buffer: bytes, in_buffer: bytearray) -> None:
        operation = _REVERSED[out_buffer[0]]
        answer = b""
        if self.plugged_in and operation == _STATUS:
            self._search()
            answer = b"\x01" if self._replies else b"\x00"
        elif self.plugged_in and operation == _READ and self._replies:
            answer = self._replies.popleft()
        size = len(in_buffer)
        in_buffer[:] = (b"\x00" + answer).ljust(size, b"\x00")[:size].translate(_REVERSED)

    def _search(self) -> None:
        tag = self.tag
        if self._searching and tag is not None and not self._replies:
            self._searching = False
            self._reply(_LIST_PASSIVE_TARGET, b"\x01\x01\x00\x44\x00" + bytes([len(tag)]) + tag)
            self.tag_was_read.set()

    def _reply(self, command: int, payload: bytes) -> None:
        body = bytes([0xD5, command + 1]) + payload
        lengths = bytes([len(body), -len(body) & 0xFF])
        self._replies.append(b"\x00\x00\xff" + lengths + body + bytes([-sum(body) & 0xFF, 0]))
