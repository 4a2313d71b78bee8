"""Becoming the owner of a box that has no screen: ask on a phone, then press confirm on the box."""

import secrets
import time

from companion.rules.refusals import Illegal
from companion.station.reports import Beep
from companion.table.keys import Keys

_ASKING_SECONDS = 5.0  # a waiting phone asks again every second
_MOST_WAITING = 20


class Pairing:
    """Open while there is no owner yet, and for one phone after confirm was held at power-on."""

    def __init__(self, keys: Keys) -> None:
        self._keys = keys
        self._invited = self._used = False
        self._asked_at: dict[str, float] = {}
        self._granted: str | None = None

    @property
    def is_open(self) -> bool:
        return not self._keys.has_owner or (self._invited and not self._used)

    @property
    def waiting(self) -> list[str]:
        fresh = time.monotonic() - _ASKING_SECONDS
        return [ticket for ticket, at in self._asked_at.items() if at > fresh] if self.is_open else []

    def hear_station(self, invites: bool) -> None:
        self._invited, self._used = invites, self._used and invites

    def ask(self, ticket: str) -> bool:
        """True, once, when the press has come for the phone that made up this ticket."""
        if self._granted is not None and secrets.compare_digest(ticket.encode(), self._granted.encode()):
            self._granted = None
            return True
        if not self.is_open:
            raise Illegal("has-owner")
        self._asked_at = {other: self._asked_at[other] for other in self.waiting[-_MOST_WAITING:]}
        self._asked_at[ticket] = time.monotonic()
        return False

    def confirm(self) -> Beep:
        """With two phones waiting, nobody can tell which one the press was meant for."""
        if len(self.waiting) != 1:
            return "refused"
        (self._granted,), self._used = self.waiting, self._invited
        self._keys.note_owner()
        return "resolved"
