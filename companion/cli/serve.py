"""`igloo serve`"""

import os
import sys
from pathlib import Path
from urllib.parse import quote

import click

from companion.cli.options import data_option, port_option
from companion.cli.serving import open_server, print_invitation, when_told_to_stop
from companion.cli.watchdog import start_watchdog
from companion.storage.file_names import OWNER_KEY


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
def serve(
    host: str,
    port: int,
    data: Path,
    shakes: Path | None,
    https_port: int | None,
    certificate: Path | None,
    certificate_key: Path | None,
) -> None:
    """Keep score, and show it on every phone.

    The owner's key is taken from IGLOO_OWNER_KEY, or else made on the first start.
    """
    if certificate_key and not certificate:
        raise click.ClickException("--certificate-key needs its --certificate.")
    given_key = os.environ.get("IGLOO_OWNER_KEY", "").strip() or None
    opening = open_server(data, given_key, host, port, https_port, certificate, certificate_key)
    with opening as (application, server):
        if shakes is not None:
            calibration = application.boxes[application.tables.first.id].calibration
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
