"""A game of Igloo Pop as it stands, and what each event does to it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Literal, Self

from companion.rules.game import NoSecrets, Standing, check_seat, count_players, leaders
from companion.rules.header import Header
from companion.rules.igloo_pop.cards import COUNTS, FACE_UP, MAX_DECK, Card, build_deck, check_face, numbered
from companion.rules.igloo_pop.events import (
    MOVE_TYPES,
    AddCard,
    Claim,
    Deal,
    IglooPopMove,
    NextGame,
    Options,
    TurnDown,
)
from companion.rules.igloo_pop.resolution import (
    LONG_GAME_POINTS,
    Holdings,
    Resolution,
    Stake,
    resolve_cards,
    winners_of_game,
)
from companion.rules.refusals import Illegal
from companion.rules.schema import Json, Strict, parse

Ending = Literal["no-thalers", "last-round", "too-few-cards", "no-cards"]


@dataclass(frozen=True)
class IglooPop(NoSecrets):
    options: Options
    deck: tuple[Card, ...]
    unwon: tuple[Card, ...]
    seats: tuple[Holdings, ...]
    banked: tuple[int, ...]  # by seat, from the earlier games of a long game
    game: int = 1
    round: int = 1  # runs on through a long game, so that it names one round of the record
    face_up: frozenset[Card] = frozenset()  # only those seen so far: nobody has to enter all nine
    claimed: tuple[Stake, ...] = ()
    resolution: Resolution | None = None
    ending: Ending | None = None

    @classmethod
    def start(cls, header: Header) -> Self:
        players = count_players(header, 2, 6)
        options = parse(Options, header.options)
        options.check_seats(players)
        deck = build_deck(options.deck)
        return cls(options, deck, unwon=deck, seats=(Holdings(),) * players, banked=(0,) * players)

    @classmethod
    def move_types(cls) -> Mapping[str, type[Strict]]:
        return MOVE_TYPES

    @property
    def stakes(self) -> tuple[Stake, ...]:
        """The round's claims. An estimated count becomes unknown while another claim has it too."""
        counts = [stake.igloo for stake in self.claimed]
        return tuple(
            replace(stake, igloo=None, estimated=False, displaced=True)
            if stake.estimated and counts.count(stake.igloo) > 1
            else stake
            for stake in self.claimed
        )

    @property
    def cards_left(self) -> int:
        """How many are not yet won. That is fewer than `unwon` lists, once a card has been added."""
        return len(self.options.deck) - (len(self.deck) - len(self.unwon))

    @property
    def scores(self) -> tuple[int, ...]:
        return tuple(banked + seat.score for banked, seat in zip(self.banked, self.seats, strict=True))

    @property
    def finished(self) -> bool:
        return self.ending is not None and (
            not self.options.long_game or max(self.scores) >= LONG_GAME_POINTS
        )

    def standing(self) -> Standing:
        if not self.finished:
            return Standing(False, self.scores, ())
        if self.options.long_game:
            return Standing(True, self.scores, leaders(self.scores))
        return Standing(True, self.scores, winners_of_game(self.seats)[0])

    def play(self, move: IglooPopMove, revision: int) -> Self:
        if self.finished:
            raise Illegal("game-over")
        move.check_round(self.round)
        if isinstance(move, NextGame):
            return self._next_game(move)
        if self.ending is not None:
            raise Illegal("between-games")
        if isinstance(move, Deal):
            return replace(self, face_up=self._face_up_with(map(self._dealt, numbered(move.cards))))
        if isinstance(move, TurnDown):
            return self._turn_down(self.find_card(move.card, move.card_copy))
        if isinstance(move, AddCard):
            return self._add_card(Card(tuple(sorted(move.card))))
        if isinstance(move, Claim):
            return self._claim(move, revision)
        return self._resolve()

    def find_card(self, numbers: Iterable[int], copy: int | None = None) -> Card:
        """The unwon card with these numbers: the given copy, or else the lowest."""
        face = tuple(sorted(numbers))
        for card in self.unwon:
            if card.numbers == face and copy in (None, card.copy):
                return card
        in_deck = Card(face, 1 if copy is None else copy) in self.deck
        raise Illegal("card-won" if in_deck else "no-such-card", card=list(face))

    def claim_of(self, count: int | None) -> Stake | None:
        """This round's claim of the igloo that is known to hold so many beads."""
        return next((stake for stake in self.claimed if stake.is_true and stake.igloo == count), None)

    def _dealt(self, listed: Card) -> Card:
        """The copy that a deal's card stands for. Copies already face up are used first."""
        self.find_card(listed.numbers)
        copies = [card for card in self.unwon if card.numbers == listed.numbers]
        if listed.copy > len(copies):
            raise Illegal("no-more-copies", card=list(listed.numbers))
        return sorted(copies, key=lambda card: card not in self.face_up)[listed.copy - 1]

    def _face_up_with(self, cards: Iterable[Card]) -> frozenset[Card]:
        face_up = self.face_up.union(cards)
        if len(face_up) > FACE_UP:
            raise Illegal("too-many-cards", limit=FACE_UP)
        return face_up

    def _add_card(self, card: Card) -> Self:
        check_face(card.numbers)
        if card in self.deck:
            raise Illegal("card-in-deck", card=list(card.numbers))
        if len(self.deck) >= MAX_DECK:
            raise Illegal("deck-size", size=len(self.deck) + 1, least=FACE_UP, most=MAX_DECK)
        return replace(self, deck=(*self.deck, card), unwon=(*self.unwon, card))

    def _turn_down(self, card: Card) -> Self:
        if any(stake.card == card for stake in self.claimed):
            raise Illegal("card-staked", card=list(card.numbers))
        return replace(self, face_up=self.face_up - {card})

    def _claim(self, claim: Claim, revision: int) -> Self:
        check_seat(claim.player, len(self.seats))
        if claim.igloo is not None and claim.igloo not in COUNTS:
            raise Illegal("no-such-igloo", igloo=claim.igloo)
        card = self.find_card(claim.card, claim.card_copy)
        stake = Stake(claim.player, card, claim.igloo, claim.estimated and claim.igloo is not None, revision)
        for other in self.claimed:
            if stake.is_true and other.is_true and other.igloo == stake.igloo:
                raise Illegal("igloo-twice", igloo=stake.igloo, card=list(other.card.numbers))
        if len(self.claimed) == len(COUNTS):
            raise Illegal("no-igloo-left")
        if sum(other.player == stake.player for other in self.claimed) >= self.seats[stake.player].own:
            raise Illegal("no-thaler", player=stake.player)
        return replace(self, face_up=self._face_up_with([card]), claimed=(*self.claimed, stake))

    def _resolve(self) -> Self:
        stakes = self.stakes
        for stake in stakes:
            if stake.igloo is None:
                raise Illegal("count-unknown", player=stake.player, card=list(stake.card.numbers))
        results = resolve_cards(stakes)
        seats = tuple(holdings.after(seat, results) for seat, holdings in enumerate(self.seats))
        won = {result.card for result in results if result.winner is not None}
        unwon = tuple(card for card in self.unwon if card not in won)
        gains = tuple(after.score - before.score for before, after in zip(self.seats, seats, strict=True))
        return replace(
            self,
            seats=seats,
            unwon=unwon,
            face_up=self.face_up - won,
            claimed=(),
            round=self.round + 1,
            resolution=Resolution(self.round, results, gains),
            ending=self._ending(seats, cards_left=self.cards_left - len(won)),
        )

    def _ending(self, seats: Iterable[Holdings], cards_left: int) -> Ending | None:
        if any(seat.own == 0 for seat in seats):
            return "no-thalers"
        if self.cards_left < FACE_UP:
            return "last-round"
        if cards_left <= 0:
            return "no-cards"
        if cards_left < FACE_UP and self.options.ending == "stop":
            return "too-few-cards"
        return None

    def _next_game(self, move: NextGame) -> Self:
        if self.ending is None and not (move.early and self.options.long_game and not self.claimed):
            raise Illegal("game-not-over")
        seats = (Holdings(),) * len(self.seats)
        return type(self)(self.options, self.deck, self.deck, seats, self.scores, self.game + 1, self.round)

    def view(self) -> Json:
        ending = None
        if self.ending is not None:
            winners, decided_by = winners_of_game(self.seats)
            ending = {"why": self.ending, "winners": list(winners), "decided_by": decided_by}
        return {
            "round": self.round,
            "last_round": self.cards_left < FACE_UP,
            "long_game": {"game": self.game, "banked": list(self.banked), "target": LONG_GAME_POINTS}
            if self.options.long_game
            else None,
            "seats": [seat.view() for seat in self.seats],
            "cards": [{**card.view(), "face_up": card in self.face_up} for card in self.unwon],
            "claims": [stake.view() for stake in self.stakes],
            "resolution": None if self.resolution is None else self.resolution.view(),
            "ending": ending,
        }
