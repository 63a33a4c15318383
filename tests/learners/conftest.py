import json

import numpy as np
import pytest


@pytest.fixture(scope="session")
def prostate(reference):
    """The names, X, y, which rows the book trains on, and the values from R."""
    lines = [line.split() for line in (reference / "prostate/prostate.data").read_text().splitlines()]
    values = np.array([line[1:10] for line in lines[1:]], float)
    train = np.array([line[10] == "T" for line in lines[1:]])
    expected = json.loads((reference / "prostate/reference.json").read_text())
    return lines[0][:8], values[:, :8], values[:, 8], train, expected
