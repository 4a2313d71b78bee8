"""Waitress, set up to hand each stream its socket, and to outlast a full disk and stalled connections.

This is the only file that uses its private classes. tests/server/test_waitress.py fails when they change.
"""

import contextlib
import errno
import http.client
import socket
import sys
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, cast
from urllib.parse import urlsplit

from waitress import wasyncore
from waitress.buffers import OverflowableBuffer
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.server import create_server
from waitress.task import WSGITask

from companion.jobs import Jobs
from companion.runtime import Runtime
from companion.sentence import Failure
from companion.stickers import MAX_PHOTO_BYTES
from companion.web.adapters import Address, lan_addresses
from companion.web.app import create_app
from companion.web.errors import BODY_LOST
from companion.web.streaming.crowding import first_to_go
from companion.web.streaming.https import Https, OwnCertificate
from companion.web.streaming.stream import HAND_OVER, Stream

_HEALTHY_SECONDS = 10.0
_MOST_CONNECTIONS = 500
_MOST_SOCKETS = 510 if sys.platform == "win32" else 2 * _MOST_CONNECTIONS  # its `select` fails past 512
# Of all the uploads that are under way. Waitress takes a whole body before the app can ask for a key.
_MOST_ARRIVING_BYTES = 150_000_000
_MOST_UNSENT_BYTES = 512_000  # of one download, whose thread then waits
_OPEN_FILES = 4096  # connections, their spooled bodies and streams together pass the usual 1,024
# How long a busy thread, such as a long replay, keeps Python from the others. The default is ten times this.
_SWITCH_SECONDS = 0.0005
_TICK_SECONDS = 0.25
_HTTPS_ABOVE = 8443 - 8080


class _Body(OverflowableBuffer):
    """A large one is spooled to a file. If that fails, the rest is dropped and the app is told why."""

    failure: OSError | None = None

    def append(self, s: bytes) -> None:
        try:
            if not self.failure:
                super().append(s)
        except OSError as error:
            # `tempfile` says "not found" when no folder has room for its trial.
            is_full = isinstance(error, FileNotFoundError)
            self.failure = OSError(errno.ENOSPC if is_full else error.errno, error.strerror)
            with contextlib.suppress(OSError):
                self.close()
            self.buf = None


class _Request(HTTPRequestParser):
    body: _Body | None = None

    def parse_header(self, header_plus: bytes) -> None:
        super().parse_header(header_plus)
        if self.body_rcv is not None:
            self.body = self.body_rcv.buf = _Body(self.adj.inbuf_overflow)


class _Task(WSGITask):
    """Waking a thread for each phone took three times as long as writing to them all from one."""

    def service(self) -> None:
        self._streams: list[Stream] = []
        self.get_environment()[HAND_OVER] = self._streams
        if (body := cast(_Request, self.request).body) is not None:
            self.get_environment()[BODY_LOST] = body.failure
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
    task_class, parser_class = _Task, _Request

    @property
    def address(self) -> str:
        return str(self.addr[0])

    @property
    def waits_for_sender(self) -> bool:
        """For a request, for the rest of one, or for an answer to be read."""
        return not self.requests or bool(self.total_outbufs_len)

    @property
    def arriving_bytes(self) -> int:
        return int(self.request.body_bytes_received) if self.request else 0

    def handle_close(self) -> None:
        if self.request:
            self.request.close()
        super().handle_close()


class _Threads(ThreadPoolExecutor):
    """Starts a thread whenever none is idle. In waitress's fixed pool, slow requests could take them all."""

    def add_task(self, connection: HTTPChannel) -> None:
        self.submit(connection.service)


class Ports:
    """Listens on both ports and checks the certificate. Any of that can fail, so it needs no data folder."""

    def __init__(
        self,
        host: str,
        port: int,
        made_certificate: Path,
        https_port: int | None = None,
        own: OwnCertificate | None = None,
    ) -> None:
        self.host, self.http = host, _listen(host, port)
        self.https = Https(_listen_for_https(host, port, https_port), made_certificate, own)


