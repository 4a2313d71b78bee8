"""Wires the server's parts together. It holds no logic."""

from functools import partial

from companion.clock import Clock
from companion.history.hall import Hall
from companion.history.history import History
from companion.igloo_pop.assistant import assistant_for
from companion.igloo_pop.box.box import Box
from companion.igloo_pop.dataset.dataset import Dataset
from companion.igloo_pop.training.last_game import LastGames
from companion.igloo_pop.training.logbook import Logbook
from companion.igloo_pop.training.trainer import Trainer
from companion.station.pairing import Pairing
from companion.station.station import Station
from companion.stickers.photo_queue import PhotoQueue
from companion.storage.backups.service import BackupService
from companion.storage.folder import DataFolder
from companion.table.games import Games
from companion.table.keys import Keys
from companion.table.live_game import Services
from companion.table.table import Table
from companion.table.tables import Tables


class Application:
    def __init__(
        self, data: DataFolder, backups: BackupService, photos: PhotoQueue, owner_key: str, clock: Clock
    ) -> None:
        self.database, self.alerts, self.backups = data.database, data.alerts, backups
        self.photos, self.clock = photos, clock
        self.keys = Keys(data, owner_key)
        self.pairing = Pairing(self.keys, clock)
        self.history = History(data.database)
        # Each table has one of each, under its id.
        self.stations: dict[int, Station] = {}
        self.boxes: dict[int, Box] = {}
        self.datasets: dict[int, Dataset] = {}
        self.trainers: dict[int, Trainer] = {}
        self.halls: dict[int, Hall] = {}
        self.last_games: dict[int, LastGames] = {}

        def equip(table: Table) -> None:
            pairing = None if self.stations else self.pairing  # only at the first table, the server's own
            station = Station(table, pairing, photos, data.path, clock)
            box = Box(self.database, table.box_id, data.path, clock, lambda: station.microphone)
            self.datasets[table.id] = dataset = Dataset(box, self.database, data.path, clock)
            trainer = Trainer(table, station, box, Logbook(self.database, table.id), clock)
            hall = self.halls[table.id] = Hall(self.history.past_games, data.notes, table.id)
            table.channel.extras.append(hall.view)
            table.assistants["igloo-pop"] = partial(assistant_for, box, dataset, data.notes, clock)
            table.channel.extras += [station.view, box.view, partial(data.alerts.view, table.id)]
            station.owner_channel.extras += [table.summary, box.owner_view, dataset.owner_view]
            table.players_channels.append(trainer.channel)
            self.stations[table.id], self.boxes[table.id], self.trainers[table.id] = station, box, trainer
            self.last_games[table.id] = LastGames(table, lambda: self.games, trainer.logbook.players)

        services = Services(data.database, self.history.ledger, clock, backups.game_ended)
        self.tables = Tables(data, services, equip)
        self.games: Games = self.tables.games
        self.keys.admit_own_station(self.tables.first.id)
