"""`igloo doctor`"""

import contextlib
import json
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from companion.cli.station import configure, station_key, station_options
from firmware.config import Config

_MARKS = {
    "working": ("ok", "green"),
    "warning": ("warn", "yellow"),
    "failed": ("FAIL", "red"),
    "absent": ("none", None),
}


@click.command()
@station_options
@click.option("--ring", is_flag=True, help="Judge the springboard instead, from five presses of it empty.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object for each part.")
def doctor(server: str, key: str | None, data: Path, ring: bool, as_json: bool, **devices: Any) -> None:
    """Test each device, the power and the disk, and say how to fix what is wrong.

    A running station holds its devices, so it is asked for its own findings. Exits with 1 on a fault.
    """
    from companion.storage.disk import disk_health
    from firmware.self_test import self_test
    from firmware.wiring import this_machine

    config = configure(**devices)
    parts = _from_running_station(server, key, data)
    if ring and parts is not None:
        raise click.ClickException(
            "The running station holds the springboard. Press it with the owner's Test page open, "
            "or stop the station first."
        )
    if ring:
        parts = _from_presses(config)
    elif parts is None:
        parts = {name: asdict(health) for name, health in self_test(this_machine(), config).items()}
        parts["disk"] = disk_health(data)
    elif not as_json:
        click.echo("The station is running, so these are its own findings.")
    for name, health in parts.items():
        if as_json:
            click.echo(json.dumps({"part": name, **health}))
            continue
        mark, colour = _MARKS[health["state"]]
        advice = f"{'' if ring else ':'} {health['fix']}" if health["fix"] else ""
        click.echo(f"{click.style(mark.ljust(4), colour)}  {name:<13}  {health['says']}{advice}".rstrip())
    sys.exit(any(health["state"] in ("warning", "failed") for health in parts.values()))


def _from_presses(config: Config) -> dict[str, Any]:
    from companion.sensing.recording import Motion, Recording
    from companion.sensing.springboard.inspection import PRESSES, inspect
    from companion.sensing.springboard.ring import Ring, read_ring
    from firmware.health import DeviceError
    from firmware.ring_detector import RATE
    from firmware.self_test import rings
    from firmware.wiring import this_machine

    click.echo(
        f"Press the empty board {PRESSES} times, and let it swing for two seconds each time.", err=True
    )
    good: list[Ring] = []
    try:
        for press in rings(this_machine(), config):
            if isinstance(ring := read_ring(Recording(None, Motion(press.motion, RATE))), Ring):
                good.append(ring)
            click.echo(
                f"{len(good)}: {ring.hertz:.3f} Hz" if isinstance(ring, Ring) else ring.message, err=True
            )
            if len(good) == PRESSES:
                break
    except DeviceError as error:
        return {"springboard": {"state": "failed", "says": f"{error.problem}.", "fix": error.fix}}
    return {
        found.name: {"state": "warning" if found.fix else "working", "says": found.says, "fix": found.fix}
        for found in inspect(good)
    }


def _from_running_station(server: str, key: str | None, data: Path) -> dict[str, Any] | None:
    import urllib3

    with contextlib.suppress(click.ClickException, urllib3.exceptions.HTTPError, ValueError, LookupError):
        headers = {"Authorization": f"Bearer {station_key(key, data)}"}
        reply = urllib3.request("GET", f"{server}/_station/health", headers=headers, retries=False, timeout=3)
        if reply.status == 200 and reply.json()["online"]:
            return dict(reply.json()["parts"])
    return None
