"""Reduce each training set to a small matrix with the same cross-products as its rows.

A *block* (…, q + 2, m) holds m rows of [1, features − shift, y − shift] as its columns, or any other
vectors with the same Gram matrix. Columns of zeros pad blocks to one length.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lsqlab.learners.batch import Batch, Folded
from lsqlab.learners.features import Features

# Cholesky loses about log₁₀ of this many digits. Past it, Householder QR takes over.
MAX_INFLATION = 1e5
# A column with less than this share of its length left, once others are projected out, is redundant.
REDUNDANT = 1e-11
BLOCK_VALUES = 2**17


@dataclass(frozen=True, eq=False)
class Moments:
    """`cells` (P, C, q + 2, m) are blocks, about `shift` (P, q + 1). A Folded batch has K + 1 a parent."""

    batch: Batch
    cells: np.ndarray
    shift: np.ndarray

    @cached_property
    def gram(self) -> np.ndarray:
        """(B, q + 2, q + 2). A fold's is the sum of the cells before and after it, so nothing cancels."""
        grams = self.cells @ self.cells.mT
        if not isinstance(self.batch, Folded):
            return grams[:, 0]
        training = np.cumsum(grams[:, :-1], axis=1)
        if not self.batch.forward:
            training[:, :-1] += np.cumsum(grams[:, :1:-1], axis=1)[:, ::-1]
        return training.reshape(len(self.batch), *grams.shape[2:])

    def blocks(self, sets: np.ndarray) -> np.ndarray:
        """One block (sets, q + 2, C·m) for each of some training sets."""
        if not isinstance(self.batch, Folded):
            return self.cells[sets, 0]
        parent, fold = np.divmod(sets, self.batch.folds)
        cells = self.cells.swapaxes(1, 2)[parent]
        cells *= self.batch.trains(fold[:, None] + 1, np.arange(cells.shape[2]))[:, None, :, None]
        return cells.reshape(*cells.shape[:2], -1)


def moments(batch: Batch, features: Features) -> Moments:
    """Computed once per batch and feature map."""
    if features not in batch.cache:
        batch.cache[features] = _cells(batch, features)
    return Moments(batch, *batch.cache[features])


def _cells(batch: Batch, features: Features) -> tuple[np.ndarray, np.ndarray]:
    X, y = batch.tables.X, batch.tables.y
    source = batch.parents if isinstance(batch, Folded) else batch.source
    if (
        not isinstance(batch, Folded)
        and batch.mask is None
        and y.shape[1] * (len(features) + 2) < BLOCK_VALUES
    ):
        block = _block(features, X, y)
        shift = block[:, 1:].mean(-1) * batch.tables.intercept
        block[:, 1:] -= shift[..., None]
        return block[:, None], shift
    # A median of a few rows is near the centre, ignores an outlier, and keeps a rare label's zeros exact.
    sample = source[:, None], np.arange(9) * y.shape[1] // 9
    shift = np.sort(_block(features, X[sample], y[sample])[:, 1:])[..., 4] * batch.tables.intercept
    folded = batch if isinstance(batch, Folded) else batch.fold(batch.member().astype(np.int8) - 1, 1)
    count = folded.folds + 1 if folded is batch else 1
    if (
        folded.sizes.max() * (len(features) + 2) < BLOCK_VALUES // 16
        or folded.sizes.max() <= len(features) + 2
    ):
        rows, real = folded.cell_rows(0)
        rows = source[:, None, None], rows[:, :count]
        cells = _block(features, X[rows], y[rows])
        cells[:, :, 1:] -= shift[:, None, :, None]
        cells *= real[:, :count, None]
        return cells, shift
    cells = np.zeros((len(source), count, len(features) + 2, len(features) + 2))
    for parent, table in enumerate(source):
        for cell in range(count):
            rows = np.flatnonzero(folded.labels[parent] == cell)
            cells[parent, cell] = _compress(features, X[table], y[table], rows, shift[parent])
    return cells, shift


def _block(features: Features, X: np.ndarray, y: np.ndarray) -> np.ndarray:
    block = np.empty((*y.shape[:-1], len(features) + 2, y.shape[-1]))
    block[..., 0, :], block[..., -1, :] = 1, y
    features.write(X, block[..., 1:-1, :])
    return block


def _compress(
    features: Features, X: np.ndarray, y: np.ndarray, rows: np.ndarray, shift: np.ndarray
) -> np.ndarray:
    """A square block for many rows, which are read a few at a time."""
    width = len(features) + 2
    step = max(BLOCK_VALUES // width, 4 * width)

    def read(start: int) -> np.ndarray:
        block = _block(features, X[rows[start : start + step]], y[rows[start : start + step]])
        block[1:] -= shift[:, None]
        return block

    gram = np.zeros((1, width, width))
    for block in map(read, range(0, len(rows), step)):
        gram += block @ block.T
    root, accurate = cholesky(gram, np.diagonal(gram, 0, 1, 2))
    if accurate[0]:
        return root[0].T
    root = np.zeros((width, width))
    for block in map(read, range(0, len(rows), step)):
        root = np.linalg.qr(np.hstack([root.T, block]).T, mode="r")
    return root.T


def cholesky(gram: np.ndarray, squares: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Upper triangular R (B, w, w) with RᵀR = gram, and where (B,) it is accurate.

    Rounding errors in the Gram matrix are relative to the sums of `squares` (B, w) before centring, and
    are magnified by Σ squaresⱼ·(gram⁻¹)ⱼⱼ, which bounds the condition number. Columns of zeros do no harm.
    """
    empty = squares == 0
    scales = np.sqrt(squares + empty)
    identity = np.eye(gram.shape[1])
    scaled = gram / (scales[:, :, None] * scales[:, None]) + identity * empty[:, None]
    definite = np.isfinite(squares).all(1)
    scaled[~definite] = identity
    try:
        root = np.linalg.cholesky(scaled).mT
    except np.linalg.LinAlgError:
        definite &= np.linalg.eigvalsh(scaled)[:, 0] > 0.1 / MAX_INFLATION / len(identity)
        scaled[~definite] = identity
        root = np.linalg.cholesky(scaled).mT
    inflation = np.square(np.linalg.inv(root)).sum((1, 2))
    return root * (scales * ~empty)[:, None], definite & (inflation < MAX_INFLATION * len(identity))
