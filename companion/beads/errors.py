"""What can be wrong with a file, a calibration or a shake."""

from dataclasses import dataclass

from companion.sentence import Failure, sentence


class BeadsError(Failure):
    """Input that cannot be used."""


class BeyondLimits(BeadsError):
    """A well-formed recording that is too long, or sampled too slowly, to be worth reading."""


class CountsMissing(BeadsError):
    """The takes leave some igloos out."""

    def __init__(self, text: str, counts: list[int]) -> None:
        super().__init__(text)
        self.counts = counts


@dataclass(frozen=True)
class NotAShake:
    """Why a recording gives no count. `code` is a key of `REASONS`."""

    code: str
    message: str

    @classmethod
    def because(cls, code: str) -> "NotAShake":
        return cls(code, REASONS[code])


REASONS = {
    "still": sentence("Nothing was shaken."),
    "knock": sentence("That was a knock, not a shake."),
    "too-short": sentence("The shake was too short: keep going for two or three seconds."),
    "too-gentle": sentence("The shake was too gentle: shake hard enough to throw the beads about."),
    "no-rattle": sentence("No beads rattled: is there an igloo in the cradle?"),
    "no-rhythm": sentence("That was not a steady shake to and fro."),
    "low-rate": sentence(
        "The sound's sample rate is too low: record at 16,000 Hz or more, and best at 48,000."
    ),
    "unfamiliar": sentence(
        "That is unlike the calibration's shakes: another sound, or a changed microphone."
    ),
    "beyond-limits": sentence("The recording is too long: keep it to 30 seconds at most."),
    "wrong-sensor": sentence("The recording has none of the sensors that the calibration was made with."),
}
