"""The history's parts, and importing a record into it."""

import json

from companion.history.backlog import Backlog
from companion.history.ledger import Ledger
from companion.history.past_games import PastGames
from companion.history.results import Result, fingerprint
from companion.rules.record import read_record
from companion.storage.database import Database
from companion.storage.games import add_events, add_game


class History:
    def __init__(self, database: Database) -> None:
        self.ledger = Ledger(database)
        self.players = self.ledger.players
        self.backlog = Backlog(database, self.ledger)
        self.past_games = PastGames(database)
        self._database = database

    def import_record(self, record: bytes) -> tuple[str, bool]:
        """Returns the game's id, and False if it was here already."""
        log = read_record(record)
        known_by, events = fingerprint(log), list(map(json.dumps, log.events))
        with self._database.transaction():
            if twin := self._database.value("SELECT game_id FROM plays WHERE fingerprint = ?", known_by):
                return twin, False
            game_id = add_game(self._database, log.raw_header, None)
            add_events(self._database, game_id, 1, events, "owner")
            self.ledger.follow(game_id, Result(log.header, log.state.standing(), None, known_by))
        return game_id, True
