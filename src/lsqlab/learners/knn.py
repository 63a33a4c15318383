"""k nearest neighbours. Rows that tie for the last places share them, which averages over all tie-breaks."""

from collections.abc import Callable
from functools import partial

import numpy as np
from pydantic import Field

from lsqlab.learners.batch import pieces
from lsqlab.learners.design import Design
from lsqlab.learners.protocol import CV, OK, UNFITTABLE, GeneralFit, Method, PositiveCount, Standardize
from lsqlab.learners.rows import Rows, predict_in_pieces
from lsqlab.settings import Settings

NEIGHBOURS = np.array([200, 140, 100, 70, 50, 35, 25, 20, 15, 12, 9, 7, 5, 4, 3, 2, 1.0])
MAX_ROWS = 20_000
MAX_VALUES = 1_000_000  # rows × features
# Squared distances that agree to this share are tied.
TIE = 1e-10


class KNN(Settings):
    k: PositiveCount | CV = Field("cv", description="How many neighbours to average, or cv to choose.")
    standardize: Standardize = True


def fit(design: Design, settings: KNN, k: np.ndarray) -> GeneralFit:
    possible = k <= design.count[:, None]
    k = np.where(possible, k, 1).astype(int)
    predictor = partial(predict_in_pieces, design, settings.standardize, k, _kernel, design.batch.longest)
    return GeneralFit(status=np.where(possible, OK, UNFITTABLE), predictor=predictor)


def _kernel(rows: Rows, k: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
    """With x in units of the farthest row, ‖x − t‖² = [−2x, 1, ‖x‖²]·[t, ‖t‖², 1]. Padding is far away."""
    near = np.vecdot(rows.points, rows.points)[..., None]
    unit = np.where(near.any(1), near.max(1), 1)[..., None]
    terms = np.concatenate([-2 * rows.points / np.sqrt(unit), np.ones_like(near), near / unit], axis=2)
    terms[~rows.real, -1] = 1e30
    # Single precision leaves room for the numbers of a few rows only.
    precision = np.float32 if near.shape[1] <= 256 else np.float64
    return partial(_average, rows, k, np.ascontiguousarray(terms.mT, precision), unit)


def _average(rows: Rows, k: np.ndarray, terms: np.ndarray, unit: np.ndarray, tests: np.ndarray) -> np.ndarray:
    """Means (B, V, M) of y over the k (B, V) nearest rows to each of the tests (B, q, M).

    With the row's number in the last bits of its squared distance, one sort of integers ranks the rows.
    Where rounding could hide a tie or a swap at the k-th place, `_exact` decides.
    """
    points, y, real = rows.points, rows.y, rows.real
    count, size, q = points.shape
    real_type, whole_type = terms.dtype, np.dtype(f"i{terms.itemsize}")
    far = np.square(tests).sum(1, keepdims=True) / unit
    left = np.concatenate([tests / np.sqrt(unit), far, np.ones_like(far)], axis=1)
    with np.errstate(over="ignore", invalid="ignore"):
        keys = (left.astype(real_type).mT @ terms).view(whole_type)
        low = (1 << (size - 1).bit_length()) - 1
        keys &= ~low
        keys |= np.arange(size, dtype=whole_type)
        keys.sort()
        # Places run along axis 1 from here on, so that each step works on whole rows of tests.
        keys, each = np.ascontiguousarray(keys[..., : k.max() + 1].mT), np.arange(count)[:, None]
        sums = y.take((keys[:, : k.max()] & low) + each[..., None] * size)
        for place in range(1, sums.shape[1]):
            sums[:, place] += sums[:, place - 1]
        last, following = (keys[each, np.minimum(at, size - 1)].view(real_type) for at in (k - 1, k))
        eps = np.finfo(real_type).eps
        slack = (4 * (q + 4) * eps + TIE) * (far + following) + 2 * low * eps * following
        sure = (following - last > slack) | (k >= rows.count[:, None])[..., None] & (following < 1e29)
    means = sums[each, k - 1] / k[..., None]
    which, test = np.nonzero(~sure.all(1))
    for some in pieces(len(which), size * (q + 1)):
        b, t = which[some], test[some]
        distances = np.where(real[b], np.square(points[b] - tests[b, :, t][:, None]).sum(2), 1e300)
        means[b, :, t] = _exact(distances, y[b], k[b])
    return means


def _exact(distances: np.ndarray, y: np.ndarray, k: np.ndarray) -> np.ndarray:
    """Means (n, V) over the k nearest by `distances` (n, N), with each run of ties given its mean y."""
    each, order = np.arange(len(y))[:, None], np.argsort(distances, axis=1)
    distances, y = distances[each, order], y[each, order]
    starts = np.ones(y.shape, bool)
    starts[:, 1:] = distances[:, 1:] > distances[:, :-1] * (1 + TIE)
    runs = np.cumsum(starts) - 1
    shared = (np.bincount(runs, y.ravel()) / np.bincount(runs))[runs].reshape(y.shape)
    return np.cumsum(shared, axis=1)[each, k - 1] / k


def candidates(design: Design, settings: KNN) -> np.ndarray:
    return np.tile(NEIGHBOURS[design.batch.tables.y.shape[1] >= NEIGHBOURS], (len(design), 1))


def too_large(settings: KNN, rows: int, features: int, terms: int) -> str | None:
    if rows <= MAX_ROWS and rows * features <= MAX_VALUES:
        return None
    return (
        f"knn compares every pair of rows. It takes up to {MAX_ROWS:,} rows and {MAX_VALUES:,} values, and "
        f"there are {rows:,} rows of {features:,} features. Use a sample of the rows, or another method."
    )


METHOD = Method(KNN, fit, "k", candidates, too_large=too_large)
