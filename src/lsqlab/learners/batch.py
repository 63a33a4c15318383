"""A batch of training sets: stacked samples, or the folds of the sets of another batch."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from lsqlab.errors import InputError, nearest

INNER_FOLDS = 10
ABSENT, ALWAYS = -1, 0


@dataclass(frozen=True, eq=False)
class Tables:
    """The rows that training sets are made of: X (S, N, p) and y (S, N), which are never copied whole.

    `terms` maps a name to the columns that enter and leave a model together. `origin` (p,) is a point
    amid the inputs. `groups` and `times` (N,) number the groups, and the distinct times in their order.
    """

    X: np.ndarray
    y: np.ndarray
    names: Sequence[str]
    terms: Mapping[str, Sequence[int]]
    origin: np.ndarray | None = None
    intercept: bool = True
    groups: np.ndarray | None = None
    times: np.ndarray | None = None

    def select(self, wanted: Sequence[str] | None) -> list[tuple[int, ...]]:
        """The columns of each wanted term, in the table's order. A single column may be named too."""
        if wanted is None:
            return [tuple(columns) for columns in self.terms.values()]
        known = {**{name: [index] for index, name in enumerate(self.names)}, **self.terms}
        for name in wanted:
            if name not in known:
                raise InputError(f"terms: there is no input {name!r}. {nearest(name, known)}")
        asked = {column for name in wanted for column in known[name]}
        return [kept for term in self.terms.values() if (kept := tuple(c for c in term if c in asked))]

    @cached_property
    def order(self) -> np.ndarray:
        """Rows (S, N) by rising y, then by their inputs: an order that their positions do not affect."""
        order = np.argsort(self.y, axis=1)
        for table in np.flatnonzero((np.diff(np.take_along_axis(self.y, order, 1)) == 0).any(1)):
            rows, values = order[table], self.y[table, order[table]]
            tied = values[1:] == values[:-1]
            for column in self.X[table].T:
                if not tied.any():
                    break
                runs, values = np.r_[0, np.cumsum(~tied)], column[rows]
                within = np.lexsort((values, runs))
                rows[:], values = rows[within], values[within]
                tied &= values[1:] == values[:-1]
        return order


