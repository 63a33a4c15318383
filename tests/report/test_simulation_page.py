"""A teacher's study, from its config to its figure and its finding."""

import html
import json
import random
import re
from pathlib import Path

import pytest
import yaml

from lsqlab.config.simulation import SimulationStudy
from lsqlab.errors import InputError
from lsqlab.report.figures import figures_of, save
from lsqlab.report.page import fill
from lsqlab.report.study import StudyResults
from lsqlab.results import write_table
from lsqlab.simulation import run_study

SOURCES = Path(__file__).parents[2] / "report"
LINEAR = {"name": "linear", "method": "least_squares"}
CONSTANT = {"name": "constant", "method": "least_squares", "terms": []}
CUBIC = {"name": "cubic", "method": "least_squares", "degree": 3}
LEARNERS = [
    LINEAR,
    CONSTANT,
    CUBIC,
    {"name": "_powers", "method": "least_squares", "degree": [1, 2, 9]},
    {"name": "ridge", "method": "ridge", "penalty": [0, 0.01, 1, 100, "cv"], "standardize": [True, False]},
    {"name": "lasso", "method": "lasso", "penalty": [0.01, 0.3]},
    {"name": "12", "method": "forward"},
    {"name": "near", "method": "knn", "k": [1, 5, 40]},
    {"name": "descent", "method": "gradient_descent", "step": [0.1, 50], "steps": 200},
]
GRIDS = {
    "train_size": [2, 8, 60],
    "noise_sd": [0, 1],
    "target": ["0", "x1", "-x1^2"],
    "test_shift": [-1, 0, 3],
    "components": [1, 2],
    "inputs": [1, 4],
}


def told(folder, seed=0, **keys):
    """Run a study, draw its figure, and return its section as plain text."""
    study = SimulationStudy.parse({"name": "s", "kind": "simulation", "test_size": 500, **keys})
    settings = study.model_dump(mode="json")
    (folder / "s").mkdir()
    for name, rows in run_study(study, seed).items():
        if rows:
            write_table(folder / "s" / f"{name}.csv", rows)
    config = {"seed": seed, "title": None, "studies": [settings]}
    (folder / "manifest.json").write_text(json.dumps({"config": config, "lsqlab": "0", "versions": {}}))
    colours = {learner.name: place for place, learner in enumerate(study.learners)}
    for name, figure in figures_of(StudyResults(settings, folder), colours):
        save(figure, folder / f"{name}.svg")
    _, source = fill(SOURCES, folder, {}, [["simulate", "report"]])
    return " ".join(html.unescape(re.sub(r"</?span[^>]*>|\*\*", "", source)).split())


def random_study(rng):
    while True:
        keys = {
            "world": {"inputs": rng.choice([1, 2]), "train_size": rng.choice([3, 30])},
            "trials": rng.choice([1, 2, 40]),
            "learners": rng.sample(LEARNERS, rng.randint(1, 3)),
            "grid": {key: GRIDS[key] for key in rng.sample(list(GRIDS), rng.randint(0, 2))},
            "cross_validation": rng.choice([None, 2]),
            "plot": {
                "x": rng.choice(["learner", "input", "penalty", "degree", "k", "step", *GRIDS]),
                "y": rng.choice(["mise", "bias2", "variance", "decomposition", "picked", "kept"]),
            },
        }
        try:
            SimulationStudy.parse({"name": "s", "kind": "simulation", **keys})
        except InputError:
            continue
        return keys if rng.random() < 0.85 else keys | {"plot": None}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(20))
def test_any_valid_study_gets_a_figure_and_a_finding(tmp_path, seed):
    text = told(tmp_path, seed, **random_study(random.Random(seed)))
    assert re.search(r"\{\.finding\} [^:]*\w", text)
    assert not re.search(r"\b(None|nan)\b", text)
    assert "<svg" in (tmp_path / "main.svg").read_text()


@pytest.mark.parametrize(("target", "winner"), [("x1", "linear"), ("x1^3", "cubic"), ("0", "constant")])
def test_the_finding_follows_the_truth(tmp_path, target, winner):
    world = {"inputs": 1, "components": 1, "target": target, "train_size": 200}
    text = told(tmp_path, world=world, learners=[CONSTANT, LINEAR, CUBIC])
    assert f"{winner} is best, beyond Monte Carlo error" in text


def test_no_learner_is_called_best_within_monte_carlo_error(tmp_path):
    text = told(tmp_path, learners=[LINEAR, {"name": "twin", "method": "ridge", "penalty": 0}])
    assert "is not ahead of" in text
    assert "is best" not in text


def test_heavy_tails_failed_fits_and_divergence_are_said(tmp_path):
    descent = {"name": "descent", "method": "gradient_descent", "step": 50, "steps": 100}
    text = told(tmp_path, grid={"train_size": [5, 15]}, learners=[LINEAR, CUBIC, descent])
    assert "A few trials carry the mean" in text
    assert "No fit was possible for cubic (training size 5) in 200 of 200 trials" in text
    assert "Steps diverged for descent (training size 5) in 200 of 200 trials" in text


@pytest.mark.parametrize("noise", [[0.1, 2], [2, 0.1]])
def test_the_widest_scatter_is_sought_in_every_cell(tmp_path, noise):
    keys = {"world": {"inputs": 1, "noise_sd": 0.1}, "plot": {"x": "input"}, "grid": {"noise_sd": noise}}
    text = told(tmp_path, learners=[LINEAR, CUBIC], **keys)
    assert "The fits of cubic (noise sd 2) scatter most" in text


def test_a_path_tells_of_the_settings_at_which_it_turns_erratic(tmp_path):
    world = {"inputs": 1, "components": 1, "train_size": 30}
    text = told(tmp_path, world=world, learners=[LINEAR | {"degree": [1, 2, 8, 9]}])
    assert re.search(r"erratic where degree is (2, )?8 and 9\. At 9 the MISE is", text)


def test_a_teachers_text_stays_text(command, visit, tmp_path):
    title, name = "{{< env HOME >}} <b>1</b> {#x}", "$a$ {{< env HOME >}}"
    studies = [
        {"name": f"s{n}", "kind": "simulation", "title": title, "learners": [LINEAR | {"name": name}]}
        for n in "12"
    ]
    (tmp_path / "config.yaml").write_text(yaml.safe_dump({"title": title, "studies": studies}))
    command(tmp_path, "run", "config.yaml")
    seen = visit(tmp_path / "results" / "report.html")
    seen.assert_sound()
    shown = seen.page.locator("h1, #study-1 > h2, #TOC a[href='#study-2']").all_inner_texts()
    assert shown == [title] * 3
    assert name in seen.page.locator("#study-1 .finding").inner_text()
