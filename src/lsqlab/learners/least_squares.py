"""Ordinary least squares."""

import numpy as np

from lsqlab.learners.design import Design
from lsqlab.learners.protocol import OK, UNFITTABLE, LinearFit, Method
from lsqlab.settings import Settings


class LeastSquares(Settings):
    """Least squares has no settings of its own."""


def fit(design: Design, settings: LeastSquares, values: np.ndarray) -> LinearFit:
    A, z, scales = design.problem()
    q = A.shape[2]
    enough = design.freedom >= q
    A = np.where(enough[:, None, None], A[:, :q], np.eye(q))
    coefficients = np.linalg.solve(A, z[:, :q, None])[..., 0] / scales
    return design.linear_fit(coefficients[:, None], np.where(enough, OK, UNFITTABLE)[:, None])


METHOD = Method(LeastSquares, fit, origin_free=True)
