"""Times an event's way to its table's 8 phones, with one table playing and with ten."""

import random
import statistics
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import click

from benchmarks.phones import GAMES, our_delays
from benchmarks.served import Served

TABLES, PHONES = 10, 8
_SITTING_DOWN_MS = 3000.0  # before a table's first event, while the others start


def _play(server: Served, game: str, events: int, gap: float, table: int) -> list[float]:
    """The gaps are random, so that events of different tables meet as often as chance has it."""
    chance = random.Random(f"{game} {table}")
    gaps = [1000 * chance.expovariate(1 / gap) for _ in range(events)]
    gaps[0] += _SITTING_DOWN_MS
    return our_delays(server, table, game, PHONES, gaps)


@click.command(help=__doc__)
@click.option("--gap", default=1.0, show_default=True, help="Mean seconds between a table's events.")
@click.option("--events", default=20, show_default=True, help="Of each table in each turn. There are eight.")
def main(gap: float, events: int) -> None:
    delays: dict[int, list[float]] = {1: [], TABLES: []}
    with tempfile.TemporaryDirectory() as data, Served(Path(data)) as server:
        for number in range(2, TABLES + 1):
            server.ask("POST", "/_owner/tables", {"name": f"Table {number}"})
        for game in GAMES:
            for tables, timed in delays.items():
                with ThreadPoolExecutor(tables) as pool:
                    for each in pool.map(partial(_play, server, game, events, gap), range(1, tables + 1)):
                        timed += each
    for name, share in (("Median", 50), ("95th percentile", 95)):
        one, ten = (statistics.quantiles(timed, n=100)[share - 1] for timed in delays.values())
        click.echo(f"| {name} | {one:.1f} ms | {ten:.1f} ms | {ten / one:.2f} |")
    click.echo(f"Events: {len(delays[1])} and {len(delays[TABLES])}")


if __name__ == "__main__":
    main()
