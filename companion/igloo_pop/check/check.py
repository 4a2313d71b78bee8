"""The check at the station: a card, a colour and a count, from any source, become a claim."""

from collections.abc import Generator, Iterator
from dataclasses import replace
from typing import cast

from companion.clock import Clock
from companion.igloo_pop.box.calibration import Calibration
from companion.igloo_pop.check.hearing import Hearing, hear
from companion.igloo_pop.look.album import Album
from companion.igloo_pop.look.looking import Looking
from companion.igloo_pop.look.overhead import Overhead
from companion.igloo_pop.observations import AboutClaim, AboutLook, CardTag, IglooTag
from companion.rules.igloo_pop.cards import Card
from companion.rules.igloo_pop.events import Deal
from companion.rules.igloo_pop.resolution import Stake
from companion.rules.igloo_pop.state import IglooPop
from companion.rules.log import Log
from companion.rules.refusals import Illegal
from companion.rules.schema import Json
from companion.station.reports import ColourTag, MeasuredShake, Pictured, Plain
from companion.table.assistant import Response

# One hand may pick up the cradle a moment before another presses the colour.
EARLY_SHAKE_SECONDS = 1.5
# A double press must not sweep a game's result off the phones.
_RESULT_SECONDS = 5.0


class Check:
    """The colour comes before the count. Otherwise an igloo shaken once more would pass for the next one."""

    def __init__(self, log: Log, calibration: Calibration, album: Album, clock: Clock) -> None:
        self.hearing = Hearing()
        self.looking = Looking(log, album)
        self.overhead = Overhead(log, self.looking, clock)
        self.card: Card | None = None
        self.player: int | None = None
        self.in_cradle: int | None = None  # the claim that further shakes, or a tag, are about
        self._log, self._calibration, self._clock = log, calibration, clock
        self._round = self.state.round
        self._check_began = self._colour_given = self._round_ended = float("-inf")
        self._card_unused = False  # chosen, with no claim on it since
        self._answered_shake = ""

    @property
    def state(self) -> IglooPop:
        return cast(IglooPop, self._log.state)

    @property
    def is_under_way(self) -> bool:
        return self.card is not None or bool(self.state.claimed) or self.looking.is_under_way

    @property
    def is_listening(self) -> bool:
        return self.card is not None

    @property
    def light(self) -> str:
        if self.state.ending:
            return "idle"
        if self.player is not None:
            return "listening"
        if self.hearing.questions(self.state.stakes) or self.looking.is_unsure:
            return "question"
        return "checking" if self.is_under_way else "staking"

    def observe(self, seen: object, at: float) -> Response:
        """`at` is when it happened, or for a shake when it began."""
        if isinstance(seen, MeasuredShake):
            is_awaited = self.is_listening and at >= self._check_began
            return (yield from self._shake(seen, at)) if is_awaited else None
        if isinstance(seen, Pictured | AboutLook):
            return (yield from self._look(seen))
        match seen:
            case CardTag():
                card = self.state.find_card(seen.card, seen.card_copy)
                unused = self._card_unused or card != self.card
                self._choose_card(card, at)
                self._card_unused = unused
            case ColourTag() if self.card is None and (stake := self._answered_by(seen.colour)):
                yield from self.looking.place(stake)
            case ColourTag() | IglooTag() if self.card is None:
                raise Illegal("card-first")
            case ColourTag():
                self._choose_colour(seen.colour)
                self._colour_given = at
            case IglooTag():
                yield from self._count(seen.igloo)
                return "sure"
            case AboutClaim():
                yield from self._revisit(seen, at)
            case Plain(kind="cancel"):
                if self.card is None:
                    self.looking.watch(False)
                self.card = self.card if self.player is not None else None
                self.player = self.in_cradle = None
            case Plain(kind="take-back"):
                yield from self._take_back()
                return "taken-back"
            case Plain(kind="confirm") if self._starts_watching(at):
                self.looking.watch(True)
            case Plain(kind="confirm"):
                yield from self._confirm(at)
                return "resolved"
        return "tick"

    def refuse_if_half_entered(self) -> None:
        if self.player is not None:
            raise Illegal("half-entered", player=self.player)

    def follow_game(self, kind: str | None = None) -> None:
        """Drop whatever the latest event, of that kind, has made meaningless."""
        if self.state.round != self._round or (kind == "undo" and self.looking.look is None):
            self.looking.watch(False)
        if kind == "claim" and (latest := self.state.claimed[-1]).card == self.card:
            self._card_unused = False
            if latest.player == self.player:  # finished on a phone
                self.player = None
        if self.state.round != self._round:
            self._round, self._round_ended = self.state.round, self._clock()
            self.card = self.player = None
            # The last round's shakes stay, for an undo of its resolve.
            self.hearing.forget_before(self._round - 1)
        if self._stake(self.in_cradle) is None:
            self.in_cradle = None

    def draft(self) -> Json:
        return {
            "card": self.card and self.card.view(),
            "player": self.player,
            "in_cradle": self.in_cradle,
            "card_unused": self._card_unused,
        }

    def resume(self, draft: Json) -> None:
        self.card = draft["card"] and Card(tuple(draft["card"]["numbers"]), draft["card"]["copy"])
        self.player, self.in_cradle = draft["player"], draft["in_cradle"]
        self._card_unused = draft["card_unused"]
        self.follow_game()

    def view(self) -> Json:
        return self.draft() | self.hearing.view(self.state.stakes) | {"look": self.looking.view()}

    def _look(self, seen: Pictured | AboutLook) -> Response:
        self._refuse_if_over()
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

    def _refuse_if_over(self) -> None:
        if self.state.ending is not None:
            raise Illegal("game-over" if self.state.finished else "between-games")

    def _choose_card(self, card: Card, at: float) -> None:
        self._refuse_if_over()
        self._log.check({"type": "deal", "cards": [list(card.numbers)]})  # refuses a tenth card at once
        if self.card is None:
            self._check_began = at
        if card != self.card:
            self.player = None  # the colour was that of an igloo on the other card
        self.card, self.in_cradle = card, None

    def _choose_colour(self, colour: str) -> None:
        colours: list[str] = list(self._log.header.colours)
        if colour not in colours:
            raise Illegal("colour-unseated", colour=colour)
        self._log.check(self._draft(colours.index(colour)).as_claim())  # has this player a thaler left?
        self.player, self.in_cradle = colours.index(colour), None

    def _count(self, igloo: int) -> Iterator[Json]:
        if self.player is not None:
            yield from self._enter(self.player, igloo)
        elif (stake := self._stake(self.in_cradle)) and not stake.is_true:
            yield _correction(stake, igloo)
        else:
            raise Illegal("colour-first")

    def _shake(self, shake: MeasuredShake, began: float) -> Response:
        if shake.id == self._answered_shake:
            return None  # the rest of it has the buzzer in it
        begun_for = self.hearing.claim_of(shake.id)
        try:
            heard = hear(shake, self._calibration)
            claim = begun_for or (yield from self._claim_to_shake(began))
            self.hearing.add(claim, self._round, heard)
        except Illegal as refusal:
            just_noise = refusal.code == "not-a-shake" and self.light == "checking"
            if shake.final and begun_for is None and not just_noise:
                raise
            if begun_for is None:
                return None
            claim = begun_for  # what was heard of its beginning still holds
        return (yield from self._answer(claim, shake))

    def _claim_to_shake(self, began: float) -> Generator[Json, None, int]:
        if self.player is not None:
            if began < self._colour_given - EARLY_SHAKE_SECONDS:
                raise Illegal("colour-first")  # it is the last igloo, still being shaken
            return (yield from self._enter(self.player, None))
        stake = self._stake(self.in_cradle)
        if stake is None or stake.igloo is not None:
            raise Illegal("colour-first")
        return stake.revision

    def _answer(self, claim: int, shake: MeasuredShake) -> Response:
        stake = self._stake(claim)
        if stake is None or stake.is_true:
            return None
        judgement = self.hearing.judgement(self.state.stakes)
        if judgement is None or claim not in judgement.estimates:
            if shake.final:
                raise Illegal("not-calibrated")
            return None
        if judgement.estimates[claim].sure:
            yield _correction(stake, judgement.estimates[claim].count, estimated=True)
        elif not shake.final:
            return None
        elif claim in judgement.questions:
            return "unsure"
        self._answered_shake = shake.id
        return "sure"

    def _revisit(self, about: AboutClaim, at: float) -> Iterator[Json]:
        stake = self._stake(about.claim)
        if stake is None or stake.is_true:
            raise Illegal("stale")
        if about.kind == "shake-again":
            yield from self._put_in_cradle(stake, at)
            return
        judgement = self.hearing.judgement(self.state.stakes)
        if judgement is None or about.claim not in judgement.estimates:
            raise Illegal("no-estimate")
        yield _correction(stake, judgement.estimates[about.claim].count, estimated=True)
        self.hearing.trust(about.claim)

    def _put_in_cradle(self, stake: Stake, at: float) -> Iterator[Json]:
        self.refuse_if_half_entered()
        self._choose_card(stake.card, at)
        self.in_cradle, self._card_unused = stake.revision, False
        if stake.igloo is not None:
            yield _correction(stake, None)

    def _take_back(self) -> Iterator[Json]:
        if self.player is not None:
            self.player = None
        elif self.card is not None and (self._card_unused or not self.state.claimed):
            self.card = None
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
        self.refuse_if_half_entered()
        if not self.state.claimed:
            raise Illegal("nothing-claimed")  # or a double press would pass a round
        self.overhead.refuse_unless_ready(at)
        stakes = self.state.stakes
        if asked := self._stake(next(iter(self.hearing.questions(stakes)), None)):
            yield from self._put_in_cradle(asked, at)
            raise Illegal("count-unknown", player=asked.player, card=list(asked.card.numbers))
        if judgement := self.hearing.judgement(stakes):
            for stake in self.state.claimed:
                if (count := judgement.settlement.get(stake.revision, stake.igloo)) != stake.igloo:
                    yield _correction(stake, count, estimated=True)
        yield {"type": "resolve"}

    def _enter(self, player: int, igloo: int | None) -> Generator[Json, None, int]:
        claim = self._draft(player, igloo).as_claim()
        self._log.check(claim)  # raised here, `_shake` can ignore a refusal until the shake is over
        yield claim
        self.player, self.in_cradle = None, self._log.revision
        return self._log.revision

    def _draft(self, player: int, igloo: int | None = None) -> Stake:
        return Stake(player, cast(Card, self.card), igloo)

    def _stake(self, claim: int | None) -> Stake | None:
        return next((stake for stake in self.state.stakes if stake.revision == claim), None)


def _correction(stake: Stake, igloo: int | None, estimated: bool = False) -> Json:
    claim = replace(stake, igloo=igloo, estimated=estimated).as_claim()
    return {"type": "correct", "target": stake.revision, "event": claim}
