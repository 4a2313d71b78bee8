"""`igloo serve`"""

import ipaddress
import os
import re
import sys
from pathlib import Path
from typing import Any
from urllib.parse import quote

import click

from companion.cli.options import data_option, port_option
from companion.cli.serving import open_server, print_invitation, start_watchdog, when_told_to_stop
from companion.storage.file_names import OWNER_KEY

_URL = re.compile(r"(https?)://([a-z0-9.-]+|\[[0-9a-f]*:[0-9a-f:]+\])(?::(\d{1,5}))?/?", re.ASCII)


def _origin(context: click.Context, option: click.Parameter, url: str | None) -> str | None:
    """Returns the URL as a browser writes it: in lower case, and without the scheme's own port."""
    if url is None:
        return None
    if not (match := _URL.fullmatch(url.strip().lower())) or int(match[3] or 0) > 65535:
        raise click.BadParameter("give http:// or https://, a host and perhaps a port, but no path.")
    scheme, host, port = match.groups()
    return f"{scheme}://{host}" + (
        "" if port in (None, {"http": "80", "https": "443"}[scheme]) else f":{port}"
    )


def _ip_address(context: click.Context, option: click.Parameter, text: str | None) -> str | None:
    try:
        return text and str(ipaddress.ip_address(text))
    except ValueError:
        raise click.BadParameter("give the proxy's IP address, such as 127.0.0.1.") from None


def _check_shakes(folder: Path) -> None:
    """Reads them once before the data is opened, so that a bad one stops the start with nothing changed."""
    from companion.sensing.recording import find_takes, read_recording

    if not (takes := find_takes(folder)):
        raise click.ClickException(f"{folder}: there are no recordings in folders named 2 to 13")
    for _, path in takes:
        read_recording(path)


@click.command()
@click.option("--host", default="0.0.0.0", show_default=True, help="The address to listen on.")
@port_option
@data_option
@click.option(
    "--shakes",
    type=click.Path(path_type=Path),
    metavar="FOLDER",
    help="First add the recordings in FOLDER/<count>/ to the calibration of the first table's box.",
)
@click.option(
    "--https-port",
    type=click.IntRange(0, 65535),
    envvar="IGLOO_HTTPS_PORT",
    help="For a phone that is the station.  [default: 363 above --port, or any free one]",
)
@click.option(
    "--certificate",
    type=click.Path(path_type=Path),
    envvar="IGLOO_CERTIFICATE",
    help="Your own, in PEM, in place of the one that the server makes.",
)
@click.option(
    "--certificate-key",
    type=click.Path(path_type=Path),
    envvar="IGLOO_CERTIFICATE_KEY",
    help="Its key, if that has a file of its own.",
)
@click.option(
    "--url",
    callback=_origin,
    envvar="IGLOO_URL",
    help="Where phones reach the server, for the QR code.  [default: this machine's likeliest address]",
)
@click.option(
    "--proxy",
    metavar="ADDRESS",
    callback=_ip_address,
    envvar="IGLOO_PROXY",
    help="A reverse proxy, whose X-Forwarded-For then tells one phone from another.",
)
def serve(data: Path, shakes: Path | None, **network: Any) -> None:
    """Keep score, and show it on every phone.

    The owner's key is taken from IGLOO_OWNER_KEY, or else made on the first start.
    """
    if network["certificate_key"] and not network["certificate"]:
        raise click.ClickException("--certificate-key needs its --certificate.")
    if shakes is not None:
        _check_shakes(shakes)
    given_key = os.environ.get("IGLOO_OWNER_KEY", "").strip() or None
    with open_server(data, given_key, **network) as (application, server):
        if shakes is not None:
            calibration = application.at(application.tables.first.id).box.calibration
            click.echo(f"Added {calibration.import_folder(shakes)} shakes to the calibration.")
            calibration.catch_up()
            if calibration.model is None:
                click.echo(f"The cradle cannot count yet: {calibration.problem}", err=True)
        for warning in application.alerts.sentences():
            click.echo(warning, err=True)
        stop = when_told_to_stop()
        with server.running():
            print_invitation(application, server)
            if sys.stdout.isatty():  # keep the key out of logs
                key = quote(application.keys.owner_key)
                click.echo(f"For the owner only: {server.address()}/owner#{key}")
            else:
                kept_in = "IGLOO_OWNER_KEY" if given_key else data / OWNER_KEY
                click.echo(f"The owner's page is {server.address()}/owner, and its key is in {kept_in}")
            start_watchdog(server.is_healthy, stop)
            stop.wait()
