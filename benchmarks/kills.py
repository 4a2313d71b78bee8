"""Kills a real `igloo serve` at random moments during writes, and counts the events lost and doubled.

python -m benchmarks.kills [--kills N] [--seed N]

SIGKILL is not a power cut: what the server has handed to the kernel still reaches the disk.
"""

import contextlib
import http.client
import json
import random
import sys
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import click

from benchmarks.served import Served

WRITERS = 4
KILLS_A_GAME = 10
LONGEST_WAIT_SECONDS = 0.3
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
    stored_unanswered: int = 0  # the kill fell between the commit and the answer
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

    def write_until_killed(self, server: Served, under_way: threading.Event) -> None:
        with contextlib.suppress(ConnectionError, http.client.HTTPException):
            while True:
                self.send_next(server)
                under_way.set()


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
                game = "/api/games/" + json.loads(server.ask("POST", "/api/games?table=1", _HEADER))["id"]
                games[game] = [Writer(game, seat) for seat in range(WRITERS)]
            kill_during_writes(server, games[game], chance.uniform(0, LONGEST_WAIT_SECONDS))
    with Served(data) as server:
        for game, writers in games.items():
            for writer in writers:
                writer.send_next(server)
                tally.acknowledged += len(writer.acknowledged)
                tally.stored_unanswered += writer.stored_unanswered
            audit(server, game, writers, tally)
    return tally


@click.command(help=__doc__)
@click.option("--kills", default=100, show_default=True)
@click.option("--seed", default=0, show_default=True)
def main(kills: int, seed: int) -> None:
    with tempfile.TemporaryDirectory(prefix="igloo-kills-") as data:
        tally = run(Path(data), kills, seed)
    click.echo("| Kills | Acknowledged | Stored but not answered | Lost | Doubled |\n|---|---|---|---|---|")
    figures = (tally.kills, tally.acknowledged, tally.stored_unanswered, len(tally.lost), len(tally.doubled))
    click.echo(f"| {' | '.join(f'{figure:,}' for figure in figures)} |")
    sys.exit(bool(tally.lost or tally.doubled))


if __name__ == "__main__":
    main()
