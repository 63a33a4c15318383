"""Bias² and variance along the input of a one-input world, and the fitted curves that they summarise."""

from collections.abc import Iterator

import numpy as np

from lsqlab.simulation.outcomes import Outcome, Row
from lsqlab.simulation.population import Population, Purpose
from lsqlab.simulation.trials import Points

LINE_POINTS = 81
MAX_SHOWN = 6  # variants of one learner, evenly spaced along its list


def line_through(population: Population) -> Points:
    """Even steps that span the central 98% of the training inputs and of the test inputs."""
    samples = np.empty((2, 1, 5000))
    for sample, mixture in zip(samples, (population.training, population.test), strict=True):
        mixture.fill(sample, population.seed, Purpose.TEST)
    ends = np.sort(samples)[..., [50, -51]]
    X = np.linspace(ends.min(), ends.max(), LINE_POINTS)[:, None]
    return Points(X, population.world.truth(X))


def pointwise(outcome: Outcome, population: Population, line: Points) -> Iterator[Row]:
    if not _shown(outcome) or outcome.trials < 2 or outcome.record.curves is None:
        return
    split, x = outcome.record.curves.split(outcome.index), line.X[:, 0]
    columns = {
        "x": x,
        "density": population.training.density(x),
        "test_density": population.test.density(x),
        "f": line.f,
        "mean_prediction": line.f + split.mean_error_at,
        "bias2": split.bias2_at,
        "variance": split.variance_at,
    }
    for values in np.column_stack(list(columns.values())).tolist():
        yield outcome.columns | dict(zip(columns, values, strict=True))


def fan(outcome: Outcome, line: Points) -> Iterator[Row]:
    """The curves of those of the first trials that were fitted, numbered from 1."""
    if not _shown(outcome):
        return
    curves = np.concatenate([batch[:, outcome.index] for batch in outcome.record.fan])
    for trial in np.flatnonzero(~np.isnan(outcome.losses[: len(curves)])).tolist():
        for x, prediction in zip(line.X[:, 0].tolist(), curves[trial].tolist(), strict=True):
            yield {**outcome.columns, "trial": trial + 1, "x": x, "prediction": prediction}


def _shown(outcome: Outcome) -> bool:
    return outcome.index in np.linspace(0, len(outcome.record.losses) - 1, MAX_SHOWN).round()
