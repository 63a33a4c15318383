"""A simulation's results as curves: along a grid key, along a learner's setting, or along the one input."""

import textwrap
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from lsqlab.report.figures.style import INK, PALE, column, label, logarithmic, panels
from lsqlab.report.findings import Findings, describe, word
from lsqlab.report.numbers import setting
from lsqlab.report.study import distinct, having, where
from lsqlab.results import Row

Looks = Mapping[str, dict[str, Any]]

PARTS = {
    "mise": INK,
    "bias2": "#5b3f9e",
    "variance": "#62b585",
    "noise": PALE,
}  # no learner has these colours
DASHES = ("-", "--", "-.", (0, (1, 1)), (0, (5, 1, 1, 1, 1, 1)))
MAX_LINES = 12
MAX_FANS = 4
LOG_RATIO = 15  # the spread of values above which an axis is logarithmic


def title(panel: Row, count: int, name: str = "") -> str:
    lines = [
        name,
        *textwrap.wrap(label(describe(panel), 90), 80 if count == 1 else 36 if count in (2, 4) else 24),
    ]
    return "\n".join(filter(None, lines))


def line_look(looks: Looks, row: Row, firsts: Sequence[Row]) -> dict[str, Any]:
    """The learner's colour, with other dashes for each further line of the same learner."""
    place = where(list(firsts), learner=row["learner"]).index(row)
    return looks[row["learner"]] | {"linestyle": DASHES[place % len(DASHES)]}


def along_axis(found: Findings, looks: Looks) -> Figure:
    split = found.plot["y"] == "decomposition"
    shown = [(panel, dict(list(found.lines(panel).items())[:MAX_LINES])) for panel in found.shown()]
    if split:
        shown = [(panel, {name: rows}) for panel, lines in shown for name, rows in lines.items()][:9]
    figure, sides = panels(len(shown), 3.6 if len(shown) <= 3 else 2.8, sharex=True, sharey="row")
    by_row: dict[float, tuple[Axes, list[float]]] = {}
    for axes, (panel, lines) in zip(sides, shown, strict=True):
        _, steady = by_row.setdefault(axes.get_position().y0, (axes, []))
        for name, rows in lines.items():
            x = column(rows, found.x)
            if split:
                for part, marker in {"mise": "o", "bias2": "s", "variance": "^"}.items():
                    _curve(axes, x, rows, part, word(part), {"color": PARTS[part], "marker": marker})
                axes.plot(x, column(rows, "noise"), color=PALE, zorder=0, label="noise")
            else:
                style = line_look(looks, rows[0], [line[0] for line in lines.values()])
                _curve(axes, x, rows, found.y, label(name), style)
            steady += [row[found.y] for row in having(rows, found.y) if not row["heavy_tail"]]
        for row in found.off_path(panel)[: len(DASHES)]:
            if row[found.y] is not None:
                colour = looks[row["learner"]]["color"]
                axes.axhline(
                    row[found.y], color=colour, linestyle="--", linewidth=1.2, label=label(row["label"])
                )
                steady += [row[found.y]] * (not row["heavy_tail"])
        axes.set_title(title(panel, len(sides), label(next(iter(lines)), 30) if split else ""))
    _scale_x(
        sides[0], sorted({row[found.x] for _, lines in shown for rows in lines.values() for row in rows})
    )
    for axes, steady in by_row.values():
        _scale_y(axes, steady, split)
    figure.supxlabel(word(found.x).capitalize() if len(found.x) > 1 else found.x, size="medium")
    figure.supylabel("Squared error" if split else word(found.y), size="medium")
    return figure


def _curve(axes: Axes, x: list[float], rows: list[Row], y: str, name: str, style: dict[str, Any]) -> None:
    """Estimates with two standard errors each way, hollow where they have none, and the exact curve."""
    values, reach = np.array(column(rows, y)), 2 * np.array(column(rows, f"{y}_mcse"))
    axes.plot(x, values, linewidth=1.4, label=name, markersize=4.5 if len(x) < 20 else 2.5, **style)
    axes.vlines(x, values - reach, values + reach, color=style["color"], linewidth=1)
    if heavy := [place for place, row in enumerate(rows) if row["heavy_tail"]]:
        hollow: dict[str, Any] = style | {"linestyle": "", "markerfacecolor": "white", "markersize": 6}
        axes.plot(np.take(x, heavy), values[heavy], **hollow)
    if any(row[f"exact_{y}"] for row in rows):
        axes.plot(x, column(rows, f"exact_{y}"), color="black", linestyle=":", linewidth=1.3, label="exact")


