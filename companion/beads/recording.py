"""Recordings: a sound file, an accelerometer log, or both under one stem."""

import io
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

import numpy as np
import soundfile
from numpy.typing import NDArray

from companion.beads.errors import BeadsError, BeyondLimits, CountsMissing
from companion.beads.motion_log import format_log, parse_log

MAX_SECONDS = 30
COUNTS = range(2, 14)

# In order of preference, where one stem has several.
_SOUND_SUFFIXES = (".flac", ".wav", ".ogg", ".oga")
_MOTION_SUFFIX = ".csv"
_MAX_SOUND_RATE = 384_000
_MAX_SAMPLES = 8 * _MAX_SOUND_RATE * MAX_SECONDS  # in all channels together, which bounds the time to decode
_BLOCK_SAMPLES = 2 * 48_000 * MAX_SECONDS
_MAX_SAMPLE = 100
_MAX_LOG_BYTES = 20_000_000


@dataclass(frozen=True, eq=False)
class Sound:
    """Mono samples within ±1."""

    samples: NDArray[np.floating]
    rate: int
    lossy: bool = False
    """Whether it went through Ogg or MP3, which smear clicks as more beads would."""


@dataclass(frozen=True, eq=False)
class Motion:
    """Evenly spaced rows of ax, ay and az in m/s², gravity included."""

    samples: NDArray[np.floating]
    rate: float


@dataclass(frozen=True, eq=False)
class Recording:
    sound: Sound | None
    motion: Motion | None


def read_recording(path: Path) -> Recording:
    """Read the file, and the other half of its pair if that lies beside it."""
    try:
        sound, motion = _pair(path)
        return Recording(_read_sound(sound) if sound else None, _read_motion(motion) if motion else None)
    except OSError as error:
        raise BeadsError(f"{error.filename or path}: {error.strerror}") from error


def decode_recording(sound: bytes | None, motion: bytes | None) -> Recording:
    """Read the bytes of a sound file and of an accelerometer log."""
    if sound is None and motion is None:
        raise BeadsError("A recording needs a sound file, an accelerometer log or both")
    return Recording(
        None if sound is None else _decode_sound(io.BytesIO(sound), "The sound"),
        None if motion is None else _decode_motion(motion, "The accelerometer log"),
    )


def write_recording(stem: Path, recording: Recording) -> None:
    """Write `stem`.flac, `stem`.csv or both."""
    if sound := recording.sound:
        with stem.with_name(f"{stem.name}.flac").open("wb") as file:
            soundfile.write(file, np.clip(sound.samples, -1, 1), sound.rate, "PCM_16", format="FLAC")
    if motion := recording.motion:
        stem.with_name(f"{stem.name}.csv").write_bytes(format_log(motion.samples, motion.rate))


def find_takes(folder: Path, counts: Container[int] = COUNTS) -> list[tuple[int, Path]]:
    """The count and one path for each recording in `folder`/<count>/."""
    takes: dict[tuple[int, Path], Path] = {}
    try:
        for igloo in folder.iterdir():
            if igloo.name.isdecimal() and int(igloo.name) in counts and igloo.is_dir():
                for path in sorted(igloo.iterdir()):
                    # Hidden files include the ._take.wav that macOS leaves beside each take.wav.
                    if _is_recording(path) and not path.name.startswith("."):
                        takes[int(igloo.name), path.with_suffix("")] = path
    except OSError as error:
        raise BeadsError(f"{error.filename}: {error.strerror}") from error
    return [(count, path) for (count, _), path in sorted(takes.items())]


def require_every_count(counts: Iterable[int], lack: str) -> None:
    """Raise unless every count from 2 to 13 is there. The message starts with `lack`."""
    if missing := sorted(set(COUNTS) - set(counts)):
        listed = "any count" if len(missing) == len(COUNTS) else f"{', '.join(map(str, missing))} beads"
        raise CountsMissing(f"{lack} of {listed}; every count from 2 to 13 is needed", missing)


