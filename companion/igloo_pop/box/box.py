"""A box: one copy of Igloo Pop, with its deck, its NFC tags and its calibration."""

import json
import sqlite3
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field, TypeAdapter

from companion.igloo_pop.box.calibration import Calibration
from companion.rules.header import Colour
from companion.rules.igloo_pop.cards import DEFAULT_DECK, Card, build_deck
from companion.rules.igloo_pop.events import Face
from companion.rules.schema import Strict

Count = Annotated[int, Field(ge=2, le=13)]


class CardTag(Strict):
    kind: Literal["card"] = "card"
    card: Face
    card_copy: int = 1


class ColourTag(Strict):
    kind: Literal["colour"] = "colour"
    colour: Colour


class IglooTag(Strict):
    kind: Literal["igloo"] = "igloo"
    igloo: Count


Tag = Annotated[CardTag | ColourTag | IglooTag, Field(discriminator="kind")]


class Box:
    def __init__(self, database: sqlite3.Connection, box_id: int, folder: Path) -> None:
        self.id = box_id
        self.folder = folder
        self.calibration = Calibration(folder)
        self._database = database
        (deck,) = database.execute("SELECT deck FROM boxes WHERE id = ?", (box_id,)).fetchone()
        self.edited_deck: list[list[int]] | None = deck and json.loads(deck)
        rows = database.execute("SELECT uid, meaning FROM tags WHERE box_id = ?", (box_id,))
        reader: TypeAdapter[Tag] = TypeAdapter(Tag)
        self.tags: dict[str, Tag] = {uid: reader.validate_json(meaning) for uid, meaning in rows}

    @property
    def deck(self) -> tuple[Card, ...]:
        return build_deck(self.edited_deck or DEFAULT_DECK)

    def edit_deck(self, faces: list[list[int]] | None) -> None:
        """None brings back the standard deck. Games already begun keep the deck in their header."""
        deck = [list(card.numbers) for card in build_deck(DEFAULT_DECK if faces is None else faces)]
        edited = None if deck == DEFAULT_DECK else deck
        with self._database:
            self._database.execute(
                "UPDATE boxes SET deck = ? WHERE id = ?", (edited and json.dumps(edited), self.id)
            )
        self.edited_deck = edited

    def set_tag(self, uid: str, tag: Tag) -> None:
        with self._database:
            self._database.execute(
                "REPLACE INTO tags VALUES (?, ?, ?)", (self.id, uid, tag.model_dump_json())
            )
        self.tags[uid] = tag

    def forget_tags(self, tag: Tag) -> None:
        with self._database:
            row = (self.id, tag.model_dump_json())
            self._database.execute("DELETE FROM tags WHERE box_id = ? AND meaning = ?", row)
        self.tags = {uid: other for uid, other in self.tags.items() if other != tag}
