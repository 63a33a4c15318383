"""What a table study found, picked out of its tables for the page and the terminal."""

from dataclasses import dataclass

from lsqlab.report.study import StudyResults, having, one
from lsqlab.results import Row

NOTABLE_CHANGE = 0.01  # of the mean squared error
STANDARD_ERRORS = 2
MAX_KURTOSIS = 5


@dataclass(frozen=True)
class Answer:
    error: Row | None
    """The best-founded row of cv.csv; None where least squares predicts too few rows to be judged."""
    tied_to_groups: bool
    """Whether it has rows enough, and fails because a held-out group takes some of its terms along."""
    holdout: Row | None
    full_mse: float | None
    """The error that the rows of drop.csv are changes from."""
    needed: list[Row]
    """Inputs without which the error is clearly higher, the most needed first."""
    spare: list[Row]
    best: Row | None
    """The learner with the lowest error."""
    clearly_better: bool
    """Whether it beats least squares by more than the rows' own scatter explains."""
    long_tails: bool
    """Whether the residuals are of the kind for which the interval covers too seldom."""


def answer(study: StudyResults) -> Answer:
    errors = [row for row in having(study["cv"], "mse") if row["method"] != "holdout"]
    error = one(errors, method="nested") or next(iter(errors), None)
    if error and error["scheme"] != "time" and 2 * error["rows"] < study["fit"][0]["rows_used"]:
        error = None
    drops = [row for row in having(study["drop"], "change") if error and row["term"] != "Intercept"]
    drops.sort(key=lambda row: -row["change"])
    full = drops[0]["mse"] - drops[0]["change"] if drops else None
    # Dropping an input with a t statistic of 2 raises the error by about 2/n, so less is within chance.
    fit = study["fit"][0]
    notable = max(NOTABLE_CHANGE, 2 / (fit["groups"] or fit["rows_used"]))
    # In an exact fit all errors are rounding, so a change must also be notable beside the target's variance.
    rounding = 1e-12 * error["baseline_mse"] if error else 0
    needed = [row for row in drops if row["change"] > max(notable * (full or 0), rounding)]
    best = min(having(study["learners"], "mse"), key=lambda row: row["mse"], default=None)
    spread = best.get("difference_se") if best else None
    lead = -best["difference"] if best else 0
    clearly = bool(
        best and spread and lead > max(STANDARD_ERRORS * spread, NOTABLE_CHANGE * best["mse"], rounding)
    )
    tied = bool(not error and fit["groups"] and 2 * len(study["coefficients"]) <= fit["rows_used"])
    holdout = one(having(study["cv"], "mse"), method="holdout") if error else None
    long_tails = (fit["kurtosis"] or 0) > MAX_KURTOSIS
    return Answer(error, tied, holdout, full, needed, drops[len(needed) :], best, clearly, long_tails)
