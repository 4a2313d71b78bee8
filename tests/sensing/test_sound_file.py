"""Sound files as recorders, phones and browsers leave them."""

import io
import struct
import tracemalloc

import av
import numpy as np
import pytest
import soundfile

from companion.sensing import sound_file
from companion.sensing.errors import BeyondLimits, SensingError
from companion.sensing.recording import decode_recording
from companion.sensing.sound_file import encode

RATE = 48_000
TONE = (np.sin(np.arange(72_000) / 5) / 2).astype(np.float32)


def saved(samples=TONE, rate=RATE, **options):
    file = io.BytesIO()
    soundfile.write(file, samples, rate, **{"format": "WAV"} | options)
    return file.getvalue()


def stating(size):
    """A WAV whose header was written before its samples."""
    wav = saved()
    return wav[:4] + struct.pack("<I", (size + 36) % 2**32) + wav[8:40] + struct.pack("<I", size) + wav[44:]


def piped(flac):
    """With its length left at zero."""
    return flac[:21] + bytes([flac[21] & 0xF0]) + bytes(4) + flac[26:]


def compressed(encoder, container):
    return encode(TONE[None], RATE, 128_000, encoder, container)


def read(data):
    return decode_recording(data, None).sound


ALIKE = {
    "never closed": lambda: stating(0),
    "never closed, stating the most": lambda: stating(2**32 - 1),
    "never closed, stating its first buffer": lambda: stating(4096),
    "tags after the samples": lambda: saved() + b"id3 " + struct.pack("<I", 400) + b"tags" * 100,
    "never closed, stating most of it": lambda: stating(120_000),
    "a recorder's own chunk after the samples": lambda: (
        saved() + b"iXML" + struct.pack("<I", 400) + b"<x/>" * 100
    ),
    "a tag outside the chunks": lambda: saved() + b"TAG" + b"title" * 25,
    "piped FLAC": lambda: piped(saved(format="FLAC")),
    "AIFF": lambda: saved(format="AIFF"),
    "lossless voice memo": lambda: compressed("alac", "ipod"),
    "silent channel": lambda: saved(np.column_stack([0 * TONE, TONE]), subtype="PCM_24"),
    "stuck channel": lambda: saved(np.column_stack([0 * TONE - 0.9, TONE])),
    "humming channel": lambda: saved(np.column_stack([0.9 * np.sin(np.arange(len(TONE)) / 153), TONE])),
}


@pytest.mark.parametrize("form", ALIKE)
def test_a_lossless_sound_has_its_samples_however_it_was_left(form):
    sound = read(ALIKE[form]())
    assert (sound.rate, sound.codec) == (RATE, None)
    np.testing.assert_allclose(sound.samples, TONE, atol=1e-4)


@pytest.mark.parametrize(
    "codec",
    [("flac", "flac"), ("aac", "adts"), ("libmp3lame", "mp3"), ("libopus", "webm"), ("pcm_s24le", "wav")],
)
def test_a_sound_that_was_cut_off_is_read_up_to_the_cut(codec):
    data = compressed(*codec)
    whole, cut = read(data).samples, read(data[:-1001]).samples
    assert 0.8 * len(whole) < len(cut) < len(whole)
    np.testing.assert_allclose(cut[:-2000], whole[: len(cut) - 2000], atol=1e-4)


@pytest.mark.parametrize(("samples", "subtype"), [(9000, "PCM_16"), (60_001, "PCM_24")])
@pytest.mark.parametrize("form", ["WAV", "RF64"])
def test_tags_are_no_sound_after_few_samples_or_an_odd_number_of_bytes(samples, subtype, form):
    wav = saved(TONE[:samples], subtype=subtype, format=form)
    assert len(read(wav + b"cue " + struct.pack("<I", 40) + b"\x7f" * 40).samples) == samples


def test_a_sound_that_is_damaged_within_is_refused():
    data = bytearray(compressed("aac", "ipod"))
    data[5000:7000] = b"\xff" * 2000
    with pytest.raises(SensingError, match="damaged in the middle"):
        read(bytes(data))


@pytest.mark.parametrize(
    "data",
    [b"", b"RIFF and no more", saved([0, np.nan], subtype="FLOAT")],
    ids=["empty", "no sound", "not numbers"],
)
def test_a_broken_sound_is_refused(data):
    with pytest.raises(SensingError, match="The sound: "):
        read(data)


def test_a_playlist_is_not_followed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "other.wav").write_bytes(saved())
    with pytest.raises(SensingError, match="not a readable"):
        read(b"ffconcat version 1.0\nfile other.wav\n")


def test_a_film_without_sound_is_said_to_have_none():
    with av.open(file := io.BytesIO(), "w", "mp4") as film:
        stream = film.add_stream("mpeg4", width=16, height=16)
        film.mux([*stream.encode(av.VideoFrame(16, 16)), *stream.encode(None)])
    with pytest.raises(SensingError, match="no sound track"):
        read(file.getvalue())


def test_a_sound_of_many_channels_is_never_held_whole():
    channels = np.zeros((10 * len(TONE), 8), np.float32)
    channels[: len(TONE), 1], channels[-2 * len(TONE) :, 5] = TONE, np.tile(TONE, 2)
    flac = saved(channels, 384_000, format="FLAC")
    tracemalloc.start()
    samples = read(flac).samples
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 3 * samples.nbytes
    np.testing.assert_allclose(samples, channels[:, 5], atol=1e-4)


def test_too_many_channels_are_refused(monkeypatch):
    with pytest.raises(BeyondLimits, match="33 channels are too many"):
        read(saved(np.zeros((10, 33))))
    monkeypatch.setattr(sound_file, "_MAX_SAMPLES_A_SECOND", 10)
    with pytest.raises(BeyondLimits, match="4 channels are too many at this rate and length"):
        read(saved(np.zeros((100, 4))))


@pytest.mark.parametrize("leave", [bytes, piped])
def test_a_long_sound_is_refused_whether_or_not_it_says_so(leave):
    with pytest.raises(BeyondLimits, match="30 s at most"):
        read(leave(saved(np.zeros(31 * 16_000), 16_000, format="FLAC")))
