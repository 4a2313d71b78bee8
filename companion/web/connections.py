"""Passes each request from Tornado's event loop to Flask in a thread, and limits what connections may hold.

Tornado's own `WSGIContainer` would keep a whole upload or download in memory, and cannot carry a stream.
"""

import asyncio
import contextlib
import errno
import logging
import ssl
import sys
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from tempfile import SpooledTemporaryFile
from typing import Any, cast

from flask import Flask
from tornado import httputil
from tornado.http1connection import HTTP1Connection, HTTP1ServerConnection
from tornado.httpserver import HTTPServer
from tornado.iostream import IOStream, StreamClosedError
from tornado.wsgi import WSGIContainer

from companion.sensing.photo import MAX_PHOTO_BYTES
from companion.web.errors import BODY_LOST
from companion.web.streams import STREAM, Stream

_log = logging.getLogger(__name__)

_MOST_CONNECTIONS = 500
_IDLE_SECONDS = 120.0
# Python runs one thread at a time, so more threads would only cost memory.
_MOST_QUICK_REQUESTS = 2
_QUICK_SECONDS = 0.02
# This limits all uploads under way together. A body is taken whole before the app can ask for a key.
_MOST_ARRIVING_BYTES = 150_000_000
# The app refuses far less than this. A larger body is refused at once, without being read to its end.
_LARGEST_BODY_BYTES = 2 * MAX_PHOTO_BYTES
_BODY_IN_MEMORY_BYTES = 512_000
_DOWNLOAD_PIECE_BYTES = 256_000


@dataclass(eq=False)
class Connection:
    socket: IOStream
    address: str
    last_activity: float = field(default_factory=time.monotonic)
    arriving_bytes: int = 0
    is_being_answered: bool = False


class Connections:
    """The connections of both ports. Stalled ones are closed to make room, so that they keep nobody out."""

    def __init__(self, app: Flask) -> None:
        self.app = app
        self.open: dict[IOStream, Connection] = {}
        self.threads = ThreadPoolExecutor(_MOST_CONNECTIONS)  # it starts one whenever none is idle
        self._quick_requests = asyncio.Semaphore(_MOST_QUICK_REQUESTS)

    async def run_in_thread(self, call_app: Callable[[], None]) -> None:
        """A crowd of quick requests shares a few threads. A slow one makes way, and so holds up no other."""
        async with self._quick_requests:
            answered = asyncio.wrap_future(self.threads.submit(call_app))
            await asyncio.wait([answered], timeout=_QUICK_SECONDS)
        await answered

    def add(self, connection: Connection) -> None:
        self.open[connection.socket] = connection
        # Streams have a limit of their own, but Windows can watch no more than 512 sockets in all.
        streams = len(self.app.extensions["streams"]) if sys.platform == "win32" else 0
        if len(self.open) + streams > _MOST_CONNECTIONS:
            self.close(first_to_close(self._waiting_for_client()).socket)

    def limit_uploads(self) -> None:
        uploads = [connection for connection in self.open.values() if connection.arriving_bytes]
        while sum(upload.arriving_bytes for upload in uploads) > _MOST_ARRIVING_BYTES:
            uploads.remove(stalled := first_to_close(uploads))
            self.close(stalled.socket)

    def close_idle(self) -> None:
        for connection in self._waiting_for_client():
            if time.monotonic() - connection.last_activity > _IDLE_SECONDS:
                self.close(connection.socket)

    def close(self, socket: IOStream) -> None:
        socket.close()
        self.open.pop(socket, None)

    def _waiting_for_client(self) -> list[Connection]:
        """Lists those that wait for a request, for the rest of one, or for an answer to be read."""
        return [each for each in self.open.values() if not each.is_being_answered or each.socket.writing()]


def first_to_close(connections: list[Connection]) -> Connection:
    """Picks the connection that has been quiet the longest, of the device that has the most."""
    held = Counter(connection.address for connection in connections)
    return min(connections, key=lambda connection: (-held[connection.address], connection.last_activity))


class HttpServer(HTTPServer):
    """Tornado's server for one port."""

    def initialize(self, connections: Connections, tls: ssl.SSLContext | None = None) -> None:  # type: ignore[override]
        super().initialize(self, ssl_options=tls, max_body_size=sys.maxsize)
        self._pool = connections

    def handle_stream(self, stream: IOStream, address: tuple[Any, ...]) -> None:
        super().handle_stream(stream, address)
        self._pool.add(Connection(stream, address[0]))

    def start_request(self, server_conn: object, request_conn: httputil.HTTPConnection) -> "_Request":
        return _Request(self._pool, cast(HTTP1Connection, request_conn))

    def on_close(self, server_conn: object) -> None:
        super().on_close(server_conn)
        self._pool.open.pop(cast(HTTP1ServerConnection, server_conn).stream, None)


