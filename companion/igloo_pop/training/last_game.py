"""The counts that a player missed in their last game, from which their training starts."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from companion.history.players import Players, fold
from companion.igloo_pop.ears import ears_of
from companion.igloo_pop.training.logbook import Attempt
from companion.rules.igloo_pop.state import IglooPop
from companion.storage.errors import NotFound, StorageError
from companion.table.games import Games
from companion.table.table import Table

_GAMES_BACK = 5


@dataclass(frozen=True)
class Weak:
    counts: Sequence[int] = ()
    since: Sequence[Attempt] = ()  # the player's goes after that game


class LastGames:
    """It may replay a stored game, so hold no table's lock."""

    def __init__(self, table: Table, games: Callable[[], Games], players: Players) -> None:
        self._table, self._games, self._players = table, games, players
        # By player: the result, and their goes before it. After a restart, the weak counts just come again.
        self._marks: dict[str, tuple[object, int]] = {}

    def weak(self, name: str, attempts: Sequence[Attempt]) -> Weak:
        player = self._key(name)
        try:
            game_id, counts = self._worst(player)
        except (NotFound, StorageError):
            return Weak()
        if not counts:
            return Weak()
        marked, goes = self._marks.get(player, (None, 0))
        if marked != (game_id, counts) or goes > len(attempts):
            goes = len(attempts)
            self._marks[player] = (game_id, counts), goes
        return Weak(counts, attempts[goes:])

    def _key(self, name: str) -> str:
        return fold(self._players.spelling(name))

    def _worst(self, player: str) -> tuple[str, list[int]]:
        game = self._table.game
        for _ in range(_GAMES_BACK):
            if game is None:
                break
            with game.lock.reading():
                state, names = game.log.state, game.log.header.names
                has_ended = isinstance(state, IglooPop) and (state.ending is not None or state.game > 1)
                everyone = ears_of(game.log) if has_ended else []
            if theirs := [ears for ears in everyone if self._key(names[ears.seat]) == player]:
                return game.id, theirs[0].worst
            earlier = self._games().before(game)
            game = self._games().get(earlier) if earlier else None
        return "", []
