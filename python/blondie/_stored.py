"""Built-in methods and stored networks."""

import json
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _arguments, _native
from ._arguments import PathLike, Settings
from ._progress import Progress


def evolve(
    preset: PathLike | None = None,
    name: str | None = None,
    *,
    seed: int | None = None,
    generations: int | None = None,
    games: int | None = None,
    minutes: float | None = None,
    plateau: int | None = None,
    start: str | None = None,
    settings: Settings | None = None,
    workers: int | None = None,
    database: PathLike | None = None,
    progress: bool = True,
) -> dict[str, Any]:
    """Runs a built-in method to its end, as `blondie evolve` does, and gives what `blondie run show --json` prints.

    `preset` may be the path of a TOML file. `start` is the flag `--from`, and `settings` has any keys, such as
    `{"search.depth": 6}`. The same call resumes a run that was stopped, and a higher limit extends one.
    """
    limits = {"generations": generations, "games": games, "minutes": minutes, "plateau": plateau}
    asked = {
        "preset": _arguments.path(preset),
        "name": name,
        "settings": _arguments.settings(settings),
        "flags": _arguments.settings({"seed": seed, "stop": limits, "start.from": start}),
        "workers": _arguments.count("workers", workers, 1024, least=0),
        "database": _arguments.path(database),
    }
    with Progress(progress) as shown:
        return dict(json.loads(_native.evolve(shown, asked)))


def load(player: str, *, variant: PathLike = "english", database: PathLike | None = None) -> NDArray[np.float64]:
    """The weights of a network such as "champion", "run:NAME@100" or "file:PATH", as `Run.evaluate` takes them.

    `Run(name, network=player)` gives a run the layers and the king value of that network.
    """
    weights, _ = _native.load(Progress(False), player, variant, _arguments.path(database))
    return np.frombuffer(weights, dtype="<f4").astype(np.float64)


def king_value(player: str, *, variant: PathLike = "english", database: PathLike | None = None) -> float:
    """What a king counts for in a network's inputs, where a man is 1. It is not among the weights."""
    return _native.load(Progress(False), player, variant, _arguments.path(database))[1]
