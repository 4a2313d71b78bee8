"""The events that all games share: undo, redo, correct, edit and rename."""

from typing import Annotated, Literal

from pydantic import Field

from companion.rules.header import MAX_NAME, Colour
from companion.rules.moves import MAX_REACH
from companion.rules.schema import Json, Strict

EventId = Annotated[str, Field(min_length=1, max_length=200)]
Target = EventId | int


class Envelope(Strict):
    """The optional fields that any event may carry."""

    id: EventId | None = None
    if_revision: int | None = None
    since: Annotated[int, Field(ge=0)] | None = None  # the last revision that its sender had seen
    nth: Annotated[int, Field(ge=1)] | None = None  # which of its round's equal moves it is
    source: Annotated[str, Field(max_length=40)] | None = None
    note: Annotated[str, Field(max_length=500)] | None = None


class Undo(Strict):
    type: Literal["undo"]
    target: Target | Annotated[list[Target], Field(min_length=1, max_length=MAX_REACH)] | None = None


class Redo(Strict):
    type: Literal["redo"]
    target: Target | None = None


class Correct(Strict):
    type: Literal["correct"]
    target: Target
    event: Json


class Change(Strict):
    """With a `target`, replaces or removes that move. Without, adds one `before` another, or at the end."""

    target: Target | None = None
    before: Target | None = None
    event: Json | None


class Edit(Strict):
    type: Literal["edit"]
    changes: Annotated[list[Change], Field(min_length=1, max_length=MAX_REACH)]


class Rename(Strict):
    type: Literal["rename"]
    player: int
    name: Annotated[str, Field(max_length=MAX_NAME)]
    colour: Colour | None = None  # whoever had it gets this seat's old one


AMENDMENTS: dict[str, type[Strict]] = {
    "undo": Undo,
    "correct": Correct,
    "redo": Redo,
    "edit": Edit,
    "rename": Rename,
}
