import pytest

from lsqlab import InputError
from lsqlab.config.simulation import RESERVED, Plot, SimulationStudy, World
from lsqlab.simulation import run_study

RIDGE = {"name": "r", "method": "ridge", "penalty": [0.1, 1]}


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"world": {"noise": 1}}, "Did you mean 'noise_sd'"),
        ({"grid": {"trainsize": [5]}}, "Did you mean 'train_size'"),
        ({"grid": {"inputs": [3, 1]}, "world": {"target": "x2"}}, "inputs is 1.*uses x2"),
        ({"grid": {"inputs": [3, 1]}, "learners": [RIDGE | {"terms": ["x3"]}]}, "name 'x3'"),
        ({"grid": {"noise_sd": [1, 1.0]}}, "twice"),
        ({"grid": {"noise_sd": 1}}, "Give a list"),
        ({"grid": {"noise_sd": [True]}}, "should be a number"),
        ({"grid": {"train_size": list(range(1, 1002))}}, "1,001 cells"),
        ({"world": {"means": [[0, 0, 0]]}}, "3 lists"),
        ({"world": {"weights": [0, 0, 0]}}, "not all zero"),
        ({"world": {"test_shift": [1]}}, "one per input"),
        ({"world": {"train_size": 10**9}}, "at most 125,000"),
        ({"trials": True}, "should be a number"),
        ({"trials": 10**9}, "trials"),
        ({"learners": [RIDGE, RIDGE]}, "own name"),
        ({"learners": [RIDGE], "plot": {"x": "penality"}}, "Did you mean 'penalty'"),
        ({"plot": {"y": "picked"}}, "cross_validation"),
        ({"plot": {"y": "kept"}}, "selects"),
        ({"plot": {"x": "input"}}, "one input"),
        ({"cross_validation": 10, "grid": {"train_size": [50, 5]}}, "train_size is 5"),
    ],
)
def test_a_mistake_is_named_before_anything_runs(study, keys, message):
    with pytest.raises(InputError, match=message):
        study(**keys)


def test_a_study_survives_json(study):
    first = study(world={"means": 0, "target": 0}, grid={"test_shift": [1, [1, 2, 3]]}, learners=[RIDGE])
    assert SimulationStudy.parse(first.model_dump(mode="json")) == first
    assert first.cells() == [{"test_shift": 1}, {"test_shift": [1, 2, 3]}]


def test_every_key_is_described():
    own = {key: SimulationStudy.model_fields[key] for key in SimulationStudy.__annotations__}
    assert all(field.description for field in (own | World.model_fields | Plot.model_fields).values())


def test_a_setting_never_takes_the_column_of_a_grid_key_or_a_result(study):
    learners = [{"name": "p", "method": "pcr", "components": [0, 1]}, {"name": "f", "method": "forward"}]
    keys = {"world": {"inputs": 1}, "grid": {"components": [5]}, "trials": 60, "cross_validation": 3}
    tables = run_study(study(learners=[*learners, {"name": "l", "method": "least_squares"}], **keys), 0)
    assert [(r["components"], r["learner_components"]) for r in tables["decomposition"][:2]] == [
        (5, 0),
        (5, 1),
    ]
    del tables["selection_summary"]
    columns = {column for rows in tables.values() for column in rows[0]}
    assert columns - RESERVED == {"components", "learner_components"}
