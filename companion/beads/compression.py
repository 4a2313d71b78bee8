"""Compresses a sound once more, to show what its codec does to a rattle. Like `sound_file`, import it late."""

import io

import av
import numpy as np

from companion.beads.recording import MAX_SECONDS, Sound
from companion.beads.sound_file import parse_sound

_ENCODERS = {"aac": ("aac", "adts"), "mp3": ("libmp3lame", "mp3"), "opus": ("libopus", "ogg")}
_HIGHEST_RATE = 48_000
_BIT_RATES = (16_000, 256_000)
# A codec does no more harm to its own output if the frames fall where they did before.
_OFFSET = 333


def compressed_again(sound: Sound) -> Sound | None:
    """None if there is no encoder for its codec and rate."""
    if sound.codec is None or sound.codec.name not in _ENCODERS or sound.rate > _HIGHEST_RATE:
        return None
    encoder, container = _ENCODERS[sound.codec.name]
    layout, channels = ("mono", 1) if sound.codec.channels == 1 else ("stereo", 2)
    samples = np.tile(sound.samples[_OFFSET:].astype(np.float32), (channels, 1))
    frame = av.AudioFrame.from_ndarray(samples, "fltp", layout)
    frame.sample_rate, frame.pts = sound.rate, 0
    bit_rate = int(np.clip(sound.codec.bit_rate * channels / sound.codec.channels, *_BIT_RATES))
    try:
        with av.open(file := io.BytesIO(), "w", container) as output:
            stream = output.add_stream(encoder, sound.rate, layout=layout, bit_rate=bit_rate)
            assert isinstance(stream, av.AudioStream)
            output.mux([*stream.encode(frame), *stream.encode(None)])
    except av.FFmpegError:
        return None
    return parse_sound(file, MAX_SECONDS + 1)
