"""A table's station, or its several stations as one. Passes each report to the game, or to a borrower."""

import contextlib
from collections.abc import Mapping
from pathlib import Path
from typing import IO

from companion.clock import Clock
from companion.rules.refusals import Illegal, Refusal
from companion.rules.schema import Json
from companion.station.loan import FOR_THE_GAME, OWNER, Borrower, Lender, Loan, user_of
from companion.station.pairing import Pairing
from companion.station.phones import Phones
from companion.station.presence import Presence
from companion.station.reports import (
    InView,
    PhoneStationReport,
    Pictured,
    PictureTaken,
    Plain,
    RingSeen,
    ShakeSeen,
    StationReport,
    measure_ring,
    measure_shake,
)
from companion.station.self_test import SelfTest
from companion.stickers import BadPhoto
from companion.stickers.findings import Photo
from companion.stickers.photo_queue import PhotoQueue, look_at
from companion.storage.disk import disk_health
from companion.table.assistant import Beep, Report
from companion.table.channel import Channel
from companion.table.keys import Visitor
from companion.table.table import Table
from companion.words import explain
from companion.words.language import sentence


class Station:
    def __init__(
        self, table: Table, pairing: Pairing | None, photos: PhotoQueue, folder: Path, clock: Clock
    ) -> None:
        self.presence = Presence(clock)
        self.phones = Phones(clock)
        self.lender = Lender(table, clock)
        self.owner_channel = Channel(table.lock, lambda _: self._owner_view())
        self._table, self._lock, self._pairing = table, table.lock, pairing
        self._photos, self._folder, self._clock = photos, folder, clock
        self._notice: Refusal | None = None
        self._noticed_at: object = None

    @property
    def borrower(self) -> Borrower | None:
        return loan.borrower if (loan := self.lender.loan) else None

    @property
    def microphone(self) -> str:
        """Whose shakes count: a phone's while it is there, and else the box's own, whose id is empty."""
        return (
            ""
            if self.presence.has_cradle and not self.phones.holder("microphone")
            else self.phones.microphone
        )

    def answer(self, sent: StationReport, sender: Visitor, files: Mapping[str, bytes]) -> Json:
        """Acts on a station's report, and returns what that station should show and send."""
        report = Report(sent.id, sender, self._clock() - sent.age, sent.round)
        with self._lock.changing():
            self.presence.note(sender, sent)
            pairing = self._pairing_awaiting(sender, sent.pairing)
            if pairing and sent.observation == Plain(kind="confirm"):
                return {"beep": pairing.confirm(sender.id), **self.signal(), "light": "pairing"}
            if sent.lying and not self.borrower:
                with contextlib.suppress(Refusal):  # nobody did anything, so nobody is told
                    self._to_game(InView(sent.lying), report)
            lent = {ShakeSeen: "microphone", PictureTaken: "camera"}.get(type(sent.observation))
            is_replaced = lent is not None and self.phones.holder(lent) is not None
        beep = None if is_replaced else self._act_on(sent.observation, report, files)
        return {"beep": beep, **self.signal(), **({"light": "pairing"} if pairing else {})}

    def answer_phone(self, sent: PhoneStationReport, player: Visitor, files: Mapping[str, bytes]) -> Json:
        """As `answer`, with the devices that this phone now `holds`."""
        sender = Visitor("station", self._table.id, player.id, is_phone=True)
        with self._lock.changing():
            offered = set(sent.devices)
            if self._would_take_microphone(sent.page, user_of(player)):
                offered.discard("microphone")
            holds = self.phones.note(sent.page, offered, sent.takes_over)
            if "microphone" in holds:
                self.phones.microphone = sent.microphone
            devices = {str(name): status for name, status in sent.devices.items() if name in holds}
            heartbeat = Plain(kind="heartbeat")
            if holds or not sent.devices:  # or a phone's second page would hide its first
                self.presence.note(
                    sender,
                    StationReport(id=sent.id, age=0, round=None, observation=heartbeat, devices=devices),
                )
        report = Report(sent.id, sender, self._clock() - sent.age, sent.round)
        needs = "microphone" if isinstance(sent.observation, ShakeSeen) else "camera"
        beep = self._act_on(sent.observation, report, files, sent.microphone) if needs in holds else None
        return {"beep": beep, "holds": holds, **self.signal()}

    def stand_in(self, seen: object, report_id: str, round_name: str, phone: Visitor) -> None:
        """A phone supplies an observation. One that needs the station asks any borrower for it."""
        with self._lock.changing():
            report = Report(report_id, phone, self._clock(), round_name)
            if self._for_game(seen, report) == "refused":
                raise Illegal("station-taken")

    def read_photo(self, file: bytes | IO[bytes]) -> Photo:
        """Slow, so hold no lock."""
        with self._lock.reading():
            hints = self._table.assistant.picture_hints()
        return self._photos.read(file, look_at, **hints)

    def lend_to_owner(self, borrower: Borrower) -> None:
        wish = sentence("The owner would like the station.")
        with self._lock.changing():
            self.lender.ask(Loan(OWNER, wish, borrower, lambda: bool(self.owner_channel.listeners)))
            self._notice = None

    def press_for_owner(self, button: Plain) -> None:
        """The owner's page has the station's buttons too."""
        with self._lock.changing():
            loan = self.lender.loan
            if loan and loan.user == OWNER and loan.borrower and self.lender.pass_on(loan.borrower, button):
                self._notice = None

    def signal(self) -> Json:
        with self._lock.reading():
            game, borrower = self._table.assistant.signal(), self.borrower
            return {
                "light": "listening" if borrower else game.light,
                "listening": borrower.is_listening if borrower else game.listening,
                "watching": game.watching and not borrower,
                "wants_cards": game.wants_cards and not borrower,
                "tracing": isinstance(borrower, SelfTest),
                "round": game.round,
            }

    def health(self) -> Json:
        with self._lock.reading():
            parts = {**self.presence.devices(), "disk": disk_health(self._folder, try_writing=False)}
            return {"online": bool(self.presence.present), "parts": parts, "traces": self.presence.traces()}

    def view(self) -> Json:
        game, notice = self._table.game, self._notice if self._noticed_at == self._moment() else None
        return {
            "station": self.presence.view(),
            "busy": self.borrower is not None,
            "loan": self.lender.view(),
            "notice": notice and explain(notice, game.log.header.names if game else ()),
        }

    def _owner_view(self) -> Json:
        borrower = self.borrower
        health = self.health() if isinstance(borrower, SelfTest) else None
        return {**self.view(), "chore": borrower and borrower.view(), "health": health}

    def _would_take_microphone(self, page: str, user: str) -> bool:
        """From under someone else who is calibrating or training with it."""
        loan, holder = self.lender.loan, self.phones.holder("microphone")
        is_in_use = bool(loan and loan.user != user and loan.borrower and loan.borrower.is_listening)
        return is_in_use and holder != page and (holder is not None or self.presence.has_cradle)

    def _pairing_awaiting(self, sender: Visitor, invites: bool) -> Pairing | None:
        is_awaited = self._pairing and self._pairing.hear_station(sender.id, invites)
        # A press that is meant for the round must not make an owner.
        return self._pairing if is_awaited and not self._table.assistant.signal().doing else None

    def _act_on(
        self, seen: object, report: Report, files: Mapping[str, bytes], microphone: str = ""
    ) -> Beep | None:
        """A station has no screen, so a refusal becomes a low beep there and a notice on the phones."""
        try:
            if isinstance(seen, ShakeSeen):
                sound, motion = files.get("sound"), files.get("motion")
                seen = measure_shake(seen, sound, motion, microphone) if self.signal()["listening"] else None
            elif isinstance(seen, RingSeen):
                seen = measure_ring(files.get("motion", b""))
            elif isinstance(seen, PictureTaken):
                seen = self._pictured(report.id, files.get("picture", b""))
            return None if seen in (None, Plain(kind="heartbeat")) else self._pass_on(seen, report)
        except Refusal as refusal:
            with self._lock.changing():
                self._notice, self._noticed_at = refusal, self._moment()
            return "refused"

    def _pictured(self, name: str, jpeg: bytes) -> Pictured | InView | None:
        """A spoilt frame is dropped in silence, since the next will do. A phone cannot find cards itself."""
        signal = self.signal()
        with contextlib.suppress(BadPhoto):
            if signal["watching"]:
                return Pictured(name, self.read_photo(jpeg), by_camera=True)
            if signal["wants_cards"]:
                return InView([(sticker, 0.0) for sticker in self.read_photo(jpeg).findings.stickers])
        return None

    def _pass_on(self, seen: object, report: Report) -> Beep | None:
        with self._lock.changing():
            if isinstance(self.borrower, SelfTest) and not self.owner_channel.listeners:
                self.lender.give_back(OWNER)
            if (borrower := self.borrower) and not self._is_called_back(borrower, seen):
                beep = self.lender.pass_on(borrower, seen, report.id)
            else:
                beep = self._for_game(seen, report)
            if beep:
                self._notice = None
            return beep

    def _is_called_back(self, borrower: Borrower, seen: object) -> bool:
        """A borrower that takes tags, as the game does, gets them all while the owner is watching."""
        takes_tags = not borrower.is_listening and self.owner_channel.listeners
        return not takes_tags and self._table.assistant.needs_station(seen)

    def _for_game(self, seen: object, report: Report) -> Beep | None:
        """Ends a loan only for what needs the station and is accepted, and never one that is in use."""
        needs_station = self._table.assistant.needs_station(seen)
        if needs_station and self.lender.must_wait(FOR_THE_GAME):
            return "refused"
        if beep := self._to_game(seen, report):
            self._notice = None
            if needs_station:
                self.lender.return_to_game()
        return beep

    def _to_game(self, seen: object, report: Report) -> Beep | None:
        if self._table.game is None:
            raise Illegal("no-game")
        return self._table.game.observe(seen, report)

    def _moment(self) -> object:
        """Changes with every event, new game and new borrower, any of which outdates a notice."""
        return self.borrower, self._table.game and (self._table.game.id, self._table.game.log.revision)
