"""Other learners beside least squares, on the study's folds."""

from typing import Any

from lsqlab.learners.comparison import compare, default_specs
from lsqlab.learners.spec import LearnerSpec
from lsqlab.prepared import Prepared
from lsqlab.tables.model import Tables
from lsqlab.tables.resampling import Resampling


def compare_learners(data: Prepared, learners: list[dict[str, Any]] | None, resampling: Resampling) -> Tables:
    n, p = data.X.shape
    specs = list(map(LearnerSpec.parse, learners)) if learners else default_specs(len(data.terms), p, n)
    rows = compare(
        specs,
        data.X,
        data.y,
        resampling.kfold(data),
        names=data.names,
        terms=data.terms,
        intercept=data.intercept,
        groups=data.groups,
        times=data.times,
        seed=resampling.seed,
    )
    return {"learners": rows}
