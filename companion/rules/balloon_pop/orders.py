"""The totals that a board's series can score, popped in any order."""

from dataclasses import dataclass
from functools import lru_cache

from companion.rules.balloon_pop.board import Board, Series

# Limits the search: the bag is not tracked, so a record can build impossible boards.
MAX_BOARDS = 400

# One order for each total that can be reached.
Orders = dict[int, tuple[Series, ...]]


@dataclass(frozen=True)
class Outlook:
    by_first: dict[Series, Orders]
    complete: bool  # if not, every order given is real, but there may be other totals


@lru_cache(maxsize=64)
def outlook(board: Board, bonus: int) -> Outlook:
    """Searches the orders of popping. Each series after the first earns `bonus`."""
    search = _Search(bonus)
    by_first = {series: search.starting_with(series, board, 0) for series in board.series()}
    return Outlook(by_first, search.complete)


class _Search:
    def __init__(self, bonus: int) -> None:
        self.complete = True
        self._bonus = bonus
        self._known: dict[Board, Orders] = {}

    def starting_with(self, series: Series, board: Board, bonus: int) -> Orders:
        rest = self._orders(board.without(series))
        return {series.points + bonus + total: (series, *order) for total, order in rest.items()}

    def _orders(self, board: Board) -> Orders:
        if board not in self._known:
            choices = board.series()
            if len(choices) > 1 and len(self._known) >= MAX_BOARDS:
                choices = [max(choices, key=lambda series: series.points)]
                self.complete = False
            orders: Orders = {} if choices else {0: ()}
            for series in choices:
                orders = self.starting_with(series, board, self._bonus) | orders
            self._known[board] = orders
        return self._known[board]
