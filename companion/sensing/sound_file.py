"""Decodes and encodes sound files with FFmpeg's libraries. Loading them takes memory, so import this late."""

import io
import itertools
import re
from collections.abc import Iterator
from typing import BinaryIO

import av
import numpy as np
import soundfile
from numpy.typing import NDArray

from companion.sensing.errors import BeyondLimits, SensingError
from companion.sensing.recording import MAX_SECONDS, Codec, Sound

_MAX_RATE = 384_000
_MAX_CHANNELS = 32
_MAX_SAMPLES_A_SECOND = 8 * _MAX_RATE  # in all channels together, which bounds the time to decode
_MAX_SAMPLE = 100
_BLOCK_FRAMES = 16_384

_UNREADABLE = "not a readable WAV, FLAC, Ogg, MP3, M4A, WebM or other usual sound file"
_OPTIONS = {
    # Playlists are left out, and nothing may be opened, since they would name other files or URLs.
    "format_whitelist": "wav,w64,flac,ogg,mp3,aac,mov,matroska,aiff,caf,au,asf,amr,wv",
    "protocol_whitelist": "none",
    # A film's frames and a cover picture are never unpacked.
    "max_pixels": "1",
}
# What may follow a WAV's samples, perhaps after a byte of padding: a tag, or any chunk's name and size.
_METADATA = re.compile(rb"\0?(?:ID3|TAG|APETAGEX|LIST|[ -~]{4}(?P<size>.{4}))", re.DOTALL)


def parse_sound(file: BinaryIO, max_seconds: int) -> Sound:
    """Reads to the end, since a recorder that was cut off or wrote to a pipe does not state the length."""
    try:
        with _open(file, _OPTIONS) as container:
            if not container.streams.audio or not (decoder := container.streams.audio[0].codec_context):
                raise SensingError("the file has no sound track that can be decoded")
            # A browser's WebM states no bit rate, so the sound track's bytes are counted.
            size = end = 0
            for packet in container.demux(container.streams.audio[0]):
                size, end = size + packet.size, max(end, (packet.pos or 0) + packet.size)
            is_unclosed = container.format.name in ("wav", "w64") and _has_samples_after(file, end)
        options = _OPTIONS | {"ignore_length": str(int(is_unclosed))}
        # Mixing the channels would halve a one-sided microphone, and comb-filter a spaced pair. So this takes
        # the one that moves most, which is not one that is stuck at a level or hums.
        is_mono = decoder.channels == 1
        channel = 0 if is_mono else np.argmax(sum(map(_movement, _blocks(file, options, max_seconds))))
        blocks = [block[:, channel].copy() for block in _blocks(file, options, max_seconds)]
    except (av.FFmpegError, ValueError) as error:
        raise SensingError(_UNREADABLE) from error
    samples, rate = np.concatenate([np.zeros(0, np.float32), *blocks]), decoder.sample_rate
    if decoder.codec.lossless or not blocks:
        return Sound(samples, rate)
    return Sound(
        samples, rate, Codec(decoder.codec.canonical_name, 8 * size * rate / len(samples), decoder.channels)
    )


def _open(file: BinaryIO, options: dict[str, str]) -> av.container.InputContainer:
    file.seek(0)
    return av.open(file, "r", options=options, metadata_errors="replace")


def _has_samples_after(file: BinaryIO, end: int) -> bool:
    """Whether a WAV goes on past the `end` that its header states, as when a recorder never closed it.

    FFmpeg either trusts the header or takes all the rest for samples, and cannot tell which is right.
    """
    rest = file.seek(0, io.SEEK_END) - end
    file.seek(end)
    metadata = _METADATA.match(file.read(9))
    return not end or not metadata or int.from_bytes(metadata["size"] or b"", "little") > rest


def _movement(block: NDArray[np.float32]) -> NDArray[np.float64]:
    return np.asarray(np.einsum("ij->j", abs(np.diff(block, axis=0)), dtype=np.float64))