@dataclass(frozen=True, eq=False)
class Batch:
    """B training sets. Set b holds the rows `member[b]` of table `source[b]`, and has its own seed.

    `cache` keeps what learners share, such as Gram matrices, for as long as the batch lives.
    """

    tables: Tables
    source: np.ndarray
    seeds: np.ndarray
    mask: np.ndarray | None = None
    cache: dict[Any, Any] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.seeds)

    def member(self, sets: slice | np.ndarray = slice(None)) -> np.ndarray:
        """Which rows (sets, N) each set holds."""
        if self.mask is None:
            return np.ones((len(self.seeds[sets]), self.tables.y.shape[1]), bool)
        return self.mask[sets]

    def take(self, sets: slice) -> "Batch":
        return Batch(self.tables, self.source[sets], self.seeds[sets], self.member(sets))

    def fold(self, labels: np.ndarray, count: int, forward: bool = False) -> "Folded":
        """The `count` training sets of each set, by `labels` (B, N): see Folded."""
        seeds = spawn(self.seeds[:, None], np.arange(count)).ravel()
        source = np.repeat(self.source, count)
        return Folded(self.tables, source, seeds, parents=self.source, labels=labels, forward=forward)

    def inner(self) -> "Folded":
        """The folds in which each set tunes a setting. They do not depend on the order of its rows.

        Times are cut into consecutive blocks, and predicted forward. Otherwise groups, or else rows in
        the order of y, are dealt to the folds in turn.
        """
        if "inner" not in self.cache:
            tables, member = self.tables, self.member()
            units = tables.groups if tables.times is None else tables.times
            count = min(INNER_FOLDS, member.shape[1])
            labels = np.empty(member.shape, np.int8)
            for row, rows, table in (
                zip(labels, member, self.source, strict=True) if units is not None else ()
            ):
                present = np.bincount(units[rows], minlength=units.max() + 1) > 0
                rank = np.cumsum(present) - 1
                row[:] = (rank % count + 1 if tables.times is None else rank * count // (rank[-1] + 1))[units]
            if units is None:
                order = tables.order if len(tables.y) == 1 else tables.order[self.source]
                rank = np.cumsum(np.take_along_axis(member, order, 1), axis=1, dtype=np.int32) - 1
                np.put_along_axis(labels, order, rank % count + 1, 1)
            labels[~member] = ABSENT
            forward = tables.times is not None
            self.cache["inner"] = self.fold(labels, count - forward, forward)
        return self.cache["inner"]


@dataclass(frozen=True, eq=False, kw_only=True)
class Folded(Batch):
    """K training sets for each of P parent sets, parent by parent, so that B = P·K.

    `labels` (P, N) puts each row in a cell: ABSENT from the parent, ALWAYS in training, or held out in
    fold 1…K. A fold trains on all other cells, or only on earlier ones if `forward`.
    """

    parents: np.ndarray
    labels: np.ndarray
    forward: bool

    @property
    def folds(self) -> int:
        return len(self) // len(self.parents)

    def member(self, sets: slice | np.ndarray = slice(None)) -> np.ndarray:
        parent, fold = np.divmod(np.arange(len(self))[sets], self.folds)
        labels = self.labels[parent]
        return (labels != ABSENT) & self.trains(fold[:, None] + 1, labels)

    def trains(self, fold: np.ndarray, cell: np.ndarray) -> np.ndarray:
        return cell < fold if self.forward else cell != fold

    @cached_property
    def sizes(self) -> np.ndarray:
        """The rows (P, K + 1) in each cell."""
        cells = self.folds + 2
        places = self.labels + (np.arange(len(self.parents)) * cells + 1)[:, None]
        return np.bincount(places.ravel(), minlength=len(self.parents) * cells).reshape(-1, cells)[:, 1:]

    def cell_rows(self, first: int = 1) -> tuple[np.ndarray, np.ndarray]:
        """Rows (P, cells, M) of the cells from `first` on, padded to one length, and which are real."""
        order = np.argsort(self.labels, axis=1, kind="stable")
        ends = order.shape[1] - np.cumsum(self.sizes[:, ::-1], axis=1)[:, ::-1]
        steps = np.arange(max(self.sizes[:, first:].max(), 1))
        places = np.minimum(ends[:, first:, None] + steps, order.shape[1] - 1)
        return order[np.arange(len(order))[:, None, None], places], steps < self.sizes[:, first:, None]


def stack(
    X: np.ndarray, y: np.ndarray, seeds: np.ndarray | None = None, origin: np.ndarray | None = None
) -> Batch:
    """The batch of the sets X (B, N, p), y (B, N), whose inputs are named x1, x2, ….

    `seeds` (B,) are integers below 2⁶⁴. A set's results depend on its rows and seed, and not on the rest
    of the batch. Give every batch of a study the same `origin` (p,), such as the inputs' mean, and least
    squares polynomials stay accurate however far that is from zero. X is read fastest as the transposed
    view of a (B, p, N) array.
    """
    names = [f"x{index + 1}" for index in range(X.shape[2])]
    terms = {name: [index] for index, name in enumerate(names)}
    tables = Tables(np.asarray(X, float), np.asarray(y, float), names, terms, origin)
    sets = np.arange(len(X))
    return Batch(tables, sets, np.asarray(sets if seeds is None else seeds, np.uint64))


def spawn(seeds: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """An unrelated 64-bit number for each seed and key: output number `key` of the SplitMix64 generator."""
    state = seeds + (keys.astype(np.uint64) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in (30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB):
        state = (state ^ (state >> np.uint64(shift))) * np.uint64(factor)
    return state ^ (state >> np.uint64(31))
