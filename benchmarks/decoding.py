"""The memory that small recordings take to decode and measure, against an ordinary shake of the longest.

python -m benchmarks.decoding
"""

import io
import multiprocessing
import resource
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress

import click
import numpy as np
import soundfile

from companion.sensing.errors import SensingError
from companion.sensing.recording import MAX_SECONDS, decode_recording
from companion.sensing.shake.features import measure
from companion.sensing.springboard.ring import read_ring

Files = tuple[bytes | None, bytes | None]


def clicks(rate: int, channels: int) -> Files:
    second = np.zeros((rate, channels), np.int16)
    second[:: rate // 4] = 20_000
    with soundfile.SoundFile(file := io.BytesIO(), "w", rate, channels, format="FLAC") as sound:
        for _ in range(MAX_SECONDS):
            sound.write(second)
    return file.getvalue(), None


def odd_rates() -> Iterator[Files]:
    """WAV, since FLAC is written only at round rates."""
    for rate in (95_989, 95_987, 95_971, 95_959, 95_957, 95_947):
        samples = np.zeros(MAX_SECONDS * rate, np.int16)
        samples[:: rate // 4] = 20_000
        soundfile.write(file := io.BytesIO(), samples, rate, "PCM_U8", format="WAV")
        yield file.getvalue(), None


def hurried_log(rate: float) -> Files:
    rows = (f"{row / rate},{row % 50},0,9.8\n" for row in range(2000))
    return None, "".join(["t,ax,ay,az\n", *rows]).encode()


def peak_mb(recordings: list[Files]) -> float:
    for sound, motion in recordings:
        with suppress(SensingError):
            measure(recording := decode_recording(sound, motion), to_learn=False)
            if motion:
                read_ring(recording)
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000


@click.command(help=__doc__)
def main() -> None:
    cases = {
        "48 kHz, mono": [clicks(48_000, 1)],
        "384 kHz, 8 channels": [clicks(384_000, 8)],
        "Six prime rates in turn": list(odd_rates()),
        "A log at 100 MHz": [hurried_log(1e8)],
    }
    click.echo("| Recording | kB | Peak MB | Ratio |\n|---|---|---|---|")
    peaks: list[float] = []
    with ProcessPoolExecutor(1, multiprocessing.get_context("forkserver"), max_tasks_per_child=1) as pool:
        for name, recordings in cases.items():
            peaks.append(pool.submit(peak_mb, recordings).result())
            size = sum(len(file or b"") for file in recordings[0]) // 1000
            click.echo(f"| {name} | {size:,} | {peaks[-1]:,.0f} | {peaks[-1] / peaks[0]:.1f} |")


if __name__ == "__main__":
    main()
