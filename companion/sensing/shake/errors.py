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


# How the commands put each of `Evidence.advice` and `Evidence.warnings`.
SAYINGS = {
    "faster": "Shake faster.",
    "slower": "Shake slower.",
    "gentler": "Shake more gently.",
    "harder": "Shake harder.",
    "longer": "Shake for longer.",
    "too-loud": "It is too loud in here.",
    "microphone-changed": "The microphone, sample rate or compression is not the calibration's.",
    "microphone-missing": "The microphone is missing, so this is from the accelerometer alone.",
    "accelerometer-missing": "The accelerometer is missing, so this is from the microphone alone.",
    "accelerometer-clipped": "The log is clipped: set the accelerometer's range to 16 g.",
    "gravity-missing": "The log has had gravity taken out, and counts less well: record it with gravity.",
}

REASONS = {
    "still": sentence("Nothing was shaken."),
    "knock": sentence("That was a knock, not a shake."),
    "too-short": sentence("The shake was too short: keep going for two or three seconds."),
    "too-gentle": sentence("The shake was too gentle: shake hard enough to throw the beads about."),
    "no-rattle": sentence("No beads rattled: is there an igloo in the cradle?"),
    "clipped": sentence("The shake went past the accelerometer's range: set it to 16 g."),
    "other-range": sentence(
        "The calibration was clipped at another accelerometer range. Set it to 16 g, and calibrate again."
    ),
    "no-gravity": sentence(
        "The shake was too gentle, or the log is not in m/s². It has no gravity to settle its units, "
        "so name them in the header."
    ),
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