def _is_recording(path: Path) -> bool:
    return path.suffix.lower() in (*_SOUND_SUFFIXES, _MOTION_SUFFIX)


def _pair(path: Path) -> tuple[Path | None, Path | None]:
    if path.is_dir():
        raise BeadsError(f"{path}: this is a folder; name the recordings in it")
    if path.suffix.lower() == _MOTION_SUFFIX:
        return _beside(path, _SOUND_SUFFIXES), path
    if not path.exists():
        stem = path.with_name(f"{path.name}.stem")
        pair = _beside(stem, _SOUND_SUFFIXES), _beside(stem, (_MOTION_SUFFIX,))
        if any(pair):
            return pair
    return path, _beside(path, (_MOTION_SUFFIX,))


def _beside(path: Path, suffixes: tuple[str, ...]) -> Path | None:
    # Listing the folder instead would make reading a whole calibration quadratic.
    spellings = (case for suffix in suffixes for case in (suffix, suffix.upper(), suffix.title()))
    return next((other for other in map(path.with_suffix, spellings) if other.is_file()), None)


def _read_sound(path: Path) -> Sound:
    with path.open("rb") as file:
        return _decode_sound(file, str(path))


def _read_motion(path: Path) -> Motion:
    with path.open("rb") as file:
        return _decode_motion(file.read(_MAX_LOG_BYTES + 1), str(path))


def _decode_sound(file: BinaryIO, name: str) -> Sound:
    try:
        with soundfile.SoundFile(file) as sound:
            rate, lossy = sound.samplerate, sound.format in ("OGG", "MP3")
            if rate > _MAX_SOUND_RATE:
                raise BeyondLimits(f"{name}: {rate:,} Hz is above the highest rate, {_MAX_SOUND_RATE:,} Hz")
            if sound.frames > MAX_SECONDS * rate:
                raise BeyondLimits(f"{name}: too long; a recording may last {MAX_SECONDS} s at most")
            if sound.frames * sound.channels > _MAX_SAMPLES:
                raise BeyondLimits(f"{name}: {sound.channels} channels are too many at this rate and length")
            return Sound(_loudest_channel(sound, name), rate, lossy)
    except soundfile.SoundFileError as error:
        raise BeadsError(f"{name}: not a readable WAV, FLAC or Ogg sound file") from error


def _loudest_channel(sound: soundfile.SoundFile, name: str) -> NDArray[np.float32]:
    """One channel only: mixing would halve a one-sided microphone, and comb-filter a spaced pair."""
    energy = np.zeros(sound.channels)
    if sound.channels > 1:
        for block in _blocks(sound, name):
            energy += np.einsum("ij,ij->j", block, block, dtype=np.float64)
        sound.seek(0)
    samples, filled = np.empty(sound.frames, np.float32), 0
    for block in _blocks(sound, name):
        samples[filled : filled + len(block)] = block[:, energy.argmax()]
        filled += len(block)
    return samples[:filled]


def _blocks(sound: soundfile.SoundFile, name: str) -> Iterator[NDArray[np.float32]]:
    """A small file can unpack to a gigabyte, so it is never held whole."""
    frames = min(sound.frames, _BLOCK_SAMPLES // sound.channels)
    while len(block := sound.read(frames, dtype="float32", always_2d=True)):
        if not -_MAX_SAMPLE <= block.min() <= block.max() <= _MAX_SAMPLE:
            raise BeadsError(f"{name}: the sound has samples that are not numbers, or far beyond full scale")
        yield block


def _decode_motion(data: bytes, name: str) -> Motion:
    if len(data) > _MAX_LOG_BYTES:
        raise BeyondLimits(f"{name}: too long; a recording may last {MAX_SECONDS} s at most")
    try:
        return Motion(*parse_log(data, MAX_SECONDS))
    except BeadsError as error:
        raise type(error)(f"{name}: {error}") from error