def _blocks(file: BinaryIO, options: dict[str, str], max_seconds: int) -> Iterator[NDArray[np.float32]]:
    """Yields a column for each channel. A small file can unpack to a gigabyte, so it is never held whole."""
    with _open(file, options) as container:
        stream, length = container.streams.audio[0], 0
        rate, channels = stream.sample_rate, stream.channels
        if not (rate and channels):
            raise SensingError(_UNREADABLE)
        if rate > _MAX_RATE:
            raise BeyondLimits(f"{rate:,} Hz is above the highest rate, {_MAX_RATE:,} Hz")
        if channels > _MAX_CHANNELS:
            raise BeyondLimits(f"{channels} channels are too many; a sound may have {_MAX_CHANNELS}")
        as_floats = av.AudioResampler("flt", frame_size=_BLOCK_FRAMES)
        for frame in itertools.chain.from_iterable(map(as_floats.resample, _frames(container))):
            block = np.asarray(frame.to_ndarray(), np.float32).reshape(frame.samples, channels)
            length += len(block)
            if length > max_seconds * rate:
                raise BeyondLimits(f"too long; a recording may last {max_seconds} s at most")
            if length * channels > max_seconds * _MAX_SAMPLES_A_SECOND:
                raise BeyondLimits(f"{channels} channels are too many at this rate and length")
            if not -_MAX_SAMPLE <= block.min() <= block.max() <= _MAX_SAMPLE:
                raise SensingError("the sound has samples that are not numbers, or far beyond full scale")
            yield block


def _frames(container: av.container.InputContainer) -> Iterator[av.AudioFrame | None]:
    """Only the last packets may be broken, as when a recorder is cut off."""
    is_broken = False
    for packet in container.demux(container.streams.audio[0]):
        try:
            frames = packet.decode()
        except av.FFmpegError:
            is_broken = True
            continue
        if is_broken and frames and packet.size:
            raise SensingError("the file is damaged in the middle of its sound")
        yield from frames
    yield None  # this flushes the resampler


# By codec: FFmpeg's encoder, and a container for it.
_ENCODERS = {
    "aac": ("aac", "adts"),
    "mp3": ("libmp3lame", "mp3"),
    "opus": ("libopus", "ogg"),
    "wmav2": ("wmav2", "asf"),
}
_HIGHEST_RATE = 48_000
_BIT_RATES = (16_000, 256_000)
# The sound is shifted by this many samples, as a codec does no more harm if its frames fall as before.
_OFFSET = 333
_VORBIS_LEVELS = (0.1, 0.4, 0.6, 0.8, 1)
_VORBIS_HEADER_BYTES = 3500


def compressed_again(sound: Sound) -> Sound | None:
    """Compresses a sound once more, to show what its codec does. None if there is no such encoder."""
    codec = sound.codec
    if codec is None or codec.name not in (*_ENCODERS, "vorbis") or sound.rate > _HIGHEST_RATE:
        return None
    samples = np.tile(sound.samples[_OFFSET:].astype(np.float32), (min(codec.channels, 2), 1))
    bit_rate = int(np.clip(codec.bit_rate * len(samples) / codec.channels, *_BIT_RATES))
    try:
        if codec.name == "vorbis":
            file = _vorbis(samples, sound.rate, bit_rate)
        else:
            file = encode(samples, sound.rate, bit_rate, *_ENCODERS[codec.name])
    except (av.FFmpegError, soundfile.SoundFileError):
        return None
    return parse_sound(io.BytesIO(file), MAX_SECONDS + 1)


def encode(samples: NDArray[np.float32], rate: int, bit_rate: int, encoder: str, container: str) -> bytes:
    """`samples` has a row for each of one or two channels."""
    layout = "mono" if len(samples) == 1 else "stereo"
    frame = av.AudioFrame.from_ndarray(samples, "fltp", layout)
    frame.sample_rate, frame.pts = rate, 0
    with av.open(file := io.BytesIO(), "w", container) as output:
        stream = output.add_stream(
            encoder, 48_000 if encoder == "libopus" else rate, layout=layout, bit_rate=bit_rate
        )
        assert isinstance(stream, av.AudioStream)
        output.mux([*stream.encode(frame), *stream.encode(None)])
    return file.getvalue()


def _vorbis(samples: NDArray[np.float32], rate: int, bit_rate: int) -> bytes:
    """Uses libsndfile, as PyAV's wheels lack libvorbis. It takes a level in place of a bit rate."""

    def at(level: float) -> bytes:
        options = {"format": "OGG", "compression_level": level}
        with soundfile.SoundFile(file := io.BytesIO(), "w", rate, len(samples), **options) as output:
            for block in np.array_split(samples.T, MAX_SECONDS):  # a long one overflows its stack
                output.write(block)
        return file.getvalue()

    size = bit_rate / 8 * samples.shape[1] / rate + _VORBIS_HEADER_BYTES
    return min(map(at, _VORBIS_LEVELS), key=lambda file: abs(len(file) - size))
