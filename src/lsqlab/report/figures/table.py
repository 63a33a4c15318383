"""The figures of a table study."""

from collections.abc import Iterator

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from lsqlab.report.answer import Answer, answer
from lsqlab.report.figures.style import AMBER, BLUE, GREY, INK, RED, column, dots, label, panels, rows_named
from lsqlab.report.study import StudyResults, having, where
from lsqlab.results import Row

MAX_BARS = 25
NAMED_ROWS = 3


def figures(study: StudyResults) -> Iterator[tuple[str, Figure]]:
    found, response = answer(study), label(study["fit"][0]["response"], 30)
    if found.error:
        yield "held_out", _held_out(study["held_out"], response)
    if found.needed or found.spare:
        yield "drop", _drop(found)
    if learners := having(study["learners"], "mse"):
        yield "learners", _learners(learners, response)
    if diagnosed := having(study["diagnostics"], "standardized"):
        yield "residuals", _residuals(diagnosed, response)
        yield "influence", _influence(diagnosed)


def _diagonal(axes: Axes, values: list[float]) -> None:
    axes.plot(*[[min(values), max(values)]] * 2, color=INK, linewidth=1, linestyle="--")


def _held_out(rows: list[Row], response: str) -> Figure:
    figure, (axes,) = panels(height=3.9)
    figure.set_figwidth(5.2)
    dots(axes, column(rows, "prediction"), column(rows, "observed"))
    _diagonal(axes, column(rows, "prediction"))
    axes.set(xlabel=f"{response}, predicted while held out", ylabel=f"{response}, observed")
    axes.locator_params(nbins=5)
    return figure


def _drop(found: Answer) -> Figure:
    rows = (found.needed + found.spare)[:MAX_BARS]
    figure, (axes,) = panels(height=1.0 + 0.27 * len(rows))
    axes.barh(
        range(len(rows)),
        column(rows, "change"),
        0.65,
        color=[BLUE if row["change"] > 0 else AMBER for row in rows],
    )
    axes.axvline(0, color=INK, linewidth=1)
    rows_named(axes, [row["term"] for row in rows])
    axes.set(xlabel="Change in mean squared error without the input")
    axes.locator_params("x", nbins=6)
    return figure


def _learners(rows: list[Row], response: str) -> Figure:
    rows = sorted(rows, key=lambda row: row["mse"])[:MAX_BARS]
    figure, (axes,) = panels(height=1.0 + 0.3 * len(rows))
    reach = [2 * (row["difference_se"] or 0) for row in rows]
    axes.errorbar(column(rows, "difference"), range(len(rows)), xerr=reach, fmt="o", color=INK, ecolor=GREY)
    axes.axvline(0, color=INK, linewidth=1, linestyle="--")
    rows_named(axes, [row["label"] for row in rows])
    axes.set(xlabel=f"Mean squared error of {response}, less the reference's")
    axes.locator_params("x", nbins=6)
    return figure


def _residuals(rows: list[Row], response: str) -> Figure:
    figure, (left, right) = panels(2, height=3.3)
    ordinary = where(rows, sampled=True)
    dots(left, column(ordinary, "fitted"), column(ordinary, "residual"))
    left.axhline(0, color=INK, linewidth=1, linestyle="--")
    left.set(xlabel=f"Fitted {response}", ylabel="Residual", title="Residuals against fitted values")
    left.locator_params(nbins=4)
    dots(right, column(rows, "normal_quantile"), column(rows, "standardized"))
    _diagonal(right, column(rows, "normal_quantile"))
    right.set(xlabel="Normal quantile", ylabel="Standardised residual", title="Q–Q plot")
    return figure


def _influence(rows: list[Row]) -> Figure:
    figure, (axes,) = panels(height=3.2)
    dots(axes, column(rows, "leverage"), column(rows, "cooks_distance"))
    worst = sorted(rows, key=lambda row: -row["cooks_distance"])[:NAMED_ROWS]
    dots(axes, column(worst, "leverage"), column(worst, "cooks_distance"), color=RED, alpha=1)
    for place, row in enumerate(worst):  # The names stand in the margin, where none can cover another.
        axes.annotate(
            label(row["name"] or f"row {row['row']}", 24),
            (row["leverage"], row["cooks_distance"]),
            (1.02, 0.95 - 0.12 * place),
            textcoords="axes fraction",
            arrowprops={"arrowstyle": "-", "color": GREY, "linewidth": 0.6, "relpos": (0, 0.5)},
            size=9.5,
        )
    axes.set(xlabel="Leverage", ylabel="Cook's distance")
    axes.margins(y=0.1)
    axes.locator_params(nbins=6)
    return figure
