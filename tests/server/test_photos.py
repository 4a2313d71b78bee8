"""Photos are read in a child process, one at a time. The functions that it is given are at the top."""

import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path

import pytest

from companion.sensing.photo import MAX_PHOTO_BYTES, BadPhoto
from companion.sensing.photo.findings import Findings, Photo
from companion.sensing.photo.photo_queue import IDLE_SECONDS, PLACES, PhotoQueue

PHOTOS = Path(__file__).parents[1] / "sensing/photo/photos"
CLEAN = (PHOTOS / "clean.jpg").read_bytes()


def process_id(picture):
    return os.getpid()


def length(picture, axis):
    print("A library's chatter", flush=True)
    return picture.shape[axis]


def die(picture):
    os.kill(os.getpid(), signal.SIGKILL)


def exists(process):
    return Path(f"/proc/{process}").exists()


def test_photos_as_people_bring_them_read_the_same(app):
    for photo in PHOTOS.iterdir():
        cards = app.owner.put("/_table/1/photo", data=photo.read_bytes()).json["cards"]
        assert [card["numbers"] for card in cards] == [[7], [4, 5], [6, 7, 8]], photo.name


def test_a_photo_of_exactly_the_limit_is_read_and_a_longer_one_refused(app):
    def put(length):
        photo = CLEAN.ljust(length, b"\0")
        return app.owner.put("/_table/1/photo", data=photo, environ_overrides={"wsgi.input_terminated": True})

    assert [put(MAX_PHOTO_BYTES + more).status_code for more in (0, 1)] == [200, 413]


def test_a_function_gets_the_picture_and_its_arguments(app):
    assert app.parts.photos.read(CLEAN, length, axis=1) == 640


def test_the_child_stays_until_it_has_been_idle_or_the_server_ends(app):
    photos = app.parts.photos
    first = photos.read(CLEAN, process_id)
    with pytest.raises(BadPhoto):
        photos.read(b"no photo", process_id)
    app.wait(IDLE_SECONDS - 1)
    photos.warm_up()
    app.wait(IDLE_SECONDS - 1)
    assert photos.read(CLEAN, process_id) == first
    app.wait(IDLE_SECONDS)
    assert not exists(first)
    second = photos.read(CLEAN, process_id)
    app.close()
    assert not exists(second)


def test_the_childs_death_costs_only_the_photo_that_it_was_reading(app):
    photos = app.parts.photos
    with pytest.raises(BadPhoto, match="lack of memory"):
        photos.read(CLEAN, die)
    idle = photos.read(CLEAN, process_id)
    os.kill(idle, signal.SIGKILL)
    os.waitid(os.P_PID, idle, os.WEXITED | os.WNOWAIT)
    assert photos.read(CLEAN, process_id) != idle


def test_a_photo_beyond_the_queue_is_refused_without_waiting(app, monkeypatch):
    began, may_end = threading.Event(), threading.Event()

    def stopped(*_):
        began.set()
        may_end.wait()
        return Photo(Findings((), (), ()), b"", (1, 1))

    def put():
        return app.client(app.parts.keys.owner_key).put("/_table/1/photo?language=fr", data=CLEAN)

    monkeypatch.setattr(PhotoQueue, "_ask", stopped)
    with ThreadPoolExecutor(PLACES + 1) as threads:
        try:
            answers = as_completed([threads.submit(put) for _ in range(PLACES + 1)], timeout=20)
            refused = next(answers).result()
            assert began.wait(20)
            app.parts.photos.warm_up()  # neither of these waits for the photo
            app.wait(IDLE_SECONDS)
        finally:
            may_end.set()
        assert [answer.result().status_code for answer in answers] == [200] * PLACES
    assert (refused.status_code, "Réessaie" in refused.json["error"]) == (429, True)
    assert put().status_code == 200


def test_the_server_loads_no_picture_library_to_read_a_photo(tmp_path):
    script = """
import pathlib, sys
from companion.runtime import open_runtime
from companion.web.app import create_app

with open_runtime(pathlib.Path(sys.argv[1]), "k" * 20) as runtime:
    client = create_app(runtime, str).test_client()
    key = {"Authorization": "Bearer " + "k" * 20}
    assert client.put("/_table/1/photo", data=sys.stdin.buffer.read(), headers=key).json["cards"]
assert not {"cv2", "numpy", "PIL"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script, tmp_path / "data"], input=CLEAN, check=True)
