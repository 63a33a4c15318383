"""A batch as one learner sees it: through its own features."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lsqlab.learners.batch import Batch
from lsqlab.learners.features import Features
from lsqlab.learners.moments import REDUNDANT, Moments, cholesky, moments
from lsqlab.learners.protocol import OK, UNFITTABLE, LinearFit


@dataclass(frozen=True, eq=False)
class Design:
    """`terms` lists the columns of X that enter and leave together. Nothing is computed until it is used."""

    batch: Batch
    features: Features
    terms: list[tuple[int, ...]]

    def __len__(self) -> int:
        return len(self.batch)

    @cached_property
    def moments(self) -> Moments:
        return moments(self.batch, self.features)

    @cached_property
    def _reduced(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        key = "root", self.features
        if key not in self.batch.cache:
            self.batch.cache[key] = _reduce(self.moments)
        return self.batch.cache[key]

    @property
    def count(self) -> np.ndarray:
        """The rows (B,) in each set."""
        return self._reduced[0]

    @property
    def means(self) -> np.ndarray:
        """The means (B, q + 1) of the features and of y, or zeros in a model with no intercept."""
        return self._reduced[1]

    @property
    def freedom(self) -> np.ndarray:
        """How many coefficients (B,) the rows could determine beside the intercept."""
        return self.count - self.batch.tables.intercept

    def problem(self, standardize: bool = True) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """A (B, m, q), z (B, m) and scales (B, q), with RSS/N = ‖z − Aγ‖² for coefficients γ/scales.

        m is at most q + 1, and then [A z] is upper triangular. A constant feature is a column of zeros.
        """
        root = self._reduced[2]
        A, z = root[..., :-1], root[..., -1]
        if not standardize:
            return A, z, np.ones_like(A[:, 0])
        scales = np.sqrt(np.einsum("bmq,bmq->bq", A, A))
        scales[scales == 0] = 1
        return A / scales[:, None], z, scales

    def linear_fit(
        self, coefficients: np.ndarray, status: np.ndarray | int = OK, selects: bool = False
    ) -> LinearFit:
        """Complete coefficients (B, V, q) with the intercepts that follow from the means."""
        status = np.where(
            self.count[:, None] > 0, np.broadcast_to(status, coefficients.shape[:2]), UNFITTABLE
        )
        coefficients[status != OK] = np.nan
        intercept = self.means[:, -1:] - (coefficients * self.means[:, None, :-1]).sum(-1)
        intercept[status != OK] = np.nan
        kept = None
        if selects:
            used = (np.abs(coefficients) > 0).reshape(*status.shape, self.features.degree, -1).any(2)
            kept = np.zeros((*status.shape, self.batch.tables.X.shape[2]), bool)
            kept[..., self.features.columns] = used
        return LinearFit(
            status=status, kept=kept, features=self.features, intercept=intercept, coefficients=coefficients
        )


def _reduce(moments: Moments) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Counts, means, and a root R (B, m, q + 1) with RᵀR the covariance matrix of the features and y."""
    gram, intercept = moments.gram, moments.batch.tables.intercept
    count = np.rint(gram[:, 0, 0])
    offsets = gram[:, 0, 1:] / np.maximum(count, 1)[:, None] * intercept
    squares = np.diagonal(gram, 0, 1, 2)[:, 1:]
    root, accurate = cholesky(gram[:, 1:, 1:] - offsets[:, :, None] * gram[:, None, 0, 1:], squares)
    if len(sets := np.flatnonzero(~accurate)):
        blocks = moments.blocks(sets)
        centred = blocks[:, 1:] - offsets[sets, :, None] * blocks[:, :1]
        centred[np.square(centred).sum(-1) <= REDUNDANT**2 * squares[sets]] = 0
        root[sets] = 0
        root[sets, : centred.shape[2]] = np.linalg.qr(centred.mT, mode="r")
    shift = np.repeat(moments.shift, len(count) // len(moments.shift), axis=0)
    return count.astype(int), shift + offsets, root / np.sqrt(np.maximum(count, 1))[:, None, None]
