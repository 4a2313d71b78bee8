"""Times an event's way to the last of 50 phones, and the server's start, beside boardgame.io."""

import json
import math
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import click

from benchmarks.phones import GAMES, our_delays, records_of, their_delays
from benchmarks.served import Served

# As in boardgame.io's `bench.js`.
PHONES, WARM_UP, TIMED = 50, 20, 200
GAPS = [10.0] * (WARM_UP + TIMED)  # in milliseconds

MEDIAN, P95 = "Event, median", "Event, 95th percentile"
ANSWER, PAGE, EVENT = "Start to first answer", "Start to a table's page", "Start to first stored event"
MEMORY, STOCK_P95 = "Memory at the end", "The same, against its stock clients"
PEER = "boardgame.io"
# Each of our figures, and the peer's that it is divided by.
ROWS = {
    MEDIAN: (MEDIAN, MEDIAN),
    P95: (P95, P95),
    STOCK_P95: (P95, STOCK_P95),
    ANSWER: (ANSWER, ANSWER),
    PAGE: (PAGE, ANSWER),
    EVENT: (EVENT, ANSWER),
    MEMORY: (MEMORY, MEMORY),
}


def percentiles(delays: list[float]) -> dict[str, float]:
    timed = sorted(delays[WARM_UP:])
    return {name: timed[math.ceil(share * TIMED) - 1] for name, share in ((MEDIAN, 0.5), (P95, 0.95))}


def ours(game: str, folder: Path | None, whole_views: bool) -> dict[str, float]:
    """The first requests follow each other at once, so nothing can be loaded unseen between them."""
    header, event, *_ = records_of(game)[0]
    with tempfile.TemporaryDirectory(dir=folder) as data, Served(Path(data)) as server:
        figures = {ANSWER: server.startup_seconds * 1000}
        server.join()
        figures[PAGE] = (time.perf_counter() - server.spawned) * 1000
        started = json.loads(server.ask("POST", "/api/games?table=1", header))
        server.ask("POST", f"/api/games/{started['id']}/events", event)
        figures[EVENT] = (time.perf_counter() - server.spawned) * 1000
        figures |= percentiles(our_delays(server, 1, game, PHONES, GAPS, whole_views))
        return figures | {MEMORY: server.resident_mib()}


def theirs(peer: Path) -> dict[str, float]:
    printed = subprocess.run(["node", "bench.js", "1"], cwd=peer, capture_output=True, check=True).stdout
    stock = next(run for run in map(json.loads, printed.splitlines()) if run["clients"] == PHONES)
    figures = {STOCK_P95: stock["p95Ms"], ANSWER: stock["startupMs"], MEMORY: stock["rssEndMiB"]}
    return figures | percentiles(their_delays(peer, PHONES, GAPS))


@click.command()
@click.argument("peer", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--rounds", default=5, help="Theirs and ours take turns, and the medians are compared.")
@click.option("--game", "games", multiple=True, default=GAMES, help="Whose examples ours plays.")
@click.option("--disk", type=click.Path(exists=True, path_type=Path), help="A folder to write in.")
@click.option("--whole-views", is_flag=True, help="Send whole views, as the public stream does.")
def main(peer: Path, rounds: int, games: tuple[str, ...], disk: Path | None, whole_views: bool) -> None:
    """Prints the table of measurements.md. PEER is the folder of `bench.js`, after `npm install`."""
    runs = [
        {PEER: theirs(peer), **{game: ours(game, disk, whole_views) for game in games}} for _ in range(rounds)
    ]
    click.echo(f"| | {PEER} | {' | '.join(games)} |\n|---|---|{'---|' * len(games)}")
    for row, (our_figure, their_figure) in ROWS.items():
        values = [run[PEER][their_figure] for run in runs]
        base, unit = statistics.median(values), "MiB" if row == MEMORY else "ms"
        ratios = (statistics.median(run[game][our_figure] for run in runs) / base for game in games)
        digits = 1 if base < 100 else 0
        shown = f"{base:.{digits}f} {unit} ({min(values):.{digits}f} to {max(values):.{digits}f})"
        cells = [row, shown if row == their_figure else "", *(f"{ratio:.2f}" for ratio in ratios)]
        click.echo(f"| {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
