"""Igloo Igloo's options and events, as recorded."""

from typing import Annotated, Literal

from pydantic import Field

from companion.rules.schema import Strict

Square = Annotated[str, Field(pattern=r"^[a-h][1-8]$")]
# Far more than the box holds, so that too many pieces are refused in the game's own words.
Squares = Annotated[list[Square], Field(max_length=256)]
Kept = Literal["thaw", "endurance", "harpoon", "animal-move"]

MOST_ENDURANCE = 5


class Options(Strict):
    expert: bool = False


class TalliedTribe(Strict):
    inuit: Squares
    igloos: Squares
    catch: Annotated[list[int], Field(max_length=256)]


class Tally(Strict):
    type: Literal["tally"]
    ice: Squares
    tribes: Annotated[list[TalliedTribe], Field(max_length=8)]


class SetUp(Strict):
    type: Literal["set-up"]
    fish: Annotated[list[int], Field(min_length=4, max_length=4)]
    first: int = 0


class Move(Strict):
    # Also stops a delayed entry from landing in the next player's turn.
    player: int


class Place(Move):
    type: Literal["place"]
    square: Square


class Melt(Move):
    type: Literal["melt"]
    square: Square
    tile: Literal["fish", "bear", "pack", "drift", "kept"]
    animals: Annotated[list[int], Field(max_length=3)] = Field(default_factory=list)


class Drift(Move):
    type: Literal["drift"]
    square: Square
    to: Square
    aside: Square | None = None


class NameTile(Move):
    type: Literal["name-tile"]
    tile: Kept | None
    was: Kept | None = None


class Thaw(Move):
    type: Literal["thaw"]
    square: Square


class Endurance(Move):
    type: Literal["endurance"]
    points: Annotated[int, Field(ge=1, le=MOST_ENDURANCE)]


class AnimalMove(Move):
    type: Literal["animal-move"]


class Step(Move):
    type: Literal["step"]
    square: Square
    value: int
    to: Square


class Defend(Move):
    type: Literal["defend"]
    harpoon: bool


class Flee(Move):
    type: Literal["flee"]
    tribe: int
    to: Square


class Travel(Move):
    type: Literal["walk", "kayak"]
    square: Square
    to: Square
    harpoon: bool = False


class Hunt(Move):
    type: Literal["hunt"]
    square: Square
    value: int
    harpoon: bool = False


class Build(Move):
    type: Literal["build"]
    square: Square


class EndTurn(Move):
    type: Literal["end-turn"]


Event = Tally | SetUp | Move

MOVE_TYPES: dict[str, type[Strict]] = {
    "tally": Tally,
    "set-up": SetUp,
    "place": Place,
    "melt": Melt,
    "drift": Drift,
    "name-tile": NameTile,
    "thaw": Thaw,
    "endurance": Endurance,
    "animal-move": AnimalMove,
    "step": Step,
    "defend": Defend,
    "flee": Flee,
    "walk": Travel,
    "kayak": Travel,
    "hunt": Hunt,
    "build": Build,
    "end-turn": EndTurn,
}


def tile_played(move: Event) -> Kept | None:
    """The kept tile that this move gives up."""
    match move:
        case Thaw() | Endurance() | AnimalMove():
            return move.type
        case Defend(harpoon=True) | Travel(harpoon=True) | Hunt(harpoon=True):
            return "harpoon"
    return None
