"""Times an event's way to the last of 50 phones, beside boardgame.io."""

import itertools
import json
import math
import selectors
import socket
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from benchmarks.served import Served

# As in boardgame.io's `bench.js`.
PHONES, WARM_UP, TIMED, GAP_SECONDS = 50, 20, 200, 0.01
FIGURES = {"p50Ms": "p50, ms", "p95Ms": "p95, ms", "rssEndMiB": "memory, MiB", "startupMs": "start, ms"}
TESTS = Path(__file__).parents[1] / "tests"


class Phones:
    """Phones that follow the table's stream and parse every view."""

    def __init__(self, port: int, cookies: list[str]) -> None:
        self._selector = selectors.DefaultSelector()
        for cookie in cookies:
            link = socket.create_connection(("127.0.0.1", port))
            link.sendall(f"GET /_table/1/stream HTTP/1.1\r\nHost: igloo\r\nCookie: {cookie}\r\n\r\n".encode())
            self._selector.register(link, selectors.EVENT_READ, {"unread": b"", "has": None})

    def wait_for(self, game: str, revision: int) -> None:
        phones = [key.data for key in self._selector.get_map().values()]
        behind = sum(phone["has"] != (game, revision) for phone in phones)
        while behind:
            if not (ready := self._selector.select(timeout=20)):
                raise RuntimeError("A phone never got the event.")
            for key, _ in ready:
                assert isinstance(key.fileobj, socket.socket)
                phone, had = key.data, key.data["has"] == (game, revision)
                *messages, phone["unread"] = (phone["unread"] + key.fileobj.recv(1 << 16)).split(b"\n\n")
                for message in messages:
                    if view := message.partition(b"data: ")[2]:
                        shown = json.loads(view)["game"]
                        phone["has"] = shown and (shown["id"], shown["revision"])
                behind -= phone["has"] == (game, revision) and not had

    def close(self) -> None:
        for key in list(self._selector.get_map().values()):
            assert isinstance(key.fileobj, socket.socket)
            key.fileobj.close()


def _records(game: str) -> list[Path]:
    if game == "igloo-igloo":  # its examples are one event each
        return [TESTS / "released" / "record-1-referee.jsonl"]
    return sorted((TESTS / "rules" / "examples").glob(f"game-{game}-*"))


def _delays(server: Served, game: str) -> Iterator[float]:
    """Times each event of the example games, with a phone a seat and the rest watching."""
    cookies = [server.join() for _ in range(PHONES)]
    phones = Phones(server.port, cookies)
    try:
        for record in itertools.cycle(_records(game)):
            header, *events = map(json.loads, record.read_bytes().splitlines())
            game_id = json.loads(server.ask("POST", "/api/games?table=1", header))["id"]
            for seat in range(len(header["players"])):
                server.ask("PUT", f"/_table/games/{game_id}/seats", {"seats": [seat]}, cookies[seat])
            phones.wait_for(game_id, 0)
            for revision, event in enumerate(events, start=1):
                time.sleep(GAP_SECONDS)
                sent = time.perf_counter()
                server.send("POST", f"/api/games/{game_id}/events", event, cookies[event.get("player", 0)])
                phones.wait_for(game_id, revision)
                delay = time.perf_counter() - sent
                server.answer().read()
                yield delay
    finally:
        phones.close()


def ours(game: str, folder: Path | None) -> dict[str, float]:
    with tempfile.TemporaryDirectory(dir=folder) as data, Served(Path(data)) as server:
        playing = _delays(server, game)
        delays = sorted(itertools.islice(playing, WARM_UP, WARM_UP + TIMED))
        return {
            **{f"p{share}Ms": delays[math.ceil(share / 100 * TIMED) - 1] * 1000 for share in (50, 95)},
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
def main(peer: Path, rounds: int, games: tuple[str, ...], disk: Path | None) -> None:
    """PEER is the folder of boardgame.io's `bench.js`, after `npm install`."""
    runs = [
        {"boardgame.io": theirs(peer), **{game: ours(game, disk) for game in games}} for _ in range(rounds)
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
