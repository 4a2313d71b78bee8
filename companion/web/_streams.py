"""Server-sent events. Each open stream holds one of the server's threads."""

import queue
import threading
import time
from collections.abc import Iterator

from flask import Response, abort, current_app, request

from companion._words.language import t
from companion.table._channel import Channel, Listener
from companion.table._keys import Visitor
from companion.web._access import visitor

MAX_STREAMS = 224
_HEARTBEAT_SECONDS = 2.0
# A phone that leaves the Wi-Fi says nothing, and would hold its thread for good. Browsers reconnect.
_LIFETIME_SECONDS = 1800.0


def stream(channel: Channel) -> Response:
    places: threading.Semaphore = current_app.extensions["stream_places"]
    if not places.acquire(blocking=False):
        abort(429, t("At most {limit} pages can be live at once.", limit=MAX_STREAMS))
    listener = channel.listen(Visitor() if "public" in request.args else visitor())
    # A page cannot see comments, so it asks for an event by which to tell that the link is alive.
    heartbeat = "event: ping\ndata: {}\n\n" if "ping" in request.args else ":\n\n"
    response = Response(_events(listener, heartbeat), mimetype="text/event-stream")

    @response.call_on_close
    def leave() -> None:
        channel.leave(listener)
        places.release()

    return response


def _events(listener: Listener, heartbeat: str) -> Iterator[bytes]:
    ends = time.monotonic() + _LIFETIME_SECONDS
    while time.monotonic() < ends:
        try:
            message = listener.messages.get(timeout=_HEARTBEAT_SECONDS)
        except queue.Empty:
            yield heartbeat.encode()
            continue
        if message is None:
            return
        yield f"data: {message}\n\n".encode()
