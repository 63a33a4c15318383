"""Local linear regression: at each test point t, least squares with weights exp(−‖x − t‖²/(2·bandwidth²))."""

import numpy as np
from pydantic import Field, PositiveFloat

from lsqlab.learners.batch import pieces
from lsqlab.learners.design import REDUNDANT, Design
from lsqlab.learners.moments import MAX_INFLATION
from lsqlab.learners.orthogonal import solve
from lsqlab.learners.protocol import CV, OK, UNFITTABLE, GeneralFit, Method, Standardize
from lsqlab.learners.rows import read
from lsqlab.settings import Settings

CANDIDATES = 8
MAX_ROWS = 10_000
MAX_FEATURES = 30


class LocalLinear(Settings):
    bandwidth: PositiveFloat | CV = Field(
        "cv", description="The Gaussian kernel's standard deviation, in the features' scale, or cv to choose."
    )
    standardize: Standardize = True


def fit(design: Design, settings: LocalLinear, bandwidths: np.ndarray) -> GeneralFit:
    rows = read(design, settings.standardize)
    size, q = rows.points.shape[1:]
    decay = -0.5 / np.maximum(bandwidths, 1e-100) ** 2

    def predictor(X: np.ndarray) -> np.ndarray:
        out, width = np.empty((*bandwidths.shape, X.shape[-2])), decay.shape[1] * (size + (q + 2) ** 2)
        for sets in pieces(len(decay), X.shape[-2] * width, 2**18):
            points, y, real = rows.points[sets], rows.y[sets], rows.real[sets]
            values = np.concatenate([real[:, None], points.mT, y[:, None]], axis=1)
            first, second = np.triu_indices(q + 1, m=q + 2)
            products = values[:, first] * values[:, second]
            # ‖x − t‖² less ‖t‖², which is the same for all rows.
            affine = np.concatenate(
                [np.where(real, np.square(points).sum(2), 1e100)[..., None], -2 * points], 2
            )
            for tests in pieces(X.shape[-2], width, 2**18):
                at = rows.place(X, sets, tests)
                at = np.concatenate([np.ones((len(at), 1, at.shape[2])), at], axis=1)
                distances = affine @ at
                distances -= distances.min(1, keepdims=True)
                weights = distances[:, None] * decay[sets, :, None, None]
                np.exp(np.maximum(weights, -300, out=weights), out=weights)
                predictions, accurate = _from_moments(products[:, None] @ weights, at)
                hard = np.argwhere(~accurate)
                for b, v, t in (hard[some].T for some in pieces(len(hard), values[0].size)):
                    predictions[b, v, t] = _from_rows(
                        values[b, 1:], weights[b, v, :, t] * real[b], at[b, 1:, t]
                    )
                out[sets, :, tests] = predictions
        return out + rows.level[..., None]

    status = np.where(rows.count > q, OK, UNFITTABLE)
    return GeneralFit(status=np.repeat(status[:, None], decay.shape[1], 1), predictor=predictor)


def _from_moments(moments: np.ndarray, at: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """tᵀG⁻¹g (B, V, M) by Gaussian elimination, and where the pivots show that it is accurate.

    `moments` (B, V, ·, M) holds the upper triangle of [G g] row by row, and `at` (B, q + 1, M) is [1, t].
    """
    width = at.shape[1]
    ends = np.cumsum(np.arange(width + 1, 1, -1))
    upper = np.split(np.ascontiguousarray(np.moveaxis(moments, 2, 0)), ends[:-1])
    squares = [row[0].copy() for row in upper]
    # The last entry gathers minus the prediction.
    point = np.zeros((width + 1, *upper[0].shape[1:]))
    point[:-1] = at.swapaxes(0, 1)[:, :, None]
    accurate = np.ones(point.shape[1:], bool)
    for index, row in enumerate(upper):
        usable = row[0] * MAX_INFLATION > squares[index]
        accurate &= usable | (squares[index] == 0)
        ratios = row[1:] / np.where(usable, row[0], np.inf)
        point[index + 1 :] -= ratios * point[index]
        for offset, later in enumerate(upper[index + 1 :]):
            later -= ratios[offset:] * row[offset + 1]
    return -point[-1], accurate


def _from_rows(values: np.ndarray, weights: np.ndarray, at: np.ndarray) -> np.ndarray:
    """The same (n,) by QR of the weighted rows (n, q + 1, N). A direction they do not span has no slope."""
    each = np.arange(len(values))
    nearest = values[each, :, weights.argmax(1), None]
    values = values - nearest
    means = values @ weights[..., None] / np.maximum(weights.sum(1), 1)[:, None, None]
    values = (values - means) * np.sqrt(np.where(weights > 1e-100, weights, 0))[:, None]
    scales = np.sqrt(np.vecdot(values[:, :-1], values[:, :-1]))
    scales[scales == 0] = 1
    slopes = solve(values[:, :-1].mT / scales[:, None], values[:, -1], np.full(len(each), REDUNDANT)) / scales
    centre = (nearest + means)[..., 0]
    return centre[:, -1] + np.vecdot(slopes, at - centre[:, :-1])


def candidates(design: Design, settings: LocalLinear) -> np.ndarray:
    """From almost a global line down to 0.3·N^(−1/(q + 4)) of the points' typical distance from their mean."""
    rows = read(design, settings.standardize)
    count = np.maximum(rows.count, 1)
    radius = np.sqrt(np.square(rows.points).sum((1, 2)) / count)
    shares = np.geomspace(4, 0.3 * count ** (-1 / (len(design.features) + 4)), CANDIDATES, axis=1)
    return np.where(radius > 0, radius, 1)[:, None] * shares


def too_large(settings: LocalLinear, rows: int, features: int, terms: int) -> str | None:
    if rows <= MAX_ROWS and features <= MAX_FEATURES:
        return None
    return (
        f"local_linear fits a regression at every point. It takes up to {MAX_ROWS:,} rows and {MAX_FEATURES} "
        f"features, and there are {rows:,} and {features:,}. Use fewer, or another method."
    )


METHOD = Method(LocalLinear, fit, "bandwidth", candidates, too_large=too_large)
