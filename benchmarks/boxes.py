"""How well boxes with no stickers are read after one showing of each piece.

python -m benchmarks.boxes FOLDER... [--left-out N]

Each FOLDER has `box/taps.jsonl` for `igloo learn`, and photos with an `answers.jsonl`. A line of that has the
`file` and its `cards`, and for a round of Igloo Pop also its `colours` and `claims`. A card is its numbers,
or has the names that it may be `one_of` and perhaps the `box` that its centre lies in.
"""

import json
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click
import cv2

from benchmarks.markdown import Table
from benchmarks.stickers import SCAN_AND_SAY_PEAK, marks
from companion.cli.learn import looks_from, read_taps
from companion.cli.scan import open_photo, read
from companion.sensing.photo.findings import ALL_COLOURS, Look
from companion.sensing.photo.looks import box_file

Json = dict[str, Any]

_ROWS = {
    "Cards right": ("cards right", "cards"),
    "Cards right and sure": ("cards sure", "cards"),
    "Sure cards wrong": ("cards wrong", "cards called sure"),
    "Never shown, and called sure as another": ("strangers sure", "strangers"),
    "The same, with at most 8 cards known": ("early strangers sure", "early strangers"),
    "Cards found with nothing known": ("outlines found", "outlines"),
    "Claims in plain view right": ("right", "plain"),
    "Sure claims wrong": ("sure and wrong", "sure"),
    "Sure rounds wrong": ("wrong rounds", "sure rounds"),
    "Rounds that hide nothing and need no question": ("clean and sure", "clean"),
}
_TWELVE_MEGAPIXELS = (4032, 3024)


def _scan(photo: Path, answer: Json, looks: Sequence[Look]) -> Json:
    picture, longer_side = open_photo(photo)
    return read(picture, longer_side, answer.get("colours", ALL_COLOURS), looks)


def _is_card(card: Json, truth: Json | list[int]) -> bool:
    if isinstance(truth, list):
        return bool(card["card"] == truth)
    x, y = card["at"]
    left, top, right, bottom = truth.get("box", (x, y, x, y))
    return bool(card["card"] in truth["one_of"] and left <= x <= right and top <= y <= bottom)


def card_marks(cards: Sequence[Json], answer: Json) -> tuple[list[Json], Counter[str]]:
    """The cards that are right, and the counts.

    A round's answer leaves out the cards that were won. So there, a sure card beyond those listed is wrong
    only if a listed one is missing.
    """
    missing, right, wrong = list(answer["cards"]), [], 0
    for card in sorted(cards, key=lambda card: not card["sure"]):
        if truth := next((each for each in missing if _is_card(card, each)), None):
            missing.remove(truth)
            right.append(card)
        else:
            wrong += card["sure"]
    wrong = min(wrong, len(missing)) if "claims" in answer else wrong
    sure = sum(card["sure"] for card in right)
    counts = {"cards right": len(right), "cards sure": sure, "cards wrong": wrong}
    return right, Counter({"cards": len(answer["cards"]), "cards called sure": sure + wrong, **counts})


def _at_same_place(card: Json, others: Sequence[Json], reach: float) -> list[Json]:
    return [each for each in others if abs(complex(*each["at"]) - complex(*card["at"])) < reach]


def _left_out(photo: Path, answer: Json, looks: Sequence[Look], right: Sequence[Json]) -> Counter[str]:
    """Reads the photo again without some of its cards, with few cards known, and with nothing known.

    The cards that were named rightly serve as the truth, so one that was missed then is not tried.
    """
    chance, total, reach = random.Random(photo.name), Counter[str](), open_photo(photo)[1] / 40
    names = sorted({tuple(card["card"]) for card in right})
    others = sorted({look.numbers for look in looks if look.kind == "card"} - set(names))
    some = set(chance.sample(names, (len(names) + 2) // 3))  # a third, so that most lookalikes stay known
    few = set(chance.sample(others, min(len(others), chance.randint(1, 8))))
    for label, known in (("strangers", {*names, *others} - some), ("early strangers", few)):
        cards = _scan(
            photo, answer, [each for each in looks if each.kind == "igloo" or each.numbers in known]
        )
        for card in (each for each in right if tuple(each["card"]) not in known):
            total[label] += 1
            total[f"{label} sure"] += any(each["sure"] for each in _at_same_place(card, cards["seen"], reach))
    found = _scan(photo, answer, ())["seen"]
    total["outlines found"] = sum(bool(_at_same_place(card, found, reach)) for card in right)
    return total + Counter(outlines=len(right))


def _costs(photos: Sequence[Path], looks: Sequence[Look]) -> str:
    """Enlarges the photos to 12 megapixels, and reads them here and in a fresh `igloo scan`."""
    with tempfile.TemporaryDirectory() as folder:
        (box := Path(folder, "box.zip")).write_bytes(box_file(looks))
        large, seconds = [Path(folder, f"{number}.jpg") for number in range(len(photos))], []
        for photo, copy in zip(photos, large, strict=True):
            picture = open_photo(photo)[0][..., ::-1]
            times = (_TWELVE_MEGAPIXELS[0] * _TWELVE_MEGAPIXELS[1] / picture[..., 0].size) ** 0.5
            cv2.imwrite(str(copy), cv2.resize(picture, None, fx=times, fy=times))
            began = time.process_time()
            _scan(copy, {}, looks)
            seconds.append(time.process_time() - began)
        command = [sys.executable, "-c", SCAN_AND_SAY_PEAK, "scan", *map(str, large), "--box", str(box)]
        peak = int(subprocess.check_output(command).split()[-1]) * 1024 / 1e6
    return f"{statistics.median(seconds):.2f} s, at most {max(seconds):.2f}; {peak:.0f} MB"


@click.command(help=__doc__)
@click.argument(
    "folders", nargs=-1, required=True, type=click.Path(exists=True, file_okay=False, path_type=Path)
)
@click.option("--left-out", default=1, type=click.IntRange(1), help="Leave cards out of every Nth photo.")
def main(folders: tuple[Path, ...], left_out: int) -> None:
    cv2.setNumThreads(1)
    totals, costs = [], []
    for folder in folders:
        looks, total = looks_from(read_taps(folder / "box/taps.jsonl")), Counter[str]()
        answers = [json.loads(line) for line in (folder / "answers.jsonl").read_text("utf-8").splitlines()]
        for number, answer in enumerate(answers):
            result = _scan(photo := folder / answer["file"], answer, looks)
            right, counts = card_marks(result["seen"], answer)
            total += counts
            if "claims" in answer:
                total += marks(result, answer["claims"])
            if right and number % left_out == 0:
                total += _left_out(photo, answer, looks, right)
        totals.append(total)
        costs.append(_costs([folder / answer["file"] for answer in answers[:5]], looks))
    table = Table("After one showing", *(folder.name for folder in folders))
    for name, (part, whole) in _ROWS.items():
        table.add_row(name, *(f"{each[part]} of {each[whole]}" if each[whole] else "" for each in totals))
    table.add_row("CPU for 12 megapixels; peak of `igloo scan`", *costs)
    click.echo(table)


if __name__ == "__main__":
    main()
