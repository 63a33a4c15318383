"""Rows of a decomposition set against each other: between learners in a cell, and between cells."""

import math
from dataclasses import dataclass

from lsqlab.report.study import having
from lsqlab.results import Row

STANDARD_ERRORS = 3


@dataclass(frozen=True)
class Standing:
    """The learner with the lowest MISE, and the others by whether they trail beyond Monte Carlo error."""

    best: Row
    level: list[Row]
    behind: list[Row]

    def behind_through(self, part: str) -> list[Row]:
        return [row for row in having(self.behind, part) if Change(self.best, row).through == part]


@dataclass(frozen=True)
class Change:
    first: Row
    last: Row
    y: str = "mise"

    @property
    def clear(self) -> bool:
        """Cells share their draws, so taking them as independent errs on the safe side."""
        spread = math.hypot(self.first[f"{self.y}_mcse"], self.last[f"{self.y}_mcse"])
        return abs(self.last[self.y] - self.first[self.y]) > STANDARD_ERRORS * spread + 1e-20

    @property
    def factor(self) -> float:
        """The larger value over the smaller, or 1 for a change that is not clear."""
        low, high = sorted([self.first[self.y], self.last[self.y]])
        return 1 if not self.clear else high / low if low > 0 else math.inf

    @property
    def through(self) -> str:
        """The part of the MISE that moves furthest in its direction."""
        way = 1 if self.last["mise"] > self.first["mise"] else -1
        return max(
            ("bias2", "variance", "noise"), key=lambda part: way * (self.last[part] - self.first[part])
        )
