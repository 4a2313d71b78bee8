"""Joins a shake, a ring or a tag to its claim, and answers with the count or a doubt."""

from collections.abc import Generator, Iterator
from typing import TYPE_CHECKING, cast

from companion.igloo_pop.box.microphones import Microphones
from companion.igloo_pop.box.springboard import Springboard
from companion.igloo_pop.check.claiming import Claiming, correction
from companion.igloo_pop.check.clues import Clues, hear
from companion.rules.igloo_pop.cards import Card
from companion.rules.igloo_pop.resolution import Stake
from companion.rules.refusals import Illegal
from companion.rules.schema import Json
from companion.station.reports import MeasuredRing, MeasuredShake
from companion.table.assistant import Response

if TYPE_CHECKING:
    from companion.beads.evidence import Weight
    from companion.beads.springboard.board import Pitch

# One hand may pick up the cradle a moment before another presses the colour.
EARLY_SHAKE_SECONDS = 1.5
_ONE_IGLOO, _PLAUSIBLE = 0.99, 0.01


class Counting:
    def __init__(
        self, claiming: Claiming, clues: Clues, microphones: Microphones, springboard: Springboard
    ) -> None:
        self._claiming, self._clues = claiming, clues
        self._microphones, self._springboard = microphones, springboard
        self._answered_shake = ""
        self._objected_at: float | None = None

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
            rung = self._springboard.weigh(pitch, began, self._clues.rings_of(claim))
        elif began < claiming.colour_at and self._last_weights_like(pitch):
            return None  # the last igloo, pressed once more
        else:
            self._refuse_last_igloo_once(pitch)
            rung = self._springboard.weigh(pitch, began)
            # A sure count goes in with its claim, so that one undo takes both back.
            begun = Stake(claiming.player, cast(Card, claiming.card), None)
            count = self._clues.sure_count(claiming.state.stakes, begun, rung)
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
        if stake is None or (not rungs and stake.igloo is not None):
            raise Illegal("colour-first")
        if rungs and not any(pitch.is_like(rung.pitch) for rung in rungs):
            # Unless the table was asked about a thaler, this is likelier the next igloo with no colour.
            is_asked = self._clues.suspects_thaler(self._claiming.state.stakes, stake.revision)
            if not (is_asked and self._springboard.differs_by_thaler(pitch, rungs)):
                raise Illegal("other-weight")
        return stake.revision

    def _last_weights_like(self, pitch: "Pitch") -> list["Weight"]:
        """What the last claim's igloo was found to weigh, if it rang like this at any press."""
        stakes = self._claiming.state.stakes
        rungs = self._clues.rings_of(stakes[-1].revision) if stakes else []
        is_like = any(pitch.is_like(rung.pitch) for rung in rungs)
        return [rung.weight for rung in rungs if rung.weight and is_like]

    def _refuse_last_igloo_once(self, pitch: "Pitch") -> None:
        """Not where another igloo weighs the same. Pressing again insists."""
        weights, colour_at = self._last_weights_like(pitch), self._claiming.colour_at
        if self._objected_at != colour_at and any(max(w.alone) >= _ONE_IGLOO * sum(w.alone) for w in weights):
            self._objected_at = colour_at
            raise Illegal("still-on-board")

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
