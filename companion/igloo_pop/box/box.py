"""A box: one copy of Igloo Pop, with its deck, its NFC tags and its calibrations."""

import json
import time
from collections.abc import Callable
from pathlib import Path

from pydantic import TypeAdapter

from companion.clock import Clock
from companion.igloo_pop.box.calibration import Calibration
from companion.igloo_pop.box.microphones import OWN, Microphones
from companion.igloo_pop.box.springboard import Springboard
from companion.igloo_pop.observations import CardTag, Observation, Tag
from companion.rules.igloo_pop.cards import DEFAULT_DECK, Card, build_deck
from companion.rules.schema import Json
from companion.sensing.photo.ids import card_of
from companion.station.reports import StickerShown, TagSeen
from companion.storage.database import Database
from companion.storage.file_names import BOXES


class Box:
    """Change it only under its table's lock."""

    def __init__(
        self,
        database: Database,
        box_id: int,
        data: Path,
        clock: Clock = time.monotonic,
        microphone: Callable[[], str] = lambda: OWN,
    ) -> None:
        self.microphones = Microphones(data / BOXES / str(box_id), microphone)
        self.springboard = Springboard(data / BOXES / str(box_id) / "springboard", clock)
        self._database, self.id = database, box_id
        deck = database.value("SELECT deck FROM boxes WHERE id = ?", box_id)
        self.edited_deck: list[list[int]] | None = deck and json.loads(deck)
        rows = database.rows("SELECT uid, meaning FROM tags WHERE box_id = ?", box_id)
        reader: TypeAdapter[Tag] = TypeAdapter(Tag)
        self.tags: dict[str, Tag] = {uid: reader.validate_json(meaning) for uid, meaning in rows}

    @property
    def calibration(self) -> Calibration:
        """That of the microphone that is listening."""
        return self.microphones.in_use

    @property
    def deck(self) -> tuple[Card, ...]:
        return build_deck(self.edited_deck or DEFAULT_DECK)

    def edit_deck(self, faces: list[list[int]] | None) -> None:
        """None brings back the standard deck. Games already begun keep the deck in their header."""
        deck = [list(card.numbers) for card in build_deck(DEFAULT_DECK if faces is None else faces)]
        edited = None if deck == DEFAULT_DECK else deck
        self._database.run("UPDATE boxes SET deck = ? WHERE id = ?", edited and json.dumps(edited), self.id)
        self.edited_deck = edited

    def meaning(self, seen: Observation) -> Observation:
        """What a known tag or sticker stands for. Anything else comes back as it is."""
        if isinstance(seen, StickerShown) and (card := card_of(seen.sticker)):
            return CardTag(card=list(card[0]), card_copy=card[1])
        return self.tags.get(seen.uid, seen) if isinstance(seen, TagSeen) else seen

    def set_tag(self, uid: str, tag: Tag) -> None:
        self._database.run("REPLACE INTO tags VALUES (?, ?, ?)", self.id, uid, tag.model_dump_json())
        self.tags[uid] = tag

    def forget_tags(self, tag: Tag) -> None:
        self._database.run(
            "DELETE FROM tags WHERE box_id = ? AND meaning = ?", self.id, tag.model_dump_json()
        )
        self.tags = {uid: other for uid, other in self.tags.items() if other != tag}

    def view(self) -> Json:
        """For anyone, so it holds no tags."""
        model = self.calibration.model
        cradle = model and {"beat_hz": model.beat_hz, "sensors": sorted(model.sensors)}
        return {"deck": self.edited_deck, "cradle": cradle, "weighs": self.springboard.board is not None}

    def owner_view(self) -> Json:
        return self.view() | {
            "deck": [card.view() for card in self.deck],
            "edited": self.edited_deck is not None,
            "tags": [tag.model_dump() for tag in self.tags.values()],
            "calibration": self.calibration.view(),
            "microphones": {"listening": self.microphones.listening(), "phones": self.microphones.view()},
            "springboard": self.springboard.view(),
        }


def open_every_box(database: Database, data: Path) -> list[Box]:
    return [Box(database, box_id, data) for box_id in database.column("SELECT box_id FROM tables")]
