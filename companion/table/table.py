"""A table: its current game, its stations, and what they are being used for."""

import time
from collections.abc import Callable, Sequence
from typing import Protocol

from companion.igloo_pop.assistant import Clerk
from companion.igloo_pop.box.box import Box, CardTag
from companion.igloo_pop.box.learning import submit_and_learn
from companion.rules.igloo_pop.state import IglooPop
from companion.rules.refusals import Illegal, Refusal
from companion.rules.schema import Json
from companion.station.presence import Stations
from companion.station.reports import Beep, Observation, Report, StickerShown, TagSeen
from companion.station.self_test import SelfTest
from companion.stickers.ids import card_of
from companion.storage.alerts import Alerts
from companion.storage.disk import disk_health
from companion.storage.notes import Notes
from companion.table.channel import Channel
from companion.table.games import LiveGame
from companion.table.keys import Visitor
from companion.table.seats import Sight
from companion.words import explain

# A forgotten wizard must not take a later game's shakes for its own.
_CHORE_SECONDS = 300.0
_COUNTDOWN_SECONDS = 2.0


class Chore(Protocol):
    """Something that borrows the station from the game: calibrating, enrolling tags, a test, or training."""

    @property
    def is_listening(self) -> bool: ...

    @property
    def is_done(self) -> bool: ...

    def observe(self, seen: Observation) -> Beep | None: ...

    def view(self) -> Json: ...


