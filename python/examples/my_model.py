"""Evolves an architecture of one's own on a cluster: a weight for each pair of neighbouring pieces, shared by all squares.

blondie coordinator &
python my_model.py work & python my_model.py work &
python my_model.py [GENERATIONS] [GAMES]
"""

import os
import sys

import numpy as np
from numpy.typing import NDArray

import blondie

COORDINATOR = os.environ.get("BLONDIE_COORDINATOR", "http://127.0.0.1:7424")
ROWS = np.arange(32) // 4
COLUMNS = np.arange(32) % 4 * 2 + 1 - ROWS % 2
UPPER, LOWER = np.nonzero((ROWS[:, None] + 1 == ROWS) & (abs(COLUMNS[:, None] - COLUMNS) == 1))


def neighbours(weights: NDArray[np.float32], boards: NDArray[np.int8]) -> NDArray[np.float32]:
    """The lead in pieces, plus 25 weights for two neighbouring squares and 40 for what stands in each row."""
    both = np.stack([boards, -boards[:, ::-1]]) + 2  # As each side sees it.
    worth = weights[5 * both[..., UPPER] + both[..., LOWER]].sum(axis=2) + weights[25 + 5 * ROWS + both].sum(axis=2)
    value: NDArray[np.float32] = boards.sum(axis=1) + worth[0] - worth[1]
    return value


if sys.argv[1:] == ["work"]:
    blondie.work(COORDINATOR, models=[neighbours])

generations, games = [int(word) for word in sys.argv[1:]] or [40, 200]
random, mean = np.random.default_rng(1), np.zeros(65)
settings = {"search.depth": 2, "search.captures": True, "curve.games": 0}
with blondie.Run("neighbours", model=neighbours, size=65, settings=settings, coordinator=COORDINATOR) as run:
    for _ in range(generations):
        noise = random.normal(0, 0.02, (20, run.size))
        payoffs = run.evaluate(mean + noise, games=8, champion=mean)
        mean += noise[np.argsort(-payoffs)[:5]].mean(axis=0)
    print("against material:", blondie.match(run.player(mean), "material,depth=2", games)["score"])
