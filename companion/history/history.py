"""Wires the history's parts together."""

from companion.history.exports import Records
from companion.history.importing import Importer
from companion.history.past_games import PastGames
from companion.history.renaming import Renaming
from companion.history.results import ResultWriter
from companion.history.upgrade import finish_upgrade
from companion.storage.database import Database


class History:
    def __init__(self, database: Database) -> None:
        self.results = ResultWriter(database)
        self.players = self.results.players
        self.renaming = Renaming(database, self.results)
        self.past_games = PastGames(database)
        self.records = Records(database)
        self.importer = Importer(database, self.results, self.renaming)
        finish_upgrade(database, self.results, self.renaming)