class Table:
    def __init__(
        self,
        table_id: int,
        name: str,
        box: Box,
        notes: Notes,
        alerts: Alerts,
        after_entry: Callable[[LiveGame], None],
    ) -> None:
        self.id = table_id
        self.name = name
        self.join_code = ""
        self.renewals = 0
        self.box = box
        self.game: LiveGame | None = None
        self.stations = Stations()
        self.channel = Channel(self.view, lambda who: self.game.seats.sight(who) if self.game else Sight())
        self.owner_channel = Channel(lambda _: self.owner_view())
        self._notes = notes
        self._alerts = alerts
        self._after_entry = after_entry
        self._clerk: Clerk | None = None
        self._chore: Chore | None = None
        self._chore_used = 0.0
        self._chore_report = ""
        self._countdown = float("-inf")
        self._notice: Refusal | None = None

    @property
    def is_checking(self) -> bool:
        return self._clerk is not None and self._clerk.check.is_under_way

    @property
    def borrower(self) -> str | None:
        """The kind of chore that has the station."""
        return str(self._chore.view()["kind"]) if self._chore else None

    def play(self, game: LiveGame, resumed: bool = False) -> None:
        self.game = game
        has_check = isinstance(game.log.state, IglooPop)
        self._clerk = Clerk(game, self.box.calibration, self._notes, resumed) if has_check else None
        self.begin(None)

    def begin(self, chore: Chore | None) -> None:
        self._chore, self._chore_used, self._notice = chore, time.monotonic(), None
        self.publish()

    def submit(self, game: LiveGame, event: Json, visitor: Visitor) -> bool:
        """Add an event to one of this table's games. Returns False if its id was already stored."""
        if game.log.has_seen(event):
            return False
        if game is self.game and self._clerk:
            self._clerk.submit(event, visitor)
            self._notice = None
        else:
            submit_and_learn(game, event, visitor, self.box.calibration.takes, {})
        self._after_entry(game)
        return True

    def from_station(self, seen: Observation, report: Report) -> Beep | None:
        """A station has no screen, so a refusal becomes a low beep there and a notice on the phones."""
        meaning = self._meaning(seen)
        if self._is_back_to_the_game(meaning):
            self._chore = None
        try:
            if self._chore is None:
                return self._to_check(meaning, report)
            repeated, self._chore_report = report.id == self._chore_report, report.id
            return None if repeated else self.to_chore(seen)
        except Refusal as refusal:
            self.notify(refusal)
            return "refused"

    def from_phone(self, seen: Observation, report: Report) -> None:
        if self._clerk and report.round != self._clerk.round_name and not self._clerk.has_taken(report.id):
            raise Illegal("stale")
        self._chore = None
        self._to_check(seen, report)

    def see_cards(self, lying: Sequence[tuple[int, float]], station: Visitor) -> None:
        if lying and self._clerk and not self._chore:
            self._clerk.see_cards(lying, station)

    def to_chore(self, seen: Observation) -> Beep | None:
        if self._chore is None or not (beep := self._chore.observe(seen)):
            return None
        self._chore_used, self._notice = time.monotonic(), None
        if self._chore.is_done:
            self._chore = None
        return beep

    def count_down(self) -> None:
        """Two phones that ask at once get one count."""
        if time.monotonic() - self._countdown >= _COUNTDOWN_SECONDS:
            self._countdown = time.monotonic()
            self.publish()

    def notify(self, refusal: Refusal) -> None:
        self._notice = refusal

    def signal(self) -> Json:
        """What a station should show and send."""
        if self._chore:
            light, listening = "listening", self._chore.is_listening
        elif self._clerk:
            light, listening = self._clerk.signal()
        else:
            light, listening = "idle", False
        tracing = isinstance(self._chore, SelfTest)
        return {"light": light, "listening": listening, "tracing": tracing, "round": self._round_name()}

    def publish(self) -> None:
        if self._chore and time.monotonic() - self._chore_used > _CHORE_SECONDS:
            self._chore = None
        self.channel.publish()
        self.owner_channel.publish()

    def view(self, sight: Sight) -> Json:
        """No join code and no tags, whoever is looking."""
        return {
            **self._common_view(),
            "game": self.game and self.game.view(sight),
            "check": self._clerk and self._clerk.view(sight),
            "round": self._round_name(),
            "deck": self.box.edited_deck,
            "busy": self._chore is not None,
            "countdown": self._countdown if time.monotonic() - self._countdown < _COUNTDOWN_SECONDS else None,
        }

    def owner_view(self) -> Json:
        return {
            **self._common_view(),
            "deck": [card.view() for card in self.box.deck],
            "edited": self.box.edited_deck is not None,
            "tags": [tag.model_dump() for tag in self.box.tags.values()],
            "calibration": self.box.calibration.view(),
            "chore": self._chore and self._chore.view(),
            "health": self.health() if isinstance(self._chore, SelfTest) else None,
        }

    def health(self) -> Json:
        parts = {**self.stations.devices(), "disk": disk_health(self.box.folder, try_writing=False)}
        return {"online": bool(self.stations.present), "parts": parts, "traces": self.stations.traces()}

    def _round_name(self) -> str | None:
        return self._clerk.round_name if self._clerk else None

    def _common_view(self) -> Json:
        model = self.box.calibration.model
        return {
            "table": {"id": self.id, "name": self.name, "renewals": self.renewals},
            "station": self.stations.view(),
            "warnings": self._alerts.sentences(self.id),
            "cradle": model and {"beat_hz": model.beat_hz, "sensors": sorted(model.sensors)},
            "notice": self._notice and explain(self._notice, self.game.log.header.names if self.game else ()),
        }

    def _is_back_to_the_game(self, seen: Observation) -> bool:
        """A known card ends a chore, unless the owner is watching one that takes tags."""
        if self._chore is None or self._clerk is None:
            return False
        if self._chore.is_listening:
            return isinstance(seen, CardTag)
        unwatched = not self.owner_channel.has_listeners
        return unwatched and (isinstance(seen, CardTag) or isinstance(self._chore, SelfTest))

    def _meaning(self, seen: Observation) -> Observation:
        if isinstance(seen, StickerShown) and (card := card_of(seen.sticker)):
            return CardTag(card=list(card[0]), card_copy=card[1])
        return self.box.tags.get(seen.uid, seen) if isinstance(seen, TagSeen) else seen

    def _to_check(self, seen: Observation, report: Report) -> Beep | None:
        if isinstance(seen, TagSeen | StickerShown):
            raise Illegal("unknown-tag")
        if self._clerk is None or self.game is None:
            raise Illegal("no-game")
        if beep := self._clerk.take(seen, report):
            self._notice = None
            self._after_entry(self.game)
        return beep
