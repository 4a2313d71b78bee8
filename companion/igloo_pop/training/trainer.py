"""A table's training: the turns under way. It borrows the station for those at the cradle."""

import logging
from dataclasses import replace

from companion.clock import Clock
from companion.history.players import fold
from companion.igloo_pop.box.box import Box
from companion.igloo_pop.box.learning import TRAINING_PREFIX, keep_take, relabel_take
from companion.igloo_pop.box.takes import TakeId
from companion.igloo_pop.check.hearing import hear
from companion.igloo_pop.observations import IglooTag
from companion.igloo_pop.training.logbook import Attempt, Logbook
from companion.igloo_pop.training.progress import scored
from companion.igloo_pop.training.turn import Played, Turn
from companion.rules.refusals import Illegal
from companion.rules.schema import Json
from companion.station.reports import MeasuredShake
from companion.station.station import Station
from companion.table.assistant import Beep
from companion.table.channel import Channel
from companion.table.table import Table
from companion.words.language import t

_log = logging.getLogger(__name__)

MOST_TURNS = 16  # each holds a recording
# How long the station waits for a phone that has gone dark, and for a player whose turn another wants.
PATIENCE_SECONDS = 45.0


class NotNow(Exception):
    """Its text is one line for the player."""


class NoSuchTurn(NotNow):
    def __init__(self) -> None:
        super().__init__(t("That go is over. Start another!"))


class Trainer:
    """Change it only under its table's lock."""

    is_listening = True  # between turns too, so that any card gives the station back to the game
    is_done = False

    def __init__(self, table: Table, station: Station, box: Box, logbook: Logbook, clock: Clock) -> None:
        self.logbook, self.calibration = logbook, box.calibration
        self.channel = Channel(table.lock, lambda _: self._page_view())
        self.turns: dict[str, Turn] = {}
        self._table, self._station, self._box, self._clock = table, station, box, clock
        self._latest_at_cradle: Turn | None = None
        self._watched, self._spent_shake = 0.0, ""

    def knows(self, turn_id: str) -> bool:
        return turn_id in self.turns or self.logbook.find(turn_id) is not None

    def look(self, turn_id: str) -> Json:
        """A finished turn outlasts a restart."""
        if turn := self.turns.get(turn_id):
            return turn.view()
        if attempt := self.logbook.find(turn_id):
            return {**scored(attempt), "stage": "done"}
        raise NoSuchTurn

    def begin_played(self, turn_id: str, name: str, played: Played) -> None:
        if not self.knows(turn_id):
            turn = self._add(turn_id, name)
            turn.played, turn.truth, turn.giant = played, played.count, played.giant

    def begin_at_cradle(self, turn_id: str, name: str) -> None:
        if self.knows(turn_id):
            return
        if obstacle := self._obstacle():
            raise NotNow(obstacle)
        other = self._at_cradle
        is_at_it = other and other.stage != "done" and self._clock() - other.touched < PATIENCE_SECONDS
        if other and is_at_it and fold(other.name) != fold(self.logbook.players.spelling(name)):
            raise NotNow(t("{name} has the cradle. You are next!", name=other.name))
        self._latest_at_cradle, self._watched = self._add(turn_id, name), self._clock()
        self._station.lend(self)

    def guess(self, turn_id: str, count: int) -> None:
        """The first guess stands."""
        turn = self.turns.get(turn_id)
        if turn is None or turn.guess is not None:
            return
        if turn.stage == "shake":
            raise NotNow(t("Shake the igloo first."))
        self._move_on(turn, count, turn.truth)

    def tell_truth(self, turn_id: str, count: int) -> None:
        """Takes the number under the igloo. Told again, it corrects the first."""
        turn = self.turns.get(turn_id)
        if attempt := self.logbook.find(turn_id):
            self._correct(attempt, count)
        elif turn and turn.guess is None:
            raise NotNow(t("Guess first, then look."))
        elif turn:
            self._move_on(turn, turn.guess, count)

    def stop(self, turn_id: str) -> None:
        if self._at_cradle and self._at_cradle.id == turn_id:
            self._station.lend(None)

    def tick(self) -> None:
        """Gives the station back if the game needs it, or if no training page is open any more."""
        if self.channel.listeners:
            self._watched = self._clock()
        is_left = self._clock() - self._watched > PATIENCE_SECONDS
        if self._at_cradle and (is_left or self._table.assistant.signal().is_busy):
            self._station.lend(None)

    def observe(self, seen: object) -> Beep | None:
        """The beep says only that something was taken in: "sure" or "unsure" would be a hint."""
        turn, tag = self._at_cradle, self._box.meaning(seen)
        if turn and isinstance(seen, MeasuredShake):
            return self._hear(turn, seen)
        if turn and isinstance(tag, IglooTag) and turn.stage != "done":
            self._move_on(turn, turn.guess, tag.igloo)
            return "tick"
        return None

    def view(self) -> Json:
        """The owner's page is told no more, since the owner may be the one who is guessing."""
        return {"kind": "training"}

    @property
    def _at_cradle(self) -> Turn | None:
        return self._latest_at_cradle if self._station.borrower is self else None

    def _page_view(self) -> Json:
        return {
            "station": self._station.presence.view(),
            "obstacle": self._obstacle(),
            "cradle": self._box.view()["cradle"],
            "go": self._at_cradle and self._at_cradle.view(),
        }

    def _obstacle(self) -> str | None:
        if not self._station.presence.present:
            return t("No cradle is connected.")
        if self._table.assistant.signal().is_busy:
            return t("The game needs the cradle until this round is checked.")
        if self._station.borrower not in (None, self):
            return t("The cradle is being used for something else.")
        return None

    def _add(self, turn_id: str, name: str) -> Turn:
        if len(self.turns) >= MOST_TURNS:
            others = (other for other in self.turns.values() if other is not self._at_cradle)
            del self.turns[min(others, key=lambda other: (other.attempt is None, other.touched)).id]
        self.turns[turn_id] = Turn(turn_id, self.logbook.players.spelling(name), self._clock())
        return self.turns[turn_id]

    def _hear(self, turn: Turn, shake: MeasuredShake) -> Beep | None:
        if turn.guess is not None:
            # One more listen to the igloo just revealed must not run on into the next turn.
            self._spent_shake = shake.id
        if not shake.final or shake.id == self._spent_shake:
            return None
        from companion.beads.evidence import same

        self._spent_shake = shake.id
        turn.touch(self._clock())
        try:
            heard = hear(shake, self.calibration)
        except Illegal as refusal:
            turn.problem = refusal
            return "refused"
        turn.heard, turn.problem = heard, None
        turn.giant = same([heard.evidence]).count if heard.evidence else None
        return "tick"

    def _move_on(self, turn: Turn, guess: int | None, truth: int | None) -> None:
        """The turn is finished once both are known."""
        if guess is not None and truth is not None:
            attempt = Attempt(turn.id, turn.name, turn.source, guess, truth, turn.giant)
            self.logbook.add(attempt)
            turn.attempt, take = attempt, TakeId(truth, _take_name(turn.id))
            try:
                turn.learnt = turn.heard is not None and keep_take(self.calibration.takes, take, turn.heard)
            except OSError as error:
                _log.warning("Cannot update the calibration: %s", error)
        turn.guess, turn.truth = guess, truth
        turn.touch(self._clock())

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
        if turn := self.turns.get(attempt.id):
            turn.attempt, turn.truth = replace(attempt, truth=truth), truth
            turn.touch(self._clock())


def _take_name(turn_id: str) -> str:
    return f"{TRAINING_PREFIX}-{turn_id}"
