"""Which phone holds which seat of a game, and so who may see and use each seat's secrets."""

from collections.abc import Collection, Iterable

from companion.rules.game import Game, NoSecrets
from companion.rules.log import Log, Step
from companion.rules.refusals import Illegal, Refusal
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
        self._asking: dict[int, int] = {}  # by phone, the seat that it has asked for
        self.reload()

    def reload(self) -> None:
        query = "SELECT seat, phone_id FROM seats WHERE game_id = ? ORDER BY seat"
        self.phones: dict[int, int] = dict(map(tuple, self._database.rows(query, self._game_id)))

    def held_by(self, phone: int | None) -> tuple[int, ...]:
        return tuple(seat for seat, holder in self.phones.items() if holder == phone)

    def viewpoint(self, visitor: Visitor) -> Viewpoint:
        mine = self.held_by(visitor.phone)
        return Viewpoint(mine, self._all if self._is_open or visitor.sees_all else mine)

    def view(self) -> Json:
        asking = [
            {"phone": phone, "seat": seat, "by": self.held_by(phone)} for phone, seat in self._asking.items()
        ]
        return {"taken": list(self.phones), "asking": asking}

    def take(self, visitor: Visitor, seats: Collection[int], from_another: bool) -> None:
        """Another phone's seat moves only if that is what was meant. One with secrets must be asked for."""
        for seat in seats:
            self._require_seat(seat)
            if self._is_anothers(seat, visitor):
                is_guarded = seat in self._log.seats_with_secrets()
                if is_guarded or not from_another:
                    raise NotYours("seat-has-secrets" if is_guarded else "seat-elsewhere", player=seat)
        if visitor.phone is not None:
            self._give((seat, visitor.phone) for seat in seats)

    def leave(self, visitor: Visitor, seats: Collection[int]) -> None:
        """A seat with secrets stays until it is handed on."""
        leaving = set(seats).intersection(self.held_by(visitor.phone))
        if guarded := leaving & self._log.seats_with_secrets():
            raise Illegal("hand-it-on", player=min(guarded))
        rows = [(self._game_id, seat) for seat in leaving]
        self._database.run_each("DELETE FROM seats WHERE game_id = ? AND seat = ?", rows)
        self.reload()

    def ask_for(self, phone: int, seat: int) -> None:
        self._require_seat(seat)
        if self.phones.get(seat) != phone:
            self._asking[phone] = seat

    def answer(self, visitor: Visitor, phone: int, seat: int, agrees: bool) -> None:
        """The seat's phone hands it on, or the owner gives it. The phone that asked may withdraw."""
        if self._asking.get(phone) != seat:
            return
        is_holder = visitor.phone is not None and self.phones.get(seat) == visitor.phone
        if not (is_holder or visitor.role == "owner" or (visitor.phone == phone and not agrees)):
            raise NotYours("not-your-seat", player=seat)
        del self._asking[phone]
        if agrees:
            self._give([(seat, phone)])

    def forget_requests(self) -> None:
        self._asking.clear()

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
        """The seats whose secrets this would remove or show, as far as another phone must agree."""
        if self._is_open:
            return set()
        log, kept = self._log, {move.revision for move in step.revised.tail}
        gone = (move for move in log.moves[step.revised.keep :] if move.revision not in kept)
        seats = {log.state.secret_of(move.event) for move in gone} | self.opened_by(step.after)
        return {seat for seat in seats if seat is not None and self._is_anothers(seat, visitor)}

    def opened_by(self, state: Game) -> set[int]:
        """The seats that have secrets now, and none in that state."""
        return set() if state.has_secrets else self._log.seats_with_secrets()

    def would_show(self, state: Game, visitor: Visitor) -> bool:
        """Whether a view of that state would give this visitor a look at another's secret."""
        return state.seen_by(()) is state and self.viewpoint(visitor).hides(*self.opened_by(state))

    def take_with_secret(self, step: Step, visitor: Visitor) -> None:
        """Whoever enters a secret for a free seat gets that seat, before anyone else can."""
        seats = {step.after.secret_of(move.event) for move in step.entry.entered.values()}
        free = [seat for seat in seats if seat is not None and seat not in self.phones]
        if free and visitor.phone is not None:
            self._give((seat, visitor.phone) for seat in free)

    def _require_seat(self, seat: int) -> None:
        if seat not in self._all:
            raise NotFound("not-found", thing="seat")

    def _is_anothers(self, seat: int, visitor: Visitor) -> bool:
        """A free seat's secrets were entered by a program, and only the owner can give them to a phone."""
        if visitor.sees_all:
            return False
        if seat in self.phones:
            return self.phones[seat] != visitor.phone
        return visitor.phone is not None and seat in self._log.seats_with_secrets(never_shown=True)

    def _give(self, phones: Iterable[tuple[int, int]]) -> None:
        rows = [(self._game_id, seat, phone) for seat, phone in phones]
        self._database.run_each("REPLACE INTO seats VALUES (?, ?, ?)", rows)
        self.reload()
        self._asking = {phone: seat for phone, seat in self._asking.items() if self.phones.get(seat) != phone}
