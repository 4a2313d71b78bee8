"""The check at the station: a card, a colour and a count, from any source, become a claim."""

from collections.abc import Iterator

from companion.clock import Clock
from companion.igloo_pop.box.microphones import Microphones
from companion.igloo_pop.box.springboard import Springboard
from companion.igloo_pop.check.claiming import Claiming, correction
from companion.igloo_pop.check.clues import Clues
from companion.igloo_pop.check.counting import Counting
from companion.igloo_pop.look.album import Album
from companion.igloo_pop.look.looking import Looking
from companion.igloo_pop.look.overhead import Overhead
from companion.igloo_pop.observations import AboutClaim, AboutLook, CancelClaim, CardTag, IglooTag
from companion.rules.igloo_pop.events import Deal
from companion.rules.igloo_pop.resolution import Stake
from companion.rules.igloo_pop.state import IglooPop
from companion.rules.log import Log
from companion.rules.refusals import Illegal
from companion.rules.schema import Json
from companion.station.reports import ColourTag, MeasuredRing, MeasuredShake, Pictured, Plain
from companion.table.assistant import Response

# A double press must not sweep a game's result off the phones.
_RESULT_SECONDS = 5.0


class Check:
    def __init__(
        self, log: Log, microphones: Microphones, springboard: Springboard, album: Album, clock: Clock
    ) -> None:
        self.claiming = Claiming(log)
        self.clues = Clues(springboard)
        self.looking = Looking(log, album)
        self.overhead = Overhead(log, self.looking, clock)
        self._counting = Counting(self.claiming, self.clues, microphones, springboard)
        self._log, self._springboard, self._clock = log, springboard, clock
        self._round, self._round_ended = self.state.round, float("-inf")

    @property
    def state(self) -> IglooPop:
        return self.claiming.state

    @property
    def is_under_way(self) -> bool:
        return self.is_listening or bool(self.state.claimed) or self.looking.is_under_way

    @property
    def is_listening(self) -> bool:
        return self.claiming.card is not None

    @property
    def light(self) -> str:
        if self.state.ending:
            return "idle"
        if self.claiming.player is not None:
            return "listening"
        if self.clues.questions(self.state.stakes) or self.looking.is_unsure:
            return "question"
        return "checking" if self.is_under_way else "staking"

    def observe(self, seen: object, at: float) -> Response:
        """`at` is when it happened, or for a shake or a ring when it began."""
        claiming = self.claiming
        match seen:
            case MeasuredShake() | MeasuredRing() if not self.is_listening or at < claiming.began_at:
                return None
            case MeasuredShake():
                return (yield from self._counting.shake(seen, at, self.light != "checking"))
            case MeasuredRing():
                return (yield from self._counting.ring(seen, at, self.light != "checking"))
            case _ if isinstance(seen, Pictured | AboutLook):
                return (yield from self._look(seen))
            case CardTag():
                yield from claiming.choose_card(self.state.find_card(seen.card, seen.card_copy), at)
            case ColourTag() if claiming.card is None and (stake := self._answered_by(seen.colour)):
                yield from self.looking.place(stake)
            case ColourTag() | IglooTag() if claiming.card is None:
                raise Illegal("card-first")
            case ColourTag():
                yield from claiming.choose_colour(seen.colour, at)
            case IglooTag():
                yield from self._counting.tag(seen.igloo)
                return "sure"
            case AboutClaim():
                yield from self._revisit(seen, at)
            case CancelClaim():
                if claiming.player != seen.player:
                    raise Illegal("stale")
                claiming.player = None
            case Plain(kind="cancel"):
                claiming.refuse_if_half_entered()  # another player may have begun one since this tap
                if claiming.card is None:
                    self.looking.watch(False)
                claiming.card = claiming.at_station = None
            case Plain(kind="take-back"):
                yield from self._take_back()
                return "taken-back"
            case Plain(kind="confirm") if self._starts_watching(at):
                self.looking.watch(True)
            case Plain(kind="confirm"):
                yield from self._confirm(at)
                return "resolved"
        return "tick"

    def follow_game(self, kind: str | None = None) -> None:
        """Drop whatever the latest event, of that kind, has made meaningless."""
        claiming = self.claiming
        if self.state.round != self._round or (kind == "undo" and self.looking.look is None):
            self.looking.watch(False)
        if kind == "claim" and (latest := self.state.claimed[-1]).card == claiming.card:
            claiming.card_unused = False
            if latest.player == claiming.player:  # finished on a phone
                claiming.player = None
        if self.state.round != self._round:
            self._round, self._round_ended = self.state.round, self._clock()
            claiming.card = claiming.player = None
            # The last round's clues stay, for an undo of its resolve.
            self.clues.forget_before(self._round - 1)
        if claiming.stake(claiming.at_station) is None:
            claiming.at_station = None

    def view(self) -> Json:
        view = self.claiming.draft() | self.clues.view(self.state.stakes) | {"look": self.looking.view()}
        return view | {"needs_zero": self.is_listening and self._springboard.needs_zero}

    def _look(self, seen: Pictured | AboutLook) -> Response:
        self.claiming.refuse_if_over()
        revision = self._log.revision
        if not isinstance(seen, Pictured):
            yield from self.looking.hear(seen)
            return "tick"
        if seen.by_camera:
            yield from self.overhead.see(seen.photo, seen.id)
        else:
            yield from self.looking.see(seen.photo, seen.id, by_camera=False)
        return "tick" if self._log.revision > revision else None

    def _answered_by(self, colour: str) -> Stake | None:
        colours: list[str] = list(self._log.header.colours)
        return self.overhead.answer(colours.index(colour)) if colour in colours else None

    def _starts_watching(self, pressed_at: float) -> bool:
        """Not just after a round's end, when a double press would enter its igloos once more."""
        is_staking = not self.is_under_way and self.state.ending is None
        return is_staking and self.overhead.sees_table and pressed_at >= self._round_ended + _RESULT_SECONDS

    def _revisit(self, about: AboutClaim, at: float) -> Iterator[Json]:
        stake = self.claiming.stake(about.claim)
        if stake is None or stake.is_true:
            raise Illegal("stale")
        if about.kind == "shake-again":
            self.claiming.refuse_if_half_entered()
            # A question about its thaler needs the earlier rings. Otherwise they may be of another igloo.
            is_fetched = self.claiming.at_station != stake.revision
            if not (is_fetched and self.clues.suspects_thaler(self.state.stakes, stake.revision)):
                self.clues.forget_rings(stake.revision)
            yield from self.claiming.call_back(stake, at)
            return
        judgement = self.clues.judgement(self.state.stakes)
        if judgement is None or about.claim not in judgement.estimates:
            raise Illegal("no-estimate")
        yield correction(stake, judgement.estimates[about.claim].count, estimated=True)
        self.clues.trust(about.claim)

    def _take_back(self) -> Iterator[Json]:
        claiming = self.claiming
        if claiming.player is not None:
            claiming.player = None
        elif claiming.card is not None and (claiming.card_unused or not self.state.claimed):
            claiming.card = None
        elif whole_look := self.looking.undo():
            yield whole_look
        elif self.looking.is_watching and not self.state.claimed:
            self.looking.watch(False)
        elif all(isinstance(move.event, Deal) for move in self._log.moves):
            raise Illegal("nothing-to-undo")
        else:
            while True:  # what the camera has dealt since the slip goes with it
                last = self._log.moves[-1]
                yield {"type": "undo", "target": last.revision}
                if not isinstance(last.event, Deal):
                    return

    def _confirm(self, at: float) -> Iterator[Json]:
        if self.state.ending is not None:
            if at < self._round_ended + _RESULT_SECONDS:
                raise Illegal("too-soon")
            yield {"type": "next-game"}
            return
        self.claiming.refuse_if_half_entered()
        if not self.state.claimed:
            raise Illegal("nothing-claimed")  # or a double press would pass a round
        self.overhead.refuse_unless_ready(at)
        stakes = self.state.stakes
        if asked := self.claiming.stake(next(iter(self.clues.questions(stakes)), None)):
            yield from self.claiming.call_back(asked, at)
            raise Illegal("count-unknown", player=asked.player, card=list(asked.card.numbers))
        if judgement := self.clues.judgement(stakes):
            for stake in self.state.claimed:
                if (count := judgement.settlement.get(stake.revision, stake.igloo)) != stake.igloo:
                    yield correction(stake, count, estimated=True)
        yield {"type": "resolve"}
