"""Matches, and curves of a run's champions against any player."""

import json
from typing import Any, Literal

from . import _arguments, _native
from ._arguments import PathLike
from ._players import Player, given
from ._progress import Progress


def match(
    a: Player,
    b: Player,
    games: int | None = None,
    *,
    openings: PathLike | None = None,
    fen: str | None = None,
    variant: PathLike | None = None,
    rules: str | None = None,
    move_limit: int | None = None,
    seed: int | None = None,
    sprt: tuple[float, float] | None = None,
    threads: int | None = None,
    pdn: PathLike | None = None,
    database: PathLike | None = None,
    progress: bool = True,
) -> dict[str, Any]:
    """Plays two players against each other, and gives what `blondie match --json` prints, such as `score` for `a`.

    The arguments are that command's flags. A function runs on the calling thread, in one game at a time unless `threads`
    says otherwise. A `Searcher` plays that many games at once too, 256 by default. An exception in either stops the match
    and is raised here, as is a ValueError for an illegal move. The games that were finished are then in the file `pdn`, and their results in the exception's `blondie_results`.
    """
    settings: dict[str, object] = {"seed": seed, "game.rules": rules, "game.move_limit": move_limit}
    if sprt is not None:
        elo0, elo1 = sprt
        settings["match"] = {"sprt": True, "elo0": elo0, "elo1": elo1}
    terms = {
        "games": _arguments.count("games", games, 1_000_000),
        "openings": _arguments.path(openings),
        "fen": fen,
        "variant": variant,
        "settings": _arguments.settings(settings),
        "threads": _arguments.count("threads", threads, 1024),
        "pdn": _arguments.path(pdn),
        "database": _arguments.path(database),
    }
    with Progress(progress) as shown:
        return dict(json.loads(_native.play_match(shown, [given(a), given(b)], terms)))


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
    database: PathLike | None = None,
    progress: bool = True,
) -> dict[str, Any]:
    """Adds a curve of a run's champions against a player, and gives what `blondie measure --json` prints.

    With `subject="parents"`, all of a generation's parents share its games. `points` has each generation's `score` and
    mean `payoff`, and `passed_at` the first generation that is clearly stronger. Each point is stored in
    `performance_curve` under `name` once it is played.

    Against one of Blondie's own players, the same call plays only the points that are missing. Against a function or an
    external engine, each call plays the whole curve again. A name that is another player's is refused, unless `replace`.
    """
    terms = {
        "name": name,
        "subject": subject,
        "every": _arguments.count("every", every, 2**32 - 1),
        "games": _arguments.count("games", games, 100_000),
        "follow": follow,
        "replace": replace,
        "threads": _arguments.count("threads", threads, 1024),
        "database": _arguments.path(database),
    }
    with Progress(progress) as shown:
        return dict(json.loads(_native.measure(shown, run, given(against), terms)))
