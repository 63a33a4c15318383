"""Fit a learner's variants to a batch, choose what is left to `cv`, and cross-validate the whole."""

from dataclasses import replace
from typing import Any

import numpy as np

from lsqlab.errors import InputError
from lsqlab.learners.batch import Batch, Folded
from lsqlab.learners.design import Design
from lsqlab.learners.features import Features
from lsqlab.learners.protocol import Fit, GeneralFit, LinearFit, Method
from lsqlab.learners.spec import LearnerSpec


def fit(spec: LearnerSpec, batch: Batch) -> Fit:
    """Fit every variant to every set. Variants that differ only in the path setting share the work."""
    method, tables = spec.implementation, batch.tables
    terms = tables.select(spec.terms)
    columns = tuple(column for term in terms for column in term)
    variants = [spec.given | variant for variant in spec.variants()]
    origin = None
    shifts = method.origin_free and tables.intercept and tables.origin is not None
    if shifts and max(variant["degree"] for variant in variants) > 1:
        origin = tuple(np.asarray(tables.origin, float)[list(columns)].tolist())
    paths: dict[str, list[int]] = {}
    for place, variant in enumerate(variants):
        paths.setdefault(repr(variant | {method.path: None}), []).append(place)
    fits = []
    for places in paths.values():
        given = dict(variants[places[0]])
        design = Design(batch, Features(columns, given.pop("degree"), origin), terms)
        settings = method.settings.model_validate(given)
        default = getattr(settings, method.path) if method.path else 0
        values = [variants[place].get(method.path or "", default) for place in places]
        fits.append(_fit_path(method, design, settings, values))
    return fits[0] if len(fits) == 1 else _join(fits, np.argsort(np.concatenate(list(paths.values()))))


def cross_validate(spec: LearnerSpec, batch: Batch, k: int = 10) -> np.ndarray:
    """The k-fold error (B, V) inside each set of a stack, with every choice repeated inside each fold.

    Row i is held out in fold i mod k, as a trial's rows come in random order. NaN if any fold fails.
    """
    rows = batch.tables.y.shape[1]
    if not 2 <= k <= rows:
        raise InputError(f"{k} folds cannot be made from {rows} rows. Use between 2 and {rows}.")
    folded = batch.fold(np.broadcast_to(np.arange(rows, dtype=np.int32) % k + 1, (len(batch), rows)), k)
    return held_out_squares(fit(spec, folded), folded).sum(1) / rows


def held_out_squares(fitted: Fit, folded: Folded) -> np.ndarray:
    """The sum of squared errors (P, K, V) on the rows that each fold holds out."""
    rows, real = folded.cell_rows()
    index = folded.source[:, None], rows.reshape(len(folded), -1)
    errors = fitted.predict(folded.tables.X[index]) - folded.tables.y[index][:, None]
    squares = np.square(errors, where=real.reshape(len(folded), 1, -1), out=np.zeros_like(errors))
    return squares.sum(-1).reshape(*rows.shape[:2], -1)


def _fit_path(method: Method, design: Design, settings: Any, wanted: list[Any]) -> Fit:
    tuned = np.array([value == "cv" for value in wanted])
    values = np.tile([np.nan if value == "cv" else float(value) for value in wanted], (len(design), 1))
    if not tuned.any():
        return method.fit(design, settings, values)
    assert method.candidates is not None
    candidates = method.candidates(design, settings)
    inner = design.batch.inner()
    fitted = method.fit(replace(design, batch=inner), settings, np.repeat(candidates, inner.folds, axis=0))
    errors = np.nan_to_num(held_out_squares(fitted, inner).sum(1), nan=np.inf)
    values[:, tuned] = np.take_along_axis(candidates, errors.argmin(1)[:, None], 1)
    return replace(method.fit(design, settings, values), chosen=np.where(tuned, values, np.nan))


def _join(fits: list[Any], order: np.ndarray) -> Fit:
    """Set fits side by side along V. A lower degree's features are the first of a higher one's."""

    def joined(arrays: list[Any]) -> Any:
        return None if arrays[0] is None else np.concatenate(arrays, axis=1)[:, order]

    shared = {name: joined([getattr(one, name) for one in fits]) for name in ("status", "chosen", "kept")}
    if not all(isinstance(one, LinearFit) for one in fits):
        return GeneralFit(predictor=lambda X: joined([one.predict(X) for one in fits]), **shared)
    features = max((one.features for one in fits), key=len)
    padded = [
        np.pad(one.coefficients, [(0, 0), (0, 0), (0, len(features) - len(one.features))]) for one in fits
    ]
    intercept = joined([one.intercept for one in fits])
    return LinearFit(features=features, intercept=intercept, coefficients=joined(padded), **shared)
