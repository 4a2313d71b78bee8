import pytest


@pytest.fixture(autouse=True)
def _no_waiting_for_the_chip(monkeypatch):
    """The driver sleeps for 0.4 s while a real MPU6050 resets."""
    monkeypatch.setattr("adafruit_mpu6050.sleep", lambda _: None)
