"""Closed forms of bias² and variance, for the learners and worlds that have them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from lsqlab.config.simulation import World
from lsqlab.learners import LearnerSpec
from lsqlab.simulation.polynomial import Polynomial, expand, moments
from lsqlab.simulation.population import Population

# Further than this many standard deviations from zero, inputs are too coarsely rounded to be Gaussian.
MAX_DISTANCE = 1e7


@dataclass(frozen=True)
class Exact:
    """`degree` is that of the part of the target which the learner leaves out."""

    bias2: float | None = None
    variance: float | None = None
    degree: int = 0


@dataclass(frozen=True, eq=False)
class ClosedForms:
    population: Population

    @cached_property
    def _expansions(self) -> tuple[Polynomial, Polynomial] | None:
        """The target under the training and the test distribution."""
        mixtures = self.population.training, self.population.test
        if any((np.abs(mixture.means) > MAX_DISTANCE * mixture.sds).any() for mixture in mixtures):
            return None
        training, test = (expand(self.population.world.truth.root, mixture) for mixture in mixtures)
        return (training, test) if training and test else None

    def of(self, spec: LearnerSpec, variant: dict[str, Any]) -> Exact:
        world, settings = self.population.world, spec.given | variant
        if spec.method not in ("least_squares", "knn") or self._expansions is None:
            return Exact()
        monomials = {monomial for expansion in self._expansions for monomial in expansion if monomial}
        inputs = _inputs(spec, world)
        if spec.method == "knn":
            k = settings.get("k")
            known = not monomials and inputs and isinstance(k, int) and k <= world.train_size
            return Exact(0.0, world.noise_sd**2 / k) if known and k else Exact()
        gaussian = np.count_nonzero(self.population.training.weights) == 1
        separable = all(len(m) == 1 or inputs.isdisjoint(m) for m in monomials)
        if not inputs or (gaussian and separable and settings["degree"] == 1):
            return self._linear(sorted(inputs))
        spanned = all(len(set(m)) == 1 and m[0] in inputs and len(m) <= settings["degree"] for m in monomials)
        return Exact(bias2=0.0) if spanned and not too_few_rows(spec, variant, world) else Exact()

    def _linear(self, inputs: list[int]) -> Exact:
        """Least squares on p independent Gaussian inputs, where f = a line in them + g(the other inputs).

        To the fit, g is further noise. So bias² = E_test (g − E g)², and as the inverse of the centred Gram
        matrix has mean Σ⁻¹/(N − p − 2), variance = (σ² + Var g)·(1/N + (p/N + d)/(N − p − 2)), where d is the
        test inputs' mean squared distance from the training mean, in standard deviations. With p = 0 this is
        the constant learner, for which the inputs may be any mixture.
        """
        assert self._expansions
        world, training, test = self.population.world, self.population.training, self.population.test
        rows, p = world.train_size, len(inputs)
        if p and rows <= p + 2:
            return Exact()
        k = training.weights.argmax()
        shift, sds = (test.means - training.means)[k, inputs], training.sds[k, inputs]
        omitted = [{m: c for m, c in one.items() if not m or m[0] not in inputs} for one in self._expansions]
        (mean, spread), (test_mean, test_spread) = (moments(one, training.weights) for one in omitted)
        slopes = np.array([self._expansions[0][j,][k] if (j,) in self._expansions[0] else 0 for j in inputs])
        # The constant terms still hold the line's value at each mean.
        drift = test_mean - mean - slopes / sds @ shift if any(len(one) > 1 for one in omitted) else 0
        distance = np.sum((shift**2 + test.sds[k, inputs] ** 2) / sds**2)
        leverage = 1 / rows + ((p / rows + distance) / (rows - p - 2) if p else 0)
        variance = (world.noise_sd**2 + spread) * leverage
        return Exact(float(test_spread + drift**2), float(variance), max(map(len, omitted[0])))


def too_few_rows(spec: LearnerSpec, variant: dict[str, Any], world: World) -> bool:
    """Whether the risk of a least squares polynomial has infinite variance, whatever a sample suggests.

    For degree m in one input that is so when N ≤ 4m + 1. Each other input takes up m more rows.
    """
    inputs, degree = len(_inputs(spec, world)), (spec.given | variant)["degree"]
    noisy = spec.method == "least_squares" and world.noise_sd > 0
    return noisy and inputs > 0 and world.train_size <= (inputs + 3) * degree + 1


def _inputs(spec: LearnerSpec, world: World) -> set[int]:
    return set(range(world.inputs)) if spec.terms is None else {int(term[1:]) - 1 for term in spec.terms}
