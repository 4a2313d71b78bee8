"""Joins a shake or a ring to its claim, and answers with the count or a doubt."""

from collections.abc import Generator
from typing import TYPE_CHECKING

from companion.igloo_pop.box.microphones import Microphones
from companion.igloo_pop.box.springboard import Springboard
from companion.igloo_pop.check.claiming import Claiming, correction
from companion.igloo_pop.check.clues import Clues, hear
from companion.rules.refusals import Illegal
from companion.rules.schema import Json
from companion.station.reports import MeasuredRing, MeasuredShake
from companion.table.assistant import Response

if TYPE_CHECKING:
    from companion.beads.springboard.board import Pitch

# One hand may pick up the cradle a moment before another presses the colour.
EARLY_SHAKE_SECONDS = 1.5
_ONE_IGLOO = 0.99


class Counting:
    def __init__(
        self, claiming: Claiming, clues: Clues, microphones: Microphones, springboard: Springboard
    ) -> None:
        self._claiming, self._clues = claiming, clues
        self._microphones, self._springboard = microphones, springboard
        self._answered_shake = ""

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
            pitch = self._springboard.pitch_of(ring)
        except Illegal:
            if is_awaited:
                raise
            return None
        if pitch.is_empty:
            self._springboard.weigh(pitch, began)
            return "tick"
        claiming = self._claiming
        if claiming.player is None:
            claim = self._claim_rung_again(pitch)
            rung = self._springboard.weigh(pitch, began)
        elif self._is_last_igloo(pitch, began):
            if began < claiming.colour_at:
                return None
            raise Illegal("still-on-board")
        else:
            rung = self._springboard.weigh(pitch, began)
            claim = yield from claiming.enter(claiming.player, None)
        self._clues.add_ring(claim, claiming.state.round, rung)
        return (yield from self._answer(claim, is_final=True))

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
        """Another weight is the next igloo with no colour, unless this one was called back."""
        if stake := self._claiming.stake(self._claiming.at_station):
            rungs = self._clues.rings_of(stake.revision)
            is_same = pitch.is_like(rungs[-1].pitch) if rungs else stake.igloo is None
            if is_same or self._claiming.asked_again:
                return stake.revision
        raise Illegal("colour-first")

    def _is_last_igloo(self, pitch: "Pitch", began: float) -> bool:
        """It may be that igloo's twin, if it has one and the press came after the colour."""
        stakes = self._claiming.state.stakes
        rungs = self._clues.rings_of(stakes[-1].revision) if stakes else []
        if not rungs or not pitch.is_like(rungs[-1].pitch):
            return False
        weight = rungs[-1].weight
        return began < self._claiming.colour_at or (weight is not None and max(weight.chances) > _ONE_IGLOO)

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
