"""Why a press of the springboard gives no count."""

from dataclasses import dataclass

from companion.sentence import sentence


@dataclass(frozen=True)
class NotARing:
    """`code` is a key of `REASONS`."""

    code: str
    message: str

    @classmethod
    def because(cls, code: str) -> "NotARing":
        return cls(code, REASONS[code])


REASONS = {
    "still": sentence("The board was not pressed: it lay still, or felt only a knock."),
    "held": sentence("The board stopped at once. Press it down, and take your finger right off."),
    "too-gentle": sentence("The board hardly swung. Press it further down."),
    "unsteady": sentence("That was a shake or a knock. Leave the board on the table, press and let go."),
    "too-short": sentence("The ring was cut short. Let the board swing for two seconds."),
    "damped": sentence("The ring died too soon. Is a finger or a wire touching the board?"),
    "no-igloo": sentence(
        "No igloo weighs that. Take the thaler out and press again. If there is none, press the empty board."
    ),
    "empty": sentence("The board is empty, and is now zeroed."),
    "changed": sentence("That is neither an igloo nor the empty board. If it was rebuilt, calibrate again."),
    "wrong-sensor": sentence("A springboard's ring is an accelerometer log, and this has none."),
}
