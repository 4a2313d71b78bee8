"""Kills a real `igloo` during writes, restores and migrations, and counts the events lost and doubled.

python -m benchmarks.kills [--kills N] [--seed N] [--during writes|restores|migrations]

Half of the kills fall during writes, and a quarter each during restores and migrations. "Cut short" counts
events stored but not answered, and kills inside a restore or before the last migration's end.
"Broken" counts the starts that found damage, a mixture of old and new, or an answered restore undone.

SIGKILL is not a power cut: what the server has handed to the kernel still reaches the disk.
"""

import contextlib
import http.client
import json
import random
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import threading
import time
import zipfile
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import click

from benchmarks.served import Served
from companion.storage.backups.commands import back_up_to
from companion.storage.database_file import check, reading, version_of
from companion.storage.file_names import BACKUPS, DAMAGED, DATABASE, LOCK, STATION_KEY
from companion.storage.formats import VERSION, migration_to
from companion.storage.salvage.sqlite_file import Pages

WRITERS = 4
KILLS_A_GAME = 10
LONGEST_WAIT_SECONDS = 0.3
OLD_GAMES = 300  # so that a restore or a migration lasts long enough to be hit
_SWAP_SECONDS = 0.003
_OLD_TAKE, _NEW_TAKE = "boxes/9/calibration/7/old.csv", "boxes/9/calibration/7/new.csv"
_CLAIM: dict[str, Any] = {"type": "claim", "player": 0, "card": [7], "igloo": 7}
_HEADER = {
    "format": "igloo-record",
    "version": 1,
    "game": "igloo-pop",
    "players": [{"name": f"Writer {seat}"} for seat in range(WRITERS)],
}


@dataclass
class Tally:
    kills: int = 0
    acknowledged: int = 0
    cut_short: int = 0
    broken: int = 0
    lost: set[str] = field(default_factory=set)
    doubled: set[str] = field(default_factory=set)


class Writer:
    """Claims and undoes by turns, and sends an unanswered event again under the same id."""

    def __init__(self, game: str, seat: int) -> None:
        self.acknowledged: list[str] = []
        self.stored_unanswered = 0
        self._game, self._seat = game, seat

    def send_next(self, server: Served) -> None:
        number = len(self.acknowledged)
        event: dict[str, Any] = {"type": "claim", "player": self._seat, "card": [7], "igloo": 2 + self._seat}
        if number % 2:
            event = {"type": "undo", "target": self.acknowledged[-1]}
        event["id"] = f"{self._game} {self._seat} {number}"
        self.stored_unanswered += not json.loads(server.ask("POST", f"{self._game}/events", event))["added"]
        self.acknowledged.append(event["id"])

    def write_until_killed(
        self, server: Served, under_way: threading.Event, *or_until: type[Exception]
    ) -> None:
        with contextlib.suppress(ConnectionError, http.client.HTTPException, *or_until):
            while True:
                self.send_next(server)
                under_way.set()


def start_game(server: Served) -> str:
    return f"/api/games/{json.loads(server.ask('POST', '/api/games?table=1', _HEADER))['id']}"


def kill_during_writes(server: Served, writers: list[Writer], wait: float) -> None:
    under_way = threading.Event()
    with ThreadPoolExecutor(WRITERS) as pool:
        writing = [pool.submit(writer.write_until_killed, server, under_way) for writer in writers]
        under_way.wait(30)
        time.sleep(wait)
        server.process.kill()
    for each in writing:
        each.result()


def audit(server: Served, game: str, writers: list[Writer], tally: Tally) -> None:
    _header, *events = server.ask("GET", f"{game}/record").splitlines()
    stored = Counter(json.loads(line)["id"] for line in events)
    tally.lost |= {event for writer in writers for event in writer.acknowledged if event not in stored}
    tally.doubled |= {event for event, times in stored.items() if times > 1}


def run(data: Path, kills: int, seed: int) -> Tally:
    chance, tally = random.Random(seed), Tally()
    games: dict[str, list[Writer]] = {}
    game = ""
    for tally.kills in range(1, kills + 1):
        with Served(data) as server:
            if game:
                audit(server, game, games[game], tally)
            if (tally.kills - 1) % KILLS_A_GAME == 0:
                game = start_game(server)
                games[game] = [Writer(game, seat) for seat in range(WRITERS)]
            kill_during_writes(server, games[game], chance.uniform(0, LONGEST_WAIT_SECONDS))
    with Served(data) as server:
        for game, writers in games.items():
            for writer in writers:
                writer.send_next(server)
                tally.acknowledged += len(writer.acknowledged)
                tally.cut_short += writer.stored_unanswered
            audit(server, game, writers, tally)
    tally.broken += (data / DAMAGED).exists()
    return tally


