"""A set as one zip, in the layouts that the benchmarks read."""

import contextlib
import json
import re
import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from companion.igloo_pop.box.stored_rings import read_logs
from companion.igloo_pop.dataset.contents import Contents, PicturedRound, RungRound, Shake
from companion.sensing.shake.errors import BeadsError
from companion.storage.backups.archive import Pipe

FORMAT = {"format": "igloo-set", "version": 1}

_README = """One box's recordings, from Igloo Companion. Shakes may hold voices, and photos may show people.

shakes/  For `python -m benchmarks.counting` and `rounds`. Whole sittings are held out of calibration/:
         looked-at/ has games' shakes, and held-out/ the others. `igloo calibrate` and `igloo serve --shakes`
         read each of the three. They are the cradle's: each phone's are in a folder like shakes-phone-1/.
rings/   For `rings` and `ring_rounds`. `igloo calibrate` reads calibration/. Each evening has every press of
         its games, in order.
photos/  For `stickers`: each round's first photo, with the claims that were scored in the end.

A game's shake or ring has a count only if somebody looked, or a tag or a photo told it. Those are mostly the
doubtful ones, so they are a biased sample. A photo's mistake that nobody corrected passes for the truth.
"""

_File = tuple[str, bytes]


def pack(contents: Contents) -> Iterator[bytes]:
    """Yields the zip in blocks. A recording that is deleted meanwhile is left out of the answers too."""
    about = [("README.txt", _README.encode()), ("format.json", json.dumps(FORMAT).encode())]
    shakes = (_shakes(phone, heard) for phone, heard in contents.shakes.items())
    parts = about, *shakes, _rings(contents.board, contents.rings), _photos(contents.photos)
    pipe = Pipe()
    with zipfile.ZipFile(pipe, "w") as archive:
        for part in parts:
            for name, data in part:
                level = 0 if name.endswith((".flac", ".jpg")) else 1
                # A bare name would be dated by the clock, and a zip cannot hold a date before 1980.
                archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED, level)
                yield pipe.drain()
    yield pipe.drain()


def _shakes(phone: str, shakes: Sequence[Shake]) -> Iterator[_File]:
    top, answers = "-".join(["shakes", *re.findall(r"\w+", phone.lower())]), ["path,count,sitting"]
    for shake in shakes:
        folder = "calibration" if not shake.is_held_out else "looked-at" if shake.is_from_game else "held-out"
        stem, files = f"{folder}/{shake.take.count}/{shake.take.name}", []
        with contextlib.suppress(OSError):
            files = [(f"{top}/{stem}{path.suffix}", path.read_bytes()) for path in shake.files]
        yield from files
        if files and shake.is_held_out:
            answers.append(f"{stem},{shake.take.count},{shake.sitting}")
    yield f"{top}/answers.csv", _lines(answers)


def _rings(board: Path | None, rounds: Sequence[RungRound]) -> Iterator[_File]:
    answers, evenings = (
        ["path,count,kind,round"],
        list(dict.fromkeys(weighing.sitting for weighing in rounds)),
    )
    try:
        calibration = read_logs(board) if board else []
    except BeadsError:
        calibration, rounds = [], []
    for place, (igloo, data) in enumerate(calibration):
        yield f"rings/calibration/{igloo}/{place:02}.csv", data
    for weighing in rounds:
        for place, (press, count) in enumerate(weighing.presses):
            if log := weighing.kept.read(f"{place}.csv"):
                stem = f"evening-{evenings.index(weighing.sitting) + 1}/{len(answers):05}"
                label = "0,empty" if press.is_empty else f"{count},looked-at" if count else ",unlabelled"
                answers.append(f"{stem},{label},{weighing.kept.number}")
                yield f"rings/{stem}.csv", log
    yield "rings/answers.csv", _lines(answers)


def _photos(rounds: Sequence[PicturedRound]) -> Iterator[_File]:
    answers = []
    for pictured in rounds:
        if jpeg := pictured.kept.read("photo.jpg"):
            name, colours = f"{pictured.kept.number:03}.jpg", pictured.colours
            claims = [
                {
                    "card": each.card.numbers,
                    "igloo": each.igloo,
                    "colour": colours[each.player],
                    "hidden": not each.is_true,
                }
                for each in pictured.stakes
            ]
            answers.append(json.dumps({"file": name, "colours": colours, "claims": claims}))
            yield f"photos/{name}", jpeg
    yield "photos/answers.jsonl", _lines(answers)


def _lines(lines: Sequence[str]) -> bytes:
    return "".join(f"{line}\n" for line in lines).encode()
