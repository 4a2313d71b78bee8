"""`python -m companion.wifi.joining FOLDER`: tries the owner's network, and keeps it or goes back.

igloo-wifi.service runs it as root. The name and the password reach NetworkManager only in a file.
"""

import hashlib
import os
import subprocess
import sys
import time
import uuid
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from companion.wifi.mailbox import VISIT_MINUTES, Mailbox, Network, State, write_whole

_ANSWER_SECONDS = 3  # for the server's answer to reach the phone before the link drops
_HOTSPOT = "igloo-hotspot"
_TRIAL = "run/NetworkManager/system-connections/igloo-wifi-trial.nmconnection"  # gone after a power cut
_KEPT = "etc/NetworkManager/system-connections"
# nmcli has one exit status for all of these.
_COMPLAINTS: dict[str, State] = {
    "Secrets were required": "wrong-password",
    "network could not be found": "not-found",
    "IP configuration could not be reserved": "no-address",
}


def join(mailbox: Mailbox, root: Path = Path("/"), sleep: Callable[[float], None] = time.sleep) -> None:
    network = mailbox.request()
    if network is None:
        return
    mailbox.tell(network, "failed")  # in case this is cut short
    sleep(_ANSWER_SECONDS)
    radio = _radio()
    if radio is None:
        mailbox.tell(network, "off")
        return
    device, before = radio
    state: State = "failed"
    try:
        state = _try(network, device, mailbox, root, sleep)
    finally:
        (root / _TRIAL).unlink(missing_ok=True)
        _nmcli("connection", "reload")
        if state != "joined":
            _go_back(before)
    mailbox.tell(network, state)
    print(f"The owner asked for another Wi-Fi network: {state}.")


def _try(
    network: Network, device: str, mailbox: Mailbox, root: Path, sleep: Callable[[float], None]
) -> State:
    _nmcli("connection", "down", "id", _HOTSPOT)  # a hotspot cannot scan
    in_range, trimmed = _scan(device), network.name.strip()
    if _hex(network.name) not in in_range and trimmed and _hex(trimmed) in in_range:
        network = replace(network, name=trimmed)  # a phone's keyboard puts a space after a word
    security = in_range.get(_hex(network.name))
    if security is not None and "WPA" in security and not network.password:
        return "wrong-password"
    # A name keeps its label, so that a new password replaces the old.
    # Each try has a new UUID, so that a wrong password replaces nothing.
    label, identity = f"igloo-wifi-{hashlib.sha256(network.name.encode()).hexdigest()[:8]}", str(uuid.uuid4())
    profile = partial(network.profile, label, identity, wpa3_only=security == "WPA3")
    (root / _TRIAL).parent.mkdir(exist_ok=True)
    write_whole(root / _TRIAL, profile(autoconnect=False), 0o600)
    _nmcli("connection", "reload")
    attempt = _nmcli("connection", "up", "uuid", identity, "ifname", device)
    if attempt.returncode:
        return next((state for words, state in _COMPLAINTS.items() if words in attempt.stderr), "failed")

    # A guest network may keep its devices apart. Staying there would put the box out of everyone's reach.
    mailbox.await_visit()
    for _ in range(VISIT_MINUTES * 60):
        sleep(1)
        if mailbox.was_visited():
            write_whole(root / _KEPT / f"{label}.nmconnection", profile(autoconnect=True), 0o600)
            return "joined"
    return "unreached"


def _radio() -> tuple[str, str] | None:
    """The Wi-Fi device, and the UUID of the connection that it is on, if any."""
    for line in _nmcli("--fields", "TYPE,STATE,DEVICE,CON-UUID", "device").stdout.splitlines():
        kind, state, rest = line.split(":", 2)
        if kind == "wifi" and state not in ("unavailable", "unmanaged"):
            device, _, connection = rest.rpartition(":")
            return device, connection
    return None


def _scan(device: str) -> dict[str, str]:
    """Each network's security, such as "WPA2 WPA3", by its name in hex. A hidden one is not there."""
    scan = _nmcli(
        "--fields", "SSID-HEX,SECURITY", "device", "wifi", "list", "ifname", device, "--rescan", "yes"
    )
    found = (line.partition(":") for line in scan.stdout.splitlines())
    return {name.lower(): kinds.strip() for name, _, kinds in reversed(list(found))}  # the strongest wins


def _hex(name: str) -> str:
    return name.encode().hex()


def _go_back(connection: str) -> None:
    """If this fails too, hotspot.sh finds the box with no network, and opens the hotspot."""
    if connection:
        _nmcli("connection", "up", "uuid", connection)


def _nmcli(*arguments: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        ["nmcli", "--terse", "--wait", "90", *arguments],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        env=os.environ | {"LC_ALL": "C"},  # nmcli translates its states and complaints
    )


if __name__ == "__main__":
    join(Mailbox(Path(sys.argv[1])))
