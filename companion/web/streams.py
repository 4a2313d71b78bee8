"""Server-sent events. A stream holds no thread: its events are queued, and the server's loop writes them."""

import time
from collections import deque
from collections.abc import Callable, Iterator

from flask import Response, abort, current_app, request
from tornado.iostream import IOStream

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


class Streams:
    """The open streams. The server sets `call_soon`, which runs a function on its loop from any thread."""

    def __init__(self) -> None:
        self.open: set[Stream] = set()
        self.call_soon: Callable[[Callable[[], None]], object] = lambda _: None
        self._is_flush_due = False

    def flush_soon(self) -> None:
        """Wakes the loop once for all the phones that an event is queued for."""
        if not self._is_flush_due:
            self._is_flush_due = True
            self.call_soon(self._flush)

    def send_heartbeats(self) -> None:
        for stream in list(self.open):
            stream.queue_heartbeat()
        self._flush()

    def _flush(self) -> None:
        self._is_flush_due = False
        for stream in list(self.open):
            stream.flush()


class Stream:
    def __init__(self, streams: Streams, channel: Channel, who: Visitor, is_for_page: bool) -> None:
        """A page gets only the changes after its first view. It cannot see comments, so it gets pings."""
        self._socket: IOStream | None = None
        self._is_chunked, self._unsent_bytes = False, 0
        self._events: deque[bytes] = deque()
        self._ends_at = time.monotonic() + _LIFETIME_SECONDS
        self._is_for_page = is_for_page
        self._streams, self._channel = streams, channel
        self._listener = Listener(who, spoken.get(), self._queue)
        channel.listen(self._listener)
        streams.open.add(self)

    def __iter__(self) -> Iterator[bytes]:
        """As a plain response, such as Flask's test client gets, it has the events so far."""
        while self._events:
            yield self._events.popleft()

    def take_over(self, socket: IOStream, is_chunked: bool) -> None:
        """Takes the connection from the server, once that has sent the headers."""
        self._socket, self._is_chunked = socket, is_chunked
        socket.set_close_callback(self.close)
        self.flush()

    def queue_heartbeat(self) -> None:
        self._events.append(b"event: ping\ndata: {}\n\n" if self._is_for_page else b":\n\n")
        if time.monotonic() > self._ends_at:
            self._events.append(_END)

    def flush(self) -> None:
        """It never waits. A reader that is far behind is dropped, and gets the present when it is back."""
        while self._socket and self._events:
            event = self._events.popleft()
            if not self._socket.closed():
                self._socket.write(b"%X\r\n%b\r\n" % (len(event), event) if self._is_chunked else event)
            self._unsent_bytes = self._unsent_bytes + len(event) if self._socket.writing() else 0
            if event == _END or self._socket.closed() or self._unsent_bytes > _MOST_UNSENT_BYTES:
                self.close()

    def close(self) -> None:
        self._channel.listeners.discard(self._listener)
        self._streams.open.discard(self)
        if self._socket:
            self._socket.close()

    def _queue(self, message: Message | None, last: Message | None) -> None:
        if message is None:
            self._events.append(_END)
        elif last and self._is_for_page:
            self._events.append(b"event: changes\ndata: %b\n\n" % message.changes_since(last))
        else:
            self._events.append(b"data: %b\n\n" % message.whole)
        self._streams.flush_soon()


def stream(channel: Channel) -> Response:
    streams: Streams = current_app.extensions["streams"]
    limit = MAX_WATCHING if visitor().role == "spectator" else MAX_STREAMS
    if len(streams.open) >= limit:
        abort(429, t("At most {limit} pages can be live at once.", limit=limit))
    who = Visitor() if "public" in request.args else visitor()
    opened = Stream(streams, channel, who, "page" in request.args)
    if request.method == "GET":
        request.environ[STREAM] = opened
    response = Response(opened, mimetype="text/event-stream")  # closing it closes the stream
    response.headers["X-Accel-Buffering"] = "no"  # or nginx holds the events back
    return response
