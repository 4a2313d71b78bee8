import pytest

from companion.beads.features import measure
from companion.beads.model import fit
from companion.beads.review import Take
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
