"""How well whole tables are read from one photo, and what a 12-megapixel photo costs.

python -m benchmarks.stickers [FOLDER] [--seed N] [--rounds N] [--troubled N] [--blurred N]

FOLDER is a saved set, or has photos and an answers.jsonl with each one's `file`, `colours` and `claims`.
"""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import click
import cv2
import numpy as np

from benchmarks.blur import partly_blurred
from benchmarks.sets import parts_of
from companion.cli.scan import summary
from companion.sensing.photo.decoding import decode_photo
from companion.sensing.photo.reader import read_table
from companion.sensing.photo.tags import FAMILIES
from firmware.emulated.tables import TROUBLES, Drawn, random_round

Round = tuple[list[str], Drawn]

_COLUMNS = {
    "Plain claims right": ("right", "plain"),
    "Sure claims wrong": ("sure and wrong", "sure"),
    "Clean rounds sure": ("clean and sure", "clean"),
    "Sure rounds wrong": ("wrong rounds", "sure rounds"),
    "Igloos missed in silence": ("silent", "igloos"),
}
_TWELVE_MEGAPIXELS = 1.75  # times a drawn phone photo: 4032 x 3024
_TIMED = 8
# A child's own peak, since the one that the kernel reports to a parent includes the parent's.
SCAN_AND_SAY_PEAK = """
import atexit, pathlib, re
from companion.cli import main
status = pathlib.Path("/proc/self/status")
atexit.register(lambda: print(re.findall(r"VmHWM:\\s+(\\d+)", status.read_text())[0]))
main()
"""


def marks(result: dict[str, Any], truth: Sequence[dict[str, Any]]) -> Counter[str]:
    """What one output of `igloo scan` got right and wrong. A clean round is one that hides nothing."""

    def told(claim: dict[str, Any]) -> tuple[object, ...]:
        return claim["igloo"], tuple(claim["card"] or ()), claim["colour"]

    read, true = ({told(claim) for claim in claims} for claims in (result["claims"], truth))
    plain = {told(claim) for claim in truth if not claim["hidden"]}
    sure = {told(claim) for claim in result["claims"] if claim["sure"]}
    missed = {claim["igloo"] for claim in truth} - {claim["igloo"] for claim in result["claims"]}
    return Counter(
        {
            "plain": len(plain),
            "right": len(plain & read),
            "sure": len(sure),
            "sure and wrong": len(sure - true),
            "clean": int(plain == true),
            "clean and sure": int(plain == true and result["sure"]),
            "sure rounds": int(result["sure"]),
            "wrong rounds": int(result["sure"] and read != true),
            "igloos": len(true),
            "silent": 0 if result["troubles"] else len(missed),
        }
    )


def _row(name: str, rounds: Iterable[Round]) -> None:
    total = Counter[str]()
    for colours, drawn in rounds:
        total += marks(summary(read_table(decode_photo(drawn.jpeg), colours)), drawn.claims)
    cells = (f"{total[part]} of {total[whole]}" for part, whole in _COLUMNS.values())
    click.echo(f"| {name} | {' | '.join(cells)} |")


def _stored(folder: Path) -> Iterator[Round]:
    for line in (folder / "answers.jsonl").read_text(encoding="utf-8").splitlines():
        answer = json.loads(line)
        yield answer["colours"], Drawn((folder / answer["file"]).read_bytes(), answer["claims"])


def _blurred(rounds: Sequence[Round], seeds: range) -> Iterator[Round]:
    for seed in seeds:
        colours, drawn = rounds[seed % len(rounds)]
        picture = partly_blurred(decode_photo(drawn.jpeg), seed)
        jpeg = cv2.imencode(".jpg", picture[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, 90])[1]
        yield colours, Drawn(jpeg.tobytes(), drawn.claims)


def _stock(jpeg: bytes, _colours: list[str]) -> object:
    """One family only, and decoded straight to grey, which is the cheapest way to use it."""
    grey = cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_GRAYSCALE)
    return cv2.aruco.ArucoDetector(FAMILIES["card"]).detectMarkers(np.asarray(grey))


def _ours(jpeg: bytes, colours: list[str]) -> object:
    return read_table(decode_photo(jpeg), colours)


def _seconds(reader: Callable[[bytes, list[str]], object], jpeg: bytes, colours: list[str]) -> float:
    times = []
    for _ in range(3):
        began = time.process_time()
        reader(jpeg, colours)
        times.append(time.process_time() - began)
    return statistics.median(times)


def _megabytes(jpeg: bytes, colours: list[str]) -> float:
    with tempfile.NamedTemporaryFile() as file:
        Path(file.name).write_bytes(jpeg)
        command = [
            sys.executable,
            "-c",
            SCAN_AND_SAY_PEAK,
            "scan",
            file.name,
            "--colours",
            ",".join(colours),
        ]
        return int(subprocess.check_output(command).split()[-1]) * 1024 / 1e6


def _costs(seed: int) -> None:
    times, peaks = [], []
    for number in range(_TIMED):
        colours, drawn = random_round(seed + number, overhead=False, scale=_TWELVE_MEGAPIXELS)
        times.append([_seconds(reader, drawn.jpeg, colours) for reader in (_ours, _stock)])
        peaks.append(_megabytes(drawn.jpeg, colours))
    (ours, stock), ratios = np.mean(times, axis=0), [ours / stock for ours, stock in times]
    click.echo(
        f"\n{_TIMED} photos of 12 megapixels: {ours:.2f} s of CPU each, {ours / stock:.1f} times OpenCV's "
        f"{stock:.2f} s ({min(ratios):.1f} to {max(ratios):.1f}). `igloo scan` peaks at {max(peaks):.0f} MB."
    )


@click.command(help=__doc__)
@click.argument("folder", required=False, type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--seed", default=100_000, show_default=True, help="The reader was tuned on lower ones.")
@click.option("--rounds", default=160, show_default=True, help="Drawn with no trouble.")
@click.option("--troubled", default=15, show_default=True, help="Rounds drawn for each trouble.")
@click.option("--blurred", default=180, show_default=True, help="Copies of FOLDER's photos, blurred in part.")
def main(folder: Path | None, seed: int, rounds: int, troubled: int, blurred: int) -> None:
    cv2.setNumThreads(1)
    folder = folder and next(iter(parts_of((folder,), "photos")), None)
    click.echo(f"| Scenes | {' | '.join(_COLUMNS)} |\n|---|{'---|' * len(_COLUMNS)}")
    if folder:
        _row(folder.name, _stored(folder))
        _row("partly blurred", _blurred(list(_stored(folder)), range(seed, seed + blurred)))
    _row("drawn", map(random_round, range(seed, seed + rounds)))
    for number, trouble in enumerate(TROUBLES):
        first = seed + rounds + number * troubled
        _row(trouble, (random_round(each, troubles=[trouble]) for each in range(first, first + troubled)))
    _costs(seed)


if __name__ == "__main__":
    main()
