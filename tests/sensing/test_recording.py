"""Recordings: their pairs of files, and finding them."""

import numpy as np
import pytest

from companion.sensing.recording import Motion, Recording, Sound, find_takes, read_recording, write_recording
from companion.sensing.shake import signals

TONE = np.sin(np.arange(4800) / 5) / 2
SWING = np.column_stack([np.arange(100) / 8, np.full(100, -2.5), np.full(100, 9.75)])


@pytest.mark.parametrize("name", ["take.1.flac", "take.1.csv", "take.1"])
def test_naming_either_file_reads_the_pair(tmp_path, name):
    write_recording(tmp_path / "take.1", Recording(Sound(TONE, 48_000), Motion(SWING, 1012.5)))
    read = read_recording(tmp_path / name)
    assert read.sound.rate == 48_000
    assert read.sound.samples == pytest.approx(TONE, abs=1e-4)
    assert read.motion.rate == pytest.approx(1012.5, rel=1e-4)
    assert read.motion.samples == pytest.approx(SWING)


def test_one_good_file_of_a_pair_is_enough(tmp_path):
    write_recording(tmp_path / "take", Recording(Sound(TONE, 48_000), Motion(SWING, 1000)))
    (tmp_path / "take.flac").write_text("no sound")
    read = read_recording(tmp_path / "take.flac")
    assert (read.sound, len(read.motion.samples)) == (None, len(SWING))
    assert "take.flac: not a readable" in str(read.left_out)


def test_a_text_file_is_a_log_only_if_it_has_a_header(tmp_path):
    (folder := tmp_path / "2").mkdir()
    write_recording(folder / "a", Recording(Sound(TONE, 48_000), None))
    for name, text in {"a.txt": "Shaken by Ada", "notes.txt": "", "b.TXT": "time x y z\n"}.items():
        (folder / name).write_text(text)
    assert [path.name for _, path in find_takes(tmp_path)] == ["a.flac", "b.TXT"]
    assert read_recording(folder / "a.flac").left_out is None


def test_a_quiet_take_is_stored_without_added_hiss(tmp_path):
    write_recording(tmp_path / "take", Recording(Sound(TONE / 100, 48_000), None))
    assert read_recording(tmp_path / "take").sound.samples == pytest.approx(TONE / 100, abs=1e-6)


@pytest.mark.parametrize("rate", [16_001, 31_013, 96_000])
def test_an_unusual_rate_has_the_same_bands_from_short_transforms(monkeypatch, rate):
    samples = np.random.default_rng(0).normal(size=int(2.5 * rate)).astype(np.float32)
    whole = np.fft.rfft(samples, 3 * rate, norm="forward")
    monkeypatch.delattr(signals.fft, "rfft")
    for name, band in signals.split(Sound(samples, rate)).items():
        low, *_, high = signals.STRIPS[name]
        assert np.allclose(band.spectrum, whole[3 * low : 3 * high], atol=1e-7)


def test_takes_are_found_once_each_among_stray_files(tmp_path):
    for name in (
        "02/a.WAV",
        "02/a.CSV",
        "02/._a.WAV",
        "02/Thumbs.db",
        "13/b.ogg",
        "13/b.mp3",
        "13/c.m4a",
        "13/d.webm",
        "notes/c.wav",
        ".DS_Store",
    ):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    found = [(count, path.name) for count, path in find_takes(tmp_path)]
    assert found == [(2, "a.WAV"), (13, "b.ogg"), (13, "c.m4a"), (13, "d.webm")]
