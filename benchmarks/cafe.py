"""Times an event's way to its table's 8 phones, with one table playing and with ten."""

import contextlib
import random
import statistics
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import click

from benchmarks.phones import Table
from benchmarks.served import Served

TABLES, PHONES = 10, 8
GAMES = ["igloo-pop", "balloon-pop", "icecool2", "igloo-igloo"]

_server: Served  # which each table's process inherits


def _play(number: int, game: str, seconds: float, gap: float) -> list[float]:
    """The gaps are random, so that events of different tables meet as often as chance has it."""
    _server.hang_up()
    chance, delays = random.Random(number), []
    with contextlib.closing(Table(_server, number, PHONES)) as table:
        events = table.events(game)
        time.sleep(2)  # while the other tables sit down
        end = time.monotonic() + seconds
        for event in events:
            time.sleep(chance.expovariate(1 / gap))
            if time.monotonic() > end:
                break
            sent = time.perf_counter()
            table.deliver(*event)
            delays.append(time.perf_counter() - sent)
            _server.answer().read()
    return delays


def _delays(games: list[str], seconds: float, gap: float) -> list[float]:
    with ProcessPoolExecutor(len(games), get_context("fork")) as pool:
        tables = [pool.submit(_play, number, game, seconds, gap) for number, game in enumerate(games, 1)]
        return [delay for table in tables for delay in table.result()]


@click.command(help=__doc__)
@click.option("--gap", default=1.0, show_default=True, help="Mean seconds between a table's events.")
@click.option("--seconds", default=40.0, show_default=True, help="Of each turn. There are eight.")
def main(gap: float, seconds: float) -> None:
    global _server
    delays: dict[int, list[float]] = {1: [], TABLES: []}
    with tempfile.TemporaryDirectory() as data, Served(Path(data)) as _server:
        for number in range(2, TABLES + 1):
            _server.ask("POST", "/_owner/tables", {"name": f"Table {number}"})
        for game in GAMES:
            for tables, timed in delays.items():
                timed += _delays([game] * tables, seconds, gap)
    for name, share in (("Median", 50), ("95th percentile", 95)):
        one, ten = (1000 * statistics.quantiles(timed, n=100)[share - 1] for timed in delays.values())
        click.echo(f"{name:16}{one:7.1f} ms{ten:7.1f} ms   ratio {ten / one:.2f}")
    click.echo(f"Events: {len(delays[1])} and {len(delays[TABLES])}")


if __name__ == "__main__":
    main()
