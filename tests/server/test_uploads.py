"""A station may send any sound or log that `igloo count` reads."""

import numpy as np

from companion.sensing.motion_log import format_log
from companion.sensing.sound_file import encode
from tests.shakes import shake


def test_a_browsers_webm_beside_a_slow_log_is_counted(calibrated):
    made = shake(2)
    webm = encode(made.sound[None].astype(np.float32), 48_000, 128_000, "libopus", "webm")
    files = {"sound": ("shake.webm", webm), "motion": ("shake.csv", format_log(made.motion[::10], 100))}
    calibrated.start_game()
    calibrated.tap([2]), calibrated.press("red")
    assert calibrated.report("shake", files, shake="a", final=True) in ("sure", "unsure")
    assert calibrated.view()["check"]["estimates"]["1"]["count"] == 2
