"""The figures of the playground's story."""

from collections.abc import Iterator
from itertools import combinations_with_replacement
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from lsqlab.report.figures.style import (
    BLUE,
    INK,
    PALE,
    WIDTH,
    column,
    dots,
    legend,
    logarithmic,
    look,
    panels,
)
from lsqlab.report.study import StudyResults, distinct, having, where
from lsqlab.results import Row

MAX_PAIRED_INPUTS = 5
MAX_STEMS = 150


def figures(study: StudyResults) -> Iterator[tuple[str, Figure]]:
    yield "monte_carlo", _monte_carlo(study["monte_carlo"])
    yield "inputs", _inputs(study["plane"])
    yield "pairs", _pairs(study["sample"])
    # A target that needs more than two inputs has no y in the plane, so its training set is shown instead.
    yield "scatter", _scatter((having(study["plane"], "y") or study["sample"])[:MAX_STEMS])


def _by_component(rows: list[Row]) -> Iterator[tuple[list[Row], dict[str, Any]]]:
    for component in sorted(distinct(rows, "component")):
        yield where(rows, component=component), look(component + 3) | {"label": f"component {component}"}


def _monte_carlo(rows: list[Row]) -> Figure:
    figure, (axes,) = panels(height=2.8)
    draws, estimate, mcse = (np.array(column(rows, name)) for name in ("draws", "estimate", "mcse"))
    axes.fill_between(
        draws, estimate - 2 * mcse, estimate + 2 * mcse, color=PALE, label="± 2 standard errors"
    )
    axes.plot(draws, estimate, color=BLUE, label="estimate")
    axes.axhline(rows[0]["exact"], color=INK, linewidth=1, linestyle="--", label="exact value")
    axes.set(xscale="log", xlabel="Draws", ylabel="Mean of |x|")
    logarithmic(axes.xaxis, draws.tolist())
    legend(figure)
    return figure


def _inputs(rows: list[Row]) -> Figure:
    figure, (axes,) = panels(height=3.8)
    figure.set_figwidth(5.8)
    for part, style in _by_component(rows):
        dots(axes, column(part, "x1"), column(part, "x2"), **style)
    axes.set(xlabel="x1", ylabel="x2")
    legend(figure, across=3)
    return figure


def _pairs(rows: list[Row]) -> Figure:
    """The lower triangle: each variable against every earlier one, with y in the bottom row."""
    names = [*[name for name in rows[0] if name.startswith("x")][:MAX_PAIRED_INPUTS], "y"]
    size = len(names) - 1
    figure = Figure((WIDTH * 0.85, WIDTH * 0.72))
    grid = figure.add_gridspec(
        size, size, left=0.11, right=0.98, bottom=0.1, top=0.98, wspace=0.08, hspace=0.08
    )
    for across, down in combinations_with_replacement(range(size), 2):
        axes = figure.add_subplot(grid[down, across], xlabel=names[across], ylabel=names[down + 1])
        dots(axes, column(rows, names[across]), column(rows, names[down + 1]), markersize=3.5)
        axes.locator_params(nbins=3)
        axes.label_outer()
    return figure


def _scatter(rows: list[Row]) -> Figure:
    figure = Figure((WIDTH * 0.8, WIDTH * 0.62))
    axes: Any = figure.add_axes((0, 0.04, 0.95, 1), projection="3d", xlabel="x1", ylabel="x2", zlabel="y")
    x1, x2, y = (np.array(column(rows, name)) for name in ("x1", "x2", "y"))
    gaps = np.full(len(y), np.nan)
    stems = ([x1, x1, gaps], [x2, x2, gaps], [np.full(len(y), y.min()), y, gaps])
    axes.plot(*(np.ravel(ends, order="F") for ends in stems), color=PALE, linewidth=0.6)
    for part, style in _by_component(rows):
        axes.plot(*(column(part, name) for name in ("x1", "x2", "y")), linestyle="", markersize=4, **style)
    axes.view_init(elev=20, azim=-62)
    for axis in "xyz":
        axes.locator_params(axis, nbins=4)
    return figure
