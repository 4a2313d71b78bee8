"""A game's log as one of Igloo Pop, together with the way to add an event to it."""

from collections.abc import Callable, Iterator

from companion.rules.game import Game
from companion.rules.igloo_pop.events import Resolve
from companion.rules.igloo_pop.state import IglooPop
from companion.rules.log import Log
from companion.rules.schema import Json


class IglooPopGame:
    """`submit` stores the event or raises a refusal. Once it returns, `state` includes the event."""

    def __init__(self, log: Log, submit: Callable[[Json], object]) -> None:
        self.log, self.submit = log, submit

    @property
    def state(self) -> IglooPop:
        return as_igloo_pop(self.log.state)

    def seat_of(self, colour: str) -> int | None:
        return next((seat for seat, own in enumerate(self.log.header.colours) if own == colour), None)


def as_igloo_pop(state: Game) -> IglooPop:
    assert isinstance(state, IglooPop)
    return state


def scored_rounds(log: Log) -> Iterator[tuple[IglooPop, IglooPop]]:
    """The game just before and just after each round's end, the latest first."""
    ends = (move for move in reversed(log.moves) if isinstance(move.event, Resolve))
    return ((as_igloo_pop(move.before), as_igloo_pop(move.after)) for move in ends)
