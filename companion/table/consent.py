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

    def ask(self, request_id: str, event: Json, asker: Visitor) -> None:
        step = self._check(event, asker)
        asked, shows_secrets = self._seats.to_ask(step, asker), bool(self._seats.opened_by(step.after))
        self._request = _Request(request_id, event, asker, self._log.revision, shows_secrets, asked)
        self._submit_if_agreed(self._request)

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
        """A request holds only for the game as it was when it was made."""
        return self._request if self._request and self._request.revision == self._log.revision else None

    def _submit_if_agreed(self, request: _Request) -> None:
        if request.agreed == request.asked:
            try:
                self._submit(request.event, request.asker, request.agreed)
            except Refusal as refusal:  # it is the asker's to see
                request.refusal = refusal
