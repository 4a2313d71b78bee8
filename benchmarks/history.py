"""What many stored games and a long game cost, each as a ratio of two medians from the same run."""

import contextlib
import json
import random
import re
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import click
from flask.testing import FlaskClient

from benchmarks.served import Served
from companion.history.results import Result, ResultWriter
from companion.rules.record import read_record
from companion.rules.schema import Json
from companion.runtime import open_runtime
from companion.storage import file_names
from companion.storage.database import Database
from companion.storage.games import add_game
from companion.web.app import create_app

EXAMPLES = Path(__file__).parent.parent / "tests" / "rules" / "examples"
PLAYERS = [{"name": "Player 0"}, {"name": "Player 1"}]
HEADER = {"format": "igloo-record", "version": 1, "game": "igloo-pop", "players": PLAYERS}
CLAIM: Json = {"type": "claim", "player": 0, "card": [13], "igloo": 2}
RESOLVE: Json = {"type": "resolve"}
UNDO: Json = {"type": "undo"}
_RECORDS_A_REQUEST = 90

# Does something once, and returns the seconds that its measured part took.
Trial = Callable[[], float]


def fill(folder: Path, games: int) -> Path:
    """With the example games over and over, and one more player for every five of them."""
    logs = [read_record(path.read_bytes()) for path in sorted(EXAMPLES.glob("game-*.jsonl"))]
    events = [list(map(json.dumps, log.events)) for log in logs]
    chance = random.Random(0)
    folder.mkdir()
    with contextlib.closing(Database(folder / file_names.DATABASE)) as database, database.transaction():
        for number in range(games):
            game_id, which = f"{chance.getrandbits(64):016x}", number * 7 % len(logs)
            log = logs[which]
            seats = chance.sample(range(8 + number // 5), len(log.header.players))
            raw = {**log.raw_header, "players": [{"name": f"Player {seat}"} for seat in seats]}
            add_game(database, raw, None, 0, game_id)
            rows = [(game_id, revision, event) for revision, event in enumerate(events[which], 1)]
            database.run_each("INSERT INTO events VALUES (?, ?, ?, 'owner', 0, 20)", rows)
            result = Result(log.header.model_validate(raw), log.state.standing(), 20.0 * len(rows))
            ResultWriter(database).update(game_id, result)
    return folder


@contextlib.contextmanager
def serving(folder: Path) -> Iterator[FlaskClient]:
    with open_runtime(folder, "key") as runtime:
        client = create_app(runtime, lambda: "http://igloo.test").test_client()
        client.environ_base["HTTP_AUTHORIZATION"] = "Bearer key"
        yield client


def start_up(folder: Path) -> Trial:
    def trial() -> float:
        with Served(folder) as server:
            return server.startup_seconds

    return trial


def request(client: FlaskClient, path: str, event: Json | None = None) -> float:
    began = time.perf_counter()
    answer = client.post(path, json=event) if event else client.get(path)
    assert answer.status_code < 300, answer.text
    return time.perf_counter() - began


def page(client: FlaskClient, path: str) -> Trial:
    return lambda: request(client, path)


def event(client: FlaskClient, ending: bool, earlier: int = 0) -> Trial:
    """A claim, or the resolution that ends a game, after so many earlier events. It is undone each time."""
    path = client.post("/api/games", json=HEADER).headers["Location"] + "/events"
    every_thaler = [{**CLAIM, "igloo": igloo} for igloo in range(2, 12)]
    for each in [RESOLVE] * earlier + (every_thaler if ending else []):
        request(client, path, each)

    def trial() -> float:
        took = request(client, path, RESOLVE if ending else CLAIM)
        request(client, path, UNDO)
        return took

    return trial


def csv_memory(folder: Path) -> str:
    """What sending all results adds to the peak memory of a real server."""
    with Served(folder) as server:
        server.ask("GET", "/history")
        before = server.resident_mib("VmHWM")
        size = len(server.ask("GET", "/_history/results.csv"))
        after = server.resident_mib("VmHWM")
    return f"{size / 1e6:.2f} MB of CSV: from {before:.1f} to {after:.1f} MiB, ratio {after / before:.2f}"


def moving(source: FlaskClient, empty: Path) -> str:
    """Exports all games and imports them, in requests of about the size that the page sends."""
    began = time.perf_counter()
    records = re.split(rb'(?m)^(?=\{"format")', source.get("/_history/records").data)[1:]
    exported = time.perf_counter() - began
    with serving(empty) as target:
        began = time.perf_counter()
        for first in range(0, len(records), _RECORDS_A_REQUEST):
            body = b"".join(records[first : first + _RECORDS_A_REQUEST])
            assert target.put("/_history/records", data=body).status_code == 201
        imported = time.perf_counter() - began
    return f"{len(records)} games: exported in {exported:.1f} s, imported in {imported:.1f} s"


def compare(name: str, trials: Sequence[Trial], repeats: int) -> None:
    """The two take turns, and turns to go first, so that a busy machine slows both alike."""
    times: tuple[list[float], ...] = ([], [])
    for repeat in range(repeats):
        for side in (repeat % 2, 1 - repeat % 2):
            times[side].append(trials[side]())
    small, large = (1000 * statistics.median(side) for side in times)
    click.echo(f"{name:32}{small:9.2f} ms{large:9.2f} ms{large / small:7.2f}")


@click.command(help=__doc__)
@click.option("--games", default=20_000, show_default=True, help="Stored games, against 100.")
@click.option("--events", default=5_000, show_default=True, help="Earlier events in the long game.")
@click.option("--repeats", default=200, show_default=True, help="A twentieth as many for start-up.")
def main(games: int, events: int, repeats: int) -> None:
    with tempfile.TemporaryDirectory() as scratch, contextlib.ExitStack() as running:
        folders = [fill(Path(scratch, "few"), 100), fill(Path(scratch, "many"), games)]
        click.echo(f"100 against {games} stored games")
        for folder in folders:
            click.echo(csv_memory(folder))
        compare("Start-up", [start_up(folder) for folder in folders], max(1, repeats // 20))
        clients = [running.enter_context(serving(folder)) for folder in folders]
        click.echo(moving(clients[1], Path(scratch, "moved")))
        for path in ("/history", "/history/of/igloo-pop", "/history/players/1"):
            compare(path, [page(client, path) for client in clients], repeats)
        kinds = {"An event": False, "The event that ends a game": True}
        for name, ending in kinds.items():
            compare(name, [event(client, ending) for client in clients], repeats)
        click.echo(f"No earlier events against {events}")
        for name, ending in kinds.items():
            sides = [event(clients[0], ending, earlier) for earlier in (0, events)]
            compare(name, sides, repeats)


if __name__ == "__main__":
    main()
