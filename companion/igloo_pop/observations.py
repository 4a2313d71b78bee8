"""The observations that only Igloo Pop understands: what its tags stand for, and what phones supply."""

from typing import Annotated, Literal

from pydantic import Field

from companion.rules.igloo_pop.events import Face
from companion.rules.schema import Strict
from companion.station.reports import ColourTag, Plain, ShortText

Count = Annotated[int, Field(ge=2, le=13)]


class CardTag(Strict):
    kind: Literal["card"] = "card"
    card: Face
    card_copy: int = 1


class IglooTag(Strict):
    kind: Literal["igloo"] = "igloo"
    igloo: Count


Tag = Annotated[CardTag | ColourTag | IglooTag, Field(discriminator="kind")]


class AboutClaim(Strict):
    """Puts that claim's igloo back in the cradle, or accepts the cradle's guess for it."""

    kind: Literal["shake-again", "trust"]
    claim: int


class Listen(Strict):
    """The next shake is for that seat, which is the Giant's or has a hearing aid."""

    kind: Literal["listen"]
    player: int


class Tell(Strict):
    """Tells the Giant of another player's stake."""

    kind: Literal["tell"]
    player: int
    card: Face
    card_copy: int = 1


class Forget(Strict):
    """Takes back a stake that the Giant made or was told of."""

    kind: Literal["forget"]
    stake: ShortText


AboutStaking = Listen | Tell | Forget


class PhoneReport(Strict):
    id: ShortText
    round: ShortText
    observation: Annotated[
        Plain | CardTag | ColourTag | IglooTag | AboutClaim | AboutStaking, Field(discriminator="kind")
    ]
