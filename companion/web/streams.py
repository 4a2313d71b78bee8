"""Server-sent events. A stream holds no thread: whoever changes a view writes it, without ever waiting."""

import contextlib
import socket
import threading
import time
from asyncio import AbstractEventLoop
from collections.abc import Iterator

from flask import Response, abort, current_app, request

from companion.table.channel import Channel, Listener, Message
from companion.table.keys import Visitor
from companion.web.access import visitor
from companion.words.language import spoken, t

MAX_STREAMS = 400
# Anyone on the network may watch, and must not be able to take every place from the players.
MAX_WATCHING = 300
# The key of the WSGI environment under which the server finds a request's stream.
STREAM = "igloo.stream"

# A phone that leaves the Wi-Fi says nothing, and would hold its place for good. Browsers reconnect.
_LIFETIME_SECONDS = 1800.0
_MOST_UNSENT_BYTES = 128_000
_END = b""  # as in HTTP, where an empty chunk is the last


class Stream:
    """Any thread may send on its socket, under its lock. Only the server's loop closes that socket."""

    def __init__(self, streams: set["Stream"], channel: Channel, who: Visitor, is_for_page: bool) -> None:
        """A page gets only the changes after its first view. It cannot see comments, so it gets pings."""
        self._lock = threading.RLock()
        self._socket: socket.socket | None = None
        self._early_events: list[bytes] = []  # from before it has the socket
        self._unsent, self._is_chunked, self._is_for_page = b"", False, is_for_page
        self._ends_at = time.monotonic() + _LIFETIME_SECONDS
        self._streams, self._channel = streams, channel
        self._listener = Listener(who, spoken.get(), self._send_view)
        channel.listen(self._listener)
        streams.add(self)

    def __iter__(self) -> Iterator[bytes]:
        """As a plain response, such as Flask's test client gets, it has the events so far."""
        while self._early_events:
            yield self._early_events.pop(0)

    def take_over(self, connection: socket.socket, loop: AbstractEventLoop, is_chunked: bool) -> None:
        """Takes the connection from the server, once that has sent the headers."""
        with self._lock:
            self._socket, self._loop, self._is_chunked = connection, loop, is_chunked
            loop.add_reader(connection, self.close)  # a reader sends nothing more, until it hangs up
            for event in self:
                self._send(event)

    def send_heartbeat(self) -> None:
        self._send(b"event: ping\ndata: {}\n\n" if self._is_for_page else b":\n\n")
        if time.monotonic() > self._ends_at:
            self._send(_END)

    def close(self) -> None:
        self._channel.listeners.discard(self._listener)
        self._streams.discard(self)
        with self._lock:
            if connection := self._socket:
                self._socket = None
                self._loop.remove_reader(connection)
                self._loop.remove_writer(connection)
                connection.close()

    def _send_view(self, message: Message | None, last: Message | None) -> None:
        if message is None:
            self._send(_END)
        elif last and self._is_for_page:
            self._send(b"event: changes\ndata: %b\n\n" % message.changes_since(last))
        else:
            self._send(b"data: %b\n\n" % message.whole)

    def _send(self, event: bytes) -> None:
        """A reader that is far behind is dropped, and gets the present view when it is back."""
        with self._lock:
            if self._socket is None:
                self._early_events.append(event)
                return
            backlog = len(self._unsent)
            self._unsent += b"%X\r\n%b\r\n" % (len(event), event) if self._is_chunked else event
            self._write()
            if event == _END or (self._unsent and backlog > _MOST_UNSENT_BYTES):
                self._loop.call_soon_threadsafe(self.close)
            elif self._unsent and not backlog:
                self._loop.call_soon_threadsafe(self._write_when_there_is_room)

    def _write(self) -> None:
        """Sends as much as the network takes at once. If the connection is broken, the loop sees that too."""
        with contextlib.suppress(OSError):
            while self._socket and self._unsent:
                self._unsent = self._unsent[self._socket.send(self._unsent) :]

    def _write_when_there_is_room(self) -> None:
        with self._lock:
            self._write()
            if self._socket and self._unsent:
                self._loop.add_writer(self._socket, self._write_when_there_is_room)
            elif self._socket:
                self._loop.remove_writer(self._socket)


def stream(channel: Channel) -> Response:
    streams: set[Stream] = current_app.extensions["streams"]
    limit = MAX_WATCHING if visitor().role == "spectator" else MAX_STREAMS
    if len(streams) >= limit:
        abort(429, t("At most {limit} pages can be live at once.", limit=limit))
    who = Visitor() if "public" in request.args else visitor()
    opened = Stream(streams, channel, who, "page" in request.args)
    if request.method == "GET":
        request.environ[STREAM] = opened
    response = Response(opened, mimetype="text/event-stream")  # closing it closes the stream
    response.headers["X-Accel-Buffering"] = "no"  # or nginx holds the events back
    return response
