"""A game of Igloo Igloo as the engine sees it, with the legal moves that its page offers."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Self, cast

from companion.rules.game import Standing, count_players
from companion.rules.header import Header
from companion.rules.igloo_igloo import referee, scoring
from companion.rules.igloo_igloo.board import (
    CENTRE,
    CORNERS,
    IGLOOS_EACH,
    NEIGHBOURS,
    RING,
    SEA,
    Board,
    Tribe,
    in_order,
    inuit_each,
)
from companion.rules.igloo_igloo.events import (
    MOST_ENDURANCE,
    MOVE_TYPES,
    Event,
    Move,
    NameTile,
    Options,
    tile_played,
)
from companion.rules.igloo_igloo.position import Hand, Position
from companion.rules.igloo_igloo.referee import COSTS
from companion.rules.refusals import Illegal
from companion.rules.schema import Json, Strict, parse, parse_event


@dataclass(frozen=True)
class IglooIgloo:
    position: Position

    @classmethod
    def start(cls, header: Header) -> Self:
        players = count_players(header, 2, 4)
        board = Board(SEA.difference(CENTRE), (Tribe(),) * players)
        return cls(Position(parse(Options, header.options).expert, board, (Hand(),) * players))

    @classmethod
    def move_types(cls) -> Mapping[str, type[Strict]]:
        return MOVE_TYPES

    def play(self, move: Event, revision: int) -> Self:
        return type(self)(referee.play(self.position, move))

    @property
    def round(self) -> int:
        position = self.position
        # The turn in which nothing could melt was never played.
        return (position.turns_done - (position.phase == "melted-out")) // position.players + 1

    @property
    def finished(self) -> bool:
        return self.position.stage == "over"

    @property
    def count(self) -> scoring.Count:
        position = self.position
        # No score yet, or the first Inuk placed, alone on 56 tiles, would lead by 3,136.
        if position.stage in ("start", "place"):
            return scoring.Count((), (0,) * position.players)
        return scoring.count(position.board, position.expert)

    def standing(self) -> Standing:
        return Standing(self.finished, self.count.scores, self.count.winners if self.finished else ())

    @property
    def has_secrets(self) -> bool:
        return not self.finished

    def seen_by(self, seats: Collection[int]) -> Self:
        hands = (hand if seat in seats else hand.hidden() for seat, hand in enumerate(self.position.hands))
        return type(self)(replace(self.position, hands=tuple(hands)))

    def secret_of(self, move: Event) -> int | None:
        return move.player if isinstance(move, NameTile) and not self.finished else None

    def needs_seat(self, move: Event) -> int | None:
        if not isinstance(move, Move) or move.player not in range(self.position.players):
            return None
        draws_on_names = tile_played(move) and self.position.hands[move.player].ever_named
        return move.player if isinstance(move, NameTile) or draws_on_names else None

    def view(self) -> Json:
        position, board, turn = self.position, self.position.board, self.position.turn
        return {
            "stage": position.stage,
            "tallied": position.phase == "tallied",
            "expert": position.expert,
            "pieces": {"inuit": inuit_each(position.players), "igloos": IGLOOS_EACH},
            "costs": COSTS,
            "actor": position.actor,
            "points": turn.points,
            "steps": turn.steps,
            "danger": turn.danger and turn.danger.square,
            "ice": in_order(board.ice),
            "pack": in_order(board.pack),
            "animals": [animal._asdict() for animal in sorted(board.animals)],
            "tribes": [vars(tribe) for tribe in board.tribes],
            "hands": [list(hand.tiles) for hand in position.hands],
            "supply": {"fish": position.in_supply("fish"), "pack": position.in_supply("fox")},
            "draws": {tile: referee.draws(position, tile) for tile in ("fish", "pack")},
            "islands": [{**vars(each), "shares": [*map(vars, each.shares)]} for each in self.count.islands],
            "decided_by": self.count.decided_by if self.finished else None,
            "choices": choices(position),
        }


def choices(position: Position) -> list[Json]:
    """The legal moves. A melt lacks its `tile`, which only the players see."""
    return _choices(replace(position, hands=tuple(hand.hidden() for hand in position.hands)))


@lru_cache(maxsize=8)  # every seat's view asks for the same ones
def _choices(public: Position) -> list[Json]:
    seat = {"player": public.actor}
    return [
        *(event | seat for event in _open_moves(public)),
        *(event | seat for event in _candidates(public) if _is_legal(public, event | seat)),
    ]


def _is_legal(position: Position, event: Json) -> bool:
    # Walks and landings can number over a hundred, and only a bear or an igloo can bar one.
    if (
        event["type"] in ("walk", "kayak")
        and not event["harpoon"]
        and event["to"] not in position.board.igloos
    ):
        return True
    try:
        referee.play(position, cast(Move, parse_event(MOVE_TYPES, event)))
    except Illegal:
        return False
    return True


def _open_moves(position: Position) -> Iterator[Json]:
    """The moves that the board alone shows to be legal."""
    board, stage, danger = position.board, position.stage, position.turn.danger
    if stage in ("melt", "act") and position.might_play(position.actor, "thaw"):
        yield from ({"type": "thaw", "square": square} for square in in_order(board.thawable))
    if stage == "place":
        yield from ({"type": "place", "square": square} for square in in_order(RING))
    elif stage == "melt":
        yield from ({"type": "melt", "square": square} for square in in_order(board.meltable))
    elif stage == "drift":
        for square, to, aside in referee.drifts(board):
            yield {"type": "drift", "square": square, "to": to, "aside": aside}
    elif stage == "step":
        for animal in sorted(set(board.animals)):
            for to in board.steps(animal):
                yield {"type": "step", "square": animal.square, "value": animal.value, "to": to}
    elif stage == "defend":
        yield from ({"type": "defend", "harpoon": harpoon} for harpoon in (True, False))
    elif stage == "flee" and danger:
        for tribe in sorted(set(danger.fleeing)):
            yield from ({"type": "flee", "tribe": tribe, "to": corner} for corner in CORNERS)


def _candidates(position: Position) -> Iterator[Json]:
    """The moves for the referee to check, without those plainly too costly or too far."""
    board, inuit = position.board, position.board.tribes[position.actor].inuit
    if position.stage in ("melt", "act"):
        yield {"type": "animal-move"}
    if position.stage != "act":
        return
    if position.might_play(position.actor, "endurance"):
        yield from ({"type": "endurance", "points": n + 1} for n in range(MOST_ENDURANCE))
    for square in in_order(inuit) if position.turn.points else ():
        landings = in_order(board.landings(square)) if position.turn.points >= COSTS["kayak"] else ()
        steps = [to for to in NEIGHBOURS[square] if to in board.ice]
        for way, ends in (("walk", steps), ("kayak", landings)):
            for to in ends:
                yield {"type": way, "square": square, "to": to, "harpoon": to in board.bears}
        yield {"type": "build", "square": square}
    near = {square for at in inuit for square in (at, *NEIGHBOURS[at])}
    for animal in sorted({animal for animal in board.animals if animal.square in near}):
        for harpoon in (False, True):
            yield {"type": "hunt", "square": animal.square, "value": animal.value, "harpoon": harpoon}
    yield {"type": "end-turn"}
