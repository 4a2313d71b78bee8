"""`igloo station`, and the options that `igloo doctor` shares with it."""

import logging
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from companion.cli.options import DEFAULT_PORT, data_option
from companion.cli.serving import start_watchdog, when_told_to_stop
from companion.storage.file_names import STATION_KEY
from firmware.config import DEVICES, SYSTEM_FILE, Config, Device, load_config

_Command = TypeVar("_Command", bound=Callable[..., Any])


def _check_server(_context: click.Context, _option: click.Parameter, server: str) -> str:
    if not re.fullmatch(r"https?://([\w.-]+|\[[\w:]+\])(:\d{1,5})?/?", server):
        raise click.ClickException(f"--server takes an address like http://igloo.local:8080, not {server!r}.")
    return server.rstrip("/")


_OPTIONS = (
    click.option(
        "--server",
        default=f"http://127.0.0.1:{DEFAULT_PORT}",
        show_default=True,
        callback=_check_server,
        help="Its address.",
    ),
    click.option(
        "--key",
        envvar="IGLOO_STATION_KEY",
        show_envvar=True,
        help="From the owner's page.  [default: the one that `igloo serve` left in the data folder]",
    ),
    data_option,
    click.option(
        "--config",
        type=click.Path(path_type=Path),
        envvar="IGLOO_CONFIG",
        show_envvar=True,
        help=f"Devices and pins.  [default: {SYSTEM_FILE}, if there is one]",
    ),
    click.option("--microphone", metavar="NAME", help="Part of its name, in place of the config's."),
    click.option("--without", type=click.Choice(DEVICES), multiple=True, help="Leave this device alone too."),
)


def station_options(command: _Command) -> _Command:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def configure(config: Path | None, microphone: str | None, without: tuple[Device, ...]) -> Config:
    loaded = load_config(config)
    changes = {"microphone": microphone or loaded.microphone, "without": loaded.without.union(without)}
    return loaded.model_copy(update=changes)


def station_key(given: str | None, data: Path) -> str:
    try:
        key = (given or (data / STATION_KEY).read_text(encoding="utf-8", errors="replace")).strip()
    except OSError as error:
        advice = "Start `igloo serve` first, or give --key."
        raise click.ClickException(f"No station key in {data} ({error.strerror}). {advice}") from None
    if not re.fullmatch(r"[\w-]+", key, re.ASCII):
        raise click.ClickException("That is no station key: a key has only letters, digits, - and _.")
    return key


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
