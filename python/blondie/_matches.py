"""Matches and tournaments."""

import json
from collections.abc import Iterable
from typing import Any

from . import _arguments, _native
from ._arguments import PathLike
from ._models import Model, known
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
    cluster: bool = False,
    name: str | None = None,
    pdn: PathLike | None = None,
    models: Iterable[Model] = (),
    database: PathLike | None = None,
    progress: bool = True,
) -> dict[str, Any]:
    """Plays two players against each other, and gives what `blondie match --json` prints, such as `score` for `a`.

    The arguments are that command's flags. With `cluster`, the match is stored under `name`, and the workers of the database's
    coordinator play it. `models` are the functions of the runs that the players come from, unless those runs are open.

    A function runs on the calling thread, in one game at a time unless `threads` says otherwise. A `Searcher` plays that many games at
    once too, 256 by default. An exception in either stops the match and is raised here, as is a ValueError for an illegal move. The
    games that were finished are then in the file `pdn`, and their results in the exception's `blondie_results`.
    """
    own = {} if sprt is None else {"sprt": True, **dict(zip(["elo0", "elo1"], sprt, strict=True))}
    return _hold([a, b], own, locals())


def tournament(
    players: Iterable[Player],
    games: int | None = None,
    *,
    openings: PathLike | None = None,
    fen: str | None = None,
    variant: PathLike | None = None,
    rules: str | None = None,
    move_limit: int | None = None,
    seed: int | None = None,
    threads: int | None = None,
    cluster: bool = False,
    name: str | None = None,
    pdn: PathLike | None = None,
    models: Iterable[Model] = (),
    database: PathLike | None = None,
    progress: bool = True,
) -> dict[str, Any]:
    """Rates some players on one scale, and gives what `blondie tournament --json` prints: the `ratings` and the `matches`.

    `material,depth=4` joins in, and has the rating zero. The other arguments are those of `match`.
    """
    if isinstance(players, str):
        raise TypeError("players is a list, such as ['champion', 'heuristic']")
    return _hold(list(players), {"rate": True}, locals())


def _hold(players: list[Player], own: dict[str, Any], shared: dict[str, Any]) -> dict[str, Any]:
    """`own` are keys of the section `match`, and `shared` are the arguments that a match and a tournament both have."""
    settings = {"seed": shared["seed"], "game": {key: shared[key] for key in ["rules", "move_limit"]}, "match": own}
    terms = {
        **{key: shared[key] for key in ["fen", "variant", "cluster", "name"]},
        **{key: _arguments.path(shared[key]) for key in ["openings", "pdn", "database"]},
        "is_tournament": "rate" in own,
        "games": _arguments.count("games", shared["games"], 1_000_000),
        "threads": _arguments.count("threads", shared["threads"], 1024),
        "settings": _arguments.settings(settings),
        "models": known(shared["models"]),
    }
    with Progress(shared["progress"], calls=2) as shown:
        return dict(json.loads(_native.play_match(shown, [given(player) for player in players], terms)))
