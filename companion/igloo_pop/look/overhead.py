"""The station's buttons under its camera: confirm starts the check, a colour answers, confirm scores."""

from collections.abc import Iterator
from typing import cast

from companion.clock import Clock
from companion.igloo_pop.look.looking import Looking
from companion.rules.igloo_pop.resolution import Stake
from companion.rules.igloo_pop.state import IglooPop
from companion.rules.log import Log
from companion.rules.refusals import Illegal
from companion.rules.schema import Json
from companion.stickers.findings import Photo, Trouble

_HEARD_FROM_SECONDS = 10.0
_NOTICE_SECONDS = 1.0  # a press that comes sooner was decided on before the screens changed


class Overhead:
    def __init__(self, log: Log, looking: Looking, clock: Clock) -> None:
        self._log, self._looking, self._clock = log, looking, clock
        self._saw_cards = self._changed = float("-inf")
        self._told_of: Trouble | None = None

    @property
    def sees_table(self) -> bool:
        return self._clock() - self._saw_cards < _HEARD_FROM_SECONDS

    def note_cards(self) -> None:
        self._saw_cards = self._clock()

    def see(self, photo: Photo, picture: str) -> Iterator[Json]:
        revision = self._log.revision
        if self._looking.is_watching:
            yield from self._looking.see(photo, picture, by_camera=True)
        if self._log.revision > revision:
            self._changed = self._clock()

    def answer(self, seat: int) -> Stake | None:
        """The claim that a colour's button makes, if the screens are asking whose a thaler is."""
        question = None if self._looking.trouble() else next(iter(self._looking.questions()), None)
        if question is None or question.card is None or question.seat is not None:
            return None
        return Stake(seat, cast(IglooPop, self._log.state).deck[question.card], question.igloo.count)

    def refuse_unless_ready(self, pressed_at: float) -> None:
        """A trouble refuses one press. The next says that the players have looked, and all is well."""
        if pressed_at < self._changed + _NOTICE_SECONDS:
            raise Illegal("just-changed")
        if self._told_of and self._told_of == self._looking.trouble():
            self._looking.overlook(self._told_of)
        if trouble := self._looking.trouble():
            self._told_of, self._changed = trouble, pressed_at
            raise Illegal("look-repeated" if trouble.kind == "same-table" else "look-trouble")
        self._looking.refuse_if_unsure()
