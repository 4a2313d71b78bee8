"""Compresses a sound once more, to show what its codec does to a rattle. It loads FFmpeg too."""

import io

import av
import numpy as np
import soundfile
from numpy.typing import NDArray

from companion.sensing.shake.recording import MAX_SECONDS, Sound
from companion.sensing.shake.sound_file import parse_sound

# By codec: FFmpeg's encoder, and a container for it.
_ENCODERS = {
    "aac": ("aac", "adts"),
    "mp3": ("libmp3lame", "mp3"),
    "opus": ("libopus", "ogg"),
    "wmav2": ("wmav2", "asf"),
}
_HIGHEST_RATE = 48_000
_BIT_RATES = (16_000, 256_000)
# A codec does no more harm to its own output if the frames fall where they did before.
_OFFSET = 333
_VORBIS_LEVELS = (0.1, 0.4, 0.6, 0.8, 1)
_VORBIS_HEADER_BYTES = 3500


def compressed_again(sound: Sound) -> Sound | None:
    """None if there is no encoder for its codec and rate."""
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
    """PyAV's wheels lack libvorbis, and libsndfile takes a level in place of a bit rate."""

    def at(level: float) -> bytes:
        options = {"format": "OGG", "compression_level": level}
        with soundfile.SoundFile(file := io.BytesIO(), "w", rate, len(samples), **options) as output:
            for block in np.array_split(samples.T, MAX_SECONDS):  # a long one overflows its stack
                output.write(block)
        return file.getvalue()

    size = bit_rate / 8 * samples.shape[1] / rate + _VORBIS_HEADER_BYTES
    return min(map(at, _VORBIS_LEVELS), key=lambda file: abs(len(file) - size))
