"""Passes observations to the check, dropping repeats and those from an earlier round."""

from collections import deque
from dataclasses import asdict
from typing import cast

from companion.clock import Clock
from companion.igloo_pop.box.box import Box
from companion.igloo_pop.box.paints import Paints
from companion.igloo_pop.box.takes_from_play import Learner
from companion.igloo_pop.check.check import Check
from companion.igloo_pop.check.clues import Clues
from companion.igloo_pop.dataset.collector import Collector
from companion.igloo_pop.dataset.dataset import Dataset
from companion.igloo_pop.dealer import Dealer
from companion.igloo_pop.ears import ears_of
from companion.igloo_pop.look.album import Album
from companion.igloo_pop.look.sightings import card_with, likely
from companion.igloo_pop.observations import (
    AboutClaim,
    AboutStaking,
    CardTag,
    Listen,
    NotStaked,
    Overlook,
    Place,
    Watch,
)
from companion.igloo_pop.staking import Staking
from companion.rules.igloo_pop.cards import Card
from companion.rules.igloo_pop.state import IglooPop
from companion.rules.refusals import Illegal
from companion.rules.schema import Json
from companion.station.reports import (
    ColourTag,
    InView,
    MeasuredRing,
    MeasuredShake,
    Pictured,
    Plain,
    StickerShown,
    TagSeen,
)
from companion.storage.notes import Notes
from companion.table.assistant import Assistant, Beep, Occasion, Report, Response, Signal
from companion.table.live_game import LiveGame
from companion.views import Viewpoint
from companion.words.language import sentence

_SENSORS: dict[type, str] = {MeasuredShake: "cradle", MeasuredRing: "springboard"}


def assistant_for(
    box: Box, dataset: Dataset, notes: Notes, clock: Clock, game: LiveGame, occasion: Occasion
) -> Assistant:
    if occasion == "earlier":
        return Learner(game, box.microphones, Clues(box.springboard))
    return IglooPopAssistant(game, box, dataset, notes, clock, is_resumed=occasion == "resumed")


def _album_of(game: LiveGame, notes: Notes) -> Album:
    name = f"looks at table {game.table_id}"
    saved = (notes.get(name) or {}).get(game.id)
    return Album(game.log, saved, lambda note: notes.set(name, {game.id: note}))


