"""Counts a sitting's rings from files, which tell their order but not their times."""

from collections.abc import Sequence

from companion.beads.evidence import Weight
from companion.beads.springboard.board import Board, Pitch
from companion.beads.springboard.errors import NotARing
from companion.beads.springboard.ring import Ring
from companion.beads.springboard.weighing import Press, weigh

# An empty ring usually begins a round.
_BETWEEN_RINGS, _BETWEEN_ROUNDS = 10.0, 300.0
# Under a half: a ring between two igloos is as likely a slip as a thaler, and gives no count either way.
_STRAY = 0.25


def weigh_sitting(board: Board, rings: Sequence[Ring | NotARing]) -> list[Weight | NotARing]:
    pitches = [board.pitch_of(ring) if isinstance(ring, Ring) else ring for ring in rings]
    # A file that is named twice is one press.
    pressed = list(dict.fromkeys(pitch for pitch in pitches if isinstance(pitch, Pitch)))
    presses = [Press(pitch, _BETWEEN_ROUNDS if pitch.is_empty else _BETWEEN_RINGS) for pitch in pressed]
    answers: dict[Pitch, Weight | NotARing] = {}
    for pitch, weighed in zip(pressed, weigh(board, presses), strict=True):
        if weighed is None:
            answers[pitch] = NotARing.because("empty")
        else:
            answers[pitch] = NotARing.because("no-igloo") if weighed.stray > _STRAY else weighed.weight
    return [answers[pitch] if isinstance(pitch, Pitch) else pitch for pitch in pitches]
