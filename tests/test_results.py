import csv

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lsqlab.results import read_table, write_table

TEXT = st.text(st.sampled_from("=+-@'\",\n\t a1é"), min_size=1)


@given(
    st.lists(
        st.fixed_dictionaries(
            {"term": TEXT, "value": st.floats(allow_nan=False) | st.integers() | st.booleans()}
        ),
        min_size=1,
    )
)
def test_a_table_reads_back_exactly(tmp_path_factory, rows):
    path = tmp_path_factory.getbasetemp() / "round-trip.csv"
    write_table(path, rows)
    assert read_table(path) == rows


@pytest.mark.parametrize("text", ["=1+1", "+1", "-a", "@b"])
def test_text_that_a_spreadsheet_would_run_gets_an_apostrophe(tmp_path, text):
    write_table(tmp_path / "t.csv", [{text: text, "number": -1.5}])
    with (tmp_path / "t.csv").open() as file:
        assert list(csv.reader(file)) == [[f"'{text}", "number"], [f"'{text}", "-1.5"]]
