"""A station's recording, decoded and measured. That is slow, so it is done before any lock is taken.

NumPy is loaded only once there is a recording, so that a server for phones alone starts quickly.
"""

import threading
from dataclasses import dataclass
from typing import TYPE_CHECKING

from companion.sensing.errors import NotARing, SensingError

if TYPE_CHECKING:
    from companion.sensing.recording import Recording
    from companion.sensing.shake.features import Measurement
    from companion.sensing.springboard.ring import Ring

_measuring = threading.Semaphore(3)  # bounds the memory that many shakes at once can take


@dataclass(frozen=True)
class MeasuredShake:
    id: str
    final: bool  # a shake is reported as it goes on, each time from its start
    recording: "Recording"
    measurement: "Measurement"
    microphone: str = ""  # a phone's id for it, or empty for the box's own


def measure_shake(
    shake_id: str, final: bool, sound: bytes | None, motion: bytes | None, microphone: str
) -> MeasuredShake:
    from companion.sensing.recording import decode_recording
    from companion.sensing.shake.features import measure

    with _measuring:
        recording = decode_recording(sound, motion)
        return MeasuredShake(shake_id, final, recording, measure(recording, to_learn=False), microphone)


@dataclass(frozen=True)
class MeasuredRing:
    log: bytes
    ring: "Ring | NotARing"


def measure_ring(log: bytes) -> MeasuredRing:
    from companion.sensing.recording import decode_recording
    from companion.sensing.springboard.ring import read_ring

    try:
        return MeasuredRing(log, read_ring(decode_recording(None, log)))
    except SensingError:
        return MeasuredRing(log, NotARing.because("too-short"))
