"""The history's parts."""

from companion.history.backlog import Backlog
from companion.history.importing import Importer
from companion.history.ledger import Ledger
from companion.history.past_games import PastGames
from companion.history.records import Records
from companion.history.renaming import Renaming
from companion.history.upgrade import finish_upgrade
from companion.storage.database import Database


class History:
    def __init__(self, database: Database) -> None:
        self.ledger = Ledger(database)
        self.players = self.ledger.players
        self.renaming = Renaming(database, self.ledger)
        self.backlog = Backlog(database, self.ledger)
        self.past_games = PastGames(database)
        self.records = Records(database)
        self.importer = Importer(database, self.ledger)
        finish_upgrade(database, self.ledger, self.renaming)
