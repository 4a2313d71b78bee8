"""Which phone holds which seat, who may see and use a seat's secrets, and how their holders are asked."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field

from companion.rules.game import Game, NoSecrets
from companion.rules.log import Log, Step
from companion.rules.refusals import Illegal, Refusal
from companion.rules.schema import Json
from companion.storage.database import Database
from companion.storage.errors import NotFound
from companion.table.keys import Visitor
from companion.views import Viewpoint
from companion.words import explain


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
        self._held: dict[int | None, tuple[int, ...]] = {
            phone: tuple(seat for seat in self.phones if self.phones[seat] == phone)
            for phone in self.phones.values()
        }

    def held_by(self, phone: int | None) -> tuple[int, ...]:
        return self._held.get(phone, ())

    def viewpoint(self, visitor: Visitor) -> Viewpoint:
        mine = self.held_by(visitor.phone)
        return Viewpoint(mine, self._all if self._is_open or visitor.sees_all else mine)

    def view(self) -> Json:
        asking = [
            {"phone": phone, "seat": seat, "by": self.held_by(phone)} for phone, seat in self._asking.items()
        ]
        return {"taken": list(self.phones), "asking": asking}

    def take(self, visitor: Visitor, seats: Collection[int], from_another: bool) -> None:
        """Takes another phone's seat only with `from_another`. A seat with secrets must be asked for."""
        for seat in seats:
            self._require_seat(seat)
            if self._is_anothers(seat, visitor):
                has_secrets = seat in self._log.seats_with_secrets()
                if has_secrets or not from_another:
                    raise NotYours("seat-has-secrets" if has_secrets else "seat-elsewhere", player=seat)
        if visitor.phone is not None:
            self._give((seat, visitor.phone) for seat in seats)

    def leave(self, visitor: Visitor, seats: Collection[int]) -> None:
        """Refuses to leave a seat with secrets, which must be handed on."""
        leaving = set(seats).intersection(self.held_by(visitor.phone))
        if with_secrets := leaving & self._log.seats_with_secrets():
            raise Illegal("hand-it-on", player=min(with_secrets))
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
        """Gives each player of the last game who plays again the same phone."""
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
        return (
            self._log.seats_with_secrets() if self._log.state.has_secrets and not state.has_secrets else set()
        )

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


@dataclass
class _Request:
    id: str
    event: Json
    asker: Visitor
    revision: int
    shows_secrets: bool
    asked: set[int]
    agreed: set[int] = field(default_factory=set)
    refusal: Refusal | None = None


class Consent:
    """Asks other phones to agree to an event that would show or remove their secrets.

    A game has at most one open request, in memory only. Call it under the table's lock.
    """

    def __init__(
        self,
        log: Log,
        seats: Seats,
        check: Callable[[Json, Visitor], Step],
        submit: Callable[[Json, Visitor, Collection[int]], object],
    ) -> None:
        self._log, self._seats, self._check, self._submit = log, seats, check, submit
        self._request: _Request | None = None

    def ask(self, request_id: str, event: Json, asker: Visitor) -> str:
        """Returns the id of the request. Asking for what is being asked already counts as agreeing to it."""
        step, request = self._check(event, asker), self._open_request
        if request and not request.refusal and self._log.parse(request.event)[1] == step.entry.event:
            request.agreed |= request.asked.intersection(self._seats.held_by(asker.phone))
        else:
            asked, shows_secrets = self._seats.to_ask(step, asker), bool(self._seats.opened_by(step.after))
            request = self._request = _Request(
                request_id, event, asker, self._log.revision, shows_secrets, asked
            )
        self._submit_if_agreed(request)
        return request.id

    def answer(self, request_id: str, visitor: Visitor, agrees: bool) -> None:
        """The owner may agree for everyone. A no from whoever asked withdraws the request."""
        request = self._open_request
        if request is None or request.id != request_id:
            raise Illegal("stale")
        if visitor == request.asker and not agrees:
            self._request = None
            return
        mine = request.asked.intersection(self._seats.held_by(visitor.phone))
        seats = request.asked if visitor.role == "owner" else mine
        if request.refusal or not seats:
            raise Illegal("stale")
        if agrees:
            request.agreed |= seats
            self._submit_if_agreed(request)
        else:
            request.refusal = Illegal("said-no", player=min(mine or seats))

    def view(self) -> Json | None:
        if (request := self._open_request) is None:
            return None
        return {
            "id": request.id,
            "by": self._seats.held_by(request.asker.phone),
            "shows_secrets": request.shows_secrets,
            "waiting": sorted(request.asked - request.agreed),
            "refusal": request.refusal and explain(request.refusal, self._log.header.names),
        }

    @property
    def _open_request(self) -> _Request | None:
        """A request lapses when the game moves on, but not while players go on entering their secrets."""
        if request := self._request:
            later = range(request.revision + 1, self._log.revision + 1)
            if not all(map(self._log.secrets_of, later)):
                self._request = None
        return self._request

    def _submit_if_agreed(self, request: _Request) -> None:
        if request.agreed != request.asked:
            return
        event = {key: value for key, value in request.event.items() if key != "if_revision"}
        try:
            # Whoever has entered a first secret meanwhile must be asked too.
            request.asked |= self._seats.to_ask(self._check(event, request.asker), request.asker)
            if request.agreed == request.asked:
                self._submit(event, request.asker, request.agreed)
                self._request = None
        except Refusal as refusal:  # The view shows it to whoever asked.
            request.refusal = refusal
