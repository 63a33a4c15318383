"""The learners that a table gets unless its study lists some, and which of them it is too large for."""

from lsqlab.learners.batch import Tables
from lsqlab.learners.fitting import past_limit
from lsqlab.learners.spec import LearnerSpec

MAX_EXACT_TERMS = 15
MAX_WORK = 30e9  # for each learner, in the units of `_work`
NAMES = {"least_squares": "least squares", "best_subset": "best subset", "forward": "forward selection"}


def default_specs(tables: Tables) -> list[tuple[LearnerSpec, str | None]]:
    """Least squares, ridge, the lasso and subset selection, each with why it is left out, if it is.

    Selection is forward where there are too many terms for the best subset, or that is left out.
    """
    widths = sorted(map(len, tables.terms.values()), reverse=True)
    rows, columns = tables.y.shape[1], sum(widths)
    work = _work(rows, widths, tables.groups is None and tables.times is None)

    def judged(method: str) -> tuple[LearnerSpec, str | None]:
        spec = LearnerSpec.parse({"name": NAMES.get(method, method), "method": method})
        if method not in work:
            return spec, None
        if limit := past_limit(spec, rows, columns, len(widths)):
            return spec, f"left out: {limit}"
        slow = (
            f"left out: it is slow on {rows:,} rows of {columns:,} columns. To run it, list it in learners."
        )
        return spec, slow if work[method] > MAX_WORK else None

    if not widths:
        return [judged("least_squares")]
    selection = [judged("best_subset")] if len(widths) <= MAX_EXACT_TERMS else []
    if all(note for _, note in selection):
        selection.append(judged("forward"))
    return [*map(judged, ("least_squares", "ridge", "lasso")), *selection]


def _work(rows: int, widths: list[int], exchangeable: bool) -> dict[str, float]:
    """Counts of operations, weighted to be about the nanoseconds that tuning inside ten folds takes.

    Each learner reduces the rows to a factor, and then passes over that once for each step it takes.
    """
    rank = min(rows, sum(widths))
    passes = {
        "ridge": (10 if exchangeable else 80) * rank,
        "lasso": 250 * rank,
        "forward": 400 * min(len(widths), 100) + 250 * min(rank, sum(w for w in widths if w > 1)),
        "best_subset": 200 * rank,
    }
    work = {method: rank * sum(widths) * (0.8 * rows + count) for method, count in passes.items()}
    work["best_subset"] += 4000 * sum(2**depth * w**2 for depth, w in enumerate(widths[:MAX_EXACT_TERMS]))
    return work
