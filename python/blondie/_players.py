"""What can play, and what a player makes of one board."""

import contextlib
import json
import sys
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arguments, _native
from ._arguments import PathLike
from ._models import Judge, Model, Searcher, known
from ._native import Board, Hub
from ._network import Network
from ._progress import Progress

Player = str | Network | Searcher | Callable[[Board], str]
"""A name such as "material,depth=6", a `Network`, a `Searcher`, or a function from a board to one of its moves."""

Given = str | tuple[bytes, str] | tuple[Callable[[Board], str], str] | dict[str, object]


def given(player: Player) -> Given:
    """A name as it is, and any other player with its name."""
    if isinstance(player, str):
        return player
    if isinstance(player, Network):
        return bytes(player), player.name
    if isinstance(player, Searcher):
        return {
            "judge": Judge(lambda _, boards: player.judge(boards), player.name),
            "label": player.name,
            "depth": int(player.depth),
            "captures": bool(player.captures),
            "is_for_searcher": player.view == "searcher",
            "variant": player.variant,
        }
    if not callable(player):
        kinds = "a name, a Network, a Searcher or a function from a board to a move"
        raise TypeError(f"a player is {kinds}, not {type(player).__name__}")
    return player, _arguments.name_of(player)


def _asked(player: Player | None, models: Iterable[Model], database: PathLike | None) -> dict[str, object]:
    named = None if player is None else given(player)
    return {"player": named, "models": known(models), "database": _arguments.path(database)}


def analyse(
    board: Board, player: Player | None = None, *, models: Iterable[Model] = (), database: PathLike | None = None
) -> list[dict[str, Any]]:
    """The `moves` of `blondie analyse --json`: a row for each legal move, best first, with its `move`, `score` and `line`.

    A side without a move has no rows. With a limit of nodes or time, only the best move has one. The default player is
    `master`. Where none is built in, it is the trained run that stands in for it.
    """
    if callable(player):
        raise TypeError("a function gives only a move; to score moves with a judge of your own, use Searcher")
    facts = json.loads(_native.analyse(Progress(False), board, _asked(player, models, database)))
    if facts and not facts["moves"]:
        raise ValueError(f"{player} scores no moves; blondie.move gives the one that it plays")
    return list(facts["moves"]) if facts else []


def move(
    board: Board,
    player: Player | None = None,
    *,
    seed: int = 1,
    models: Iterable[Model] = (),
    database: PathLike | None = None,
) -> str:
    """The move that a player makes, who knows the board's game. The `seed` is for a player that has chance in it.

    The default player is that of `analyse`.
    """
    if board.result is not None and not board.moves():
        raise ValueError(f"there is no move in {board.fen}")
    if callable(player):
        return player(board)
    return str(_native.choose(Progress(False), board, _asked(player, models, database), seed))


def values(
    player: str | Network | Searcher,
    boards: ArrayLike,
    *,
    variant: PathLike | None = None,
    models: Iterable[Model] = (),
    database: PathLike | None = None,
) -> NDArray[np.float32]:
    """What each of some boards is worth to its side to move, by a player's judge and with no search.

    `boards` has the shape [n, squares], as in `positions()`. The values are those that the search compares: a network's come before
    the output's tanh, and those of `material` are in men. The variant is the player's own, or else English checkers.
    """
    if callable(player):
        raise TypeError("a function gives only a move; a player that judges boards is a name, a Network or a Searcher")
    cells = _arguments.boards(boards)
    raw = _native.values(Progress(False), cells.tobytes(), cells.shape[1], _asked(player, models, database), variant)
    return np.frombuffer(raw, "<f4")


def serve_hub(function: Callable[[Board], str], variant: PathLike | None = None) -> None:
    """Makes this script an engine that speaks the Hub protocol, until it is told to quit.

        blondie match 'hub:python3 mine.py' material

    It plays every variant that ships, unless `variant` gives one. What the function prints goes to standard error. An exception
    ends the script, which forfeits that game.
    """
    hub, output = Hub(_arguments.name_of(function), variant), sys.stdout
    with contextlib.redirect_stdout(sys.stderr):
        for order in sys.stdin:
            answer = hub.answer(order, function)
            if answer is None:
                return
            if answer:
                print(answer, file=output, flush=True)
