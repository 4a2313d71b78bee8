import pickle

import pytest

from companion.sensing.shake.calibration import Take, fit
from companion.sensing.shake.features import measure
from tests.shakes import recording


@pytest.fixture(scope="session")
def takes(made_once):
    def measure_all(folder):
        seeds = [(count, seed) for count in range(2, 14) for seed in range(4)]
        made = [Take(f"{count}/{seed}", count, measure(recording(count, seed))) for count, seed in seeds]
        (folder / "takes.pickle").write_bytes(pickle.dumps(made))

    return pickle.loads((made_once("measured", measure_all) / "takes.pickle").read_bytes())


@pytest.fixture(scope="session")
def model(takes):
    return fit(takes)
