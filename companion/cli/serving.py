"""What the commands that keep running share: opening the server, signals, and systemd's watchdog."""

import contextlib
import gc
import io
import os
import signal
import socket
import sys
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from companion.application import Application
    from companion.web.server import Server


@contextlib.contextmanager
def open_server(
    data: Path,
    owner_key: str | None,
    host: str,
    port: int,
    https_port: int | None = None,
    certificate: Path | None = None,
    certificate_key: Path | None = None,
    url: str | None = None,
    proxy: str | None = None,
) -> Iterator[tuple["Application", "Server"]]:
    # Modules are never garbage, so collecting among them only slows the start, and later a tap.
    gc.disable()
    from companion.runtime import open_runtime
    from companion.storage.file_names import CERTIFICATE
    from companion.web.certificate import OwnCertificate
    from companion.web.server import Ports, Server

    gc.freeze()
    gc.enable()
    own = OwnCertificate(certificate, certificate_key) if certificate else None
    # Opening the data may migrate it, after which the release before refuses it, so that comes last.
    ports = Ports(host, port, data / CERTIFICATE, https_port, own)
    with open_runtime(data, owner_key) as runtime:
        yield runtime.application, Server(runtime, ports, url, proxy)


def print_invitation(application: "Application", server: "Server") -> None:
    import segno

    path, picture = f"/join/{application.tables.first.join_code}", io.StringIO()
    link = server.address() + path
    segno.make_qr(link).terminal(picture, compact=True)
    for line in picture.getvalue().splitlines():
        click.secho(line, fg="bright_white", bg="black")  # or a light terminal shows its negative
    click.echo(f"To play, scan the code or open {link}")
    if others := server.lan_addresses()[1:]:
        click.echo("If phones cannot open that, try this machine's other addresses:")
        for other in others:
            click.echo(f"  http://{other.host}:{server.port}{path} ({other.adapter})")
    click.echo(f"To watch, open {server.address()}")


def when_told_to_stop() -> threading.Event:
    """A Python handler alone is not enough: it waits for the main thread, which may be asleep for good."""
    stop = threading.Event()
    bell, ringer = socket.socketpair()
    ringer.setblocking(False)
    signal.set_wakeup_fd(ringer.detach())
    for ending in (signal.SIGINT, signal.SIGTERM):
        signal.signal(ending, lambda *_: None)

    def wait_for_signal() -> None:
        while bell.recv(1):  # it stays open, or a second Ctrl+C would print a traceback
            stop.set()

    threading.Thread(target=wait_for_signal, daemon=True).start()
    return stop


def start_watchdog(is_healthy: Callable[[], bool], stop: threading.Event) -> None:
    """Does nothing outside systemd."""
    address = os.environ.get("NOTIFY_SOCKET")
    if sys.platform == "win32" or not address:
        return

    def tell(message: bytes) -> None:
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd, contextlib.suppress(OSError):
            systemd.sendto(message, "\0" + address[1:] if address.startswith("@") else address)

    def keep_telling(seconds: float) -> None:
        while not stop.wait(seconds):
            if is_healthy():
                tell(b"WATCHDOG=1")

    tell(b"READY=1")
    if microseconds := int(os.environ.get("WATCHDOG_USEC", "0")):
        threading.Thread(target=keep_telling, args=(microseconds / 3e6,), daemon=True).start()
