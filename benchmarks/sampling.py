"""Counts the emulated accelerometer's lost samples while camera, microphone and link are busy.

    python -m benchmarks.sampling [--seconds N]

The chip's z axis counts its samples, so a lost, repeated or scrambled one shows, and its bus takes as long as
a real one at 400 kHz. The baseline, run next under the same load, polls the library's `acceleration`.
"""

import contextlib
import tempfile
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from unittest import mock

import click
import numpy as np
from numpy.typing import NDArray

from benchmarks.served import Served
from firmware.accelerometer import Accelerometer
from firmware.camera import Camera
from firmware.config import Config
from firmware.emulated.bench import Bench
from firmware.emulated.shakes import DEMO_BOX, DEMO_HAND, simulate
from firmware.emulated.tables import draw_table
from firmware.link import Link
from firmware.station import Station

_STEP = 9.80665 / 2048
_BASELINE_SECONDS = 10
_WRAP = 200  # small enough for the count not to look like shaking


def _busy_table(seconds: float) -> tuple[NDArray[np.float32], NDArray[np.float64]]:
    """One shake after another."""
    shake = simulate(13, DEMO_BOX, DEMO_HAND, seed=0, seconds=3.0)
    pause = 0.6
    sound = np.pad(shake.sound, (0, round(pause * 48_000)))
    motion = np.pad(shake.motion, ((0, round(pause * 1000)), (0, 0)), "edge")
    repeats = int(seconds * 1000 / len(motion)) + 2
    motion = np.tile(motion, (repeats, 1))
    motion[:, 2] = np.arange(len(motion)) % _WRAP * _STEP
    return np.tile(sound, repeats), motion


@contextlib.contextmanager
def _server_that_wants_shakes() -> Iterator[tuple[str, str]]:
    """Yields its address and a station's key."""
    with tempfile.TemporaryDirectory() as data, Served(Path(data)) as server:
        server.ask("POST", "/_owner/tables/1/chore", {"type": "trial"})
        yield f"http://127.0.0.1:{server.port}", Path(data, "station.key").read_text().strip()


def _in_order(counter: NDArray[Any]) -> int:
    return int(np.sum(np.diff(counter.astype(int)) % _WRAP == 1)) + 1


@click.command(help=__doc__)
@click.option("--seconds", default=60.0, show_default=True)
def main(seconds: float) -> None:
    sound, motion = _busy_table(seconds + _BASELINE_SECONDS + 2)
    ours: list[NDArray[np.float32]] = []
    polled: list[float] = []
    stop = threading.Event()
    with contextlib.ExitStack() as stack:
        url, key = stack.enter_context(_server_that_wants_shakes())
        reports = stack.enter_context(
            mock.patch.object(Link, "send_shake", autospec=True, side_effect=Link.send_shake)
        )
        bench = stack.enter_context(contextlib.closing(Bench(Config().pins)))
        bench.show_camera(
            draw_table([(count,) for count in range(2, 11)], [], [], 0, overhead=True, easy=True).jpeg
        )
        bench.accelerometer.bus_hertz = 400_000
        station = Station(bench.wiring, Config(), url, key)
        station.open()
        running = threading.Thread(target=station.run, args=(stop,))
        running.start()
        stack.callback(running.join)
        stack.callback(stop.set)

        bench.shake(sound, motion)
        time.sleep(0.1)
        drain = Accelerometer.drain

        def recording_drain(accelerometer: Accelerometer) -> NDArray[np.float32]:
            ours.append(drain(accelerometer))
            return ours[-1]

        def polling_read(accelerometer: Accelerometer) -> NDArray[np.float32]:
            polled.extend(accelerometer._chip.acceleration[2] for _ in range(20))
            return np.zeros((0, 3), np.float32)

        watched = stack.enter_context(
            mock.patch.object(Camera, "read", autospec=True, side_effect=Camera.read)
        )
        with mock.patch.object(Accelerometer, "drain", recording_drain):
            time.sleep(seconds)
        gaps = {
            sensor: meter.gaps for sensor, meter in station.devices.meters.items() if sensor != "springboard"
        }
        frames, sent = watched.call_count, reports.call_count
        with mock.patch.object(Accelerometer, "read", polling_read):
            time.sleep(_BASELINE_SECONDS)

    counter = np.round(np.concatenate(ours)[:, 2] / _STEP)
    baseline = _in_order(np.round(np.array(polled) / _STEP)) / _BASELINE_SECONDS
    click.echo(f"Samples in {seconds:.0f} s: {len(counter):,}, of which {_in_order(counter):,} in order")
    click.echo(f"Gaps: {gaps}. Fullest FIFO: {max(map(len, ours)) * 6} of 1,024 bytes")
    click.echo(f"Meanwhile: {frames} camera frames read, {sent} reports of shakes sent")
    click.echo(
        f"Samples in order a second, against the baseline's: {_in_order(counter) / seconds / baseline:.1f}x"
    )


if __name__ == "__main__":
    main()
