"""Prints regression.json: a small problem, and what scikit-learn and SciPy make of it."""

import json

import numpy as np
from scipy.stats import spearmanr
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.svm import SVR

random = np.random.default_rng(1)
points, probes = (random.integers(-16, 17, (count, 33)) / 64 for count in (80, 8))
values = np.round(np.tanh(3 * points[:, -1] + points[:, 0]) + random.normal(0, 0.2, len(points)), 1)
fits = []
for c in (0.1, 1.0):
    for gamma in (0.03, 0.3):
        model = SVR(C=c, gamma=gamma, epsilon=0.1).fit(points, values)
        held_out = cross_val_predict(model, points, values, cv=PredefinedSplit(np.arange(len(points)) % 5))
        fits.append({
            "c": c,
            "gamma": gamma,
            "support_vectors": len(model.support_),
            "predictions": model.predict(probes).tolist(),
            "error": np.mean((held_out - values) ** 2),
            "spearman": spearmanr(model.predict(points), values).statistic,
        })
problem = {"points": points.tolist(), "values": values.tolist(), "probes": probes.tolist()}
print(json.dumps({"fits": fits, **problem}, separators=(",", ":")))
