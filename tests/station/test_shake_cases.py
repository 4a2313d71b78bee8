"""The box's shake detector and the phone's must cut the same shakes out of the same sound.

Each case in shake_cases.json plays frames of 50 ms at some level, and perhaps beeps. A report says after how
many frames it comes, and which frames it holds. Each frame carries its number as an offset, which neither
detector hears.
"""

import json
from importlib import resources
from pathlib import Path

import numpy as np
import pytest

from firmware.shake_detector import ShakeDetector

CASES = json.loads(Path(__file__).with_name("shake_cases.json").read_text())
RATE, FRAME = 8000, 400

IN_THE_BROWSER = """async ([source, cases, size]) => {
  const { ShakeDetector } = await import(`data:text/javascript,${encodeURIComponent(source)}`);
  const numberOf = (frame) => Math.round((frame[0] + frame[1]) * 500);
  return Object.fromEntries(Object.entries(cases).map(([name, { sound }]) => {
    const [detector, reports] = [new ShakeDetector(), []];
    let played = 0;
    for (const { frames = 0, level, beep_ms } of sound) {
      if (beep_ms) detector.ignoreFor(beep_ms);
      for (let left = frames; left > 0; left--) {
        const sample = (_, at) => played / 1000 + level * (-1) ** at;
        const shake = detector.add(Float32Array.from({ length: size }, sample));
        played++;
        const from = shake && numberOf(shake.frames[0]);
        if (shake) reports.push({ after: played, final: shake.final, from, to: from + shake.frames.length });
      }
    }
    return [name, reports];
  }));
}"""


def in_python(sound, began):
    detector, played, reports = ShakeDetector(), 0, []
    for step in sound:
        if "beep_ms" in step:
            detector.ignore_until(began + played / 20 + step["beep_ms"] / 1000)
        for _ in range(step.get("frames", 0)):
            frame = played / 1000 + step["level"] * (-1.0) ** np.arange(FRAME)
            played += 1
            for shake in detector.add("microphone", frame, RATE, began + played / 20):
                first = round(shake.sound[:2].mean() * 1000)
                last = first + len(shake.sound) / FRAME
                reports.append({"after": played, "final": shake.final, "from": first, "to": last})
    return reports


@pytest.mark.parametrize("name", CASES)
def test_the_box(name):
    for began in (0.0, 1234.567, 86_400.1):  # how its clock rounds must not matter
        assert in_python(CASES[name]["sound"], began) == CASES[name]["reports"]


def test_the_phone(browser):
    source = resources.files("companion").joinpath("web/static/js/station/shakes.js").read_text()
    source = source.replace('import { newId } from "../server.js";', 'const newId = () => "";')
    with browser.new_page() as page:
        found = page.evaluate(IN_THE_BROWSER, [source, CASES, FRAME])
    assert found == {name: case["reports"] for name, case in CASES.items()}
