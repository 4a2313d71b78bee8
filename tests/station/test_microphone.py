import os
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest

from firmware.emulated.sound_device import EmulatedSound
from firmware.errors import DeviceError, Gap
from firmware.microphone import Microphone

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
