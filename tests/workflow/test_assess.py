"""What `lsqlab assess` does to files. The page's content is tested with the report."""

import pytest
import yaml
from projects import contents, houses

ASSESS = ("assess", "my houses.csv", "--no-report")


def test_assess_rewrites_only_a_config_that_is_as_it_left_it_and_never_the_table(empty):
    table, config = empty.folder / "my houses.csv", empty.folder / "my-houses-lsqlab" / "config.yaml"
    table.write_text(houses())
    before = table.read_bytes(), table.stat().st_mtime_ns
    assert empty.lsqlab(*ASSESS, "--target", "prize").status == 1
    outcome = empty.lsqlab(*ASSESS, "--target", "price", "--folds", 3)
    assert outcome.status == 0, outcome.err
    assert "Replacing the analysis" in outcome.err
    assert yaml.safe_load(config.read_text())["studies"][0]["folds"] == 3
    assert (config.parent / "results" / "my-houses" / "coefficients.csv").is_file()

    config.write_text(config.read_text() + "# A note of mine\n")
    edited = contents(config.parent)
    empty.lsqlab(*ASSESS, "--target", "age").assert_refused("has been edited")
    assert contents(config.parent) == edited
    assert (table.read_bytes(), table.stat().st_mtime_ns) == before


def test_assess_keeps_a_config_that_it_did_not_write(empty):
    (empty.folder / "my houses.csv").write_text(houses())
    empty.config.write_text("mine: true\n")
    empty.lsqlab(*ASSESS, "--target", "price", "--out", ".").assert_refused("not overwritten")
    assert empty.config.read_text() == "mine: true\n"


def test_assess_makes_no_folder_for_a_missing_file(empty):
    empty.lsqlab(*ASSESS, "--target", "price").assert_refused("there is no file my houses.csv")
    assert contents(empty.folder) == {}


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("", "--target COLUMN"),
        ("--traget price", "--traget"),
        ("--target price --holdout 20", "0.2 or 20%"),
        ("--target price --exclude age,price", "Separate names by spaces"),
    ],
)
def test_a_slip_in_the_flags_is_named(empty, flags, cause):
    (empty.folder / "my houses.csv").write_text(houses())
    outcome = empty.lsqlab(*ASSESS, *flags.split())
    assert outcome.status != 0
    assert cause in outcome.err
