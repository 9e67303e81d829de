"""What can play, and what a player makes of one board."""

import contextlib
import json
import sys
from collections.abc import Callable
from typing import Any

from . import _arguments, _native
from ._arguments import PathLike
from ._models import Judge, Searcher
from ._native import Board, Hub
from ._network import Network
from ._progress import Progress

Player = str | Network | Searcher | Callable[[Board], str]
"""A name such as "material,depth=6", a `Network`, a `Searcher`, or a function from a board to one of its moves."""

Given = str | tuple[bytes, str] | tuple[Callable[[Board], str], str] | tuple[Judge, str, int, bool, str | None]


def given(player: Player) -> Given:
    """A name as it is, and any other player with its name."""
    if isinstance(player, str):
        return player
    if isinstance(player, Network):
        return bytes(player), player.name
    if isinstance(player, Searcher):
        judge = Judge(lambda _, boards: player.judge(boards), player.name)
        return judge, player.name, int(player.depth), bool(player.captures), player.variant
    if not callable(player):
        kinds = "a name, a Network, a Searcher or a function from a board to a move"
        raise TypeError(f"a player is {kinds}, not {type(player).__name__}")
    return player, _arguments.name_of(player)


def analyse(board: Board, player: Player | None = None, *, database: PathLike | None = None) -> list[dict[str, Any]]:
    """The `moves` of `blondie analyse --json`: a row for each legal move, best first, with its `move`, `score` and `line`.

    A side without a move has no rows. With a limit of nodes or time, only the best move has one. The default player is
    `master`. Where none is built in, it is the trained run that stands in for it.
    """
    if callable(player):
        raise TypeError("a function gives only a move; to score moves with a judge of your own, use Searcher")
    named = None if player is None else given(player)
    facts = json.loads(_native.analyse(Progress(False), board, named, _arguments.path(database)))
    if facts and not facts["moves"]:
        raise ValueError(f"{player} scores no moves; blondie.move gives the one that it plays")
    return list(facts["moves"]) if facts else []


def move(board: Board, player: Player | None = None, *, seed: int = 1, database: PathLike | None = None) -> str:
    """The move that a player makes, who knows the board's game. The `seed` is for a player that has chance in it.

    The default player is that of `analyse`.
    """
    if board.result is not None and not board.moves():
        raise ValueError(f"there is no move in {board.fen}")
    if callable(player):
        return player(board)
    named = None if player is None else given(player)
    return str(_native.choose(Progress(False), board, named, seed, _arguments.path(database)))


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
