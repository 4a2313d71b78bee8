"""`igloo backup`"""

import contextlib
import signal
from collections.abc import Iterator
from pathlib import Path

import click

from companion.cli.options import data_option


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
@data_option
def backup(file: Path, data: Path) -> None:
    """Save the games, tables and calibration as one zip. The server may be running."""
    from companion.storage.backups.commands import back_up_to

    with _interruptible():
        back_up_to(file, data)
    click.echo(f"Backed up {data} to {file}.")


@contextlib.contextmanager
def _interruptible() -> Iterator[None]:
    """Makes a stop by systemd, or a closed terminal without `nohup`, clean up as Ctrl+C does."""
    with contextlib.ExitStack() as afterwards:
        for ending in (signal.SIGTERM, getattr(signal, "SIGHUP", signal.SIGTERM)):
            if signal.getsignal(ending) == signal.SIG_DFL:
                afterwards.callback(signal.signal, ending, signal.signal(ending, signal.default_int_handler))
        yield
