"""How often the nested interval covers the true error, and the correct digits on NIST's problems.

Run it as: python -m benchmarks.coverage [--trials N]
"""

import argparse
import json
import os
from pathlib import Path

import numpy as np

import lsqlab

ROWS, LEVEL = 100, 0.9
# Each has mean 0 and variance 1.
NOISES = {
    "Gaussian": lambda rng: rng.normal(size=ROWS),
    "exponential": lambda rng: rng.exponential(size=ROWS) - 1,
    "log-normal": lambda rng: (rng.lognormal(size=ROWS) - np.e**0.5) / (np.e * (np.e - 1)) ** 0.5,
}


def misses(noise: str, p: int, trials: int) -> tuple[float, float]:
    """The shares of intervals that lie below and above the fitted model's true error.

    With independent standard normal inputs, that error is 1 plus the squared error of the coefficients.
    """
    rng, below, above = np.random.default_rng(p), 0, 0
    for seed in range(trials):
        X = rng.normal(size=(ROWS, p))
        fit = lsqlab.fit(X, X.sum(axis=1) + NOISES[noise](rng))
        truth = 1 + fit.estimates[0] ** 2 + np.sum((fit.estimates[1:] - 1) ** 2)
        interval = fit.nested(LEVEL, seed)
        below, above = below + (interval.conf_high < truth), above + (interval.conf_low > truth)
    return below / trials, above / trials


def correct_digits(description: Path) -> float:
    """Those of the worst coefficient, up to the 15 that are certified."""
    problem = json.loads(description.read_text())
    table = np.loadtxt(description.with_suffix(".csv"), delimiter=",", skiprows=1)
    X = table[:, 1:] ** np.arange(1, (problem.get("polynomial_degree") or 1) + 1)
    estimates = lsqlab.fit(X, table[:, 0], problem["intercept"]).estimates
    return -np.log10(np.abs(estimates / problem["certified"]["coef"] - 1).max().clip(1e-15))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=1000)
    trials = parser.parse_args().trials
    reference = Path(os.environ.get("LSQLAB_REFERENCE_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if problems := sorted((reference / "nist").glob("[A-Z]*.json")):
        print("| NIST problem | Correct digits |\n|---|---|")
        for description in problems:
            print(f"| {description.stem} | {correct_digits(description):.1f} |")
    print(f"\nA {LEVEL:.0%} interval at n = {ROWS}, over {trials} data sets:\n")
    print("| Noise | Inputs | Covers | Too low | Too high |\n" + "|---" * 5 + "|")
    for noise in NOISES:
        for p in 8, 20:
            below, above = misses(noise, p, trials)
            print(f"| {noise} | {p} | {1 - below - above:.1%} | {below:.1%} | {above:.1%} |", flush=True)


if __name__ == "__main__":
    main()
