"""Which phone holds which seat of a game, and so who may see and use each seat's secrets."""

from collections.abc import Collection, Iterable

from companion.rules.amendments import AMENDMENTS
from companion.rules.game import Game, NoSecrets
from companion.rules.log import Log, Step
from companion.rules.refusals import Refusal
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

    def take(self, visitor: Visitor, seats: Collection[int], from_another: bool) -> None:
        """Another phone's seat moves only if that is what was meant, and never with its secrets."""
        for seat in seats:
            if seat not in self._all:
                raise NotFound("not-found", thing="seat")
            if self._is_anothers(seat, visitor) and seat in self._log.seats_with_secrets():
                raise NotYours("seat-taken", player=seat)
            if self._is_anothers(seat, visitor) and not from_another:
                raise NotYours("seat-elsewhere", player=seat)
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

    def require(self, visitor: Visitor, seat: int | None) -> None:
        if seat is not None and self._is_anothers(seat, visitor):
            raise NotYours("not-your-seat", player=seat)

    def to_ask(self, step: Step, visitor: Visitor) -> set[int]:
        """The other phones' seats whose secrets this would remove, or show before the game's own end."""
        if self._is_open:
            return set()
        log, kept = self._log, {move.revision for move in step.revised.tail}
        gone = (move for move in log.moves[step.revised.keep :] if move.revision not in kept)
        seats = {log.state.secret_of(move.event) for move in gone}
        if step.raw["type"] in AMENDMENTS or log.state.is_cut_short_by(step.entry.event):
            seats |= self.opened_by(step.after)
        return {seat for seat in seats if seat is not None and self._is_anothers(seat, visitor)}

    def opened_by(self, state: Game) -> set[int]:
        """The seats that have secrets now, and none in that state."""
        return self._log.seats_with_secrets() - self._log.seats_with_secrets(state)

    def would_show(self, state: Game, visitor: Visitor) -> bool:
        """Whether a view of that state would give this visitor a look at another's secret."""
        return state.seen_by(()) is state and self.viewpoint(visitor).hides(*self.opened_by(state))

    def take_with_secret(self, step: Step, visitor: Visitor) -> None:
        """Whoever enters a secret for a free seat gets that seat, before anyone else can."""
        seats = {step.after.secret_of(move.event) for move in step.entry.entered.values()}
        free = [seat for seat in seats if seat is not None and seat not in self.phones]
        if free and visitor.phone is not None:
            self._give((seat, visitor.phone) for seat in free)

    def _is_anothers(self, seat: int, visitor: Visitor) -> bool:
        return not visitor.sees_all and self.phones.get(seat, visitor.phone) != visitor.phone

    def _give(self, phones: Iterable[tuple[int, int]]) -> None:
        rows = [(self._game_id, seat, phone) for seat, phone in phones]
        self._database.run_each("REPLACE INTO seats VALUES (?, ?, ?)", rows)
        self.reload()
