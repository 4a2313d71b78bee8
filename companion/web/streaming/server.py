"""Waitress, set up to hand each stream its socket."""

import errno
import http.client
import logging
import socket
import threading
import time
from types import TracebackType
from typing import Any, Self, cast
from urllib.parse import urlsplit

from waitress import wasyncore
from waitress.channel import HTTPChannel
from waitress.server import create_server
from waitress.task import WSGITask

from companion.application import Venue
from companion.stickers import MAX_PHOTO_BYTES
from companion.web.addresses import lan_host
from companion.web.app import create_app
from companion.web.streaming.stream import HAND_OVER, Stream

_HEALTHY_SECONDS = 10.0
_THREADS = 16
_TICK_SECONDS = 0.25


class CannotListen(Exception):
    """The text is one line that names the cause."""


class _Task(WSGITask):
    """Waking a thread for each phone took three times as long as writing to them all from one."""

    def service(self) -> None:
        self._streams: list[Stream] = []
        self.get_environment()[HAND_OVER] = self._streams
        try:
            super().service()
        finally:
            for stream in self._streams:
                stream.close()

    def finish(self) -> None:
        connection: Any = self.channel
        with connection.outbuf_lock:
            if self._streams and connection.connected and not connection.total_outbufs_len:
                self._streams[0].take_over(connection.socket.dup(), self.chunked_response)
                self._streams.clear()
                return  # waitress closes its own copy of the socket, as after any body of unknown length
        super().finish()


class _Connection(HTTPChannel):
    task_class = _Task


class Server:
    """Listens from the moment it is made, and answers while it is entered."""

    def __init__(self, venue: Venue, host: str, port: int) -> None:
        self._venue = venue
        self._host = host
        self._socket = _listen(host, port)
        self.port: int = self._socket.getsockname()[1]
        self.app = create_app(venue, self.address)

    def address(self) -> str:
        return f"http://{lan_host(self._host)}:{self.port}"

    def local_address(self) -> str:
        return f"http://127.0.0.1:{self.port}" if self._host in ("0.0.0.0", "") else self.address()

    def is_healthy(self) -> bool:
        """Whether a request gets through the socket, a thread and the venue's lock."""
        connection = http.client.HTTPConnection(
            urlsplit(self.local_address()).netloc, timeout=_HEALTHY_SECONDS
        )
        try:
            connection.request("HEAD", "/join")
            return connection.getresponse().status == 200
        except (OSError, http.client.HTTPException):
            return False
        finally:
            connection.close()

    def __enter__(self) -> Self:
        # It warns of a queue whenever a request arrives before an idle thread has woken.
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        self._connections: dict[int, Any] = {}
        self._waitress: Any = create_server(
            self.app,
            map=self._connections,
            sockets=[self._socket],
            threads=_THREADS,
            connection_limit=500,
            max_request_body_size=2 * MAX_PHOTO_BYTES,  # the app refuses less than this, in its own words
            ident="igloo",
        )
        cast(Any, self._waitress).channel_class = _Connection
        self._stopping = False
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self._thread.start()
        return self

    def _serve(self) -> None:
        """Waitress's own `run`, which has no way to be stopped from another thread."""
        next_tick = 0.0
        while not self._stopping:
            wasyncore.loop(timeout=_TICK_SECONDS, use_poll=True, map=self._connections, count=1)
            if (now := time.monotonic()) >= next_tick:
                next_tick = now + _TICK_SECONDS
                for stream in self.app.extensions["streams"].copy():
                    stream.keep_alive(now)

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self._venue.close_streams()
        self._waitress.task_dispatcher.shutdown(timeout=3)
        self._stopping = True
        self._waitress.pull_trigger()
        self._thread.join()
        wasyncore.close_all(self._connections)


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, TypeError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            raise CannotListen(f"Port {port} is already in use. Choose another with --port.") from error
        cause = str(getattr(error, "strerror", error)).split(" (while")[0]
        raise CannotListen(f"Cannot listen on {host} port {port}: {cause}.") from error
