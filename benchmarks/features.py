"""Times each feature through the interfaces that users call, on small and on large input."""

import contextlib
import io
import json
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import click
import urllib3
from PIL import Image
from playwright.sync_api import Browser, sync_playwright

from benchmarks.chromium import HURRIED_CLOCK, launch_chromium
from benchmarks.history import CLAIM, HEADER, RESOLVE, fill
from benchmarks.markdown import Table
from benchmarks.phones import GAMES, records_of
from benchmarks.served import OWNER, Served
from companion.igloo_pop.box.calibration import Calibration

_RECORDS_A_REQUEST = 90  # about as many as the page sends
_PAUSE_SECONDS = 2.0  # that a player takes to aim the camera, or to choose a name for training


class Size(NamedTuple):
    games: int  # that are stored
    events: int  # of the game in play
    takes: int  # of each igloo, to calibrate on
    files: int  # given to one command
    megapixels: int


SIZES = {"Small": Size(20, 20, 3, 1, 2), "Large": Size(2000, 1500, 8, 30, 12)}


class Run:
    """Times everything once, in a new folder. The server is a fresh one too."""

    def __init__(self, sets: Path, size: Size, folder: Path) -> None:
        self.seconds: dict[tuple[str, str], float] = {}
        self._sets, self._size, self._folder = sets, size, folder
        self._data, self._takes = fill(folder / "data", size.games), folder / "takes"
        for count in (sets / "simulated-b" / "calibration").iterdir():
            (self._takes / count.name).mkdir(parents=True)
            for path in sorted(count.iterdir())[: 2 * size.takes]:  # A take is a sound and a log.
                shutil.copy(path, self._takes / count.name)
        self._shakes = sorted((sets / "simulated-b" / "strangers").glob("*.flac"))[: size.files]
        self._record = folder / "long.jsonl"
        lines = [HEADER, *[RESOLVE] * size.events]
        self._record.write_text("".join(f"{json.dumps(line)}\n" for line in lines), encoding="utf-8")

    @contextlib.contextmanager
    def timing(self, interface: str, feature: str) -> Iterator[None]:
        began = time.perf_counter()
        yield
        self.seconds[interface, feature] = time.perf_counter() - began

    def commands(self) -> None:
        sets, files, model = self._sets, self._size.files, ("--model", self._folder / "model.json")
        backup = self._folder / "backup.zip"
        commands: dict[str, list[object]] = {
            "`replay`": [self._record],
            "`giant`": [self._record, "--player", 0, "--probabilities", '{"7": 0.9, "8": 0.1}'],
            "`calibrate`, shakes": [self._takes, *model],
            "`count`, shakes": [*self._shakes, *model],
            "`calibrate`, rings": [sets / "rings-b" / "calibration", *model],
            "`count`, rings": [*sorted((sets / "rings-b" / "evening-2").iterdir())[: files + 1], *model],
            "`scan`": [*sorted((sets / "tables").glob("*.jpg"))[:files]],
            "`stickers`": [self._folder / "stickers.pdf"],
            "`backup`": [backup, "--data", self._data],
            "`restore`": [backup, "--data", self._folder / "restored"],
        }
        for feature, arguments in commands.items():
            command = [sys.executable, "-m", "companion", feature.split("`")[1], *map(str, arguments)]
            with self.timing("Command", feature):
                ran = subprocess.run(command, capture_output=True)
            assert ran.returncode == 0, ran.stderr

    def server(self, browser: Browser) -> None:
        calibration = Calibration(self._data / "boxes" / "1")
        calibration.import_folder(self._takes)
        calibration.catch_up()
        with Served(self._data) as self._server:
            self.seconds["Command", "`serve`"] = self._server.startup_seconds
            self._sensing()
            self._games()
            self._pages(browser)
            self._moving_data()

    def _games(self) -> None:
        stored = self._ask("PUT", "/_history/records", body=self._record.read_bytes()).json()["id"]
        with self.timing("API", "Open a stored game"):
            self._ask("GET", f"/api/games/{stored}")
        self._game = self._ask("POST", "/api/games?table=1", json=HEADER).headers["Location"]
        for _ in range(self._size.events):
            self._ask("POST", f"{self._game}/events", json=RESOLVE)
        with self.timing("API", "Add an event"):
            self._ask("POST", f"{self._game}/events", json=CLAIM)
        with self.timing("API", "Undo the first event"):
            self._ask("POST", f"{self._game}/events", json={"type": "undo", "target": 1})

    def _sensing(self) -> None:
        photo, picture = io.BytesIO(), Image.open(self._sets / "tables" / "31.jpg")
        scale = (self._size.megapixels * 1e6 / picture.width / picture.height) ** 0.5
        picture.resize((round(picture.width * scale), round(picture.height * scale))).save(photo, "JPEG")
        self._ask("POST", "/_table/1/camera")
        time.sleep(_PAUSE_SECONDS)
        with self.timing("API", "Read a photo"):
            assert self._ask("PUT", "/_table/1/photo", body=photo.getvalue()).json()["cards"]
        self._ask("POST", "/_owner/tables/1/chore", json={"type": "trial"})
        shake, seen = self._shakes[0], {"kind": "shake", "shake": "a", "final": True}
        fields = {
            "report": json.dumps({"id": "a", "age": 0.0, "round": None, "observation": seen}),
            "sound": ("shake.flac", shake.read_bytes()),
            "motion": ("shake.csv", shake.with_suffix(".csv").read_bytes()),
        }
        station = {"Authorization": f"Bearer {(self._data / 'station.key').read_text('ascii').strip()}"}
        with self.timing("API", "Count a shake"):
            beep = self._ask("POST", "/_station/reports", station, fields=fields).json()["beep"]
        assert beep in ("sure", "unsure"), beep
        self._ask("POST", "/_owner/tables/1/chore", json={"type": "stop"})
        self._ask("GET", "/tables/1/training")
        time.sleep(_PAUSE_SECONDS)
        with self.timing("API", "Make a rattle for training"):
            self._ask("POST", "/_table/1/training", json={"type": "play", "id": "a" * 8, "name": "Player 1"})

    def _pages(self, browser: Browser) -> None:
        """The phone's cache starts empty. A page counts as open once it shows the element named."""
        with browser.new_context(extra_http_headers=OWNER, reduced_motion="reduce") as phone:
            phone.add_init_script(HURRIED_CLOCK)
            page, url = phone.new_page(), f"http://igloo.test:{self._server.port}"

            def visit(feature: str, path: str, element: str) -> None:
                with self.timing("Page", feature):
                    page.goto(url + path, wait_until="commit")
                    page.wait_for_function(f"() => document.querySelector({element!r})")

            visit("Join a game", self._server.join_path(), ".score .name")
            with self.timing("Page", "Score a round"):
                page.get_by_role("button", name="Who wins?").click()
                page.get_by_role("heading", name="Who takes what?").wait_for()
            visit("TV", "/tables/1/tv", ".standing .name")
            visit("Hall of fame", "/tables/1/hall", "footer")
            visit("History", "/history", "footer")
            visit("A game's history", self._game.replace("api", "history"), "footer")
            visit("Owner", "/owner", "footer")
            others = []
            for game in GAMES[1:]:
                self._ask("POST", "/api/games?table=1", json=records_of(game)[0][0])
                visit("Each other game", "/tables/1", ".score .name")
                others.append(self.seconds["Page", "Each other game"])
            self.seconds["Page", "Each other game"] = max(others)

    def _moving_data(self) -> None:
        with self.timing("API", "Export results"):
            self._ask("GET", "/_history/results.csv")
        with self.timing("API", "Export records"):
            records = re.split(rb'(?m)^(?=\{"format")', self._ask("GET", "/_history/records").data)[1:]
        with self.timing("API", "Download a backup"):
            self._ask("GET", "/_owner/backups/now.zip")
        with Served(self._folder / "empty") as self._server, self.timing("API", "Import records"):
            for first in range(0, len(records), _RECORDS_A_REQUEST):
                body = b"".join(records[first : first + _RECORDS_A_REQUEST])
                self._ask("PUT", "/_history/records", body=body)

    def _ask(self, method: str, path: str, headers: dict[str, str] = OWNER, **body: Any) -> Any:
        url = f"http://127.0.0.1:{self._server.port}{path}"
        answer = urllib3.request(method, url, headers=headers, timeout=120, retries=False, **body)
        assert answer.status < 300, answer.data
        return answer


@click.command()
@click.argument("sets", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--rounds", default=3, help="The median of so many is shown.")
def main(sets: Path, rounds: int) -> None:
    """Prints the table of measurements.md. SETS holds `simulated-b/`, `rings-b/` and `tables/`."""
    times: dict[tuple[str, str], dict[Size, list[float]]] = defaultdict(lambda: defaultdict(list))
    with sync_playwright() as playwright:
        for size in [*SIZES.values()] * rounds:
            with (
                tempfile.TemporaryDirectory() as folder,
                launch_chromium(playwright, Path(folder)) as browser,
            ):
                run = Run(sets, size, Path(folder))
                run.commands()
                run.server(browser)
            for name, seconds in run.seconds.items():
                times[name][size].append(seconds)
    for interface in ("Command", "API", "Page"):
        table = Table(interface, *(f"{name}, ms" for name in SIZES))
        for (its_interface, feature), by_size in times.items():
            if its_interface == interface:
                table.add_row(
                    feature, *(f"{1000 * statistics.median(each):,.0f}" for each in by_size.values())
                )
        click.echo(table)


if __name__ == "__main__":
    main()