def _scale_x(axes: Axes, x: list[float]) -> None:
    """Logarithmic where the values are spaced that way."""
    positive = [value for value in x if value > 0]
    if positive and x[0] >= 0 and x[-1] > 8 * positive[0] and positive[len(positive) // 2] < x[-1] / 2.5:
        if x[0] > 0:
            axes.set_xscale("log")
            logarithmic(axes.xaxis, x)
            if len(x) <= 6:
                axes.set_xticks(x)
        else:
            axes.set_xscale("symlog", linthresh=positive[0])
            ticks = x[:: 1 + len(x) // 6]
            axes.set_xticks(ticks, [setting(tick) for tick in ticks])
    elif all(isinstance(value, int) for value in x):
        axes.locator_params("x", integer=True, nbins=6)


def _scale_y(axes: Axes, steady: list[float], split: bool) -> None:
    """Keep the estimates that have a standard error in view, however wild the others are."""
    if not steady or max(steady) <= 0:
        return
    top = min(axes.get_ylim()[1], 20 * max(steady))
    if min(steady) > 0 and top > (LOG_RATIO / 3 if split else LOG_RATIO) * min(steady):
        limits = (min(steady) / (300 if split else 1.4), 1.4 * top)
        axes.set(yscale="log", ylim=limits)
        logarithmic(axes.yaxis, limits)
    elif split:
        axes.set_ylim(-0.02 * top, 1.05 * top)


def along_input(found: Findings, looks: Looks) -> Figure:
    """For each cell: fans of fitted curves above, and the bias² and variance that they make below."""
    pointwise, cells = found.study["pointwise"], found.shown(3)
    labels = distinct(pointwise, "label")[:MAX_FANS] or [""]
    figure, flat = panels(
        2 * len(cells) * len(labels),
        2.15,
        across=len(labels),
        sharey="row",
        sharex=True,
    )
    grid = np.reshape(np.array(flat, object), (len(cells), 2, len(labels)))
    for (above, below), cell in zip(grid, cells, strict=True):
        fans = where(found.study["fan"], **cell)
        for fan, parts, name in zip(above, below, labels, strict=True):
            fan.set_title(title(cell, 3, label(name, 22)), size=9.5)
            if not (rows := where(pointwise, label=name, **cell)):
                continue
            x, f, colour = column(rows, "x"), column(rows, "f"), looks[rows[0]["learner"]]["color"]
            fitted = np.reshape(column(where(fans, label=name), "prediction"), (-1, len(x)))
            fan.plot(x, fitted.T, color=colour, alpha=0.35, linewidth=0.7)
            fan.plot(x, f, color="black", linewidth=1.6, label="truth")
            fan.plot(x, column(rows, "mean_prediction"), "--", color="black", linewidth=1.1, label="mean fit")
            margin = 0.4 * np.ptp(f) + 2 * where(found.rows, **cell)[0]["noise"] ** 0.5 or 1
            fan.set_ylim(min(f) - margin, max(f) + margin)
            for part, dashes in ("bias2", "-"), ("variance", "--"):
                parts.plot(
                    x, column(rows, part), dashes, color=PARTS[part], linewidth=1.8, label=f"{word(part)}(x)"
                )
            parts.locator_params(nbins=3)
            fan.locator_params(nbins=3)
        sizes = [abs(row[part]) for row in where(pointwise, **cell) for part in ("bias2", "variance")]
        top = 1.3 * float(np.quantile(sizes or [1], 0.97)) or 1
        above[0].set(ylabel="y")
        below[0].set(ylabel="Squared error", ylim=(-0.04 * top, top))
    for axes in grid[-1, -1]:
        axes.set(xlabel="x1")
    return figure
