"""`igloo restore`"""

from pathlib import Path

import click

from companion.cli.options import data_option


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
@data_option
def restore(file: Path, data: Path) -> None:
    """Replace the data with a backup, zipped or unzipped. Stop the server first.

    What is replaced is kept in the data folder, as a backup of its own.
    """
    from companion.igloo_pop.box.box import open_every_box
    from companion.storage.backups.commands import restore_from

    what = restore_from(file, data, open_every_box)
    click.echo(f"Restored {file} to {data}.")
    if what == "restored bare":
        click.echo("That backup holds no calibration, so the one in the data folder stays.", err=True)
