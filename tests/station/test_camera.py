import contextlib
import subprocess
import sys
import time

import cv2
import numpy as np
import pytest

from companion.sensing.photo.decoding import decode_photo
from companion.sensing.photo.tags import find_tags
from firmware.camera import Camera, CardSpotter, Frame, Shutter, Sighting
from firmware.config import Pins
from firmware.emulated.bench import Bench
from firmware.emulated.process import EmulatedStation
from firmware.emulated.tables import Stake, draw_table
from firmware.health import DeviceError
from tests.records import header
from tests.station.clock import Clock

TABLE = [Sighting(sticker, 0.1 * sticker, 0.3, 0.025) for sticker in range(5)]


def photograph(cards, held=None):
    return draw_table(cards, [], [], 0, overhead=True, easy=True, held=held).jpeg


def film(spotter, frames, start=0.0):
    return [spotter.see(frame, start + number / 4) for number, frame in enumerate(frames)]


def test_a_card_carried_past_does_not_lie_and_a_covered_one_is_remembered():
    spotter = CardSpotter()
    film(spotter, [[*TABLE, Sighting(9, 0.05 * step, 0.1, 0.03)] for step in range(8)])
    film(spotter, [TABLE[:2]] * 4, start=10)
    assert spotter.lying(10.75) == {0: 0, 1: 0, 2: 9, 3: 9, 4: 9}
    assert spotter.lying(1000) == {}


@pytest.mark.parametrize("table", [TABLE, []], ids=["overhead", "beside the table"])
def test_a_card_held_up_counts_once_for_each_showing(table):
    held, glimpsed = [*table, Sighting(7, 0.5, 0.2, 0.06)], [*table, Sighting(8, 0.5, 0.2, 0.06)]
    spotter = CardSpotter()
    frames = [glimpsed, table, *[held] * 5, table, *[held] * 5, *[table] * 8, held, held]
    assert [sticker for sticker in film(spotter, frames) if sticker] == [7, 7]
    assert 7 not in spotter.lying(5)


def test_a_hung_camera_is_killed(monkeypatch):
    with contextlib.closing(Bench(Pins())) as bench:
        bench.show_camera(photograph([(5,)]))
        with contextlib.closing(Camera(bench.wiring.camera_command("auto"))) as camera:
            assert [seen.sticker for seen in camera.read().cards] == [3]
            monkeypatch.setattr("firmware.camera.HUNG_SECONDS", 0.5)
            bench.show_camera(b"")
            with pytest.raises(DeviceError, match="hangs"):
                [camera.read() for _ in range(50)]
        assert camera._process.poll() is not None


def test_a_fast_camera_is_read_four_times_a_second():
    clock = Clock()
    film = "import os\nwhile True: os.write(1, bytes([255, 217]))"
    with contextlib.closing(Camera([sys.executable, "-c", film], clock)) as camera:
        for _ in range(5):
            camera.read()
    assert clock.now == 1.0


def test_the_webcams_program_streams_what_opencv_captures(tmp_path):
    frame = cv2.imdecode(np.frombuffer(photograph([(5,), (10, 11)]), np.uint8), cv2.IMREAD_COLOR)
    video = cv2.VideoWriter(str(tmp_path / "webcam.avi"), cv2.VideoWriter.fourcc(*"MJPG"), 30, (1920, 1080))
    video.write(frame)
    video.release()
    streamed = subprocess.run(
        [sys.executable, "-m", "firmware.webcam", tmp_path / "webcam.avi"], capture_output=True, check=True
    )
    assert [tag.id for tag in find_tags(decode_photo(streamed.stdout))] == [3, 20]


@pytest.mark.long
def test_the_camera_deals_takes_a_card_that_is_held_up_and_comes_back_when_replugged(serve):
    server = serve()
    server.start_game(header())
    nine = [(12,), (13,), *((low, low + 1) for low in range(2, 9))]
    with (
        contextlib.closing(
            EmulatedStation(server.url, server.station_key, camera=photograph(nine))
        ) as station,
        server.listen("/_table/1/stream") as stream,
    ):
        view = stream.until(lambda view: view["game"]["revision"] == 1)
        dealt = [card["numbers"] for card in view["game"]["state"]["cards"] if card["face_up"]]
        assert dealt == [list(card) for card in nine]

        station.do("show_camera", None)
        stream.until(lambda view: view["station"]["devices"]["camera"]["state"] == "failed")
        station.do("show_camera", photograph(nine[1::2], held=(4, 5)))
        view = stream.until(lambda view: view["check"]["card"])
    assert (view["check"]["card"]["numbers"], view["game"]["revision"]) == ([4, 5], 1)


def test_the_shutter_waits_for_a_change_to_come_to_rest_but_not_for_ever():
    shutter = Shutter()

    def picture_after(level, now):
        shutter.see(Frame(b"%d" % level, [], np.full((2, 2, 3), level, np.uint8)), now)
        return shutter.picture(now)

    moments = [(0, 0), (5, 1), (50, 1.5), (100, 2), (101, 2.5), (150, 3), (200, 5), (250, 6)]
    assert [picture_after(*each) for each in moments] == [b"0"] * 4 + [b"101", b"101", None, b"250"]


def test_under_the_camera_two_presses_of_confirm_score_a_round(serve):
    cards = [(count,) for count in range(2, 11)]
    stakes = [Stake((3,), 3, "red"), Stake((8,), 9, "green")]

    def table(*upright):
        return draw_table(cards, stakes, ["red", "green"], 0, overhead=True, easy=True, upright=upright).jpeg

    def counts(view):
        return [claim["igloo"] for claim in view["game"]["state"]["claims"]]

    server = serve()
    server.start_game(header())
    with (
        contextlib.closing(EmulatedStation(server.url, server.station_key, camera=table(9))) as station,
        server.listen("/_table/1/stream") as stream,
    ):
        assert counts(stream.until(lambda view: view["game"]["revision"] == 1)) == []
        station.do("press", "confirm", False)
        view = stream.until(counts)
        assert (counts(view), view["check"]["look"]["trouble"]["kind"]) == ([3], "upright")
        station.do("show_camera", table())
        stream.until(lambda view: counts(view) == [3, 9])
        time.sleep(1.1)  # a press must come after the screens have changed
        station.do("press", "confirm", False)
        assert stream.until(lambda view: view["game"]["state"]["round"] == 2)["game"]["scores"] == [13, 9]
