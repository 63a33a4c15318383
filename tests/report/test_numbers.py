import pytest

from lsqlab.report.numbers import number, percent


@pytest.mark.parametrize(
    ("value", "shown"),
    [
        (0.9996, "1.00"),
        (-0.012345, "−0.0123"),
        (123456.7, "123,457"),
        (2.5e-7, "2.50×10⁻⁷"),
        (-0.0, "0"),
        (None, "–"),
    ],
)
def test_numbers_keep_three_significant_digits(value, shown):
    assert number(value) == shown


@pytest.mark.parametrize(
    ("share", "shown"), [(0, "0%"), (1, "100%"), (0.9991, "99.9%"), (0.0004, "0.04%"), (0.5, "50%")]
)
def test_a_percentage_never_rounds_to_none_or_all(share, shown):
    assert percent(share) == shown
