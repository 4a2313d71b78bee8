import contextlib

import pytest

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
