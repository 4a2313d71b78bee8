"""Counts a sitting's rings from files, which tell their order but not their times."""

from collections.abc import Sequence

from companion.sensing.shake.evidence import Weight
from companion.sensing.springboard.board import Board, Pitch
from companion.sensing.springboard.errors import NotARing
from companion.sensing.springboard.ring import Ring
from companion.sensing.springboard.thaler import Thalers
from companion.sensing.springboard.weighing import Press, weigh

# An empty ring usually begins a round.
_BETWEEN_RINGS, _BETWEEN_ROUNDS = 10.0, 300.0
# Below this chance of a thaler or a stray, a slip of the board is likely enough to give an unsure count.
_STRAY = 0.9


def weigh_sitting(
    board: Board, rings: Sequence[Ring | NotARing], of_one_igloo: bool = False
) -> list[Weight | NotARing]:
    pitches = [board.pitch_of(ring) if isinstance(ring, Ring) else ring for ring in rings]
    # A file that is named twice is one press.
    pressed = list(dict.fromkeys(pitch for pitch in pitches if isinstance(pitch, Pitch)))
    has_thaler: dict[Pitch, bool | None] = {}
    if of_one_igloo and (loaded := [pitch for pitch in pressed if not pitch.is_empty]):
        has_thaler = dict(zip(loaded, Thalers().find(board, loaded), strict=True))
    presses = [
        Press(pitch, _BETWEEN_ROUNDS if pitch.is_empty else _BETWEEN_RINGS, has_thaler.get(pitch) is False)
        for pitch in pressed
        if not has_thaler.get(pitch)
    ]
    answers: dict[Pitch, Weight | NotARing] = dict.fromkeys(pressed, NotARing.because("no-igloo"))
    for press, weighed in zip(presses, weigh(board, presses, Thalers()), strict=True):
        if weighed is None:
            answers[press.pitch] = NotARing.because("empty")
        elif weighed.unexplained + weighed.weight.thaler_chance < _STRAY:
            answers[press.pitch] = weighed.weight
    return [answers[pitch] if isinstance(pitch, Pitch) else pitch for pitch in pitches]
