"""Ridge regression: minimise RSS/N + penalty·‖β‖², with the intercept left free."""

import numpy as np
from pydantic import Field, NonNegativeFloat

from lsqlab.learners.design import Design
from lsqlab.learners.protocol import CV, LinearFit, Method, Standardize
from lsqlab.settings import Settings

PENALTIES = np.logspace(3, -6, 50)


class Ridge(Settings):
    penalty: NonNegativeFloat | CV = Field("cv", description="λ in RSS/N + λ·‖β‖², or cv to choose it.")
    standardize: Standardize = True


def fit(design: Design, settings: Ridge, penalties: np.ndarray) -> LinearFit:
    A, z, scales = design.problem(settings.standardize)
    U, d, Vt = np.linalg.svd(A, full_matrices=False)
    weights = (z[:, None] @ U) * d[:, None] / (d[:, None] ** 2 + penalties[..., None])
    return design.linear_fit(weights @ Vt / scales[:, None])


def candidates(design: Design, settings: Ridge) -> np.ndarray:
    return np.tile(PENALTIES, (len(design), 1))


METHOD = Method(Ridge, fit, "penalty", candidates)
