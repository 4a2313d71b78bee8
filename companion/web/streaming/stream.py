"""Server-sent events. Once a stream has begun it holds no thread: whoever has news writes to its socket."""

import socket
import threading
import time
from collections.abc import Iterator

from flask import Response, abort, current_app, request

from companion.table.channel import Channel, Listener
from companion.table.keys import Visitor
from companion.table.message import Message
from companion.web.access import visitor
from companion.words.language import spoken, t

MAX_STREAMS = 400
# Anyone on the network may watch, and must not be able to take every place from the players.
MAX_WATCHING = 300
# A server that can hand over the socket puts a list here, for the stream that wants it.
HAND_OVER = "igloo.hand_over"

_HEARTBEAT_SECONDS = 2.0
# A phone that leaves the Wi-Fi says nothing, and would hold its place for good. Browsers reconnect.
_LIFETIME_SECONDS = 1800.0
_MOST_UNSENT_BYTES = 128_000


class Stream:
    def __init__(self, streams: set["Stream"], channel: Channel, who: Visitor, is_for_page: bool) -> None:
        """A page gets only the changes after its first view. It cannot see comments, so it gets pings."""
        self._lock = threading.Lock()
        self._waiting: list[bytes] = []  # until there is a socket
        self._unsent = bytearray()
        self._socket: socket.socket | None = None
        self._is_chunked = self._is_closed = False
        self._is_for_page = is_for_page
        self._heartbeat = b"event: ping\ndata: {}\n\n" if is_for_page else b":\n\n"
        self._began = self._last_sent = time.monotonic()
        self._streams, self._channel = streams, channel
        self._listener = Listener(who, spoken.get(), self._tell)
        channel.listen(self._listener)
        streams.add(self)

    def beginning(self) -> Iterator[bytes]:
        while self._waiting:
            yield self._waiting.pop(0)

    def take_over(self, connection: socket.socket, is_chunked: bool) -> None:
        with self._lock:
            self._socket, self._is_chunked = connection, is_chunked
            for event in self.beginning():
                self._write(event)
            if self._is_closed:
                connection.close()

    def keep_alive(self, now: float) -> None:
        if now - self._began > _LIFETIME_SECONDS:
            self.close()
        elif now - self._last_sent >= _HEARTBEAT_SECONDS or self._unsent:
            self._send(self._heartbeat)

    def close(self) -> None:
        with self._lock:
            if self._socket is not None:
                self._write(b"")  # as a chunk, the end
            self._let_go()

    def _tell(self, message: Message | None, last: Message | None) -> None:
        if message is None:
            self.close()
        elif last and self._is_for_page:
            self._send(b"event: changes\ndata: %b\n\n" % message.changes_since(last))
        else:
            self._send(b"data: %b\n\n" % message.whole)

    def _send(self, event: bytes) -> None:
        with self._lock:
            self._last_sent = time.monotonic()
            if self._socket is None:
                self._waiting.append(event)
            else:
                self._write(event)

    def _write(self, event: bytes) -> None:
        """It never waits. A reader that is far behind is dropped, and gets the present when it is back."""
        assert self._socket is not None
        self._unsent += b"%X\r\n%b\r\n" % (len(event), event) if self._is_chunked else event
        try:
            del self._unsent[: self._socket.send(self._unsent)]
        except BlockingIOError:
            pass
        except OSError:
            self._let_go()
        if len(self._unsent) > _MOST_UNSENT_BYTES:
            self._let_go()

    def _let_go(self) -> None:
        self._is_closed = True
        self._channel.listeners.discard(self._listener)
        self._streams.discard(self)
        if self._socket is not None:
            self._socket.close()


def stream(channel: Channel) -> Response:
    streams: set[Stream] = current_app.extensions["streams"]
    limit = MAX_WATCHING if visitor().role == "spectator" else MAX_STREAMS
    if len(streams) >= limit:
        abort(429, t("At most {limit} pages can be live at once.", limit=limit))
    opened = Stream(
        streams, channel, Visitor() if "public" in request.args else visitor(), "page" in request.args
    )
    response = Response(opened.beginning(), mimetype="text/event-stream")
    response.headers["X-Accel-Buffering"] = "no"  # or nginx holds the events back
    if HAND_OVER in request.environ and request.method == "GET":
        request.environ[HAND_OVER].append(opened)
    else:
        response.call_on_close(opened.close)
    return response
