"""What a station saw, or what a phone supplies in its place."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import Field

from companion.igloo_pop.box.box import CardTag, ColourTag, IglooTag
from companion.rules.igloo_pop.events import Face
from companion.rules.schema import Json, Strict
from companion.stickers.sentence import Sentence
from companion.table.keys import Visitor
from companion.words.language import retell

if TYPE_CHECKING:
    from companion.beads.features import Measurement
    from companion.beads.recording import Recording

ShortText = Annotated[str, Field(min_length=1, max_length=64)]
_Line = Annotated[str, Field(max_length=500)]


class Plain(Strict):
    kind: Literal["heartbeat", "confirm", "take-back", "cancel"]


class TagSeen(Strict):
    kind: Literal["tag"]
    uid: Annotated[str, Field(pattern="^[0-9a-f]{8,20}$")]


class StickerShown(Strict):
    kind: Literal["sticker"]
    sticker: int


class ShakeSeen(Strict):
    """A shake is reported as it goes on, each time from its start, and once more when it is `final`."""

    kind: Literal["shake"]
    shake: ShortText
    final: bool


class AboutClaim(Strict):
    """Put that claim's igloo back in the cradle, or take the cradle's word for it."""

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


class _Wording(Strict):
    """What a line of English was made from."""

    template: _Line
    facts: Annotated[dict[ShortText, _Line | int | float], Field(max_length=8)]


class DeviceStatus(Strict):
    state: Literal["working", "warning", "failed", "absent"]
    says: _Line
    fix: _Line
    wording: dict[Literal["says", "fix"], _Wording] = Field(default_factory=dict)

    def view(self) -> Json:
        return {
            "state": self.state,
            "says": _retell(self.says, self.wording.get("says")),
            "fix": _retell(self.fix, self.wording.get("fix")),
        }


def _retell(english: str, wording: _Wording | None) -> str:
    if wording is None:
        return retell(english)
    # Not `sentence`, which would format the station's template.
    said = Sentence(english)
    said.template, said.facts = wording.template, wording.facts
    return retell(said)


class StationReport(Strict):
    id: ShortText
    age: Annotated[float, Field(ge=0, le=1e6)]
    round: ShortText | None
    observation: Annotated[
        Plain | TagSeen | StickerShown | ColourTag | ShakeSeen, Field(discriminator="kind")
    ]
    devices: Annotated[dict[ShortText, DeviceStatus], Field(max_length=10)] = Field(default_factory=dict)
    lying: list[Annotated[tuple[int, float], Field(strict=False)]] = Field(
        default_factory=list, max_length=600
    )
    pairing: bool = False
    traces: dict[ShortText, list[float]] = Field(default_factory=dict, max_length=4)


class PhoneReport(Strict):
    id: ShortText
    round: ShortText
    observation: Annotated[
        Plain | CardTag | ColourTag | IglooTag | AboutClaim | AboutStaking, Field(discriminator="kind")
    ]


@dataclass(frozen=True)
class Report:
    """What comes with an observation. `at` is on the monotonic clock; `round` is as its sender knew it."""

    id: str
    sender: Visitor
    at: float
    round: str | None


@dataclass(frozen=True)
class Shake:
    id: str
    final: bool
    recording: "Recording"
    measurement: "Measurement"


Observation = (
    Plain | TagSeen | StickerShown | CardTag | ColourTag | IglooTag | AboutClaim | AboutStaking | Shake
)
Beep = Literal["tick", "sure", "unsure", "refused", "taken-back", "resolved"]


def measure_shake(seen: ShakeSeen, sound: bytes | None, motion: bytes | None) -> Shake:
    """Slow: call it without the venue's lock. Raises BeadsError for files that are no recording."""
    from companion.beads.features import measure
    from companion.beads.recording import decode_recording

    recording = decode_recording(sound, motion)
    return Shake(seen.shake, seen.final, recording, measure(recording, to_learn=False))
