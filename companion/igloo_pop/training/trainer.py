"""A table's training: the goes under way, and the loan of its station."""

import logging
import sqlite3
import time
from dataclasses import replace

from companion.history.players import fold
from companion.igloo_pop.box.learning import TRAINING_PREFIX, keep_take, relabel_take
from companion.igloo_pop.box.takes import TakeId
from companion.igloo_pop.training.cradle import KIND, CradleChore
from companion.igloo_pop.training.logbook import Attempt, Logbook
from companion.igloo_pop.training.progress import scored
from companion.igloo_pop.training.turn import Go, Played
from companion.rules.schema import Json
from companion.table.channel import Channel
from companion.table.table import Table
from companion.words.language import t

_log = logging.getLogger(__name__)

# Each holds a recording.
MOST_GOES = 16
# How long the station waits for a phone that has gone dark, and for a player whose turn another wants.
PATIENCE_SECONDS = 45.0


class NotNow(Exception):
    """Its text is one line for the player."""


class NoSuchGo(NotNow):
    def __init__(self) -> None:
        super().__init__(t("That go is over. Start another!"))


class Trainer:
    def __init__(self, table: Table, database: sqlite3.Connection) -> None:
        self.logbook = Logbook(database, table.id)
        self.channel = Channel(lambda _: self.view())
        self.calibration = table.box.calibration
        self._table = table
        self._goes: dict[str, Go] = {}
        self._chore = CradleChore(table.box, self._tell, self.channel.publish)
        self._watched = 0.0

    def knows(self, go_id: str) -> bool:
        return go_id in self._goes or self.logbook.find(go_id) is not None

    def go(self, go_id: str) -> Go | None:
        return self._goes.get(go_id)

    def look(self, go_id: str) -> Json:
        """A finished go outlasts a restart."""
        if go := self.go(go_id):
            return go.view()
        if attempt := self.logbook.find(go_id):
            return {**scored(attempt), "stage": "done"}
        raise NoSuchGo

    def begin_played(self, go_id: str, name: str, played: Played) -> None:
        if not self.knows(go_id):
            self._add(Go(go_id, self.logbook.spelling(name), played, truth=played.count, giant=played.giant))

    def begin_at_cradle(self, go_id: str, name: str) -> None:
        if self.knows(go_id):
            return
        go = Go(go_id, self.logbook.spelling(name))
        if obstacle := self._obstacle():
            raise NotNow(obstacle)
        other = self._chore.go if self._table.borrower == KIND else None
        is_at_it = other and other.stage != "done" and time.monotonic() - other.touched < PATIENCE_SECONDS
        if other and is_at_it and fold(other.name) != fold(go.name):
            raise NotNow(t("{name} has the cradle. You are next!", name=other.name))
        self._add(go)
        self._chore.go, self._watched = go, time.monotonic()
        self._table.begin(self._chore)

    def guess(self, go_id: str, count: int) -> None:
        """The first guess stands."""
        go = self.go(go_id)
        if go is None or go.guess is not None:
            return
        if go.stage == "shake":
            raise NotNow(t("Shake the igloo first."))
        if go.truth is not None:
            self._finish(go, count, go.truth)
        go.guess = count
        go.touch()

    def tell_truth(self, go_id: str, count: int) -> None:
        """The number underneath. Told again, it is put right."""
        go = self.go(go_id)
        if attempt := self.logbook.find(go_id):
            self._correct(attempt, count)
        elif go and go.guess is None:
            raise NotNow(t("Guess first, then look."))
        elif go:
            self._tell(go, count)

    def stop(self, go_id: str) -> None:
        if self._chore.go and self._chore.go.id == go_id:
            self._give_back()

    def attend(self) -> None:
        """A game comes first, and a page that was closed says no goodbye."""
        if self.channel.has_listeners:
            self._watched = time.monotonic()
        is_left = time.monotonic() - self._watched > PATIENCE_SECONDS
        if self._chore.go and (is_left or self._table.is_checking or self._table.borrower != KIND):
            self._give_back()
        self.channel.publish()

    def view(self) -> Json:
        model, go = self.calibration.model, self._chore.go
        return {
            "station": self._table.stations.view(),
            "obstacle": self._obstacle(),
            "cradle": model and {"beat_hz": model.beat_hz},
            "go": go.view() if go and self._table.borrower == KIND else None,
        }

    def _obstacle(self) -> str | None:
        if not self._table.stations.present:
            return t("No cradle is connected.")
        if self._table.is_checking:
            return t("The game needs the cradle until this round is checked.")
        return (
            None
            if self._table.borrower in (None, KIND)
            else t("The cradle is being used for something else.")
        )

    def _give_back(self) -> None:
        self._chore.go = None
        if self._table.borrower == KIND:
            self._table.begin(None)

    def _add(self, go: Go) -> None:
        self._goes[go.id] = go
        if len(self._goes) > MOST_GOES:
            others = (other for other in self._goes.values() if other not in (go, self._chore.go))
            del self._goes[min(others, key=lambda other: (other.attempt is None, other.touched)).id]

    def _tell(self, go: Go, truth: int) -> None:
        if go.guess is not None:
            self._finish(go, go.guess, truth)
        go.truth = truth
        go.touch()

    def _finish(self, go: Go, guess: int, truth: int) -> None:
        attempt = Attempt(go.id, go.name, go.source, guess, truth, go.giant)
        self.logbook.add(attempt)
        go.attempt = attempt
        if go.heard:
            try:
                go.learnt = keep_take(self.calibration.takes, TakeId(truth, _take_name(go.id)), go.heard)
            except OSError as error:
                _log.warning("Cannot update the calibration: %s", error)

    def _correct(self, attempt: Attempt, truth: int) -> None:
        if truth == attempt.truth:
            return
        if attempt.source != "cradle":
            raise NotNow(t("The count of a played rattle cannot be changed."))
        # The take first: if that fails, the record still shows the slip, and it can be put right again.
        takes = self.calibration.takes
        for take in takes.all:
            if take.name == _take_name(attempt.id):
                relabel_take(takes, take, truth)
        self.logbook.correct(attempt.id, truth)
        if go := self.go(attempt.id):
            go.attempt, go.truth = replace(attempt, truth=truth), truth
            go.touch()


def _take_name(go_id: str) -> str:
    return f"{TRAINING_PREFIX}-{go_id}"
