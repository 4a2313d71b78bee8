"""What a calibrated model makes of shakes, of faults, and of things that are no shake."""

import io

import numpy as np
import pytest
import soundfile
from scipy import signal

from companion.sensing.evidence import same
from companion.sensing.recording import Motion, Recording, Sound, decode_recording
from companion.sensing.shake.calibration import Take, fit
from companion.sensing.shake.features import measure
from companion.sensing.sound_file import encode
from firmware.emulated.shakes import DEMO_HAND, Box, simulate
from tests.shakes import recording

GRAVITY = np.array([0, 0, 9.81])


def hear(model, sound, motion=None, rate=48_000, motion_rate=1000):
    made = Recording(
        None if sound is None else Sound(sound, rate), None if motion is None else Motion(motion, motion_rate)
    )
    return model.evidence_of(measure(made, to_learn=False))


def signals(count, **options):
    made = recording(count, **options)
    return made.sound.samples, made.motion.samples


def hiss(*shape):
    return np.random.default_rng(0).normal(size=shape)


def test_new_shakes_are_counted(model):
    misses = [same([hear(model, *signals(count))]).count - count for count in range(2, 14)]
    assert misses.count(0) >= 9
    assert max(map(abs, misses)) <= 1


@pytest.mark.parametrize("rate", [32_000, 44_100, 96_000])
def test_the_sample_rate_does_not_matter(model, rate):
    sound = signals(7)[0]
    resampled = signal.resample(sound, len(sound) * rate // 48_000)
    assert hear(model, resampled, rate=rate).reading == pytest.approx(hear(model, sound).reading, abs=0.002)


def test_gain_and_a_long_rest_do_not_matter(model):
    sound, motion = signals(7)
    rested = hear(model, np.pad(sound / 2, 4 * 48_000), np.pad(motion, ((4000, 4000), (0, 0)), "edge"))
    assert rested.reading == pytest.approx(hear(model, sound, motion).reading, abs=0.03)


def test_a_sound_without_treble_is_counted_with_a_warning(model):
    heard = hear(model, signal.resample_poly(signals(4)[0], 1, 3), rate=16_000)
    assert (same([heard]).count, heard.warnings) == (4, ("accelerometer-missing", "microphone-changed"))


@pytest.mark.parametrize(
    "codec", [("aac", "ipod"), ("libmp3lame", "mp3"), ("libopus", "webm"), "vorbis"], ids=str
)
def test_a_compressed_sound_is_allowed_for_said_and_trusted_less(model, codec):
    sound = signals(4)[0]
    if codec == "vorbis":
        soundfile.write(file := io.BytesIO(), sound, 48_000, format="OGG")
    else:
        file = io.BytesIO(encode(sound[None].astype(np.float32), 48_000, 96_000, *codec))
    decoded = decode_recording(file.getvalue(), None)
    heard, clean = model.evidence_of(measure(decoded, to_learn=False)), hear(model, sound)
    smeared = hear(model, decoded.sound.samples)
    assert abs(heard.reading - clean.reading) < max(0.04, abs(smeared.reading - clean.reading) / 2)
    assert "microphone-changed" in heard.warnings
    assert heard.hand_spread > 1.5 * clean.hand_spread


@pytest.mark.parametrize(("gain", "offset"), [(0.03, 0), (0.01, 0), (0.3, 0.5)])
def test_a_much_quieter_take_and_an_offset_do_not_matter(model, gain, offset):
    sound = signals(7)[0]
    usual, heard = hear(model, sound), hear(model, sound * gain + offset)
    assert (heard.reading, heard.warnings) == (pytest.approx(usual.reading, abs=0.002), usual.warnings)


@pytest.mark.parametrize("g", [2, 4])
def test_a_clipped_log_gives_way_to_the_sound_and_alone_is_refused(model, g):
    sound, motion = signals(3)
    clipped = np.clip(motion, -g * 9.81, g * 9.81)
    heard = hear(model, sound, clipped)
    assert (heard.reading, heard.warnings) == (hear(model, sound).reading, ("accelerometer-clipped",))
    assert [hear(model, other, clipped).code for other in (None, hiss(len(sound)) / 10)] == ["clipped"] * 2


def test_a_clipped_calibration_counts_only_logs_of_its_own_range():
    def log(count, seed, g):
        return measure(
            Recording(None, Motion(np.clip(signals(count, seed=seed)[1], -g * 9.81, g * 9.81), 1000))
        )

    model = fit([Take("", count, log(count, seed, 4)) for count in range(2, 14) for seed in range(4)])
    assert same([model.evidence_of(log(3, 100, 4))]).count == 3
    assert [model.evidence_of(log(3, 100, g)).code for g in (3, 16)] == ["other-range"] * 2


def test_a_log_without_gravity_gives_way_to_the_sound(model):
    sound, motion = signals(3)
    weightless = np.pad(motion - motion[:20].mean(axis=0), ((300, 0), (0, 0)))
    assert hear(model, sound, weightless).warnings == ("gravity-missing",)
    assert hear(model, None, weightless / 9.81).code == "no-gravity"


def test_a_missing_or_muted_sensor_is_said(model):
    sound, motion = signals(3)
    for heard, warning in (
        (hear(model, sound), "accelerometer-missing"),
        (hear(model, None, motion), "microphone-missing"),
        (hear(model, 0 * sound, motion), "microphone-missing"),
    ):
        assert (same([heard]).count, heard.warnings) == (3, (warning,))


def test_a_changed_microphone_is_not_counted_from(model):
    sound, motion = signals(7)
    muffled = signal.sosfilt(signal.butter(2, 5000, fs=48_000, output="sos"), sound)
    heard = hear(model, muffled, motion)
    assert heard.warnings == ("microphone-changed",)
    assert heard.reading == hear(model, None, motion).reading
    assert hear(model, muffled).code == "unfamiliar"


def test_sound_alone_is_trusted_less_as_its_colour_strays(model):
    sound = signals(4)[0]
    usual, duller = (hear(model, each) for each in (sound, signal.lfilter([1, 0.6], 1, sound)))
    assert usual.hand_spread < usual.spreads[2]
    assert duller.hand_spread > 1.5 * usual.hand_spread


def test_another_box_is_unfamiliar(model):
    assert hear(model, simulate(7, Box(2), DEMO_HAND, 0).sound).code == "unfamiliar"


def test_a_loud_room_is_said_and_allowed_for(model):
    sound, motion = signals(4)
    echo = hiss(9600) * np.exp(-np.arange(9600) / 2400)
    across_the_table = np.resize(signal.fftconvolve(signals(11)[0], echo)[24_000:120_000], len(sound))
    heard = hear(model, sound + across_the_table * 0.4 * sound.std() / across_the_table.std(), motion)
    assert "too-loud" in heard.advice
    assert same([heard]).count == 4


@pytest.mark.parametrize(
    ("pace", "force", "advice"),
    [
        (1, 1, ()),
        (0.7, 1, ("faster",)),
        (1.35, 1, ("slower",)),
        (1, 0.55, ("harder",)),
        (1, 1.8, ("gentler",)),
    ],
)
def test_an_unusual_stroke_is_coached(model, pace, force, advice):
    motion = signals(7, seconds=3.0)[1]
    assert hear(model, None, motion * force, motion_rate=1000 * pace).advice == advice


def test_a_brief_shake_says_less_and_is_told_to_go_on(model):
    brief, full = hear(model, *signals(7, seconds=1.4)), hear(model, *signals(7))
    assert "longer" in brief.advice
    assert brief.spreads[5] > 1.2 * full.spreads[5]


def test_what_is_not_a_shake_is_refused_with_its_reason(model):
    rest = GRAVITY + 0.04 * hiss(3000, 3)
    knock = rest.copy()
    knock[1500:1504, 0] += (30, -20, 10, -5)
    tilt = rest + np.outer(np.sin(np.arange(3000) / 160), (4, 0, 0))
    rattle = signals(7)[0]
    assert hear(model, rattle, rest).code == "still"
    assert hear(model, rattle, knock).code == "knock"
    assert hear(model, rattle, tilt).code == "too-gentle"
    assert hear(model, *signals(7, seconds=0.6)).code == "too-short"
    assert hear(model, *signals(0)).code == "no-rattle"
    assert hear(model, hiss(100_000) / 20).code == "no-rattle"
    assert hear(model, np.zeros(100_000)).code == "still"
    assert hear(model, rattle[::6], rate=8000).code == "low-rate"
    assert hear(model, np.zeros(31 * 48_000)).code == "beyond-limits"


def test_a_rhythmic_sound_that_is_no_rattle_is_refused(model):
    time = np.arange(150_000) / 48_000
    sanding = hiss(len(time)) * np.sin(2 * np.pi * 5 * time) ** 2 / 50
    assert hear(model, sanding).code == "unfamiliar"


@pytest.mark.parametrize("milliseconds", [0, 1, 500, 1000, 1400, 2000])
def test_a_shake_can_be_heard_while_it_goes_on(model, milliseconds):
    sound, motion = signals(3)
    heard = hear(model, sound[: 48 * milliseconds], motion[:milliseconds])
    if milliseconds <= 1000:
        assert heard.code == "too-short"
    else:
        assert same([heard]).count == 3
