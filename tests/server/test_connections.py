"""Uploads that stall, and a disk with no room for them."""

import contextlib
import resource
import select
import socket
import ssl
from types import SimpleNamespace

import pytest
import urllib3

from companion.web.streaming import https, server
from companion.web.streaming.crowding import first_to_go
from tests.processes import eventually
from tests.records import header, resolve
from tests.released.folders import entries

HALF_SENT = b"PUT /_table/1/photo HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Length: 5000000\r\n\r\n" + bytes(
    1000
)


@pytest.fixture
def listening(app):
    running = server.Server(app.runtime, server.Ports("127.0.0.1", 0, app.data / "https.pem"))
    with running.running():
        yield running


def stall(held, port, times, context=None):
    """Returns the connections."""
    connections = []
    for _ in range(times):
        connection = held.enter_context(socket.create_connection(("127.0.0.1", port), timeout=10))
        connections.append(held.enter_context(context.wrap_socket(connection)) if context else connection)
        connections[-1].sendall(HALF_SENT)
    return connections


def closed(connections):
    return select.select(connections, [], [], 0)[0]


def test_half_sent_uploads_make_way_for_a_new_connection(listening, monkeypatch):
    monkeypatch.setattr(server, "_MOST_CONNECTIONS", 20)
    with contextlib.ExitStack() as held:
        stalled = stall(held, listening.port, 30)
        assert listening.is_healthy()
        eventually(lambda: len(closed(stalled)) == 11)


def test_half_sent_uploads_make_way_over_https(listening, monkeypatch):
    monkeypatch.setattr(https, "_MOST_CONNECTIONS", 5)
    port = listening.app.config["HTTPS_PORT"]
    context = ssl.create_default_context(cadata=ssl.get_server_certificate(("127.0.0.1", port)))
    context.check_hostname = False
    with contextlib.ExitStack() as held:
        stall(held, port, 8, context)
        secure = urllib3.HTTPSConnectionPool("127.0.0.1", port, ssl_context=context, assert_hostname=False)
        assert held.enter_context(secure).request("GET", "/join", retries=False).status == 200


def test_half_sent_uploads_cannot_fill_the_disk(listening, monkeypatch):
    monkeypatch.setattr(server, "_MOST_ARRIVING_BYTES", 3500)
    with contextlib.ExitStack() as held:
        stalled = stall(held, listening.port, 5)
        eventually(lambda: len(closed(stalled)) == 2)


def test_the_device_with_the_most_connections_makes_way_first():
    quiet_since = [("phone", 1), ("laptop", 9), ("laptop", 8)]
    connections = [SimpleNamespace(address=address, last_activity=time) for address, time in quiet_since]
    assert first_to_go(connections) is connections[2]


def test_with_no_room_to_spool_an_upload_is_answered_and_a_download_works(serve, tmp_path):
    (take := tmp_path / "data/boxes/9/calibration/7/take.flac").parent.mkdir(parents=True)
    take.write_bytes(bytes(12_000_000))
    served = serve()
    game = served.start_game(header())
    _, most = resource.prlimit(served.process.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(served.process.pid, resource.RLIMIT_FSIZE, (500_000, most))
    answer = served.http.request("PUT", f"{served.url}/_table/1/photo", body=bytes(3_000_000))
    assert (answer.status, answer.json()["code"]) == (507, "not-stored")
    assert len(entries(served.get("/_owner/backups/now.zip").data)["boxes/9/calibration/7/take.flac"]) == 12e6
    resource.prlimit(served.process.pid, resource.RLIMIT_FSIZE, (most, most))
    assert served.post(f"{game}/events", resolve()).status == 201


def test_running_out_of_memory_is_named(app, monkeypatch):
    def fail(*_, **__):
        raise MemoryError

    monkeypatch.setattr(app.parts.games, "start", fail)
    answer = app.owner.post("/api/games", json=header())
    assert (answer.status_code, answer.json["code"]) == (503, "no-memory")
