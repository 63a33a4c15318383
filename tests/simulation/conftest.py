import pytest

from lsqlab.config.simulation import SimulationStudy


@pytest.fixture(scope="session")
def study():
    return lambda **keys: SimulationStudy.parse({"name": "s", "kind": "simulation", "test_size": 500, **keys})
