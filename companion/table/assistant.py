"""The seam through which a game gets help from a station. A table holds one without knowing its kind."""

from collections.abc import Generator
from dataclasses import dataclass
from typing import Literal

from companion.rules.refusals import Illegal
from companion.rules.schema import Json
from companion.table.keys import Visitor
from companion.views import Viewpoint

Beep = Literal["tick", "sure", "unsure", "refused", "taken-back", "resolved"]
# Yields events, and goes on only once each is stored. Returns the station's beep.
Response = Generator[Json, None, Beep | None]
# A game just begun, one taken up again after a restart, or one that its table has moved on from.
Occasion = Literal["new", "resumed", "earlier"]


@dataclass(frozen=True)
class Report:
    """What comes with an observation. `round` is the `Signal.round` that its sender last had."""

    id: str
    sender: Visitor
    at: float
    round: str | None


@dataclass(frozen=True)
class Signal:
    """What the game wants of the station. While it is `doing` something there, it holds the station."""

    light: str = "idle"
    listening: bool = False
    round: str | None = None
    doing: str | None = None  # a sentence, for the others who want the station
    used_at: float = float("-inf")
    watching: bool = False  # it wants the camera's pictures
    wants_cards: bool = False  # it wants to know what lies on the table, and no more


class Assistant:
    """This base class serves a game that is played without a station. All calls come under the lock."""

    def observe(self, seen: object, report: Report) -> Response:
        raise Illegal("no-station-needed")

    def needs_station(self, seen: object) -> bool:
        """Whether the players want the station for the game, to go by this observation."""
        return False

    def picture_hints(self) -> Json:
        """What the reader of a picture should know."""
        return {}

    def picture(self, name: str) -> bytes | None:
        """A JPEG that the view names."""
        return None

    def before_event(self, event: Json) -> None:
        """May refuse the event, which the rules have not seen yet."""

    def after_event(self, event: Json) -> None:
        """The event is stored."""

    def view(self, viewpoint: Viewpoint) -> Json | None:
        return None

    def signal(self) -> Signal:
        return Signal()
