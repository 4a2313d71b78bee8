import pytest

from companion.sensing.shake.calibration import Take, fit
from companion.sensing.shake.features import measure
from tests.shakes import recording


@pytest.fixture(scope="session")
def takes():
    return [
        Take(f"{count}/{seed}", count, measure(recording(count, seed)))
        for count in range(2, 14)
        for seed in range(4)
    ]


@pytest.fixture(scope="session")
def model(takes):
    return fit(takes)
