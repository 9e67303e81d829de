"""Has Optuna find what four features are worth in the linear network, which has a weight for each square.

python with_optuna.py [ROUNDS]
"""

import sys

import numpy as np
import optuna

import blondie

rounds = int(sys.argv[1]) if len(sys.argv) > 1 else 20
# A network sees its own back row on the squares 29 to 32.
FEATURES = {"back row": range(29, 33), "centre": [14, 15, 18, 19], "edges": [5, 12, 13, 20, 21, 28], "far": range(1, 9)}


def candidate(trial: optuna.Trial) -> list[float]:
    weights = np.zeros(33)
    weights[-1] = 1  # The piece difference.
    for name, squares in FEATURES.items():
        weights[np.array(squares) - 1] += trial.suggest_float(name, -0.5, 0.5)
    return list(weights)


optuna.logging.set_verbosity(optuna.logging.WARNING)
study = optuna.create_study(direction="maximize", sampler=optuna.samplers.TPESampler(seed=1))
with blondie.Run("optuna", preset="linear", settings={"search.captures": True}) as run:
    for _ in range(rounds):
        trials = [study.ask() for _ in range(8)]
        payoffs = run.evaluate([candidate(trial) for trial in trials], against="material", games=100)
        for trial, payoff in zip(trials, payoffs):
            study.tell(trial, payoff)

print(f"payoff {study.best_value:+.2f} with {study.best_params}")