class _Request(httputil.HTTPMessageDelegate):
    """One request and its response. Only `_call_app` runs in a thread, and the rest on the loop."""

    def __init__(self, connections: Connections, http: HTTP1Connection) -> None:
        self._connections, self._http, self._loop = connections, http, asyncio.get_running_loop()
        # The connection may have been closed already, to make room.
        self._connection = connections.open.get(http.stream) or Connection(http.stream, "")
        self._body = SpooledTemporaryFile(_BODY_IN_MEMORY_BYTES)  # noqa: SIM115
        self._head: tuple[httputil.ResponseStartLine, httputil.HTTPHeaders] | None = None

    def headers_received(self, start_line: Any, headers: httputil.HTTPHeaders) -> Awaitable[None] | None:
        self._connection.last_activity = time.monotonic()
        # To WSGI, X_Forwarded_For would be the X-Forwarded-For that only a proxy may set.
        kept = httputil.HTTPHeaders({name: headers[name] for name in headers if "_" not in name})
        request = httputil.HTTPServerRequest(connection=self._http, start_line=start_line, headers=kept)
        try:
            self._environ = WSGIContainer(self._connections.app, self._connections.threads).environ(request)
            length = int(self._environ.get("CONTENT_LENGTH", 0))
        except ValueError as error:
            raise httputil.HTTPInputError(error) from error
        self._environ.pop("HTTP_TRANSFER_ENCODING", None)  # the app gets the body in one piece
        return self._refuse_if_too_large(length)

    def data_received(self, chunk: bytes) -> Awaitable[None] | None:
        """If the body cannot be kept, as on a full disk, the rest is dropped and the app is told why."""
        self._connection.last_activity = time.monotonic()
        self._connection.arriving_bytes += len(chunk)
        if BODY_LOST not in self._environ:
            try:
                self._body.write(chunk)
                self._body.flush()
            except OSError as error:
                # `tempfile` says "not found" when no folder has room for its trial.
                number = errno.ENOSPC if isinstance(error, FileNotFoundError) else error.errno
                self._environ[BODY_LOST] = OSError(number, error.strerror)
                self._drop_body()
        self._connections.limit_uploads()
        return self._refuse_if_too_large(self._connection.arriving_bytes)

    def finish(self) -> None:
        """Tornado calls this when the whole request has arrived."""
        self._answer(self._connection.arriving_bytes)

    def on_connection_close(self) -> None:
        if not self._connection.is_being_answered:
            self._drop_body()

    def _refuse_if_too_large(self, length: int) -> Awaitable[None] | None:
        return self._answer(length) if length > _LARGEST_BODY_BYTES else None

    def _answer(self, length: int) -> Awaitable[None]:
        self._connection.is_being_answered, self._connection.arriving_bytes = True, 0
        self._environ |= {"CONTENT_LENGTH": str(length), "wsgi.input": self._body}
        return self._loop.create_task(self._connections.run_in_thread(self._call_app))

    def _call_app(self) -> None:
        try:
            if not self._body.closed:
                self._body.seek(0)
            response = self._connections.app(self._environ, self._start_response)
            if stream := self._environ.get(STREAM):
                self._loop.call_soon_threadsafe(self._begin_stream, stream)
            else:
                with contextlib.closing(cast(Any, response)):
                    self._send_body(response)
        except Exception as error:  # noqa: BLE001
            if not isinstance(error, StreamClosedError):
                _log.exception("Could not finish the answer to %s", self._environ["PATH_INFO"])
            self._loop.call_soon_threadsafe(self._connections.close, self._connection.socket)
        finally:
            self._drop_body()

    def _start_response(self, status: str, headers: list[tuple[str, str]], *_: object) -> Any:
        fields = httputil.HTTPHeaders()
        for name, value in headers:
            fields.add(name, value)
        fields.setdefault("Date", httputil.format_timestamp(time.time()))
        self._head = httputil.parse_response_start_line(f"HTTP/1.1 {status}"), fields

    def _send_body(self, chunks: Iterable[bytes]) -> None:
        """The thread of a long download waits for each piece to be sent."""
        piece = b""
        for chunk in chunks:
            piece += chunk
            if len(piece) >= _DOWNLOAD_PIECE_BYTES:
                asyncio.run_coroutine_threadsafe(self._send_piece(piece), self._loop).result()
                piece = b""
        self._loop.call_soon_threadsafe(self._send_last_piece, piece)

    async def _send_piece(self, piece: bytes) -> None:
        await self._write(piece)

    def _send_last_piece(self, piece: bytes) -> None:
        self._write(piece)
        self._connection.is_being_answered = False
        self._http.finish()

    def _begin_stream(self, stream: Stream) -> None:
        self._write(b"")
        detached = self._http.detach()
        if detached.closed() or detached.writing():  # the client has gone, or does not read even the headers
            detached.close()
            stream.close()
        else:
            detached.io_loop.remove_handler(detached.socket)
            stream.take_over(detached.socket, self._loop, self._environ["SERVER_PROTOCOL"] == "HTTP/1.1")

    def _write(self, piece: bytes) -> Awaitable[None]:
        """The headers go with the first piece."""
        head, self._head = self._head, None
        self._connection.last_activity = time.monotonic()
        self._connection.socket.set_nodelay(True)
        return self._http.write_headers(*head, piece) if head else self._http.write(piece)

    def _drop_body(self) -> None:
        with contextlib.suppress(OSError):
            self._body.close()
