"""A game in memory. `submit` is the one write path, for every event from anywhere."""

import json
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from companion.clock import Clock
from companion.history.results import Result, ResultWriter
from companion.rules.log import Log, Step
from companion.rules.moves import Broken
from companion.rules.repeats import repeat_of
from companion.rules.schema import Json
from companion.storage.database import Database
from companion.storage.errors import NotFound
from companion.storage.games import add_events
from companion.table.assistant import Assistant
from companion.table.channel import Channel, TableLock
from companion.table.keys import Visitor
from companion.table.seats import Consent, NotYours, Seats
from companion.views import PresentViews, Viewpoint, says_move, state_view

_LONGEST_WAIT_SECONDS = 7200.0  # a longer gap between two events does not count as play


@dataclass(frozen=True)
class Services:
    """What all live games use."""

    database: Database
    results: ResultWriter
    clock: Clock
    when_game_ends: Callable[[int | None], None]  # is given the table's id


class Receipt(NamedTuple):
    revision: int
    added: bool  # False if it was stored already
    same_as: int | None = None  # in that case, the target by which to undo or correct the stored event


class LiveGame:
    def __init__(
        self,
        game_id: str,
        table_id: int | None,
        log: Log,
        seconds: float,
        lock: TableLock,
        services: Services,
    ) -> None:
        self.id, self.table_id, self.log, self.lock = game_id, table_id, log, lock
        self.seats = Seats(services.database, game_id, log)
        self.consent = Consent(log, self.seats, self.check, self.submit)
        self.channel = Channel(lock, self.view, self.seats.viewpoint)
        self.assistant = Assistant()
        self.is_deleted = self.is_closed = self.follows_another = False
        self._services = services
        self._seconds, self._last_event = seconds, services.clock()
        self._views = PresentViews(log)

    @property
    def open_to(self) -> int | None:
        """The table whose players may change it. Once their party has left, only the owner may."""
        return None if self.is_closed else self.table_id

    def submit(self, event: Json, sender: Visitor, agreed: Collection[int] = ()) -> Receipt:
        """Checks the event, stores it, and only then tells the assistant and the listeners."""
        with self.lock.changing():
            if self.is_deleted:
                raise NotFound("not-found", thing="game")
            if same_as := self._stored_already(event, sender):
                return Receipt(self.log.revision, False, same_as)
            self.assistant.before_event(event)
            step = self.check(event, sender)
            if to_ask := self.seats.to_ask(step, sender).difference(agreed):
                raise NotYours("ask-first", player=min(to_ask))
            self.seats.take_with_secret(step, sender)
            self._store(step, sender)
            self.log.append(step)
            self._views = PresentViews(self.log)
            self.assistant.after_event(event)
            if self.log.state.standing().finished:
                self._services.when_game_ends(self.table_id)
            return Receipt(self.log.revision, added=True)

    def check(self, event: Json, sender: Visitor) -> Step:
        """Asks the rules, having first refused any use of another phone's secrets."""
        try:
            return self.log.check(event, partial(self.seats.require, sender))
        except Broken as broken:
            if later := self.log.move(
                broken.facts.get("revision", 0)
            ):  # Players know a move by its description.
                viewpoint, seat = self.seats.viewpoint(sender), self.log.state.secret_of(later.event)
                broken.facts["entry"] = says_move(self.log, later, viewpoint)
                if seat is not None and viewpoint.hides(seat):
                    broken.facts["ask"] = self.log.header.names[seat]
            raise

    def view(self, viewpoint: Viewpoint) -> Json:
        """Makes the view of the present revision. Call it under the lock."""
        return {
            "id": self.id,
            **self._views.of(viewpoint),
            **self.seats.view(),
            "request": self.consent.view(),
        }

    def preview(self, event: Json, sender: Visitor) -> Json:
        """Shows the game as it would be after that event, or refuses if that would show a secret."""
        with self.lock.reading():
            after = self.check(event, sender).after
            if self.seats.would_show(after, sender):
                raise NotYours("would-reveal")
            return state_view(self.log, after, self.seats.viewpoint(sender))

    def snapshot_for(self, reader: Visitor) -> tuple[Log, Viewpoint]:
        """Copies the log, for slow work that must not hold the lock."""
        with self.lock.reading():
            return self.log.snapshot(), self.seats.viewpoint(reader)

    def events_for(self, reader: Visitor) -> list[Json]:
        """Returns all the events, or refuses if that would show the reader a secret."""
        log, viewpoint = self.snapshot_for(reader)
        if viewpoint.hides(*log.seats_with_secrets()):
            raise NotYours("record-has-secrets")
        return log.events

    def _stored_already(self, event: Json, sender: Visitor) -> int | None:
        if self.log.has_seen(event):
            return self.log.revision_with_id(event["id"])
        if "since" not in event and "nth" not in event:
            return None
        viewpoint = self.seats.viewpoint(sender)
        return repeat_of(self.log, event, lambda revision: viewpoint.hides(*self.log.secrets_of(revision)))

    def _store(self, step: Step, sender: Visitor) -> None:
        """Writes the event and, in the same transaction, the game's result in the history."""
        database, now = self._services.database, self._services.clock()
        was_over, standing = self.log.state.standing().finished, step.after.standing()
        waited = now - self._last_event
        took = 0.0 if was_over or waited > _LONGEST_WAIT_SECONDS else waited
        seconds = self._seconds + took
        sent_by = " ".join(map(str, (sender, *self.seats.held_by(sender.phone))))
        is_renamed, has_result = step.header is not self.log.header, was_over or standing.finished
        with database.transaction():
            add_events(database, self.id, self.log.revision + 1, [json.dumps(step.raw)], sent_by, took)
            if has_result or is_renamed:
                result = Result(step.header, standing, seconds)
                self._services.results.update(self.id, result, just_ended=standing.finished and not was_over)
            if is_renamed:
                self._services.results.players.delete_unused()
        self._last_event, self._seconds = now, seconds
