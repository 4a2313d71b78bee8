"""Becoming the owner of a box that has no screen: ask on a phone, then press confirm on the box."""

import secrets
import threading

from companion.clock import Clock
from companion.rules.refusals import Illegal
from companion.station.reports import Beep
from companion.table.keys import Keys

_ASKING_SECONDS = 5.0  # a waiting phone asks again every second
_INVITATION_SECONDS = 60.0  # after its station's last report
_MOST_WAITING = 20


class Pairing:
    """It is open while there is no owner. Later, a station started with confirm held invites one phone."""

    def __init__(self, keys: Keys, clock: Clock) -> None:
        self._keys, self._clock = keys, clock
        self._lock = threading.RLock()
        self._invited_at: dict[int | None, float] = {}  # by station
        self._used: set[int | None] = set()  # the stations whose invitation has been taken up
        self._asked_at: dict[str, float] = {}
        self._granted: str | None = None

    @property
    def is_open(self) -> bool:
        with self._lock:
            return not self._keys.has_owner or any(map(self._invites, self._invited_at))

    def note_station(self, station_id: int | None, invites: bool) -> bool:
        """Returns whether a phone is waiting for a press on that station."""
        with self._lock:
            if invites:
                self._invited_at[station_id] = self._clock()
            else:
                self._invited_at.pop(station_id, None)
                self._used.discard(station_id)
            return bool(self._waiting()) and (not self._keys.has_owner or self._invites(station_id))

    def ask(self, ticket: str) -> bool:
        """Returns True, once, when the press has come for the phone that made up this ticket."""
        with self._lock:
            if self._granted is not None and secrets.compare_digest(ticket.encode(), self._granted.encode()):
                self._granted = None
                return True
            if not self.is_open:
                raise Illegal("has-owner")
            self._asked_at = {other: self._asked_at[other] for other in self._waiting()[-_MOST_WAITING:]}
            self._asked_at[ticket] = self._clock()
            return False

    def confirm(self, station_id: int | None) -> Beep:
        """Pairs the waiting phone. With two it refuses, since nobody can tell which the press was for."""
        with self._lock:
            if len(waiting := self._waiting()) != 1:
                return "refused"
            self._keys.note_owner()
            self._granted, self._asked_at = waiting[0], {}
            self._used.add(station_id)
            return "resolved"

    def _invites(self, station_id: int | None) -> bool:
        since = self._clock() - self._invited_at.get(station_id, float("-inf"))
        return since < _INVITATION_SECONDS and station_id not in self._used

    def _waiting(self) -> list[str]:
        return [ticket for ticket, at in self._asked_at.items() if self._clock() - at < _ASKING_SECONDS]
