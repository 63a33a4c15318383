"""What a simulation study found, arranged as its `plot` asks. The figure and the prose both read this."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from lsqlab.report.contrasts import Change, Standing
from lsqlab.report.numbers import setting
from lsqlab.report.study import StudyResults, distinct, having, where
from lsqlab.results import Row

MAX_PANELS = 9
COUNTED = ("inputs", "components")
WORDS = {
    "train_size": "training size",
    "noise_sd": "noise sd",
    "test_shift": "test shift",
    "test_scale": "test scale",
    "mise": "MISE",
    "bias2": "bias²",
    "decomposition": "MISE",
}


@dataclass(frozen=True)
class Findings:
    study: StudyResults
    prefix: str = ""
    """`base_` reads the tables of the playground's base world, which has no grid."""

    @cached_property
    def rows(self) -> list[Row]:
        return self.study[f"{self.prefix}decomposition"]

    @cached_property
    def grid(self) -> list[str]:
        return [] if self.prefix else list(self.study.settings["grid"])

    @cached_property
    def listed(self) -> list[str]:
        """The columns of the learners' listed settings, which stand between the grid's and `label`."""
        columns = list(self.rows[0])
        return columns[1 + len(self.grid) : columns.index("label")]

    @cached_property
    def plot(self) -> dict[str, str]:
        if given := not self.prefix and self.study.settings["plot"]:
            return given
        x = next((key for key in self.listed + self.grid if self._is_axis(key)), "learner")
        return {"x": x, "y": "mise" if x in self.grid else "decomposition"}

    @property
    def x(self) -> str:
        return self.plot["x"]

    @property
    def y(self) -> str:
        """The column that is plotted."""
        return self.plot["y"] if self.plot["y"] in ("bias2", "variance") else "mise"

    @property
    def kind(self) -> str:
        """picked, kept, input, curve (along a grid key), path (along a setting) or bars."""
        if self.plot["y"] in ("picked", "kept"):
            return self.plot["y"]
        if self.x == "input":
            return "input"
        if self.x == "learner" or not self._is_axis(self.x):
            return "bars"
        return "curve" if self.x in self.grid else "path"

    @cached_property
    def cells(self) -> list[Row]:
        return self._combinations(self.grid)

    @cached_property
    def panels(self) -> list[Row]:
        """The values of the grid keys that are not on the figure's axis."""
        return self._combinations([key for key in self.grid if key != self.x or self.kind != "curve"])

    @cached_property
    def focus(self) -> Row:
        """The panel that the prose speaks of: the one most like the study's own world."""
        world = self.study.settings["world"]
        return max(self.panels, key=lambda panel: sum(world[key] == value for key, value in panel.items()))

    def cell_of(self, row: Row) -> Row:
        return {key: row[key] for key in self.grid}

    def shown(self, most: int = MAX_PANELS) -> list[Row]:
        panels = self.panels[:most]
        return panels if self.focus in panels else [*panels[:-1], self.focus]

    def lines(self, panel: Row) -> dict[str, list[Row]]:
        """Each line of a curve or a path by its name, with its rows in order along the axis."""
        lines: dict[str, list[Row]] = {}
        for row in where(self.rows, **panel):
            if _is_number(row[self.x]):
                others = {key: row[key] for key in self.listed if key != self.x and row[key] is not None}
                lines.setdefault(f"{row['learner']}{f' ({describe(others)})' * bool(others)}", []).append(row)
        return {name: sorted(rows, key=lambda row: row[self.x]) for name, rows in lines.items()}

    def off_path(self, panel: Row) -> list[Row]:
        """The learners that have no number for the setting on the axis."""
        return [row for row in having(where(self.rows, **panel), "mise") if not _is_number(row[self.x])]

    def standing(self, cell: Row) -> Standing | None:
        rows = {row["label"]: row for row in having(where(self.rows, **cell), "mise")}
        if not rows:
            return None
        against = where(self.study[f"{self.prefix}comparisons"], against_best=True, **cell)
        best = rows[against[0]["against"]] if against else next(iter(rows.values()))
        behind = {row["label"] for row in where(against, verdict="worse")}
        others = [row for row in rows.values() if row is not best]
        return Standing(
            best,
            level=[row for row in others if row["label"] not in behind],
            behind=[row for row in others if row["label"] in behind],
        )

    def wins(self) -> dict[str, int]:
        """In how many cells each learner is ahead of all others beyond Monte Carlo error."""
        clear = [found for found in map(self.standing, self.cells) if found and not found.level]
        return dict(Counter(found.best["label"] for found in clear).most_common())

    def changes(self) -> list[Change]:
        """From one end of each line in the focus to the other."""
        ends = (_steady(rows) for rows in self.lines(self.focus).values())
        return [Change(rows[0], rows[-1], self.y) for rows in ends if len(rows) > 1]

    def largest_change(self, key: str) -> Change | None:
        """From the first value of a grid key to the last, with the others but the axis as in the focus."""
        runs: dict[tuple[Any, ...], list[Row]] = {}
        for row in _steady(where(self.rows, **{k: value for k, value in self.focus.items() if k != key})):
            runs.setdefault((row["label"], row[self.x]), []).append(row)
        changes = [Change(rows[0], rows[-1], self.y) for rows in runs.values() if len(rows) > 1]
        return max(changes, key=lambda change: change.factor, default=None)

    def _combinations(self, keys: list[str]) -> list[Row]:
        found = dict.fromkeys(tuple(row[key] for key in keys) for row in self.rows)
        return [dict(zip(keys, values, strict=True)) for values in found]

    def _is_axis(self, key: str) -> bool:
        return sum(map(_is_number, distinct(self.rows, key))) > 1


def word(key: str) -> str:
    return WORDS.get(key, key.removeprefix("learner_").replace("_", " "))


def describe(cell: Row) -> str:
    """Such as "training size 100, noise sd 0.25"."""
    return ", ".join(
        f"{value} {key[: -1 if value == 1 else None]}" if key in COUNTED else f"{word(key)} {setting(value)}"
        for key, value in cell.items()
    )


def _is_number(value: Any) -> bool:
    return type(value) in (int, float)


def _steady(rows: list[Row]) -> list[Row]:
    return having(rows, "mise_mcse")
