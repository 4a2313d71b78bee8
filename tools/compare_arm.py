"""Plays, counts and scans with this Python and with an emulated one, and compares. check-arm.sh runs it."""

import json
import math
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import urllib3

from companion.sensing.motion_log import format_log
from companion.sensing.recording import write_recording
from firmware.emulated.tables import Stake, draw_table
from tests import rings, shakes
from tests.processes import OWNER_KEY, Running

TESTS = Path(__file__).parents[1] / "tests"
GAME = TESTS / "rules/examples/game-igloo-pop-000.jsonl"
TOLERANCE = 0.01  # for probabilities and hertz; all else must be equal
DRIVERS = """
import os, platform, runpy, sys
os.environ.update(BLINKA_FORCEBOARD="RASPBERRY_PI_ZERO_2_W", BLINKA_FORCECHIP="BCM2XXX")
import adafruit_mpu6050, adafruit_pn532.spi, gpiod, firmware.station
from firmware.accelerometer import Accelerometer
from firmware.emulated.mpu6050 import EmulatedMpu6050
clock = runpy.run_path(sys.argv[1])["Clock"]()
assert Accelerometer(EmulatedMpu6050(clock), clock=clock).rate == 1000
print(platform.machine(), platform.python_version())
"""


def write_inputs(folder: Path) -> None:
    (folder / "shakes").mkdir()
    shakes.write_calibration(folder / "shakes")
    for count in (2, 5, 9, 13):
        write_recording(folder / f"shake-{count}", shakes.recording(count))
    for place, (count, log) in enumerate(rings.logs()):
        (folder / f"rings/{count}").mkdir(parents=True, exist_ok=True)
        (folder / f"rings/{count}/{place:02}.csv").write_bytes(log)
    board = rings.springboard()
    for place, count in enumerate((0, 3, 7, 12)):
        (folder / f"ring-{place}.csv").write_bytes(format_log(board.ring(count), 1000))
    stakes = [Stake((3,), 3, "red"), Stake((8,), 9, "green")]
    table = draw_table([(count,) for count in range(2, 11)], stakes, ["red", "green"], 0, easy=True)
    (folder / "table.jpg").write_bytes(table.jpeg)


def results(python: str, inputs: Path, work: Path) -> Iterator[tuple[str, list[Any]]]:
    igloo = [python, "-m", "companion"]

    def run(*arguments: object) -> str:
        return subprocess.check_output([*igloo, *map(str, arguments)], text=True)

    def lines(*arguments: object) -> list[Any]:
        return [json.loads(line) for line in run(*arguments, "--json").splitlines()]

    yield "replay", lines("replay", *sorted(GAME.parent.glob("game-*.jsonl")))
    yield "a whole game and a photo, served", served(igloo, inputs, work)
    yield "scan", lines("scan", inputs / "table.jpg", *sorted((TESTS / "sensing/photo/photos").iterdir()))
    for kind, pattern in (("shakes", "shake-*.flac"), ("rings", "ring-*.csv")):
        run("calibrate", inputs / kind, "--model", work / kind)
        yield (
            f"calibrate and count {kind}",
            lines("count", *sorted(inputs.glob(pattern)), "--model", work / kind),
        )


def served(igloo: list[str], inputs: Path, work: Path) -> list[Any]:
    command = [*igloo, "serve", "--host", "127.0.0.1", "--port", 0, "--data", work / "data"]
    http = urllib3.PoolManager(headers={"Authorization": f"Bearer {OWNER_KEY}"}, retries=False, timeout=600)
    with Running(command, ready="owner's page", IGLOO_OWNER_KEY=OWNER_KEY) as server:
        url = re.findall(r"http://127.0.0.1:\d+", server.printed)[0]

        def ask(method: str, path: str, **body: Any) -> Any:
            answer = http.request(method, url + path, **body)
            assert answer.status < 300, answer.data
            return answer.json()

        header, *events = map(json.loads, GAME.read_text().splitlines())
        game = "/api/games/" + ask("POST", "/api/games", json=header)["id"]
        for event in events:
            ask("POST", f"{game}/events", json=event)
        view = ask("GET", game)
        assert view["finished"]
        photo = ask("PUT", "/_table/1/photo", body=(inputs / "table.jpg").read_bytes())
        return [{key: view[key] for key in ("revision", "scores", "winners")}, photo]


def distance(ours: Any, theirs: Any) -> float:
    """The largest difference between two fractions, or infinity if anything else differs."""
    if isinstance(ours, dict) and isinstance(theirs, dict) and ours.keys() == theirs.keys():
        return max((distance(ours[key], theirs[key]) for key in ours), default=0)
    if isinstance(ours, list) and isinstance(theirs, list) and len(ours) == len(theirs):
        return max(map(distance, ours, theirs), default=0)
    if isinstance(ours, float) and isinstance(theirs, float):
        return abs(ours - theirs)
    return 0 if ours == theirs else math.inf


def main(python: str) -> bool:
    machine = subprocess.check_output([python, "-c", DRIVERS, TESTS / "station/clock.py"], text=True).strip()
    assert machine.startswith("aarch64"), machine
    print(f"ok: the drivers load, and read an emulated accelerometer, on {machine}", flush=True)
    agrees = True
    with tempfile.TemporaryDirectory() as scratch:
        inputs, here, there = (Path(tempfile.mkdtemp(dir=scratch)) for _ in range(3))
        write_inputs(inputs)
        expected = dict(results(sys.executable, inputs, here))
        # Two machines that both refuse everything would agree too.
        assert all(line["count"] for line in expected["calibrate and count shakes"])
        assert [line["count"] for line in expected["calibrate and count rings"]] == [None, 3, 7, 12]
        assert len(expected["scan"][0]["claims"]) == 2
        began = time.monotonic()
        for step, found in results(python, inputs, there):
            apart, seconds = distance(expected[step], found), time.monotonic() - began
            began += seconds
            if found and apart <= TOLERANCE:
                print(
                    f"ok: {step}: {len(found)} results, at most {apart:.2g} apart ({seconds:.0f} s)",
                    flush=True,
                )
            else:
                print(f"FAILED: {step}\n  here: {expected[step]}\n  ARM:  {found}", flush=True)
                agrees = False
    return agrees


if __name__ == "__main__":
    sys.exit(not main(sys.argv[1]))
