"""`igloo backup`"""

from pathlib import Path

import click

from companion.cli.options import data_option


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
@data_option
def backup(file: Path, data: Path) -> None:
    """Save the games, tables and calibration as one zip. The server may be running."""
    from companion.storage.backups.commands import back_up_to

    back_up_to(file, data)
    click.echo(f"Backed up {data} to {file}.")
