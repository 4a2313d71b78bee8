"""A phone's Wi-Fi: a relay on loopback that delays every packet, and can be cut."""

import asyncio
import contextlib
import threading
from typing import Literal

State = Literal["up", "refusing", "silent"]

_loop = asyncio.new_event_loop()
threading.Thread(target=_loop.run_forever, daemon=True).start()


class PoorLink:
    def __init__(self, server_port: int, lag_seconds: float) -> None:
        self.state: State = "up"
        self._server_port, self.lag = server_port, lag_seconds
        self._open: set[asyncio.StreamWriter] = set()
        listening = asyncio.start_server(self._relay, "127.0.0.1", 0)
        self._listener = asyncio.run_coroutine_threadsafe(listening, _loop).result()
        self.port: int = self._listener.sockets[0].getsockname()[1]

    def turn(self, state: State) -> None:
        """A silent link swallows what is sent, so its connections are of no use afterwards either."""
        was, self.state = self.state, state
        if state == "refusing" or was == "silent":
            _loop.call_soon_threadsafe(self._hang_up)

    def close(self) -> None:
        self.turn("refusing")
        _loop.call_soon_threadsafe(self._listener.close)

    def _hang_up(self) -> None:
        for writer in self._open:
            writer.transport.abort()

    async def _relay(self, from_phone: asyncio.StreamReader, to_phone: asyncio.StreamWriter) -> None:
        if self.state == "refusing":
            to_phone.transport.abort()
            return
        from_server, to_server = await asyncio.open_connection("127.0.0.1", self._server_port)
        self._open |= {to_phone, to_server}
        await asyncio.gather(self._pass_on(from_phone, to_server), self._pass_on(from_server, to_phone))
        self._open -= {to_phone, to_server}

    async def _pass_on(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with contextlib.suppress(ConnectionError):
            while packet := await reader.read(1 << 16):
                _loop.call_later(self.lag, self._deliver, packet, writer)
        _loop.call_later(self.lag, writer.close)

    def _deliver(self, packet: bytes, writer: asyncio.StreamWriter) -> None:
        if self.state == "up" and not writer.is_closing():
            writer.write(packet)
