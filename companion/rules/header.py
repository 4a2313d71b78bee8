"""A record's first line: the game, its players and its options."""

from typing import Annotated, Literal, Self, get_args

from pydantic import Field

from companion.rules.refusals import Malformed
from companion.rules.schema import Json, Strict, parse

FORMAT = "igloo-record"
VERSION = 1
MAX_NAME = 60

Colour = Literal["red", "green", "violet", "black", "yellow", "orange", "blue", "white"]
COLOURS: tuple[Colour, ...] = get_args(Colour)


class Player(Strict):
    name: Annotated[str, Field(max_length=MAX_NAME)]
    colour: Colour | None = None


class Header(Strict):
    format: str
    version: int
    game: Annotated[str, Field(max_length=40)]
    players: Annotated[list[Player], Field(max_length=len(COLOURS))]
    options: Json = Field(default_factory=dict)
    scores_only: bool = False

    @property
    def names(self) -> list[str]:
        return [player.name for player in self.players]

    @property
    def colours(self) -> list[Colour]:
        """Each seat's colour. Whoever chose none gets the first free one."""
        chosen = [player.colour for player in self.players]
        free = (colour for colour in COLOURS if colour not in chosen)
        return [colour or next(free) for colour in chosen]

    def renamed(self, seat: int, name: str) -> Self:
        _check_name(name, seat)
        players = [
            Player(name=name, colour=p.colour) if at == seat else p for at, p in enumerate(self.players)
        ]
        return self.model_copy(update={"players": players})


def parse_header(raw: Json) -> Header:
    if raw.get("format") != FORMAT:
        raise Malformed("not-a-record")
    # Checked first, since a later version may have unknown fields.
    if type(version := raw.get("version")) is int and version != VERSION:
        raise Malformed("newer-record" if version > VERSION else "no-such-version", version=version)
    header = parse(Header, raw)
    for seat, name in enumerate(header.names):
        _check_name(name, seat)
    for colour in COLOURS:
        if header.colours.count(colour) > 1:
            raise Malformed("colour-twice", colour=colour)
    return header


def _check_name(name: str, seat: int) -> None:
    if not name.strip() or any(letter < " " or "\x7f" <= letter <= "\x9f" for letter in name):
        raise Malformed("bad-name", seat=seat)
