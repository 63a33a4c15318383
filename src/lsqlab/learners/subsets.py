"""The exact best subset of each size, by branch and bound on triangular factors.

A node has decided on the first terms, and holds the triangular factor R of the other terms and y, with the
included ones projected out. To include the next term, drop its rows and columns. To exclude it, drop its
columns and rotate R back to triangular. The tail sums of squares of R's last column are the RSS of each
prefix of the undecided terms. Nodes of many training sets are stacked along the last axis.
"""

from dataclasses import dataclass

import numpy as np

from lsqlab.learners.batch import pieces
from lsqlab.learners.orthogonal import back_substitute

MAX_TERMS = 25


@dataclass(frozen=True)
class _Best:
    """The lowest RSS so far and its subset, as bits, at place set·(T + 1) + size. `bend` is each place's
    smallest eigenvalue of AᵀA.
    """

    rss: np.ndarray
    bits: np.ndarray
    bend: np.ndarray


def search(
    A: np.ndarray, z: np.ndarray, places: list[list[int]], floor: np.ndarray, wanted: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The terms (B, T + 1, T) of the best subset of each size, and its ‖z − Aγ‖² (B, T + 1).

    Term t has the columns places[t] of A (B, m, q). Sizes that are not `wanted` (B, T + 1) mean nothing.
    """
    count, terms = len(A), len(places)
    total = np.vecdot(z, z)[:, None]
    unit = np.concatenate([A, (z / np.sqrt(np.where(total > 0, total, 1)))[..., None]], axis=2)
    # A ridge as faint as rounding makes every factor invertible, and a redundant column useless.
    R = np.linalg.qr(np.concatenate([unit, floor[:, None, None] * np.eye(unit.shape[2])], axis=1), mode="r")
    R, order, widths = _strongest_first(R, places)
    bend = np.linalg.svd(R[:, :-1, :-1], compute_uv=False)[:, -1] ** 2 if terms >= 12 else np.zeros(count)
    best = _Best(np.where(wanted, np.inf, -1).ravel(), np.zeros(wanted.size, int), np.repeat(bend, terms + 1))
    nodes = np.ascontiguousarray(R.transpose(1, 2, 0)), np.arange(count) * (terms + 1), np.zeros(count, int)
    best.rss[:: terms + 1] = 1
    _record(best, *nodes, widths, 0)
    _branch(best, *nodes, widths, 0)
    chosen = best.bits.reshape(count, -1, 1) >> np.argsort(order)[:, None] & 1
    return chosen.astype(bool), best.rss.reshape(count, -1) * total


def _strongest_first(R: np.ndarray, places: list[list[int]]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Reorder the terms: wide ones first, while nodes are few, then by what their loss would cost."""
    q = R.shape[1] - 1
    widths, term_of = np.array([len(term) for term in places], int), np.zeros(q, int)
    for term, columns in enumerate(places):
        term_of[columns] = term
    inverse = back_substitute(R[:, :q, :q], np.broadcast_to(np.eye(q), (len(R), q, q)))
    costs = (inverse @ R[:, :q, q:])[..., 0] ** 2 / np.square(inverse).sum(2)
    strength = costs[:, None] @ (term_of[:, None] == np.arange(len(places)))
    order = np.lexsort((-strength[:, 0], np.broadcast_to(-widths, (len(R), len(places)))))
    columns = np.c_[np.argsort(np.argsort(order)[:, term_of], kind="stable"), np.full(len(R), q)]
    return np.linalg.qr(np.take_along_axis(R, columns[:, None], 2), mode="r"), order, np.sort(widths)[::-1]


def _branch(
    best: _Best, R: np.ndarray, place: np.ndarray, bits: np.ndarray, widths: np.ndarray, depth: int
) -> None:
    """Search below nodes whose own prefixes are recorded. `widths` are those of the undecided terms."""
    if len(widths) < 2:
        return
    hopeful = np.flatnonzero(_hopeful(best, R, place, widths))
    width, size = widths[0], len(R) - widths[0]
    for some in pieces(len(hopeful), size * size, 2**17):
        nodes = hopeful[some]
        parents, count = R.take(nodes, 2), len(nodes)
        children = np.empty((size, size, 2 * count))
        children[..., :count] = parents[width:, width:]
        _exclude(parents, width, children[..., count:])
        at, have = place[nodes], bits[nodes]
        _record(best, children[..., count:], at, have, widths[1:], depth + 1)
        at, have = np.concatenate([at + 1, at]), np.concatenate([have | 1 << depth, have])
        _branch(best, children, at, have, widths[1:], depth + 1)


def _hopeful(best: _Best, R: np.ndarray, place: np.ndarray, widths: np.ndarray) -> np.ndarray:
    """Whether leaving out some undecided terms could beat the best subset of that size.

    It cannot beat keeping them all, and costs at least the smallest eigenvalue times their ‖β‖² more.
    """
    terms = len(widths)
    bound = R[-1, -1] ** 2 * (1 + 1e-13) + 1e-20
    if terms >= 4 and (bend := best.bend[place]).max() > 0.05:
        slopes = R[:-1, -1].copy()
        for row in reversed(range(len(slopes))):
            slopes[row] /= R[row, row]
            slopes[:row] -= R[:row, row] * slopes[row]
        squares = slopes**2 if widths[0] == 1 else np.add.reduceat(slopes**2, np.cumsum(widths) - widths)
        bound = bound + bend * (np.tri(terms - 1, terms) @ np.sort(squares, axis=0))
    return (bound < best.rss[place + np.arange(terms - 1, 0, -1)[:, None]]).any(0)


def _exclude(R: np.ndarray, width: int, out: np.ndarray) -> None:
    """Write the factor of R without its first columns to the upper triangle of `out`."""
    if width > 1:
        upper = np.triu(R.transpose(2, 0, 1))
        out[...] = np.linalg.qr(upper[..., width:], mode="r").transpose(1, 2, 0)
        return
    carried = R[0, 1:]
    for row in range(len(out)):
        below = R[row + 1, row + 1 :]
        length = np.sqrt(carried[0] ** 2 + below[0] ** 2, out=out[row, row])
        if row + 1 < len(out):
            cos, sin = carried[0] / length, below[0] / length
            np.add(cos * carried[1:], sin * below[1:], out=out[row, row + 1 :])
            carried = cos * below[1:] - sin * carried[1:]


def _record(
    best: _Best, R: np.ndarray, place: np.ndarray, bits: np.ndarray, widths: np.ndarray, depth: int
) -> None:
    rss = (np.arange(len(R)) >= np.cumsum(widths)[:, None]).astype(float) @ R[:, -1] ** 2
    places = place + np.arange(1, len(widths) + 1)[:, None]
    better = np.flatnonzero(rss < best.rss[places])
    if len(better):
        rss, places = rss.ravel()[better], places.ravel()[better]
        np.minimum.at(best.rss, places, rss)
        lowest = rss == best.rss[places]
        more, node = np.divmod(better[lowest], len(place))
        best.bits[places[lowest]] = bits[node] | ((2 << more) - 1) << depth
