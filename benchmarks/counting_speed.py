"""The time and memory of counting, each as a ratio to a baseline from the same run."""

import dataclasses
import time
import tracemalloc
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from benchmarks.markdown import Table
from companion.sensing.evidence import Evidence, same
from companion.sensing.recording import Recording, read_recording
from companion.sensing.shake.calibration import Take, fit
from companion.sensing.shake.features import measure
from companion.sensing.shake.model import Model


def loudness(recording: Recording) -> float:
    """The log of the sound's power, or of the jolts' where there is no sound."""
    if recording.sound:
        return float(np.log(np.var(recording.sound.samples) + 1e-20))
    assert recording.motion
    return float(np.log(np.var(np.diff(recording.motion.samples, 2, axis=0)) + 1e-20))


def speed_table(paths: Sequence[Path], takes: Sequence[Take], model: Model) -> str:
    def count() -> None:
        for path in paths:
            if isinstance(
                heard := model.evidence_of(measure(read_recording(path), to_learn=False)), Evidence
            ):
                same([heard])

    def calibrate() -> Model:
        measured = [measure(read_recording(path)) for path in paths]
        return fit([Take(take.name, take.count, shake) for take, shake in zip(takes, measured, strict=True)])

    def read_loudness() -> list[float]:
        return [loudness(read_recording(path)) for path in paths]

    tenfold = [dataclasses.replace(take, name=f"{take.name}/{n}") for n in range(10) for take in takes]
    reading, fitting, counting = _cost(read_loudness), _cost(lambda: fit(takes)), _cost(count)
    played = sum(_seconds(read_recording(path)) for path in paths)
    table = Table("Job", "CPU s", "Peak MB", "Baseline", "Time ratio", "Memory ratio")
    for job, cost, name, baseline in (
        (f"Count {len(paths)} shakes", counting, "their loudness", reading),
        (f"Calibrate on {len(paths)} takes", _cost(calibrate), "their loudness", reading),
        (f"Fit {len(tenfold)} takes", _cost(lambda: fit(tenfold)), f"fit {len(takes)}", fitting),
    ):
        ratios = (f"{ours / theirs:.1f}" for ours, theirs in zip(cost, baseline, strict=True))
        table.add_row(job, f"{cost[0]:.1f}", f"{cost[1]:.0f}", name, *ratios)
    return f"{table}\nCounting takes {counting[0] / played:.1%} of the recordings' length."


def _seconds(recording: Recording) -> float:
    signal = recording.sound or recording.motion
    assert signal
    return len(signal.samples) / signal.rate


def _cost(job: Callable[[], object]) -> tuple[float, float]:
    """CPU seconds and peak megabytes, from separate runs because tracing memory is slow."""
    start = time.process_time()
    job()
    seconds = time.process_time() - start
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return seconds, peak / 1e6
