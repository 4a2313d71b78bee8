"""Times an event's way to the last of 50 phones, beside boardgame.io."""

import contextlib
import itertools
import json
import math
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

import click

from benchmarks.phones import Table
from benchmarks.served import Served

# As in boardgame.io's `bench.js`.
PHONES, WARM_UP, TIMED, GAP_SECONDS = 50, 20, 200, 0.01
FIGURES = {"p50Ms": "p50, ms", "p95Ms": "p95, ms", "rssEndMiB": "memory, MiB", "startupMs": "start, ms"}


def ours(game: str, folder: Path | None, whole_views: bool) -> dict[str, float]:
    with (
        tempfile.TemporaryDirectory(dir=folder) as data,
        Served(Path(data)) as server,
        contextlib.closing(Table(server, 1, PHONES, whole_views)) as table,
    ):
        delays = []
        for event in itertools.islice(table.events(game), WARM_UP + TIMED):
            time.sleep(GAP_SECONDS)
            sent = time.perf_counter()
            table.deliver(*event)
            delays.append(time.perf_counter() - sent)
            server.answer().read()
        timed = sorted(delays[WARM_UP:])
        return {
            **{f"p{share}Ms": timed[math.ceil(share / 100 * TIMED) - 1] * 1000 for share in (50, 95)},
            "rssEndMiB": server.resident_mib(),
            "startupMs": server.startup_seconds * 1000,
        }


def theirs(peer: Path) -> Any:
    printed = subprocess.run(["node", "bench.js", "1"], cwd=peer, capture_output=True, check=True).stdout
    return next(run for run in map(json.loads, printed.splitlines()) if run["clients"] == PHONES)


@click.command()
@click.argument("peer", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--rounds", default=5, help="Theirs and ours take turns, and the medians are compared.")
@click.option("--game", "games", multiple=True, default=["igloo-pop"], help="Whose examples ours plays.")
@click.option("--disk", type=click.Path(exists=True, path_type=Path), help="A folder to write in.")
@click.option("--whole-views", is_flag=True, help="Send whole views, as the public stream does.")
def main(peer: Path, rounds: int, games: tuple[str, ...], disk: Path | None, whole_views: bool) -> None:
    """PEER is the folder of boardgame.io's `bench.js`, after `npm install`."""
    runs = [
        {"boardgame.io": theirs(peer), **{game: ours(game, disk, whole_views) for game in games}}
        for _ in range(rounds)
    ]
    for key, name in FIGURES.items():
        click.echo(name)
        peers = statistics.median(run["boardgame.io"][key] for run in runs)
        for who in runs[0]:
            values = [run[who][key] for run in runs]
            middle, spread = statistics.median(values), f"({min(values):.1f} to {max(values):.1f})"
            click.echo(f"  {who:14}{middle:8.1f} {spread:20} ratio {middle / peers:.2f}")


if __name__ == "__main__":
    main()
