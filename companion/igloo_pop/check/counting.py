"""Joins a shake, a ring or a tag to its claim, and answers with the count or a doubt."""

from collections.abc import Generator, Iterator
from typing import TYPE_CHECKING, cast

from companion.igloo_pop.box.microphones import Microphones
from companion.igloo_pop.box.springboard import Rung, Springboard
from companion.igloo_pop.check.claiming import Claiming, correction
from companion.igloo_pop.check.clues import Clues, hear
from companion.rules.igloo_pop.cards import Card
from companion.rules.igloo_pop.resolution import Stake
from companion.rules.refusals import Illegal
from companion.rules.schema import Json
from companion.station.reports import MeasuredRing, MeasuredShake
from companion.table.assistant import Response

if TYPE_CHECKING:
    from companion.beads.springboard.board import Pitch

# One hand may pick up the cradle a moment before another presses the colour.
EARLY_SHAKE_SECONDS = 1.5
_ONE_IGLOO, _PLAUSIBLE = 0.99, 0.01
# Players seldom guess so far under. A thaler that passes for two or three beads often looks so.
_MISHEARD = 1.5


class Counting:
    def __init__(
        self, claiming: Claiming, clues: Clues, microphones: Microphones, springboard: Springboard
    ) -> None:
        self._claiming, self._clues = claiming, clues
        self._microphones, self._springboard = microphones, springboard
        self._answered_shake = ""
        self._objected: tuple[str, float] | None = None

    def shake(self, shake: MeasuredShake, began: float, is_awaited: bool) -> Response:
        """Noise gets an answer only while a count `is_awaited`."""
        if shake.id == self._answered_shake:
            return None  # the rest of it has the buzzer in it
        begun_for = self._clues.claim_of(shake.id)
        try:
            heard = hear(shake, self._microphones)
            claim = begun_for or (yield from self._claim_to_shake(began))
            self._clues.add_shake(claim, self._claiming.state.round, heard)
        except Illegal as refusal:
            just_noise = refusal.code == "not-a-shake" and not is_awaited
            if shake.final and begun_for is None and not just_noise:
                raise
            if begun_for is None:
                return None
            claim = begun_for  # what was heard of its beginning still holds
        beep = yield from self._answer(claim, shake.final)
        if beep == "sure":
            self._answered_shake = shake.id
        return beep

    def ring(self, ring: MeasuredRing, began: float, is_awaited: bool) -> Response:
        """Setting an igloo down or lifting it off rings the board too, and must do no harm."""
        try:
            if (pitch := self._springboard.pitch_of(ring)).is_empty:
                self._springboard.weigh(pitch, began)
                return "tick"
        except Illegal:
            if is_awaited:
                raise
            return None
        claiming = self._claiming
        if claiming.player is None:
            claim = self._claim_rung_again(pitch)
            rung = self._springboard.weigh(pitch, began)
        elif began < claiming.colour_at and self._last_rung_like(pitch):
            return None  # the last igloo, pressed once more
        else:
            rung = self._springboard.weigh(pitch, began, lambda count: self._object_once(pitch, count))
            # A sure count goes in with its claim, so that one undo takes both back.
            count = _sure_count(rung)
            count = None if count in [stake.igloo for stake in claiming.state.claimed] else count
            claim = yield from claiming.enter(claiming.player, count, estimated=count is not None)
        self._clues.add_ring(claim, claiming.state.round, rung)
        return (yield from self._answer(claim, is_final=True))

    def tag(self, igloo: int) -> Iterator[Json]:
        """With no colour, it is about the igloo at the station, unless the board says that it is another."""
        claiming = self._claiming
        if claiming.player is not None:
            yield from claiming.enter(claiming.player, igloo)
            return
        stake, judgement = claiming.stake(claiming.at_station), self._clues.judgement(claiming.state.stakes)
        estimates = judgement.estimates.items() if judgement else ()
        weighed = {
            claim: each.probabilities[igloo] for claim, each in estimates if self._clues.rings_of(claim)
        }
        if stake is None or stake.is_true or weighed.get(stake.revision, 1) < _PLAUSIBLE:
            claim = max(weighed, key=weighed.__getitem__, default=None)
            if claim is None or weighed[claim] < _PLAUSIBLE:
                raise Illegal("other-weight" if stake and stake.revision in weighed else "colour-first")
            stake = cast(Stake, claiming.stake(claim))
        yield correction(stake, igloo)

    def _claim_to_shake(self, began: float) -> Generator[Json, None, int]:
        claiming = self._claiming
        if claiming.player is not None:
            if began < claiming.colour_at - EARLY_SHAKE_SECONDS:
                raise Illegal("colour-first")  # it is the last igloo, still being shaken
            return (yield from claiming.enter(claiming.player, None))
        stake = claiming.stake(claiming.at_station)
        if stake is None or stake.igloo is not None:
            raise Illegal("colour-first")
        return stake.revision

    def _claim_rung_again(self, pitch: "Pitch") -> int:
        stake = self._claiming.stake(self._claiming.at_station)
        rungs = self._clues.rings_of(stake.revision) if stake else []
        if rungs and not pitch.is_like(rungs[-1].pitch):
            raise Illegal("other-weight")  # the next igloo with no colour, or this one without its thaler
        if stake is None or (not rungs and stake.igloo is not None):
            raise Illegal("colour-first")
        return stake.revision

    def _last_rung_like(self, pitch: "Pitch") -> Rung | None:
        rungs = [
            rung
            for stake in self._claiming.state.stakes[-1:]
            for rung in self._clues.rings_of(stake.revision)
        ]
        return rungs[-1] if rungs and pitch.is_like(rungs[-1].pitch) else None

    def _object_once(self, pitch: "Pitch", count: int) -> None:
        """To a ring that is more likely a slip than not. Pressing again insists on it."""
        last, highest = self._last_rung_like(pitch), max(cast(Card, self._claiming.card).numbers)
        if last and _sure_count(last):
            objection = "still-on-board"
        elif count >= max(highest + 2, _MISHEARD * highest):
            objection = "heavier-than-card"
        else:
            return
        if self._objected != (made := (objection, self._claiming.colour_at)):
            self._objected = made
            raise Illegal(objection)

    def _answer(self, claim: int, is_final: bool) -> Response:
        stake = self._claiming.stake(claim)
        if stake is None or stake.is_true:
            return None
        judgement = self._clues.judgement(self._claiming.state.stakes)
        if judgement is None or claim not in judgement.estimates:
            if is_final and stake.igloo is None:
                raise Illegal("not-calibrated")
            return None
        estimate = judgement.estimates[claim]
        if (count := estimate.count if estimate.sure else None) != stake.igloo:
            yield correction(stake, count, estimated=estimate.sure)
        if not (estimate.sure or is_final):
            return None
        return "unsure" if not estimate.sure and claim in judgement.questions else "sure"


def _sure_count(rung: Rung) -> int | None:
    return rung.weight.likeliest if rung.weight and max(rung.weight.chances) >= _ONE_IGLOO else None
