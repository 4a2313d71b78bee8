"""Tells systemd that a service is ready, and keeps telling it while the service is healthy."""

import contextlib
import os
import socket
import sys
import threading
from collections.abc import Callable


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
