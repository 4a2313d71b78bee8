import os
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest

from firmware.emulated.sound_device import EmulatedSound
from firmware.health import DeviceError, Gap
from firmware.microphone import Microphone
from firmware.wiring import this_machine

# In a process of its own, because ALSA reads its configuration once.
RECORD = """
import sys, numpy
from firmware.microphone import Microphone
from firmware.wiring import sound_system
microphone = Microphone(sound_system(), "knownmic")
blocks = [microphone.read() for _ in range(50)]
microphone.close()
numpy.save(sys.argv[1], numpy.concatenate(blocks))
"""


def test_real_portaudio_delivers_known_sound_bit_for_bit(tmp_path):
    known = np.random.default_rng(0).uniform(-1, 1, 96_000).astype(np.float32)
    known.tofile(tmp_path / "known.raw")
    (tmp_path / "alsa.conf").write_text(
        'pcm.knownmic { type file; slave.pcm "null"; file "/dev/null"; format "raw"; '
        f'infile "{tmp_path}/known.raw" }}'
    )
    environment = os.environ | {"ALSA_CONFIG_PATH": f"/usr/share/alsa/alsa.conf:{tmp_path}/alsa.conf"}
    subprocess.run(
        [sys.executable, "-c", RECORD, tmp_path / "heard.npy"], env=environment, check=True, timeout=60
    )
    np.testing.assert_array_equal(np.load(tmp_path / "heard.npy"), known[:48_000])


class FussySound:
    """Its default cannot record, and its microphone takes only stereo at 44.1 kHz."""

    PortAudioError = EmulatedSound.PortAudioError
    default = SimpleNamespace(device=(-1, 0))

    def query_devices(self):
        names = {"HDMI": 0, "USB Audio Device (hw:3,0)": 2}
        return [
            {"name": name, "index": i, "max_input_channels": n} for i, (name, n) in enumerate(names.items())
        ]

    def InputStream(self, **settings):  # noqa: N802
        if (settings["device"], settings["samplerate"], settings["channels"]) != (1, 44_100, 2):
            raise self.PortAudioError("Invalid sample rate")
        self.settings = settings
        return SimpleNamespace(start=lambda: None)


@pytest.mark.parametrize("name", ["", "usb audio"])
def test_a_fussy_microphone_is_found_and_an_overflow_is_a_gap(name):
    sound = FussySound()
    microphone = Microphone(sound, name)
    sound.settings["callback"](np.array([[0.5, 0]] * 3), 3, None, SimpleNamespace(input_overflow=True))
    assert microphone.rate == 44_100
    with pytest.raises(Gap):
        microphone.read()
    assert microphone.read().tolist() == [0.5] * 3


def test_a_wrong_name_is_answered_with_the_right_ones():
    with pytest.raises(DeviceError, match="there are: USB Audio Device"):
        Microphone(FussySound(), "Yeti")


def test_an_unplugged_microphone_is_noticed():
    sound = EmulatedSound()
    microphone = Microphone(sound)
    sound.plugged_in = False
    with pytest.raises(DeviceError, match="has gone"):
        [microphone.read() for _ in range(1000)]


class Plugged(EmulatedSound):
    def __init__(self, *names):
        super().__init__()
        self.names = names

    def query_devices(self):
        return [{"name": name, "index": i, "max_input_channels": 1} for i, name in enumerate(self.names)]

    def InputStream(self, **settings):  # noqa: N802
        self.settings = settings
        return SimpleNamespace(start=lambda: None)


WEBCAM, CRADLE = "C920: USB Audio (hw:1,0)", "USB PnP Sound Device: Audio (hw:12,0)"


def test_a_quarter_of_a_second_may_wait_in_the_sound_card():
    sound = Plugged(CRADLE)
    Microphone(sound)
    assert sound.settings["latency"] == 0.25


def test_a_webcams_microphone_is_taken_only_by_name():
    assert Microphone(Plugged("default", WEBCAM, CRADLE), "", {1}).name == CRADLE
    assert Microphone(Plugged("Microphone (HD Webcam C270)", "Microphone Array")).name == "Microphone Array"
    assert Microphone(Plugged(CRADLE, WEBCAM), "c920", {1}).name == WEBCAM
    with pytest.raises(DeviceError, match="only microphone is a webcam's"):
        Microphone(Plugged(WEBCAM, "sysdefault"), "", {1})


def test_a_webcam_is_a_usb_device_that_also_films(tmp_path):
    devices, cards = tmp_path / "sys/devices", tmp_path / "sys/class/sound"
    for number, place in enumerate(["soc/i2s", "1-1/1-1:1.2", "1-2/1-2:1.0"]):
        (devices / place).mkdir(parents=True)
        (cards / f"card{number}").mkdir(parents=True)
        (cards / f"card{number}/device").symlink_to(devices / place)
    for films in ("soc/csi", "1-1/1-1:1.0"):
        (devices / films / "video4linux").mkdir(parents=True)
    for usb in ("1-1", "1-2"):
        (devices / usb / "idVendor").touch()
    assert this_machine(tmp_path).webcam_cards() == {1}
