"""HTTPS beside plain HTTP, for a phone that is the station: browsers give its microphone to nothing else.

Waitress has no TLS, so each connection is decrypted here and passed on to its port.
"""

import contextlib
import logging
import selectors
import socket
import ssl
import threading
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from companion.sentence import Failure
from companion.web.addresses import name_on_lan
from companion.web.streaming.crowding import first_to_go

_log = logging.getLogger(__name__)

_MOST_CONNECTIONS = 60
_STALLED_SECONDS = 20.0
_POLL_SECONDS = 0.25
_BLOCK_BYTES = 64_000  # more than a TLS record, so none is left half read where `select` cannot see it


@dataclass(frozen=True)
class OwnCertificate:
    chain: Path
    key: Path | None = None


@dataclass(eq=False)
class _Relay:
    phone: socket.socket
    address: str
    last_activity: float


class Https:
    """Without the owner's certificate, one is made when the first phone comes, and kept in `kept_at`."""

    def __init__(self, listener: socket.socket, kept_at: Path, own: OwnCertificate | None) -> None:
        self.port: int = listener.getsockname()[1]
        self._listener, self._kept_at = listener, kept_at
        self._context = _context_of(own) if own else None
        self._relays: set[_Relay] = set()
        self._phones: dict[tuple[str, str], str] = {}  # by the address that waitress sees

    def unveiling(self, app: WSGIApplication) -> WSGIApplication:
        """Tells the app who is really asking, and how."""

        def unveiled(environ: WSGIEnvironment, start: StartResponse) -> Iterable[bytes]:
            if phone := self._phones.get((environ["REMOTE_ADDR"], environ["REMOTE_PORT"])):
                environ.update({"REMOTE_ADDR": phone, "wsgi.url_scheme": "https"})
            return app(environ, start)

        return unveiled

    @contextlib.contextmanager
    def running(self, plain: tuple[str, int]) -> Iterator[None]:
        stop = threading.Event()
        threading.Thread(target=self._accept, args=(plain, stop), daemon=True).start()
        try:
            yield
        finally:
            stop.set()

    def _accept(self, plain: tuple[str, int], stop: threading.Event) -> None:
        with self._listener:
            self._listener.settimeout(_POLL_SECONDS)
            while not stop.is_set():
                with contextlib.suppress(OSError):
                    phone, (address, *_) = self._listener.accept()
                    if not self._has_certificate():
                        phone.close()
                        continue
                    if len(relays := list(self._relays)) >= _MOST_CONNECTIONS:
                        self._end(first_to_go(relays))
                    self._relays.add(relay := _Relay(phone, address, time.monotonic()))
                    threading.Thread(target=self._relay, args=(relay, plain), daemon=True).start()

    def _end(self, relay: _Relay) -> None:
        self._relays.discard(relay)
        with contextlib.suppress(OSError):
            relay.phone.shutdown(socket.SHUT_RDWR)  # which wakes its thread

    def _has_certificate(self) -> bool:
        if self._context is None:
            with contextlib.suppress(Failure):  # missing or damaged, and a new one costs only a warning
                self._context = _context_of(OwnCertificate(self._kept_at))
        if self._context is None:
            from companion.web.streaming.certificate import make_certificate

            try:
                make_certificate(self._kept_at, name_on_lan())
                self._context = _context_of(OwnCertificate(self._kept_at))
            except (OSError, Failure) as error:
                _log.error("Cannot make a certificate for HTTPS: %s", error)
        return self._context is not None

    def _relay(self, relay: _Relay, plain: tuple[str, int]) -> None:
        assert self._context is not None
        with contextlib.suppress(OSError), contextlib.ExitStack() as held:
            held.enter_context(relay.phone).settimeout(_STALLED_SECONDS)
            held.callback(self._relays.discard, relay)
            phone = held.enter_context(relay.phone.dup())  # TLS takes over the socket that it is given
            secure = held.enter_context(self._context.wrap_socket(phone, server_side=True))
            server = held.enter_context(socket.create_connection(plain, _STALLED_SECONDS))
            host, port, *_ = server.getsockname()
            self._phones[host, str(port)] = relay.address
            held.callback(self._phones.pop, (host, str(port)))
            other: dict[socket.socket, socket.socket] = {secure: server, server: secure}
            waiting = held.enter_context(selectors.DefaultSelector())
            for end in other:
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                waiting.register(end, selectors.EVENT_READ, end)
            # Waitress closes a connection that is idle.
            while True:
                for end in (key.data for key, _ in waiting.select()):
                    if not (block := end.recv(_BLOCK_BYTES)):
                        return
                    relay.last_activity = time.monotonic()
                    other[end].sendall(block)


def _context_of(certificate: OwnCertificate) -> ssl.SSLContext:
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    try:
        context.load_cert_chain(certificate.chain, certificate.key, password="")
    except ssl.SSLError:
        raise Failure(
            f"{certificate.chain} is no PEM certificate, or its key is missing, locked or another's. "
            "If the key has a file of its own, give that as --certificate-key."
        ) from None
    except OSError as error:
        raise Failure(
            f"Cannot read the certificate {certificate.chain} or its key: {error.strerror}."
        ) from None
    return context
