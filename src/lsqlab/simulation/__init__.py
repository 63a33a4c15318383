"""The simulation study: draw many training sets from a known world, and split each learner's error.

population → trials (with scoring) → decomposition, comparisons, checks, selection, curves → study
"""

from lsqlab.simulation.checks import CheckFailed
from lsqlab.simulation.illustrations import ILLUSTRATIONS, illustrate
from lsqlab.simulation.study import TABLES, run_cell, run_study, simulate

__all__ = ["ILLUSTRATIONS", "TABLES", "CheckFailed", "illustrate", "run_cell", "run_study", "simulate"]
