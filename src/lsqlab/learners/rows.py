"""The training rows themselves, for the methods that moments cannot serve."""

from dataclasses import dataclass

import numpy as np

from lsqlab.learners.design import Design
from lsqlab.learners.features import Features


@dataclass(frozen=True)
class Rows:
    """`points` (B, N, q) are features less `centre` over `scales` (B, 1, q), and `y` (B, N) is less `level`
    (B, 1). Sets are padded to one length with zeros, which are not `real` (B, N).
    """

    points: np.ndarray
    y: np.ndarray
    real: np.ndarray
    features: Features
    centre: np.ndarray
    scales: np.ndarray
    level: np.ndarray

    @property
    def count(self) -> np.ndarray:
        return self.real.sum(1)

    def place(self, X: np.ndarray, sets: slice, tests: slice) -> np.ndarray:
        """Some test inputs of X (M, p) or (B, M, p), on the scale of some sets' points: (sets, q, tests)."""
        features = self.features(X[tests] if X.ndim == 2 else X[sets, tests])
        return (features.mT - self.centre[sets].mT) / self.scales[sets].mT


def read(design: Design, standardize: bool, centred: bool = True, sets: slice = slice(None)) -> Rows:
    tables = design.batch.tables
    rows, real = design.batch.rows(sets)
    index = design.batch.source[sets, None], rows
    values = np.concatenate([design.features(tables.X[index]), tables.y[index][..., None]], axis=2)
    weights = (real / np.maximum(real.sum(1, keepdims=True), 1))[:, None]
    # Measured from the first row, a constant feature is exactly zero.
    first = values[:, :1] * centred
    values -= first
    means = weights @ values * centred
    values = (values - means) * real[..., None]
    scales = np.sqrt(weights @ np.square(values[..., :-1])) * standardize
    scales[scales == 0] = 1
    means += first
    points = values[..., :-1] / scales
    return Rows(points, values[..., -1], real, design.features, means[..., :-1], scales, means[..., -1])
