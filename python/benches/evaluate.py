"""Compares `Run.evaluate` with a native run of the same size: 100 networks of 1999, with 10 games each at depth 4.

python evaluate.py PATH/TO/blondie [GENERATIONS]

Both play fresh random networks against each other from random openings, on all cores, and store them in SQLite.
"""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import blondie

binary = Path(sys.argv[1]).resolve()
generations = int(sys.argv[2]) if len(sys.argv) > 2 else 10
# A strategy whose mean stays at zero draws fresh networks in each generation, as the script does.
STEP = 0.115
NATIVE = {
    "optimiser.kind": "strategy",
    "population.pairs": 50,
    "weights.initial": 0,
    "weights.piece_difference": 0,
    "network.mirrored": "false",
    "mutation.step": STEP,
    "update.rate": 0,
    "update.final_rate": 0,
    "fitness.opponents": "round-robin",
    "fitness.games": 10,
    "openings.plies": 4,
    "curve.games": 0,
}


def native(database: Path) -> float:
    """Games a second, by the run's own clock. That leaves out the start of the program and its last commit."""
    flags = [f"--set={key}={value}" for key, value in NATIVE.items()]
    command = [str(binary), "evolve", "blondie-1999", f"--generations={generations}", f"--database={database}", *flags]
    subprocess.run(command, check=True, capture_output=True, cwd=database.parent)
    [row] = blondie.sql("SELECT SUM(games) / SUM(seconds) AS rate FROM generation_history", database=database)
    return float(row["rate"])


def from_python(database: Path) -> float:
    """Games a second, over all that the loop does."""
    random = np.random.default_rng(1)
    with blondie.Run("mine", "blondie-1999", settings={"curve.games": 0}, database=database) as run:
        began = time.perf_counter()
        for _ in range(generations):
            candidates = random.normal(0, STEP, (100, run.size))
            candidates[:, -1] = 0
            run.evaluate(candidates, games=10)
        return 1000 * generations / (time.perf_counter() - began)


ratios = []
for _ in range(5):
    with tempfile.TemporaryDirectory() as folder:
        own, theirs = from_python(Path(folder, "python.db")), native(Path(folder, "native.db"))
    ratios.append(own / theirs)
    print(f"evaluate {own:.0f} games a second, native {theirs:.0f}: {ratios[-1]:.2f}")
print(f"median {statistics.median(ratios):.2f}")
