"""The figures of the portfolio's story."""

from collections.abc import Iterator

import numpy as np
from matplotlib.figure import Figure

from lsqlab.report.figures.style import BLUE, INK, PALE, RED, column, legend, panels
from lsqlab.report.study import StudyResults, where


def figures(study: StudyResults) -> Iterator[tuple[str, Figure]]:
    claims = study.claims
    figure, (axes,) = panels(height=2.6)
    axes.stairs(*np.histogram(column(study["shuffles"], "mean_fold_sum"), 40), fill=True, color=PALE)
    axes.axvline(where(claims, group="ten-fold")[0]["published"], color=RED, label="printed")
    axes.set(xlabel="Mean over the ten folds of the sum of squared errors", ylabel="Shuffles")
    axes.legend()
    yield "shuffles", figure

    drops, (full,) = where(claims, group="drop"), where(claims, group="leave-one-out")
    figure, sides = panels(2, height=3.5, sharey=True)
    for axes, key, title, colour in zip(
        sides, ("published", "corrected"), ("As printed", "One at a time"), (RED, BLUE), strict=True
    ):
        axes.axhline(full["reproduced"], color=INK, linewidth=1, linestyle="--", label="with every term")
        axes.vlines(range(len(drops)), full["reproduced"], column(drops, key), color=PALE)
        axes.plot(column(drops, key), "o", color=colour, markersize=6)
        axes.set_xticks(
            range(len(drops)), [row["term"] for row in drops], rotation=50, ha="right", rotation_mode="anchor"
        )
        axes.set(title=title, xlabel="Term removed")
    sides[0].set(ylabel="Leave-one-out error")
    legend(figure)
    yield "drop_as_printed", figure
