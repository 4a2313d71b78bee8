"""Islands, catches, and who wins."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from string import ascii_uppercase
from typing import Literal

from companion.rules.igloo_igloo.board import Board
from companion.rules.igloo_igloo.squares import connected, in_order

Rank = Literal["alone", "first", "second", "behind"]
EXPERT_WORTH = (1, 3, 6, 10, 15, 21)
# Enough for the most islands possible: 30, on a chequered sea.
LETTERS = (*ascii_uppercase, "AA", "AB", "AC", "AD")


@dataclass(frozen=True)
class Share:
    """What one tribe has on an island, and gets for it."""

    seat: int
    inuit: int
    igloos: int
    strength: int
    rank: Rank
    points: int


@dataclass(frozen=True)
class Island:
    letter: str
    squares: tuple[str, ...]
    worth: int
    shares: tuple[Share, ...]  # the strongest first


@dataclass(frozen=True)
class Count:
    islands: tuple[Island, ...]
    catches: tuple[int, ...]

    @property
    def scores(self) -> tuple[int, ...]:
        shares = [share for island in self.islands for share in island.shares]
        return tuple(
            catch + sum(share.points for share in shares if share.seat == seat)
            for seat, catch in enumerate(self.catches)
        )

    @property
    def winners(self) -> tuple[int, ...]:
        merits = list(zip(self.scores, self.catches, strict=True))
        return tuple(seat for seat, merit in enumerate(merits) if merit == max(merits))

    @property
    def decided_by(self) -> Literal["points", "catch", "shared"]:
        if len(self.winners) > 1:
            return "shared"
        return "catch" if self.scores.count(max(self.scores)) > 1 else "points"


@lru_cache(maxsize=8)
def count(board: Board, expert: bool) -> Count:
    islands = []
    for letter, squares in zip(LETTERS, _groups(board.ice), strict=False):
        worth = EXPERT_WORTH[min(len(squares), len(EXPERT_WORTH)) - 1] if expert else len(squares)
        shares = sorted(_shares(board, squares, worth, expert), key=lambda share: -share.strength)
        islands.append(Island(letter, tuple(in_order(squares)), worth, tuple(shares)))
    return Count(tuple(islands), tuple(sum(tribe.catch) for tribe in board.tribes))


def _groups(ice: frozenset[str]) -> Iterator[frozenset[str]]:
    for square in in_order(ice):
        if group := connected([square], ice):
            yield group
            ice -= group


def _shares(board: Board, squares: frozenset[str], worth: int, expert: bool) -> Iterator[Share]:
    pieces = [
        (sum(at in squares for at in tribe.inuit), sum(at in squares for at in tribe.igloos))
        for tribe in board.tribes
    ]
    strengths = {seat: inuit + 2 * igloos for seat, (inuit, igloos) in enumerate(pieces) if inuit or igloos}
    points = {"alone": worth if expert else worth**2, "first": worth, "second": worth // 2, "behind": 0}
    ranks: tuple[Rank, ...] = ("alone",) if len(strengths) == 1 else ("first", "second", "behind", "behind")
    for seat, strength in strengths.items():
        rank = ranks[len({other for other in strengths.values() if other > strength})]
        yield Share(seat, *pieces[seat], strength, rank, points[rank])
