"""Wires the server's parts together. It holds no logic."""

from dataclasses import dataclass
from functools import partial

from companion.clock import Clock
from companion.history.hall import Hall
from companion.history.history import History
from companion.igloo_pop.assistant import assistant_for
from companion.igloo_pop.box.box import Box
from companion.igloo_pop.dataset.dataset import Dataset
from companion.igloo_pop.inputs import Inputs
from companion.igloo_pop.training.logbook import Logbook
from companion.igloo_pop.training.progress import LastGames
from companion.igloo_pop.training.trainer import Trainer
from companion.sensing.photo.photo_queue import PhotoQueue
from companion.station.pairing import Pairing
from companion.station.station import Station
from companion.storage.backups.service import BackupService
from companion.storage.folder import DataFolder
from companion.table.games import Games
from companion.table.keys import Keys
from companion.table.live_game import Services
from companion.table.table import Table
from companion.table.tables import Tables


@dataclass(frozen=True)
class EquippedTable:
    """A table with all that belongs to it."""

    table: Table
    station: Station
    inputs: Inputs
    box: Box
    dataset: Dataset
    trainer: Trainer
    hall: Hall
    last_games: LastGames


class Application:
    def __init__(
        self, data: DataFolder, backups: BackupService, photos: PhotoQueue, owner_key: str, clock: Clock
    ) -> None:
        self.database, self.alerts, self.backups = data.database, data.alerts, backups
        self.photos, self.clock, self._data = photos, clock, data
        self.keys = Keys(data, owner_key)
        self.pairing = Pairing(self.keys, clock)
        self.history = History(data.database)
        self.equipped: dict[int, EquippedTable] = {}  # by id, with those removed since the start
        services = Services(data.database, self.history.results, clock, backups.game_ended)
        self.tables = Tables(data, services, self._equip)
        self.games: Games = self.tables.games
        self.keys.admit_own_station(self.tables.first.id)

    def at(self, table_id: int | None) -> EquippedTable:
        return self.equipped[self.tables.get(table_id).id]

    @property
    def has_buttons(self) -> bool:
        """Whether the server's own station has buttons, with which to pair a phone. A laptop has none."""
        devices = self.at(self.tables.first.id).station.presence.devices()
        return "panel" in devices and devices["panel"]["state"] != "absent"

    def _equip(self, table: Table) -> None:
        data, clock = self._data, self.clock
        pairing = None if self.equipped else self.pairing  # only at the first table, the server's own
        station = Station(table, pairing, data.path, clock)
        box = Box(data.database, table.box_id, data.path, clock, lambda: station.microphone)
        dataset = Dataset(box, data.database, data.path, clock)
        trainer = Trainer(table, station, box, Logbook(data.database, table.id), clock)
        hall = Hall(self.history.past_games, data.notes, table.id)
        table.assistants["igloo-pop"] = partial(assistant_for, box, dataset, data.notes, clock)
        table.channel.extras += [hall.view, station.view, box.view, partial(data.alerts.view, table.id)]
        table.players_channels.append(trainer.channel)
        station.owner_channel.extras += [table.summary, box.owner_view, dataset.owner_view]
        inputs = Inputs(table, station, self.photos, clock)
        last_games = LastGames(table, lambda: self.games, trainer.logbook.players)
        self.equipped[table.id] = EquippedTable(
            table, station, inputs, box, dataset, trainer, hall, last_games
        )
