import os
from pathlib import Path

import pytest
from hypothesis import settings

os.environ["LSQLAB_OFFLINE"] = "1"
settings.register_profile("lsqlab", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("lsqlab")

ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="session")
def reference():
    """The folder of public reference data. Where it exists, a missing file fails its test."""
    folder = Path(os.environ.get("LSQLAB_REFERENCE_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("no reference data: see docs/architecture.md")
    return folder
