"""Evolves a small network with pycma. Add coordinator="http://HOST:7424" to `Run`, and a cluster plays the games.

python with_pycma.py [GENERATIONS]
"""

import sys

import cma
import numpy as np

import blondie

generations = int(sys.argv[1]) if len(sys.argv) > 1 else 100

with blondie.Run("pycma", preset="strong", seed=1) as run:
    start = np.zeros(run.size)
    start[-1] = 1  # The last weight is that of the piece difference.
    # With a seed, the script asks for the same candidates again, so after a stop it catches up without playing.
    strategy = cma.CMAEvolutionStrategy(start, 0.05, {"popsize": 64, "CMA_diagonal": True, "seed": 1, "verbose": -9})
    for _ in range(generations):
        candidates = strategy.ask()
        # The candidates play each other. The mean is stronger than the luckiest of them, so it is the champion.
        payoffs = run.evaluate(np.clip(candidates, -8, 8), games=4, champion=np.clip(strategy.mean, -8, 8))
        strategy.tell(candidates, (-payoffs).tolist())  # pycma minimises.

print(blondie.match("run:pycma", "material")["score"])