class IglooPopAssistant(Assistant):
    """Keeps the half-entered claim and the latest reports' ids in a note, so a restart loses neither."""

    def __init__(
        self, game: LiveGame, box: Box, dataset: Dataset, notes: Notes, clock: Clock, is_resumed: bool
    ) -> None:
        self._game, self._box, self._clock = game, box, clock
        self._album, self._paints = _album_of(game, notes), Paints(notes, box.id)
        self._check = check = Check(game.log, box.microphones, box.springboard, self._album, clock)
        has_giant_or_aid = check.state.options.giant or check.state.options.aids
        self._staking = Staking(game, check, box.microphones, notes, clock) if has_giant_or_aid else None
        self._learner = Learner(game, box.microphones, check.clues)
        self._dataset = dataset
        self._collector = Collector(game.id, dataset, box.springboard, check.clues, self._album)
        self._dealer = Dealer(game.log, clock)
        self._notes, self._note = notes, f"check at table {game.table_id}"
        self._report_ids: deque[str] = deque(maxlen=20)
        self._round, self._used_at = self._round_name, clock()
        # After a restart nobody knows when the round began, so only reports that name it are believed.
        self._round_began = float("inf") if is_resumed else clock()
        if (saved := notes.get(self._note)) and saved["round"] == self._round:
            check.claiming.resume(saved["draft"])
            check.follow_game()
            self._report_ids.extend(saved["taken"])

    def observe(self, seen: object, report: Report) -> Response:
        if isinstance(seen, InView):
            self._check.overhead.note_cards()
            if not self._check.looking.is_under_way:
                yield from self._dealer.see(seen.stickers)
            return None
        seen = self._box.meaning(seen)
        if isinstance(seen, TagSeen | StickerShown):
            raise Illegal("unknown-tag")
        if self._is_repeat(report) or self._is_outdated(seen, report):
            return None
        round_number, rung_before = self._check.state.round, self._box.springboard.latest
        try:
            beep = yield from self._stamped(self._respond(seen, report), seen, report)
            self._collector.note(seen, round_number, rung_before)
            if beep:
                self._used_at = self._clock()
            if not isinstance(seen, MeasuredShake):  # a shake has an id of its own
                self._report_ids.append(report.id)
            return beep
        finally:
            self._save()

    def needs_station(self, seen: object) -> bool:
        match self._box.meaning(seen):
            case CardTag() | Listen() | Watch() | AboutClaim(kind="shake-again"):
                return True
            case ColourTag():  # it goes on with the check, or asks for a shake
                return self._check.claiming.card is not None or self._staking is not None
        return False

    def picture_hints(self) -> Json:
        hints: Json = {"colours": self._game.log.header.colours, "hues": self._paints.hues}
        return hints | {"to_keep": True} if self._dataset.keeps_photos else hints

    def picture(self, name: str) -> bytes | None:
        return self._album.pictures.get(name)

    def before_event(self, event: Json) -> None:
        if event.get("type") == "resolve":
            self._check.claiming.refuse_if_half_entered()
            self._check.looking.refuse_if_unsure()
            if self._staking:
                self._staking.refuse_if_unchecked()
        elif self._check.claiming.player is not None:
            after = cast(IglooPop, self._game.log.check(event).after)
            if after.round != self._check.state.round:  # as when the last round's end is taken back
                self._check.claiming.refuse_if_half_entered()
        self._learner.before_event(event)

    def after_event(self, event: Json) -> None:
        self._learner.after_event(event)
        self._used_at = self._clock()
        if self._round != self._round_name:
            self._round, self._round_began = self._round_name, self._clock()
        if event["type"] == "resolve":
            scored = cast(IglooPop, self._game.log.moves[-1].before)
            self._paints.learn(self._check.looking.taught_hues(scored))
            self._collector.keep(scored)
        self._check.follow_game(event["type"])
        if self._staking:
            self._staking.follow_game()
        self._save()

    def view(self, viewpoint: Viewpoint) -> Json:
        view = self._check.view() | {"keeps_photos": self._dataset.keeps_photos}
        if self._check.state.ending:
            view["ears"] = list(map(asdict, ears_of(self._game.log)))
        return view | {"staking": self._staking.view(viewpoint)} if self._staking else view

    def signal(self) -> Signal:
        check = self._check
        if self._staking and self._staking.is_listening and (seat := self._staking.asked) is not None:
            name = self._game.log.header.names[seat]
            waiting = sentence("The game is waiting for {name}'s shake.", name=name)
            return Signal("listening", True, self._round, waiting, self._used_at)
        checking = sentence("The game is checking the igloos.") if check.is_under_way else None
        looks = check.looking.is_watching, self._staking is not None and self._staking.lacks_cards
        return Signal(check.light, check.is_listening, self._round, checking, self._used_at, *looks)

    @property
    def _round_name(self) -> str:
        return f"{self._game.id} {self._check.state.round}"

    def _is_repeat(self, report: Report) -> bool:
        if report.id not in self._report_ids and self._game.log.has_seen({"id": f"{report.id}.0"}):
            # The server stopped between storing the event and noting it, so the note is out of date.
            self._check.claiming.card = self._check.claiming.player = None
            return True
        return report.id in self._report_ids

    def _is_outdated(self, seen: object, report: Report) -> bool:
        """What a station sensed in an earlier round is dropped in silence. A press or a tag is refused."""
        if report.round == self._round:
            return False
        if report.sender.role != "station":
            if report.round == f"{self._game.id} {self._check.state.round - 1}" and self._is_scored(seen):
                return True
            raise Illegal("round-over")
        if isinstance(seen, Pictured):
            return True
        if report.at < self._round_began and type(seen) not in _SENSORS:
            raise Illegal("too-late")
        return report.at < self._round_began

    def _is_scored(self, seen: object) -> bool:
        """Whether the last round was scored just as this late word from a phone would have had it."""
        results = last.cards if (last := self._check.state.resolution) else ()
        stakes = {thaler.igloo: (each.card, thaler.player) for each in results for thaler in each.thalers}
        match seen:
            case Pictured():
                cards = {each.count: card_with(likely(each.cards)) for each in seen.photo.findings.igloos}
                return all(count in stakes and cards[count] in (None, stakes[count][0]) for count in cards)
            case Place():
                return stakes.get(seen.igloo) == (Card(tuple(sorted(seen.card)), seen.card_copy), seen.player)
            case NotStaked():
                return seen.igloo not in stakes
        return isinstance(seen, Plain | Watch | Overlook)

    def _respond(self, seen: object, report: Report) -> Response:
        if self._staking:
            return self._staking.observe(seen, report)
        if isinstance(seen, AboutStaking):
            raise Illegal("no-listener")
        return self._check.observe(seen, report.at)

    def _stamped(self, response: Response, seen: object, report: Report) -> Response:
        """Gives each event its source, and an id made from the report's."""
        at_station = _SENSORS.get(type(seen), "station")
        source = at_station if report.sender.role == "station" else "phone"
        first = self._game.log.revision
        try:
            while True:
                event, round_before = next(response), self._round
                yield {"source": source, **event, "id": f"{report.id}.{self._game.log.revision - first}"}
                if self._round != round_before:
                    self._round_began = report.at  # so that what the station saw next still counts
        except StopIteration as done:
            return cast(Beep | None, done.value)
        finally:
            response.close()

    def _save(self) -> None:
        draft = self._check.claiming.draft()
        if draft["card"] or self._report_ids:  # a table with no station pays for no second write
            self._notes.set(
                self._note, {"round": self._round, "draft": draft, "taken": list(self._report_ids)}
            )
