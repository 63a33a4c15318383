"""The map from inputs to the features that a learner sees."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Features:
    """Powers 1…degree of the chosen columns, with no products: all first powers, then all squares, ….

    Powers are of x − origin, where `origin` has one value per chosen column. Equal maps hash equally.
    """

    columns: tuple[int, ...]
    degree: int = 1
    origin: tuple[float, ...] | None = None

    def __len__(self) -> int:
        return len(self.columns) * self.degree

    def __call__(self, X: np.ndarray) -> np.ndarray:
        """(…, M, p) → (…, M, q)."""
        out = np.empty((*X.shape[:-2], len(self), X.shape[-2]))
        self.write(X, out)
        return out.mT

    def write(self, X: np.ndarray, out: np.ndarray) -> None:
        """Fill out (…, q, M), in which each feature is contiguous, from X (…, M, p)."""
        width = len(self.columns)
        first = out[..., :width, :]
        chosen = X.mT[..., slice(width) if self.columns == tuple(range(width)) else self.columns, :]
        if self.origin is None:
            first[...] = chosen
        else:
            np.subtract(chosen, np.array(self.origin)[:, None], out=first)
        for power in range(1, self.degree):
            lower, higher = (out[..., k * width : (k + 1) * width, :] for k in (power - 1, power))
            np.multiply(lower, first, out=higher)
