"""`igloo station`"""

import logging
from pathlib import Path
from typing import Any

import click

from companion.cli.serving import when_told_to_stop
from companion.cli.station_options import configure, station_key, station_options
from companion.cli.watchdog import start_watchdog


@click.command()
@station_options
def station(server: str, key: str | None, data: Path, **devices: Any) -> None:
    """Read the cradle, the NFC pad, the camera and the buttons, and report to the server."""
    from firmware.station import Station
    from firmware.wiring import this_machine

    logging.basicConfig(level=logging.INFO, format="%(message)s")
    stop = when_told_to_stop()
    running = Station(this_machine(), configure(**devices), server, station_key(key, data))
    running.open()
    start_watchdog(running.is_healthy, stop)
    running.run(stop)
