"""Prints pycma.tsv: the median evaluations that pycma needs on the functions that test Blondie's CMA-ES.

pip install cma==4.6.0 && python scripts/pycma.py > shared/methods/src/optimiser/cma/pycma.tsv
"""

import statistics
from collections.abc import Callable

import cma
import numpy as np
from numpy.typing import NDArray

Point = NDArray[np.float64]
SEEDS = 21
TARGET = 1e-8
MOST_EVALUATIONS = 60_000


def ellipsoid(x: Point) -> float:
    return float(np.sum(1e6 ** np.linspace(0, 1, len(x)) * x**2))


FUNCTIONS: dict[str, Callable[[Point], float]] = {
    "sphere": lambda x: float(np.sum(x**2)),
    "ellipsoid": ellipsoid,
    "cigar": lambda x: float(x[0] ** 2 + 1e6 * np.sum(x[1:] ** 2)),
    "discus": lambda x: float(1e6 * x[0] ** 2 + np.sum(x[1:] ** 2)),
    "schwefel": lambda x: float(np.sum(np.cumsum(x) ** 2)),
    "rosenbrock": lambda x: float(np.sum(100 * (x[:-1] ** 2 - x[1:]) ** 2 + (x[:-1] - 1) ** 2)),
    "turned-ellipsoid": lambda x: ellipsoid(x - 2 * np.mean(x)),
}
SEPARABLE = ["sphere", "ellipsoid", "cigar", "discus"]


def evaluations(function: str, covariance: str, dimensions: int, candidates: int, seed: int) -> int:
    options = {"popsize": candidates, "CMA_diagonal": covariance == "diagonal", "seed": seed, "verbose": -9}
    strategy = cma.CMAEvolutionStrategy([-1.0] * dimensions, 0.5, options)
    for spent in range(candidates, MOST_EVALUATIONS, candidates):
        points = strategy.ask()
        values = [FUNCTIONS[function](point) for point in points]
        if min(values) <= TARGET:
            return spent
        strategy.tell(points, values)
    return MOST_EVALUATIONS


print("function\tcovariance\tdimensions\tcandidates\tevaluations")
for case in [
    *[(function, "full", 10, 10) for function in FUNCTIONS],
    *[(function, "full", 33, 30) for function in ["sphere", "schwefel"]],
    *[(function, "diagonal", 40, 15) for function in SEPARABLE],
    ("sphere", "diagonal", 200, 30),
]:
    print(*case, statistics.median_low(evaluations(*case, seed) for seed in range(1, SEEDS + 1)), sep="\t")
