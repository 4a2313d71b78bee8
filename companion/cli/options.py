"""Options that several commands share."""

from pathlib import Path

import click

from companion.storage.file_names import default_folder

DEFAULT_PORT = 8080

data_option = click.option(
    "--data",
    type=click.Path(path_type=Path),
    default=default_folder,
    envvar="IGLOO_DATA",
    show_envvar=True,
    help="The folder for games, keys and calibration.  [default: your user data folder]",
)
port_option = click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=DEFAULT_PORT,
    show_default=True,
    help="0 takes any free one.",
)
