import contextlib

import pytest

from companion.web.server import Ports, Server
from tests.server.app import App


@pytest.fixture
def open_app():
    with contextlib.ExitStack() as running:
        yield lambda data, **how: running.enter_context(App(data, **how))


@pytest.fixture
def app(open_app, tmp_path):
    return open_app(tmp_path / "data")


@pytest.fixture
def calibrated(open_app, calibrated_data):
    return open_app(calibrated_data)


@pytest.fixture
def server(app, monkeypatch):
    """The app on real ports of loopback, where a reverse proxy may run too."""
    monkeypatch.setattr("companion.web.server._HEARTBEAT_SECONDS", 0.2)
    running = Server(app.runtime, Ports("127.0.0.1", 0, app.data / "https.pem"), proxy="127.0.0.1")
    with running.running():
        yield running
