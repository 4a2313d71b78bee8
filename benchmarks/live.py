"""Times an event's way to the last of 50 phones, beside boardgame.io."""

import json
import math
import statistics
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import click

from benchmarks.phones import GAMES, our_delays, their_delays
from benchmarks.served import Served

# As in boardgame.io's `bench.js`.
PHONES, WARM_UP, TIMED = 50, 20, 200
GAPS = [10.0] * (WARM_UP + TIMED)  # in milliseconds
BARE = "it, bare readers"
FIGURES = {"p50Ms": "p50, ms", "p95Ms": "p95, ms", "rssEndMiB": "memory, MiB", "startupMs": "start, ms"}


def percentiles(delays: list[float]) -> dict[str, float]:
    timed = sorted(delays[WARM_UP:])
    return {f"p{share}Ms": timed[math.ceil(share / 100 * TIMED) - 1] for share in (50, 95)}


def ours(game: str, folder: Path | None, whole_views: bool) -> dict[str, float]:
    with tempfile.TemporaryDirectory(dir=folder) as data, Served(Path(data)) as server:
        return {
            **percentiles(our_delays(server, 1, game, PHONES, GAPS, whole_views)),
            "rssEndMiB": server.resident_mib(),
            "startupMs": server.startup_seconds * 1000,
        }


def theirs(peer: Path) -> Any:
    printed = subprocess.run(["node", "bench.js", "1"], cwd=peer, capture_output=True, check=True).stdout
    return next(run for run in map(json.loads, printed.splitlines()) if run["clients"] == PHONES)


@click.command()
@click.argument("peer", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--rounds", default=5, help="Theirs and ours take turns, and the medians are compared.")
@click.option("--game", "games", multiple=True, default=GAMES, help="Whose examples ours plays.")
@click.option("--disk", type=click.Path(exists=True, path_type=Path), help="A folder to write in.")
@click.option("--whole-views", is_flag=True, help="Send whole views, as the public stream does.")
def main(peer: Path, rounds: int, games: tuple[str, ...], disk: Path | None, whole_views: bool) -> None:
    """PEER is the folder of boardgame.io's `bench.js`, after `npm install`."""
    runs = [
        {
            "boardgame.io": theirs(peer),
            BARE: percentiles(their_delays(peer, PHONES, GAPS)),
            **{game: ours(game, disk, whole_views) for game in games},
        }
        for _ in range(rounds)
    ]
    for key, name in FIGURES.items():
        click.echo(name)
        values = {who: [run[who][key] for run in runs] for who in runs[0] if key in runs[0][who]}
        medians = {who: statistics.median(each) for who, each in values.items()}
        for who, median in medians.items():
            spread = f"({min(values[who]):.1f} to {max(values[who]):.1f})"
            ratios = f"ratio {median / medians['boardgame.io']:.2f}"
            if BARE in medians:
                ratios += f", and to bare readers {median / medians[BARE]:.2f}"
            click.echo(f"  {who:18}{median:8.1f} {spread:20} {ratios}")


if __name__ == "__main__":
    main()
