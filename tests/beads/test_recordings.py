"""Recordings as people save them, and files that are none."""

import io
import tracemalloc

import numpy as np
import pytest
import soundfile

from companion.beads import bands, recording
from companion.beads.errors import BeadsError, BeyondLimits
from companion.beads.recording import (
    Motion,
    Recording,
    Sound,
    decode_recording,
    find_takes,
    read_recording,
    write_recording,
)

TONE = np.sin(np.arange(4800) / 5) / 2
SWING = np.column_stack([np.arange(100) / 8, np.full(100, -2.5), np.full(100, 9.75)])
LOG = "t,ax,ay,az\n" + "".join(f"{n / 1000},{x},{y},{z}\n" for n, (x, y, z) in enumerate(SWING))


def sound_file(samples, rate, **options):
    file = io.BytesIO()
    soundfile.write(file, samples, rate, **{"format": "WAV"} | options)
    return file.getvalue()


@pytest.mark.parametrize("name", ["take.1.flac", "take.1.csv", "take.1"])
def test_naming_either_file_reads_the_pair(tmp_path, name):
    write_recording(tmp_path / "take.1", Recording(Sound(TONE, 48_000), Motion(SWING, 1012.5)))
    read = read_recording(tmp_path / name)
    assert read.sound.rate == 48_000
    assert read.sound.samples == pytest.approx(TONE, abs=1e-4)
    assert read.motion.rate == pytest.approx(1012.5, rel=1e-4)
    assert read.motion.samples == pytest.approx(SWING)


def test_a_microphone_on_one_channel_of_two_keeps_its_level():
    stereo = sound_file(np.column_stack([0 * TONE, TONE]), 96_000, subtype="PCM_24")
    assert decode_recording(stereo, None).sound.samples == pytest.approx(TONE, abs=1e-6)


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + LOG.replace("\n", "\r\n"),
        LOG.replace(",", ";").replace(".", ","),
        LOG.replace(",", "\t"),
        "Shake of igloo 7,,,\n\n" + LOG + ",,,\n\n",
        "".join(",".join(f'"{cell}"' for cell in line.split(",")[::-1]) + "\n" for line in LOG.split()),
        LOG.upper().replace(",", ", "),
    ],
    ids=["windows", "decimal commas", "tabs", "title and empty rows", "quoted and reordered", "capitals"],
)
def test_a_log_saved_by_a_spreadsheet_reads_the_same(text):
    motion = decode_recording(None, text.encode()).motion
    assert motion.rate == pytest.approx(1000)
    assert motion.samples == pytest.approx(SWING)


def log(times, z=9.8):
    return ("t,ax,ay,az\n" + "".join(f"{time},0,0,{z}\n" for time in times)).encode()


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "no header t,ax,ay,az"),
        (b"time,x,y,z\n0,0,0,9.8\n", "t,ax,ay,az .* 1,000 samples a second"),
        (LOG.encode("utf-16"), "UTF-8"),
        (log([]), "no samples"),
        (log([0, 0.001, "soon"]), "line 4 is 'soon"),
        (log([0, 0.001], z="nan"), "line 2"),
        (log([0, 0.002, 0.001]), "time order"),
        (log([*np.arange(99) / 1000, 0.2]), "samples are missing"),
        (log(np.arange(99) / 100), "100 samples a second is too slow"),
        (log(np.arange(99) / 1e8), "1e.08 samples a second is too fast"),
        (log(np.arange(99) / 1000, z=1), "not in m/s²"),
        (log(np.arange(31_000) / 1000), "30 s at most"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_log_is_refused_with_its_cause(data, cause):
    with pytest.raises(BeadsError, match=cause):
        decode_recording(None, data)


def test_a_sound_of_many_channels_is_never_held_whole(monkeypatch):
    monkeypatch.setattr(recording, "_BLOCK_SAMPLES", 8000)
    channels = np.zeros((10 * len(TONE), 8))
    channels[: len(TONE), 1], channels[-2 * len(TONE) :, 5] = TONE, np.tile(TONE, 2)
    flac = sound_file(channels, 384_000, format="FLAC")
    tracemalloc.start()
    samples = decode_recording(flac, None).sound.samples
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 3 * samples.nbytes
    assert np.allclose(samples, channels[:, 5], atol=1e-4)


def test_more_samples_than_the_limit_are_refused_by_their_channels(monkeypatch):
    monkeypatch.setattr(recording, "_MAX_SAMPLES", 999)
    with pytest.raises(BeyondLimits, match="100 channels are too many"):
        decode_recording(sound_file(np.zeros((10, 100)), 48_000), None)


@pytest.mark.parametrize("rate", [16_001, 31_013, 96_000])
def test_an_unusual_rate_has_the_same_bands_from_short_transforms(monkeypatch, rate):
    samples = np.random.default_rng(0).normal(size=int(2.5 * rate)).astype(np.float32)
    whole = np.fft.rfft(samples, 3 * rate, norm="forward")
    monkeypatch.delattr(bands.fft, "rfft")
    for name, band in bands.split(Sound(samples, rate)).items():
        low, *_, high = bands.STRIPS[name]
        assert np.allclose(band.spectrum, whole[3 * low : 3 * high], atol=1e-7)


def test_a_long_sound_is_refused():
    with pytest.raises(BeyondLimits, match="30 s at most"):
        decode_recording(sound_file(np.zeros(31 * 16_000), 16_000, format="FLAC"), None)


@pytest.mark.parametrize(
    "data",
    [b"", b"RIFF and no more", sound_file([0, np.nan], 48_000, subtype="FLOAT")],
    ids=["empty", "no sound", "not numbers"],
)
def test_a_broken_sound_is_refused(data):
    with pytest.raises(BeadsError, match="The sound: "):
        decode_recording(data, None)


def test_takes_are_found_once_each_among_stray_files(tmp_path):
    for name in (
        "02/a.WAV",
        "02/a.CSV",
        "02/._a.WAV",
        "02/Thumbs.db",
        "13/b.ogg",
        "notes/c.wav",
        ".DS_Store",
    ):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    assert [(count, path.stem) for count, path in find_takes(tmp_path)] == [(2, "a"), (13, "b")]