class Server:
    """Answers on its ports while it is `running`."""

    def __init__(
        self, runtime: Runtime, ports: Ports, url: str | None = None, proxy: str | None = None
    ) -> None:
        """`url` is where phones reach it, if that is given, and `proxy` the address of a reverse proxy."""
        self.jobs = Jobs(runtime)
        self._host, self._url = ports.host, url
        self._socket, self._https = ports.http, ports.https
        self.port: int = self._socket.getsockname()[1]
        self.app = create_app(runtime, self.address, proxy)
        self.app.config.update(HTTP_PORT=self.port, HTTPS_PORT=self._https.port)
        self.app.config.update(URL=url, LAN_ADDRESSES=self.lan_addresses)

    def lan_addresses(self) -> list[Address]:
        """The likeliest first. With a `url`, there is nothing to choose from."""
        return [] if self._url else lan_addresses(self._host)

    def address(self) -> str:
        return self._url or f"http://{lan_addresses(self._host)[0].host}:{self.port}"

    def local_address(self) -> str:
        host = {"0.0.0.0": "127.0.0.1", "": "127.0.0.1", "::": "::1"}.get(self._host, self._host)
        return f"http://{lan_addresses(host)[0].host}:{self.port}"

    def is_healthy(self) -> bool:
        """Whether a request gets through, and the ticker gets through every table."""
        connection = http.client.HTTPConnection(
            urlsplit(self.local_address()).netloc, timeout=_HEALTHY_SECONDS
        )
        try:
            connection.request("HEAD", "/join")
            return connection.getresponse().status == 200 and self.jobs.is_ticking
        except (OSError, http.client.HTTPException):
            return False
        finally:
            connection.close()

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        sys.setswitchinterval(_SWITCH_SECONDS)
        _allow_more_files()
        connections: dict[int, Any] = {}
        threads, stop = _Threads(_MOST_CONNECTIONS), threading.Event()
        waitress: Any = create_server(
            self._https.unveiling(self.app),
            map=connections,
            sockets=[self._socket],
            _dispatcher=cast(Any, threads),
            connection_limit=_MOST_SOCKETS,  # `_make_way` keeps to the real one
            clear_untrusted_proxy_headers=False,  # the app knows which to believe
            outbuf_high_watermark=_MOST_UNSENT_BYTES,
            outbuf_overflow=sys.maxsize,  # a download needs no disk, least of all a backup of a full one
            max_request_body_size=2 * MAX_PHOTO_BYTES,  # the app refuses less than this, in its own words
            ident="igloo",
        )
        waitress.channel_class = _Connection
        loop = threading.Thread(target=self._serve, args=(waitress, connections, stop), daemon=True)
        loop.start()
        try:
            plain = urlsplit(self.local_address()).hostname or "", self.port
            with self.jobs.running(), self._https.running(plain):
                yield
        finally:
            stop.set()
            waitress.pull_trigger()
            loop.join()
            for stream in self.app.extensions["streams"].copy():
                stream.close()
            for connection in list(waitress.active_channels.values()):
                connection.handle_close()  # which wakes a thread that is waiting to send
            threads.shutdown(cancel_futures=True)
            wasyncore.close_all(connections)

    def _serve(self, waitress: Any, connections: dict[int, Any], stop: threading.Event) -> None:
        """Stands in for waitress's own `run`, which cannot be stopped from another thread."""
        next_tick = 0.0
        while not stop.is_set():
            wasyncore.loop(timeout=_TICK_SECONDS, use_poll=True, map=connections, count=1)
            if (now := time.monotonic()) >= next_tick or len(waitress.active_channels) > _MOST_CONNECTIONS:
                _make_way(list(waitress.active_channels.values()))
            if now >= next_tick:
                next_tick = now + _TICK_SECONDS
                for stream in self.app.extensions["streams"].copy():
                    stream.keep_alive(now)


def _make_way(connections: list[_Connection]) -> None:
    waiting = [connection for connection in connections if connection.waits_for_sender]
    if len(connections) > _MOST_CONNECTIONS and waiting:
        first_to_go(waiting).handle_close()
    uploads = [connection for connection in waiting if connection.connected and connection.arriving_bytes]
    while sum(upload.arriving_bytes for upload in uploads) > _MOST_ARRIVING_BYTES:
        uploads.remove(stalled := first_to_go(uploads))
        stalled.handle_close()


def _allow_more_files() -> None:
    if sys.platform != "win32":
        import resource

        allowed, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 <= allowed < _OPEN_FILES:
            wanted = most if 0 <= most < _OPEN_FILES else _OPEN_FILES
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, most))


def _listen_for_https(host: str, http_port: int, port: int | None) -> socket.socket:
    """Unless a port was asked for, any will do: the page links to it."""
    if port is None and 0 < http_port < 65536 - _HTTPS_ABOVE:
        with contextlib.suppress(Failure):
            return _listen(host, http_port + _HTTPS_ABOVE)
    return _listen(host, port or 0, "--https-port")


def _listen(host: str, port: int, option: str = "--port") -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, TypeError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            raise Failure(f"Port {port} is already in use. Choose another with {option}.") from error
        cause = str(getattr(error, "strerror", error)).split(" (while")[0]
        raise Failure(f"Cannot listen on {host} port {port}: {cause}.") from error