def make_first_version(data: Path) -> None:
    """A data folder as the first release left it."""
    (data / _OLD_TAKE).parent.mkdir(parents=True)
    (data / _OLD_TAKE).touch()
    (data / STATION_KEY).write_text("0" * 32, encoding="ascii")
    with contextlib.closing(sqlite3.connect(data / DATABASE)) as database:
        database.executescript(f"PRAGMA journal_mode = WAL; {migration_to(1)} PRAGMA user_version = 1;")
        database.execute("INSERT INTO boxes DEFAULT VALUES")
        database.execute("INSERT INTO tables VALUES (1, 'Table 1', 'ABCDEFGH', 1, NULL)")
        for game in map(str, range(OLD_GAMES)):
            database.execute("INSERT INTO games VALUES (?, 1, ?, 0)", (game, json.dumps(_HEADER)))
            for number, event in enumerate([_CLAIM, {"type": "undo"}] * 20, start=1):
                text = json.dumps({**event, "id": f"{game} {number}"})
                database.execute("INSERT INTO events VALUES (?, ?, ?, 'owner', 0)", (game, number, text))
        database.commit()


def stored_ids(path: Path) -> Counter[str]:
    check(path)
    with reading(path) as database:
        return Counter(json.loads(event)["id"] for (event,) in database.execute("SELECT event FROM events"))


def compare(stored: Counter[str], acknowledged: set[str], tally: Tally) -> None:
    tally.lost |= acknowledged - set(stored)
    tally.doubled |= {event for event, times in stored.items() if times > 1}


