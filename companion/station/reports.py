"""What a station reports."""

import threading
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import Field

from companion.beads.errors import BeadsError
from companion.beads.springboard.errors import NotARing
from companion.rules.header import Colour
from companion.rules.refusals import Illegal
from companion.rules.schema import Json, Strict
from companion.sentence import Sentence, sentence
from companion.stickers.findings import Photo
from companion.words.language import retell

if TYPE_CHECKING:
    from companion.beads.features import Measurement
    from companion.beads.recording import Recording
    from companion.beads.springboard.ring import Ring

ShortText = Annotated[str, Field(min_length=1, max_length=64)]
MicrophoneId = Annotated[str, Field(pattern="^[0-9a-f]{24}$")]
_Line = Annotated[str, Field(max_length=500)]


class Plain(Strict):
    kind: Literal["heartbeat", "confirm", "take-back", "cancel"]


class ColourTag(Strict):
    """A colour's button, or a tag that stands for a colour."""

    kind: Literal["colour"] = "colour"
    colour: Colour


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


class RingSeen(Strict):
    kind: Literal["ring"]


class PictureTaken(Strict):
    kind: Literal["picture"]


class _Wording(Strict):
    """The template and facts of an English line, from which it can be translated."""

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
        Plain | TagSeen | StickerShown | ColourTag | ShakeSeen | RingSeen | PictureTaken,
        Field(discriminator="kind"),
    ]
    devices: Annotated[dict[ShortText, DeviceStatus], Field(max_length=10)] = Field(default_factory=dict)
    lying: list[Annotated[tuple[int, float], Field(strict=False)]] = Field(
        default_factory=list, max_length=600
    )
    pairing: bool = False
    traces: dict[ShortText, list[float]] = Field(default_factory=dict, max_length=4)


# What a phone says of its microphone. It is here so that it has a translation.
PROCESSED = sentence("this browser evens out the sound, so counts are less sure")


class PhoneStationReport(Strict):
    """A phone has no buttons and no pad, so it can report less than a box."""

    id: ShortText
    age: Annotated[float, Field(ge=0, le=1e6)]
    round: ShortText | None
    observation: Annotated[ShakeSeen | PictureTaken, Field(discriminator="kind")] | None
    devices: dict[Literal["microphone", "camera"], DeviceStatus]
    page: ShortText
    takes_over: Annotated[list[ShortText], Field(max_length=2)]
    microphone: MicrophoneId


@dataclass(frozen=True)
class InView:
    """The stickers that a camera sees lying on the table, each with the seconds since it last saw it."""

    stickers: list[tuple[int, float]]


@dataclass(frozen=True)
class Pictured:
    id: str
    photo: Photo
    by_camera: bool  # the station's, and not a phone's


@dataclass(frozen=True)
class MeasuredShake:
    id: str
    final: bool
    recording: "Recording"
    measurement: "Measurement"
    microphone: str = ""  # a phone's id for it, or empty for the box's own


_measuring = threading.Semaphore(3)  # bounds the memory that many shakes at once can take


def measure_shake(
    seen: ShakeSeen, sound: bytes | None, motion: bytes | None, microphone: str
) -> MeasuredShake | None:
    """Slow, so hold no lock. An unreadable beginning of a shake gives None, since more is coming."""
    from companion.beads.features import measure
    from companion.beads.recording import decode_recording

    try:
        with _measuring:
            recording = decode_recording(sound, motion)
            measurement = measure(recording, to_learn=False)
        return MeasuredShake(seen.shake, seen.final, recording, measurement, microphone)
    except BeadsError:
        if seen.final:
            raise Illegal("shake-lost") from None
        return None


@dataclass(frozen=True)
class MeasuredRing:
    log: bytes
    ring: "Ring | NotARing"


def measure_ring(log: bytes) -> MeasuredRing:
    from companion.beads.recording import decode_recording
    from companion.beads.springboard.ring import read_ring

    try:
        return MeasuredRing(log, read_ring(decode_recording(None, log)))
    except BeadsError:
        return MeasuredRing(log, NotARing.because("too-short"))
