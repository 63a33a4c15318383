"""The figure of a simulation study, and those kinds of it that set learners or inputs side by side."""

from collections.abc import Mapping

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from lsqlab.report.figures import curves
from lsqlab.report.figures.curves import PARTS, Looks, title
from lsqlab.report.figures.style import INK, column, label, legend, look, panels, rows_named
from lsqlab.report.findings import Findings, word
from lsqlab.report.numbers import number
from lsqlab.report.study import distinct, having, where

MAX_BARS = 30


def draw(found: Findings, colours: Mapping[str, int]) -> Figure:
    looks = {learner: look(place) for learner, place in colours.items()}
    kinds = {"bars": _bars, "picked": _picked, "kept": _kept, "input": curves.along_input}
    figure = kinds.get(found.kind, curves.along_axis)(found, looks)
    legend(figure)
    return figure


def _bars(found: Findings, looks: Looks) -> Figure:
    labels = distinct(found.rows, "label")[:MAX_BARS]
    figure, sides = panels(len(found.shown()), 1.3 + 0.3 * len(labels), across=2, sharey=True)
    for axes, panel in zip(sides, found.shown(), strict=True):
        rows = where(found.rows, **panel)[:MAX_BARS]
        totals, places = np.array(column(rows, found.y)), range(len(rows))
        if found.plot["y"] == "decomposition":
            left = np.zeros(len(rows))
            for part in ("noise", "bias2", "variance"):
                widths = np.where(np.isnan(totals), 0, np.nan_to_num(column(rows, part)).clip(0))
                axes.barh(places, widths, 0.65, left, color=PARTS[part], label=word(part))
                left = left + widths
        else:
            axes.barh(
                places, np.nan_to_num(totals), 0.65, color=[looks[row["learner"]]["color"] for row in rows]
            )
        # A mean that a few trials carry can be so large as to flatten every other bar.
        steady = [row[found.y] for row in having(rows, found.y) if not row["heavy_tail"]]
        end = min(np.nanmax([*totals, 0]), 3 * max(steady, default=np.inf))
        end = end if 0 < end < np.inf else 1
        for place, row in enumerate(rows):
            value = "no fit" if row[found.y] is None else number(row[found.y]) + " †" * row["heavy_tail"]
            at = np.clip(row[found.y] or 0, 0, end)
            axes.annotate(
                value,
                (at, place),
                (4, 0),
                textcoords="offset points",
                va="center",
                size=9,
                bbox={"fc": "white", "lw": 0, "pad": 1},
            )
        rows_named(axes, labels)
        axes.set(
            xlim=(0, (1.15 if len(sides) == 1 else 1.35) * end),
            xlabel=word(found.y),
            title=title(panel, len(sides)),
        )
        axes.locator_params("x", nbins=4)
    return figure


def _picked(found: Findings, looks: Looks) -> Figure:
    labels = distinct(found.rows, "label")[:MAX_BARS]
    figure, sides = panels(len(found.shown()), 1.4 + 0.42 * len(labels), sharex=True, sharey=True)
    for axes, panel in zip(sides, found.shown(), strict=True):
        rows = where(found.study["selection"], **panel)[:MAX_BARS]
        places = np.arange(len(rows))
        colours = [looks[row["learner"]]["color"] for row in rows]
        axes.barh(places - 0.2, column(rows, "truly_best"), 0.36, fc="white", ec=colours, hatch="////")
        axes.barh(places + 0.2, column(rows, "picked"), 0.36, color=colours)
        axes.fill([], [], fc="white", ec=INK, hatch="////", label="truly the best")
        axes.fill([], [], color=INK, label="picked by cross-validation")
        rows_named(axes, labels)
        axes.set(xlim=(0, 1), xticks=(0, 0.5, 1), title=title(panel, len(sides)))
        axes.xaxis.set_major_formatter(PercentFormatter(1))
    figure.supxlabel("Share of trials", size="medium")
    return figure


def _kept(found: Findings, looks: Looks) -> Figure:
    figure, sides = panels(len(found.shown(4)), 3.2, across=2, sharey=True)
    for axes, panel in zip(sides, found.shown(4), strict=True):
        rows = where(found.study["kept"], **panel)
        inputs, labels = distinct(rows, "input")[:MAX_BARS], distinct(rows, "label")[: curves.MAX_LINES]
        for place, name in enumerate(labels):
            own = where(rows, label=name)[:MAX_BARS]
            at = np.arange(len(own)) + 0.6 * ((place + 0.5) / len(labels) - 0.5)
            style = curves.line_look(looks, own[0], [where(rows, label=other)[0] for other in labels])
            axes.vlines(
                at, 0, column(own, "kept"), color=style["color"], linestyle=style["linestyle"], linewidth=1
            )
            axes.plot(at, column(own, "kept"), style["marker"], color=style["color"])
            axes.plot([], [], linewidth=1, label=label(name), **style)
        used = {row["input"] for row in where(rows, in_target=True)}
        axes.set_xticks(
            range(len(inputs)),
            [name + "*" * (name in used) for name in inputs],
            rotation=90 * (len(inputs) * len(sides) > 16),
        )
        axes.set(ylim=(0, 1.05), xlabel="Input (* in the target)", title=title(panel, len(sides)))
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    sides[0].set(ylabel="Trials that keep it")
    return figure
