"""What photos cost a real server: its memory with its children's, and the time of another table's entries.

python -m benchmarks.photos
"""

import contextlib
import http.client
import io
import json
import os
import re
import signal
import statistics
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import click
import numpy as np
from PIL import Image
from pillow_heif import register_heif_opener

from benchmarks.served import Served
from firmware.emulated.tables import random_round

register_heif_opener()

CAP_MB, IN_TURN, AT_ONCE = 400, 16, 24
ORDINARY = (4032, 3024)
HARD: dict[str, Callable[[], bytes]] = {
    "JPEG, 108 megapixels": lambda: _photo("JPEG", (12_000, 9000)),
    "JPEG, 200 megapixels, 60 MB": lambda: _photo("JPEG", (16_320, 12_240), megabytes=60),
    "Progressive CMYK JPEG at its limits": lambda: _photo("JPEG", (5000, 5000), "CMYK", 20, progressive=True),
    "PNG with alpha at its limits": lambda: _photo("PNG", (5000, 5000), "RGBA", 40, compress_level=1),
    "16-bit PNG at its limits": lambda: _photo("PNG", (5000, 5000), "I;16", 40, compress_level=1),
    "WebP at its limits": lambda: _photo("WEBP", (4160, 3120), "RGBA", 20, method=0),
    "AVIF at its limits": lambda: _photo("AVIF", (4160, 3120), "RGBA", 20, speed=10, subsampling="4:4:4"),
    "HEIC at its limits": lambda: _photo("HEIF", (8064, 6048), enc_params={"preset": "ultrafast"}),
    "TIFF at its limits": lambda: _photo(
        "TIFF", (4000, 4000), "RGBA", 40, compression="tiff_lzw", strip_size=2**30
    ),
    "Progressive JPEG, 108 megapixels": lambda: _photo("JPEG", (12_000, 9000), "L", progressive=True),
    "PNG, 10900 x 11000": lambda: _saved(Image.new("RGBA", (10_900, 11_000)), "PNG"),
    "PNG, 1 x 20 million": lambda: _saved(Image.new("1", (1, 20_000_000)), "PNG"),
}


def _saved(picture: Image.Image, kind: str, **options: Any) -> bytes:
    file = io.BytesIO()
    picture.save(file, kind, **options)
    return file.getvalue()


def _photo(kind: str, size: tuple[int, int], mode: str = "RGB", megabytes: int = 0, **options: Any) -> bytes:
    """A drawn table, with zeros after the picture to make up the megabytes."""
    picture = Image.open(io.BytesIO(random_round(0, easy=True)[1].jpeg)).resize(size)
    picture = (
        Image.fromarray(np.asarray(picture.convert("L")) * np.uint16(257))
        if mode == "I;16"
        else picture.convert(mode)
    )
    return _saved(picture, kind, **options).ljust(megabytes * 1_000_000, b"\0")


class Trial:
    """A server, and a phone at its first table."""

    def __init__(self, server: Served) -> None:
        self.server, self._cookie = server, server.join()

    def put(self, photo: bytes) -> tuple[int, Any]:
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.server.port)) as connection:
            connection.request("PUT", "/_table/1/photo", photo, {"Cookie": self._cookie})
            response = connection.getresponse()
            return response.status, json.load(response)

    def megabytes(self, field: str = "VmRSS") -> dict[int, float]:
        """Of the server and each child. Pages that they share count twice."""
        found, own = {}, self.server.process.pid
        for path in Path("/proc").glob("[0-9]*/status"):
            with contextlib.suppress(OSError, KeyError):
                status = dict(re.findall(r"(?m)^(\w+):\s+(\d+)", path.read_text(encoding="utf-8")))
                if str(own) in (status["Pid"], status["PPid"]):
                    found[int(status["Pid"])] = int(status[field]) * 1024 / 1e6
        return found

    def total(self, field: str = "VmRSS") -> str:
        return f"{sum(self.megabytes(field).values()):.0f} MB"


@contextlib.contextmanager
def _trial(capped: bool = False) -> Iterator[Trial]:
    """Over the cap, the largest process is killed, as the kernel would do. A cgroup would take root."""
    with tempfile.TemporaryDirectory() as data, Served(Path(data)) as server, ThreadPoolExecutor() as threads:
        trial, stop = Trial(server), threading.Event()

        def enforce() -> None:
            while capped and not stop.wait(0.01):
                if sum((sizes := trial.megabytes()).values()) > CAP_MB:
                    os.kill(max(sizes, key=sizes.__getitem__), signal.SIGKILL)

        enforcing = threads.submit(enforce)
        try:
            yield trial
        finally:
            stop.set()
        enforcing.result()


def in_turn(photo: bytes) -> None:
    with _trial(capped=True) as trial:
        click.echo(f"Before any photo: {trial.total()}")
        for number in range(1, IN_TURN + 1):
            began, (status, _) = time.perf_counter(), trial.put(photo)
            if number in (1, 2, IN_TURN // 2, IN_TURN):
                click.echo(
                    f"Photo {number}: {status} in {time.perf_counter() - began:.2f} s, {trial.total()}"
                )
        click.echo(f"Peak: {trial.total('VmHWM')}")


def hard_files(ordinary: bytes) -> None:
    for name, make in HARD.items():
        photo = make()
        with _trial(capped=True) as trial:
            trial.put(ordinary)
            began, (status, answer) = time.perf_counter(), trial.put(photo)
            seconds, said = (
                time.perf_counter() - began,
                answer.get("error") or f"{len(answer['cards'])} cards",
            )
            click.echo(f"{name}: {status} in {seconds:.2f} s, peak {trial.total('VmHWM')}: {said}")


def at_once(photo: bytes) -> None:
    with _trial() as trial, ThreadPoolExecutor(AT_ONCE) as threads:
        trial.server.ask("POST", "/_owner/tables", {"name": "Other"})
        players = [{"name": "Ada"}, {"name": "Bo"}]
        header = {"format": "igloo-record", "version": 1, "game": "igloo-pop", "players": players}
        game = json.loads(trial.server.ask("POST", "/api/games?table=2", header))["id"]

        def entries() -> Iterator[float]:
            for event in ({"type": "claim", "player": 0, "card": [7], "igloo": 7}, {"type": "undo"}):
                time.sleep(0.01)
                began = time.perf_counter()
                trial.server.ask("POST", f"/api/games/{game}/events", event)
                yield (time.perf_counter() - began) * 1000

        idle, busy = [delay for _ in range(100) for delay in entries()], list[float]()
        puts = [threads.submit(trial.put, photo) for _ in range(AT_ONCE)]
        while not all(put.done() for put in puts):
            busy += entries()
        statuses = Counter(put.result()[0] for put in puts)
        click.echo(f"{AT_ONCE} at once: {dict(statuses)}, peak {trial.total('VmHWM')}")
        for name, figure in (("Median", statistics.median), ("Slowest", max)):
            before, beside = figure(idle), figure(busy)
            click.echo(
                f"{name} entry: {before:.1f} ms idle, {beside:.1f} beside, ratio {beside / before:.2f}"
            )


@click.command(help=__doc__)
def main() -> None:
    scene = np.asarray(Image.open(io.BytesIO(_photo("BMP", ORDINARY))))
    noisy = (scene + np.random.default_rng(0).normal(0, 4, scene.shape)).clip(0, 255).astype(np.uint8)
    ordinary = _saved(Image.fromarray(noisy), "JPEG", quality=95)
    in_turn(ordinary)
    at_once(ordinary)
    hard_files(ordinary)


if __name__ == "__main__":
    main()
