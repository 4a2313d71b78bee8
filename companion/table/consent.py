"""Asking other phones to agree to an event that would show or remove their secrets."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field

from companion.rules.log import Log, Step
from companion.rules.refusals import Illegal, Refusal
from companion.rules.schema import Json
from companion.table.keys import Visitor
from companion.table.seats import Seats
from companion.words import explain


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
    """A game's one open request, in memory only. Call it under the table's lock."""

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
        except Refusal as refusal:  # it is the asker's to see
            request.refusal = refusal
