"""`igloo scan`"""

import json
import sys
from pathlib import Path
from typing import Any

import click

from companion.stickers import MAX_PHOTO_BYTES


@click.command()
@click.argument("photos", nargs=-1, required=True)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object for each photo.")
def scan(photos: tuple[str, ...], as_json: bool) -> None:
    """List the cards of the standard deck whose stickers show in each photo."""
    failed = False
    for photo in photos:
        result = _scan(photo)
        failed |= "error" in result
        if as_json:
            click.echo(json.dumps({"file": photo, **result}))
        elif "error" in result:
            click.echo(f"{photo}: {result['error']}", err=True)
        else:
            click.echo(
                f"{photo}: {', '.join('-'.join(map(str, card)) for card in result['cards']) or 'no card'}"
            )
    sys.exit(failed)


def _scan(photo: str) -> dict[str, Any]:
    from companion.stickers.ids import STANDARD, card_of
    from companion.stickers.photos import BadPhoto, decode_photo
    from companion.stickers.reader import find_stickers

    try:
        with Path(photo).open("rb") as file:
            stickers = [seen.sticker for seen in find_stickers(decode_photo(file.read(MAX_PHOTO_BYTES + 1)))]
    except OSError as error:
        return {"error": f"Cannot read the file: {error.strerror}."}
    except BadPhoto as error:
        return {"error": str(error)}
    # Without a deck to go by, a higher id is more likely someone else's tag than a card.
    cards = [card[0] for sticker in stickers if sticker < STANDARD and (card := card_of(sticker))]
    return {"cards": cards, "other_stickers": [sticker for sticker in stickers if sticker >= STANDARD]}
