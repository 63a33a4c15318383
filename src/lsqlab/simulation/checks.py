"""The simulation's check of itself against closed forms."""

from collections.abc import Iterator

import numpy as np

from lsqlab.simulation.outcomes import Outcome, Row, cleaned
from lsqlab.simulation.population import Population

MAX_Z = 6.0
# With less than this, a standard error is itself too uncertain to judge by.
MIN_TRIALS = 50
MIN_TEST_SIZE = 200
MIN_DRAWS_PER_COMPONENT = 15
# The variance of a higher power lies in a tail that a sample can miss without a sign of it.
MAX_OMITTED_DEGREE = 2


class CheckFailed(RuntimeError):
    """An estimate disagrees with its closed form. That is a fault in the code, not in the config."""


def checks(outcome: Outcome, population: Population) -> Iterator[Row]:
    """One row for each closed form that the run can judge.

    An average of squares that falls short by chance has too small a standard error, so that is scaled up by
    the shortfall. Near zero, bias² varies as (χ² − 1)·variance/T and not as a Gaussian, so its error is
    widened by 7·variance/T. z is the distance from the exact value in those errors.
    """
    world, exact, trials = population.world, outcome.exact, outcome.trials
    if outcome.heavy_in or trials < max(MIN_TRIALS, len(outcome.losses)) or outcome.loss_at is None:
        return
    if exact.degree > MAX_OMITTED_DEGREE:
        return
    weights = population.training.weights
    draws = np.min(weights[weights > 0]) * min(len(outcome.loss_at), trials * world.train_size)
    if len(outcome.loss_at) < MIN_TEST_SIZE or (exact.bias2 != 0 and draws < MIN_DRAWS_PER_COMPONENT):
        return
    total = None if exact.variance is None else (exact.bias2 or 0) + exact.variance
    wobble = outcome.variance.value / trials
    for quantity, estimate, expected, offset, slack in (
        ("mise", outcome.loss, total, world.noise_sd**2, 0.0),
        ("bias2", outcome.bias2, exact.bias2, 0.0, wobble),
        ("variance", outcome.variance, exact.variance, 0.0, 0.0),
    ):
        if expected is None:
            continue
        level = estimate.value + slack
        error = estimate.mcse * (expected / level if 0 < level < expected else 1) + 7 * slack
        z = (estimate.value - expected) / (error + outcome.resolution + 1e-12 * expected + 1e-150)
        yield cleaned(
            {
                **outcome.columns,
                "quantity": quantity,
                "estimate": estimate.value + offset,
                "exact": expected + offset,
                "mcse": estimate.mcse,
                "z": z,
                "passed": bool(abs(z) <= MAX_Z),
            }
        )


def require_passed(rows: list[Row], cell: Row) -> None:
    where = "".join(f", {key} {value}" for key, value in cell.items())
    for row in rows:
        if not row["passed"]:
            raise CheckFailed(
                f"The simulation failed its own check: the {row['quantity']} of {row['label']!r}{where} is "
                f"estimated as {row['estimate']:.6g}, but is exactly {row['exact']:.6g} (z = {row['z']:.1f}, "
                f"and chance explains at most {MAX_Z:g}). This is a fault in lsqlab: please report it, with "
                "the config."
            )
