"""What leaves the station."""

import json
import queue
import threading
import time

from firmware.link import Link
from firmware.shake_detector import DetectedShake
from tests.records import header
from tests.shakes import shake


def test_sound_leaves_the_station_during_the_check_and_only_then(serve, monkeypatch):
    server, signals, sent, stop = serve(), queue.SimpleQueue(), [], threading.Event()
    server.start_game(header())
    link = Link(server.url, server.station_key, dict, bytes, signals.put)
    post = link._http.request

    def spy(method, url, fields):
        if "sound" in fields:
            sent.append(json.loads(fields["report"])["observation"]["shake"])
        return post(method, url, fields=fields)

    def shake_then_show_a_card(name):
        """Reports leave in order, so the card's beep shows that the shake has had its turn."""
        link.send_shake(DetectedShake(name, time.monotonic(), True, shake(3).sound, 48_000, None, 0))
        link.send(kind="sticker", sticker=5)
        while signals.get(timeout=20).beep != "tick":
            pass

    monkeypatch.setattr(link._http, "request", spy)
    thread = threading.Thread(target=link.run, args=(stop,))
    thread.start()
    try:
        assert signals.get(timeout=20).light == "staking"
        shake_then_show_a_card("while-staking")
        shake_then_show_a_card("in-the-check")
    finally:
        stop.set()
        thread.join()
    assert sent == ["in-the-check"]
