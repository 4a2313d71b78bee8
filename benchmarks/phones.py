"""Has the phones of `phones.mjs` play the example games, and time each event's way to the last of them."""

import json
import subprocess
from pathlib import Path
from typing import Any

from benchmarks.served import OWNER, Served

GAMES = ["igloo-pop", "balloon-pop", "icecool2", "igloo-igloo"]
_TESTS = Path(__file__).parents[1] / "tests"


def our_delays(
    server: Served, table: int, game: str, phones: int, gaps: list[float], whole_views: bool = False
) -> list[float]:
    """One event is sent after each gap. Gaps and delays are in milliseconds."""
    return _delays(
        port=server.port,
        owner=OWNER,
        table=table,
        stream=f"/_table/{table}/stream{'' if whole_views else '?page'}",
        cookies=[server.join(table) for _ in range(phones)],
        records=records_of(game),
        gaps=gaps,
    )


def their_delays(peer: Path, phones: int, gaps: list[float]) -> list[float]:
    """The same for boardgame.io's server, with readers as bare as ours."""
    return _delays(peer=str(peer.resolve() / "bench.js"), phones=phones, gaps=gaps)


def _delays(**plan: Any) -> list[float]:
    command = ["node", str(Path(__file__).with_suffix(".mjs"))]
    sent, seconds = json.dumps(plan).encode(), 60 + sum(plan["gaps"]) / 1000
    ran = subprocess.run(command, input=sent, stdout=subprocess.PIPE, check=True, timeout=seconds)
    return list(json.loads(ran.stdout))


def records_of(game: str) -> list[list[Any]]:
    """Returns the tests' example games, each as its header and its events."""
    paths = sorted((_TESTS / "rules" / "examples").glob(f"game-{game}-*"))
    if game == "igloo-igloo":  # its examples are one event each
        paths = [_TESTS / "released" / "record-1-referee.jsonl"]
    return [list(map(json.loads, path.read_bytes().splitlines())) for path in paths]
