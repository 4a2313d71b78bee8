import functools

import pytest

from tests.hardware.shapes import ENCLOSURE, Part


@pytest.fixture(scope="session")
def render(tmp_path_factory):
    @functools.cache
    def render(name, **settings):
        if name in ENCLOSURE and not settings:  # slow to render; test_stl.py holds the files to the sources
            return Part.committed(name)
        return Part.render(name, tmp_path_factory.mktemp("stl"), settings)

    return render
