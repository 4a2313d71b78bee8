"""How well a set's familiar shakes are counted from their sound once a phone or a browser has compressed it.

python -m benchmarks.compression SET_FOLDER
"""

import csv
from pathlib import Path

import click
import numpy as np

from companion.sensing.evidence import Evidence, same
from companion.sensing.recording import Recording, decode_recording, find_takes, read_recording
from companion.sensing.shake.calibration import Take, fit
from companion.sensing.shake.features import measure
from companion.sensing.sound_file import encode

CODECS = {
    "AAC, 128 kbit/s": (128_000, "aac", "ipod"),
    "AAC, 64 kbit/s": (64_000, "aac", "ipod"),
    "MP3, 128 kbit/s": (128_000, "libmp3lame", "mp3"),
    "Opus, 64 kbit/s": (64_000, "libopus", "webm"),
}


def _sound(path: Path, codec: str | None = None) -> Recording:
    sound = read_recording(path).sound
    assert sound
    if codec is None:
        return Recording(sound, None)
    return decode_recording(encode(sound.samples[None].astype(np.float32), sound.rate, *CODECS[codec]), None)


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, path_type=Path))
def main(folder: Path) -> None:
    takes = find_takes(folder / "calibration")
    model = fit([Take(str(path), count, measure(_sound(path))) for count, path in takes])
    with (folder / "answers.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = [row for row in csv.DictReader(file) if row["path"].startswith("familiar/")]
    click.echo(f"| Of {len(rows)} | Exact | Within one | Refused | Sure and wrong |\n|---|---|---|---|---|")
    for codec in (None, *CODECS):
        misses, sure_and_wrong = [], 0
        for row in rows:
            heard = model.evidence_of(measure(_sound(folder / row["path"], codec), to_learn=False))
            if isinstance(heard, Evidence):
                estimate = same([heard])
                misses.append(abs(estimate.count - int(row["count"])))
                sure_and_wrong += estimate.sure and misses[-1] > 0
        exact, refused = misses.count(0), len(rows) - len(misses)
        click.echo(
            f"| {codec or 'Lossless'} | {exact} | {exact + misses.count(1)} | {refused} | {sure_and_wrong} |"
        )


if __name__ == "__main__":
    main()
