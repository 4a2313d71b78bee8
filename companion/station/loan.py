"""Lending the station away from the game: for calibrating, enrolling tags, a self-test or training."""

from typing import Protocol

from companion.clock import Clock
from companion.rules.schema import Json
from companion.table.assistant import Beep
from companion.table.table import Table

# A forgotten wizard must not take a later game's shakes for its own.
_IDLE_SECONDS = 300.0


class Borrower(Protocol):
    @property
    def is_listening(self) -> bool: ...

    @property
    def is_done(self) -> bool: ...

    def observe(self, seen: object) -> Beep | None: ...

    def view(self) -> Json:
        """For the owner's page."""


class Loan:
    """It ends by itself when the borrower is done or left idle, or a new game begins."""

    def __init__(self, borrower: Borrower, table: Table, clock: Clock) -> None:
        self.borrower = borrower
        self._table, self._game, self._clock = table, table.game, clock
        self._used_at, self._last_report = clock(), ""

    @property
    def is_over(self) -> bool:
        is_idle = self._clock() - self._used_at > _IDLE_SECONDS
        return self.borrower.is_done or is_idle or self._table.game is not self._game

    def pass_on(self, seen: object, report_id: str | None = None) -> Beep | None:
        """Drops a station's report that is sent again."""
        if report_id == self._last_report:
            return None
        self._last_report = report_id or self._last_report
        if beep := self.borrower.observe(seen):
            self._used_at = self._clock()
        return beep
