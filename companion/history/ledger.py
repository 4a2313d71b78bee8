"""Writing the history: one play for each game, kept in step with its events."""

import sqlite3
from dataclasses import replace

from companion.history.players import Players
from companion.history.results import UNFINISHED, Result
from companion.history.tallies import Tallies
from companion.storage.database import Database

# Amending an old game leaves every later one to be rated again, which the table must not wait for.
_TALLIED_WITH_AN_EVENT = 8


class Ledger:
    """Call its methods, apart from `rename`, in the transaction that changes the game."""

    def __init__(self, database: Database) -> None:
        self.players = Players(database)
        self.tallies = Tallies(database)
        self._database = database

    def follow(self, game_id: str, result: Result, just_ended: bool = False) -> None:
        """Writes the result, and rates the game if it is over."""
        self.write(game_id, result, just_ended)
        if result.standing.finished:
            self.tallies.advance(_TALLIED_WITH_AN_EVENT)

    def write(self, game_id: str, result: Result, just_ended: bool = False) -> None:
        """A game goes to the end of the order when it ends, and a correction leaves it in its place."""
        sequence = None
        if old := self.remove(game_id):
            sequence = None if just_ended else old["sequence"]
            if old["fingerprint"] and not old["fingerprint"].startswith(UNFINISHED):
                result = replace(result, fingerprint=old["fingerprint"])
            if old["game"] and old["seconds"] is None:
                result = replace(result, seconds=None)
        header, finished = result.header, result.standing.finished
        if header.scores_only and result.seconds:  # the time that it took to type them
            result = replace(result, seconds=0.0)
        kind, margin = (header.game, result.variant), result.margin if finished else None
        play = (sequence, game_id, *kind, finished, result.seconds, margin, result.fingerprint)
        sequence = self._database.run("INSERT INTO plays VALUES (?, ?, ?, ?, ?, ?, ?, ?)", *play).lastrowid
        seats = zip(header.names, header.colours, self.players.seat(header.names), strict=True)
        places = list(zip(result.standing.scores, result.ranks, strict=True))
        self._database.run_each(
            "INSERT INTO placings VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
            [
                (sequence, seat, *kind, *who, *(places[seat] if finished else (None, None)))
                for seat, who in enumerate(seats)
            ],
        )
        if finished and sequence:
            self.tallies.rewind(header.game, sequence)

    def remove(self, game_id: str) -> sqlite3.Row | None:
        old = self._database.row("SELECT * FROM plays WHERE game_id = ?", game_id)
        self._database.run("DELETE FROM plays WHERE game_id = ?", game_id)
        if old and old["finished"]:
            self.tallies.rewind(old["game"], old["sequence"])
        return old

    def rename(self, player_id: int, name: str) -> int:
        """Merges the two players if the name is another's. Returns whoever has the name now."""
        firsts = "SELECT game, min(sequence) FROM placings WHERE player_id = ? GROUP BY game"
        with self._database.transaction():
            other = self.players.find(name) or player_id
            if other == player_id:
                self.players.rename(player_id, name)
            else:
                for game, sequence in self._database.rows(firsts, player_id):
                    self.tallies.rewind(game, sequence)
                self.players.merge(player_id, into=other)
        return other
