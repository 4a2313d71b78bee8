"""Accelerometer logs as loggers write them and spreadsheets save them."""

from datetime import datetime, timedelta

import numpy as np
import pytest

from companion.sensing.errors import BeyondLimits, SensingError
from companion.sensing.motion_log import G
from companion.sensing.recording import decode_recording

# A fifth of a second at rest, and then a swing.
STEPS = np.arange(400)
SWING = np.array([-6, -6.5, 4.2]) + np.outer(np.sin(STEPS / 16) * (STEPS >= 200), [30, 5, -2])


def log(header="t,ax,ay,az", row="{t},{x},{y},{z}", unit=1.0, samples=SWING):
    """`row` may give the time as t, ms, us, or a date that passes midnight. `unit` is in m/s²."""
    lines = [header]
    for step, values in enumerate(samples / unit):
        times = {"t": f"{step / 1000}", "ms": step, "us": 1000 * step, "boot": f"{8421.5 + step / 1000:.4f}"}
        times["date"] = datetime(2026, 1, 1) + timedelta(milliseconds=step - 100)
        times["wrapping"] = (1000 * (step - 100)) % 2**32
        lines.append(row.format(**times, **dict(zip("xyz", (f"{each:.4f}" for each in values), strict=True))))
    return "\n".join(lines) + "\n"


def read(text):
    return decode_recording(None, text if isinstance(text, bytes) else text.encode()).motion


CLEAN = log()
ALIKE = {
    "windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "windows-1252": log("t [µs],ax [m/s²],ay [m/s²],az [m/s²]", "{us},{x},{y},{z}").encode("cp1252"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "capitals": CLEAN.upper().replace(",", ", "),
    "typographic minus": CLEAN.replace("-", "\N{MINUS SIGN}"),
    "title and empty rows": "Shake of igloo 7,,,\n\n" + CLEAN + ",,,\n\n",
    "title that names columns": "Log of time and x y z\n" + CLEAN,
    "quoted and reordered": log('"az","ay","ax","t"', '"{z}","{y}","{x}","{t}"'),
    "klipper": log("#time,accel_x,accel_y,accel_z", "{boot},{x},{y},{z}", 0.001),
    "units in the header": log("t (ms),ax (g),ay (g),az (g)", "{ms},{x},{y},{z}", G),
    "units in the names": log("time_us,AccelX_mg,AccelY_mg,AccelZ_mg", "{us},{x},{y},{z}", G / 1000),
    "units in a row": log("Time,X,Y,Z,Temp\nmicroseconds,mm/s²,mm/s²,mm/s²", "{us},{x},{y},{z},21", 0.001),
    "units between spaces": log("# time [s] ax [g] ay [g] az [g]", "{t} {x} {y} {z}", G),
    "g by gravity": log(unit=G),
    "a chip's counts by gravity": log("millis,AcX,AcY,AcZ", "{ms},{x},{y},{z}", G / 2048),
    "gyroscope first": log("n,time,gx,gy,gz,ax,ay,az,temp", "{ms},{t},1,2,3,{x},{y},{z},21"),
    "with and without gravity": log("time,ax,ay,az,gFx,gFy,gFz", "{t},0,0,0,{x},{y},{z}", G),
    "numbered axes": log("time,gyro[0],gyro[1],gyro[2],acc[0],acc[1],acc[2]", "{us},1,2,3,{x},{y},{z}"),
    "T for temperature": log("T,x,y,z,time", "21.5,{x},{y},{z},{t}"),
    "dates across midnight": log("timestamp,x,y,z", "{date},{x},{y},{z}"),
    "a counter that wraps": log("micros,x,y,z", "{wrapping},{x},{y},{z}"),
    "a serial monitor": "".join(f"12:00:00.123 -> {line}\n" for line in ["MPU6050 found!", *CLEAN.split()]),
    "a footer": CLEAN + "End of log, 400 samples\n",
    **{
        f"cut at {end!r}": CLEAN + end for end in ("0.", "0.4,1.2000,-", "0.4,1.2000,-6.5000,4.", "0.4\0\0\0")
    },
}


@pytest.mark.parametrize("form", ALIKE)
def test_a_log_reads_the_same_whoever_wrote_it(form):
    motion = read(ALIKE[form])
    assert motion.rate == pytest.approx(1000)
    np.testing.assert_allclose(motion.samples, SWING, atol=1e-3)


def at_rest(times, z=9.8):
    return "t,ax,ay,az\n" + "".join(f"{time},0,0,{z}\n" for time in times)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no header .* t,ax,ay,az"),
        (log("time,gyro_x,gyro_y,gyro_z"), "no header"),
        (at_rest([]), "no samples"),
        (at_rest([0, 0.001, "soon", 0.003]), "line 4 is 'soon"),
        (at_rest([0, 0.001], z="nan"), "line 2"),
        (at_rest([0, 0.002, 0.001]), "time order"),
        (at_rest([*np.arange(99) / 1000, 0.2]), "samples are missing"),
        (log("time,x,y,z", samples=SWING - SWING[0]), "units are not stated, and gravity does not settle"),
        (log("t,ax (g),ay (g),az (g)"), "gravity would be 96 m/s²"),
        (log("t,ax (m/s²),ay (m/s²),az (m/s²)", unit=G), "gravity would be 1 m/s²"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_log_is_refused_with_its_cause(text, cause):
    with pytest.raises(SensingError, match=cause):
        read(text)


@pytest.mark.parametrize(
    ("times", "cause"),
    [
        (np.arange(99) / 100, "100 samples a second is too slow; counting needs 800"),
        ([*np.arange(99) / 100, 2], "too slow"),
        (np.arange(99) // 5 / 20 + np.arange(99) % 5 / 1e4, "too slow"),  # in bursts
        (np.arange(99) / 1e8, "too fast"),
        (np.arange(31_000) / 1000, "30 s at most"),
    ],
)
def test_a_log_beyond_the_limits_is_told_them(times, cause):
    with pytest.raises(BeyondLimits, match=cause):
        read(at_rest(times).replace("t,", "t (s),", 1))