@contextlib.contextmanager
def igloo(*arguments: object) -> Iterator[subprocess.Popen[bytes]]:
    """It is killed at the end of the block."""
    command = [sys.executable, "-m", "companion", *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            process.kill()


def wait_for(condition: Callable[[], object]) -> float:
    began = time.monotonic()
    while not condition():
        if time.monotonic() - began > 60:
            raise TimeoutError
        time.sleep(0.0002)
    return time.monotonic() - began


def wait_within_restore(
    data: Path, has_ended: Callable[[], bool], chance: random.Random, lasts: float
) -> float:
    """Half of the waits end in the brief swap of the files. With no `lasts`, it times the restore."""
    wait_for(lambda: (data / "restore.draft").exists() or has_ended())
    if not lasts:
        return wait_for(has_ended)
    if chance.random() < 0.5:
        wait_for(lambda: (data / "restore.decided").exists() or has_ended())
        time.sleep(chance.uniform(0, _SWAP_SECONDS))
    else:
        time.sleep(chance.uniform(0, lasts))
    return lasts


def kill_a_restore(
    data: Path, from_page: bool, chance: random.Random, lasts: float
) -> tuple[set[str], bool, float]:
    """Returns the events acknowledged since the backup, whether the restore was answered, and its length."""
    under_way = threading.Event()
    with Served(data) as server, ThreadPoolExecutor(WRITERS + 1) as pool:
        game = start_game(server)
        writers = [Writer(game, seat) for seat in range(WRITERS)]
        for writer in writers:  # a restore refuses them
            pool.submit(writer.write_until_killed, server, under_way, RuntimeError)
        under_way.wait(30)
        if from_page:
            asked = pool.submit(server.ask, "POST", "/_owner/backups/restore", {"number": 9})
            lasts = wait_within_restore(data, asked.done, chance, lasts)
        server.process.kill()
    if from_page:
        is_answered = asked.exception() is None
    else:
        with igloo("restore", data / BACKUPS / "000009-automatic.zip", "--data", data) as process:
            lasts = wait_within_restore(data, lambda: process.poll() is not None, chance, lasts)
        is_answered = process.returncode == 0
    return {event for writer in writers for event in writer.acknowledged}, is_answered, lasts


def run_restores(folder: Path, kills: int, seed: int) -> Tally:
    """By turns from the page, under four writers, and by `igloo restore`.

    The next start must find all of the old, or all of the new with all of the old in a backup.
    """
    chance, tally, lasts = random.Random(seed), Tally(kills), {True: 0.0, False: 0.0}
    make_first_version(before := folder / "before")
    with Served(before):
        back_up_to(before / BACKUPS / "000009-automatic.zip", before)
    (before / _OLD_TAKE).rename(before / _NEW_TAKE)
    in_backup = set(stored_ids(before / DATABASE))
    for number in range(-2, kills):  # the first of each kind is only timed
        data, from_page = Path(shutil.copytree(before, folder / "data")), number % 2 == 0
        since, is_answered, lasts[from_page] = kill_a_restore(data, from_page, chance, lasts[from_page])
        tally.cut_short += any(data.glob("restore.*"))
        with Served(data):
            stored = stored_ids(data / DATABASE)
        is_restored = set(stored) <= in_backup
        takes = [(data / take).exists() for take in (_OLD_TAKE, _NEW_TAKE)]
        is_mixed = takes != [is_restored, not is_restored] or (is_answered and not is_restored)
        tally.broken += is_mixed or (data / DAMAGED).exists()
        compare(stored, in_backup, tally)
        for replaced in data.glob(f"{BACKUPS}/*-before-restore.zip") if is_restored else ():
            with zipfile.ZipFile(replaced) as archive:
                stored = stored_ids(Path(archive.extract(DATABASE, data / "replaced")))
        compare(stored, since, tally)
        tally.acknowledged += len(since)
        shutil.rmtree(data)
    return tally


def kill_a_migration(data: Path, chance: random.Random, lasts: list[float]) -> list[float]:
    """Kills a start in its backup or, more often, in the migrations. With no `lasts`, it times the two."""

    def has_backup() -> bool:
        return any(data.glob(f"{BACKUPS}/*.zip"))

    with igloo("serve", "--host", "127.0.0.1", "--port", 0, "--data", data):
        wait_for((data / LOCK).exists)
        if not lasts:
            return [wait_for(has_backup), wait_for(lambda: version_of(data / DATABASE) == VERSION)]
        if stage := chance.choice((0, 1, 1)):
            wait_for(has_backup)
        time.sleep(chance.uniform(0, lasts[stage]))
    return lasts


def run_migrations(folder: Path, kills: int, seed: int) -> Tally:
    """From version 1, through every later one."""
    chance, tally = random.Random(seed), Tally(kills)
    lasts: list[float] = []
    make_first_version(before := folder / "before")
    acknowledged = set(stored_ids(before / DATABASE))
    tally.acknowledged = len(acknowledged)
    for _ in range(-1, kills):  # the first is only timed
        data = Path(shutil.copytree(before, folder / "data"))
        lasts = kill_a_migration(data, chance, lasts)
        with Pages(data / DATABASE) as pages:  # SQLite would tidy up, which is for the next start to do
            tally.cut_short += pages.user_version < VERSION
        with Served(data) as server:
            server.ask("GET", "/api/games/0")
            compare(stored_ids(data / DATABASE), acknowledged, tally)
        tally.broken += (data / DAMAGED).exists() or not any(data.glob(f"{BACKUPS}/*-before-upgrade.zip"))
        shutil.rmtree(data)
    return tally


_RUNS = {"writes": run, "restores": run_restores, "migrations": run_migrations}


@click.command(help=__doc__)
@click.option("--kills", default=100, show_default=True)
@click.option("--seed", default=0, show_default=True)
@click.option("--during", type=click.Choice(list(_RUNS)), help="Spend all the kills on this.")
def main(kills: int, seed: int, during: str | None) -> None:
    shares = {"writes": kills - kills // 4 * 2, "restores": kills // 4, "migrations": kills // 4}
    click.echo(f"| During | Kills | Cut short | Acknowledged | Lost | Doubled | Broken |\n{'|---' * 7}|")
    faults = 0
    for name, share in ({during: kills} if during else shares).items():
        with tempfile.TemporaryDirectory(prefix="igloo-kills-") as folder:
            tally = _RUNS[name](Path(folder), share, seed)
        found = len(tally.lost), len(tally.doubled), tally.broken
        figures = tally.kills, tally.cut_short, tally.acknowledged, *found
        click.echo(f"| {name.title()} | {' | '.join(f'{figure:,}' for figure in figures)} |")
        faults += sum(found)
    sys.exit(bool(faults))


if __name__ == "__main__":
    main()
