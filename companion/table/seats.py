"""Which phone holds which seat of a game, and so who may see and use each seat's secrets."""

from collections.abc import Collection, Iterable

from companion.rules.game import NoSecrets
from companion.rules.log import Log, Step
from companion.rules.refusals import Refusal
from companion.rules.schema import Json
from companion.storage.database import Database
from companion.storage.errors import NotFound
from companion.table.keys import Visitor
from companion.views import Viewpoint


class NotYours(Refusal):
    """The seat or the secret is another phone's."""


class Seats:
    def __init__(self, database: Database, game_id: str, log: Log) -> None:
        self._database = database
        self._game_id = game_id
        self._log = log
        self._all = tuple(range(len(log.header.players)))
        self._is_open = isinstance(log.state, NoSecrets)
        self.reload()

    def reload(self) -> None:
        query = "SELECT seat, phone_id FROM seats WHERE game_id = ? ORDER BY seat"
        self.phones: dict[int, int] = dict(map(tuple, self._database.rows(query, self._game_id)))

    def held_by(self, phone: int | None) -> tuple[int, ...]:
        return tuple(seat for seat, holder in self.phones.items() if holder == phone)

    def viewpoint(self, visitor: Visitor) -> Viewpoint:
        mine = self.held_by(visitor.phone)
        return Viewpoint(mine, self._all if self._is_open or visitor.sees_all else mine)

    def take(self, visitor: Visitor, seats: Collection[int]) -> None:
        """A seat moves to whoever asks last, unless its secrets would move with it."""
        for seat in seats:
            if seat not in self._all:
                raise NotFound("not-found", thing="seat")
            if self._is_anothers(seat, visitor) and seat in self._log.seats_with_secrets():
                raise NotYours("seat-taken", player=seat)
        if visitor.phone is not None:
            self._give((seat, visitor.phone) for seat in seats)

    def leave(self, visitor: Visitor, seats: Collection[int]) -> None:
        """The owner may free any seat."""
        held = self.phones if visitor.role == "owner" else self.held_by(visitor.phone)
        rows = [(self._game_id, seat) for seat in held if seat in seats]
        self._database.run_each("DELETE FROM seats WHERE game_id = ? AND seat = ?", rows)
        self.reload()

    def carry_over(self, last: "Seats") -> None:
        """Whoever plays again keeps their phone."""
        before, now = last._log.header.names, self._log.header.names
        if before == now:
            self._give(last.phones.items())
        else:
            once = {name for name in now if now.count(name) == before.count(name) == 1}
            self._give((now.index(before[s]), phone) for s, phone in last.phones.items() if before[s] in once)

    def check(self, event: Json, visitor: Visitor) -> Step:
        def guard(seat: int) -> None:
            if self._is_anothers(seat, visitor):
                raise NotYours("not-your-seat", player=seat)

        return self._log.check(event, guard)

    def follow_secret(self, step: Step, visitor: Visitor) -> None:
        """Whoever enters a secret for a free seat gets that seat, before anyone else can."""
        seat = None if step.entry.move is None else step.after.secret_of(step.entry.move)
        if seat is not None and seat not in self.phones and visitor.phone is not None:
            self._give([(seat, visitor.phone)])

    def _is_anothers(self, seat: int, visitor: Visitor) -> bool:
        return not visitor.sees_all and self.phones.get(seat, visitor.phone) != visitor.phone

    def _give(self, phones: Iterable[tuple[int, int]]) -> None:
        rows = [(self._game_id, seat, phone) for seat, phone in phones]
        self._database.run_each("REPLACE INTO seats VALUES (?, ?, ?)", rows)
        self.reload()
