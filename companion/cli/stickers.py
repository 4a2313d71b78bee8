"""`igloo stickers`: the printable sheet."""

from pathlib import Path

import click


@click.command()
@click.argument("file", type=click.Path(path_type=Path), default="stickers.pdf")
@click.option(
    "--paper", type=click.Choice(["a4", "letter"], case_sensitive=False), default="a4", show_default=True
)
def stickers(file: Path, paper: str) -> None:
    """Write the stickers of the igloos and the standard deck as a PDF. An edited deck's are on the pages."""
    from companion.rules.igloo_pop.cards import DEFAULT_DECK
    from companion.sensing.photo.stickers import sticker_sheet

    try:
        file.write_bytes(sticker_sheet([(tuple(face), 1) for face in DEFAULT_DECK], paper))
    except OSError as error:
        raise click.ClickException(f"Cannot write {file}: {error.strerror}.") from None
    click.echo(f"Wrote {file}. Print it at 100%.")
