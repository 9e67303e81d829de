"""A run's champions against other players and against each other, and pictures of its curves."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal

from . import _arguments, _native
from ._arguments import PathLike
from ._models import Model, known
from ._players import Player, given
from ._progress import Progress


def measure(
    run: str,
    against: Player,
    name: str | None = None,
    *,
    subject: Literal["champion", "parents"] = "champion",
    every: int = 10,
    games: int = 100,
    follow: bool = False,
    replace: bool = False,
    threads: int | None = None,
    models: Iterable[Model] = (),
    database: PathLike | None = None,
    progress: bool = True,
) -> dict[str, Any]:
    """Adds a curve of a run's champions against a player, and gives what `blondie measure --json` prints.

    With `subject="parents"`, all of a generation's parents share its games. `points` has each generation's `score` and
    mean `payoff`, and `passed_at` the first generation that is clearly stronger. Each point is stored in
    `performance_curve` under `name` once it is played. A run of your own model needs that function among the `models`, unless its
    `Run` is open.

    Against one of Blondie's own players, the same call plays only the points that are missing. Against a function or an
    external engine, each call plays the whole curve again. A name that is another player's is refused, unless `replace`.
    """
    champions = _champions(run, games, threads, models, database)
    terms = {
        "name": name,
        "subject": subject,
        "every": _arguments.count("every", every, 2**32 - 1),
        "follow": follow,
        "replace": replace,
    }
    with Progress(progress) as shown:
        return dict(json.loads(_native.measure(shown, champions, given(against), terms)))


def ciao(
    run: str,
    output: PathLike | None = None,
    *,
    every: int | None = None,
    games: int = 40,
    threads: int | None = None,
    models: Iterable[Model] = (),
    database: PathLike | None = None,
    progress: bool = True,
) -> dict[str, Any]:
    """Plays a run's champions against their ancestors, draws the scores, and gives what `blondie ciao --json` prints.

    The arguments are that command's flags, and `models` is as in `measure`. `output` ends in .svg or .png.
    """
    champions = _champions(run, games, threads, models, database)
    _arguments.count("every", every, 2**32 - 1)
    with Progress(progress) as shown:
        return dict(json.loads(_native.ciao(shown, champions, _arguments.path(output), every)))


def plot(
    runs: str | Iterable[str],
    output: PathLike | None = None,
    *,
    metrics: str | Iterable[str] = (),
    mean: bool = False,
    by_cpu: bool = False,
    database: PathLike | None = None,
) -> Path:
    """Draws the curves of one run or several, as `blondie plot` does, and gives the picture's path. `output` ends in .svg or .png."""
    names = _listed(runs)
    if not names or mean and by_cpu:
        raise ValueError("give at least one run, and only one of mean=True and by_cpu=True")
    asked = {
        "runs": names,
        "output": _arguments.path(output),
        "metrics": _listed(metrics),
        "mean": mean,
        "by_cpu": by_cpu,
        "database": _arguments.path(database),
    }
    return Path(_native.plot(Progress(False), asked))


def _listed(names: str | Iterable[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def _champions(
    run: str, games: int, threads: int | None, models: Iterable[Model], database: PathLike | None
) -> dict[str, object]:
    return {
        "run": run,
        "games": _arguments.count("games", games, 100_000),
        "threads": _arguments.count("threads", threads, 1024),
        "models": known(models),
        "database": _arguments.path(database),
    }
