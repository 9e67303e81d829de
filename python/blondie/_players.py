"""Functions as players."""

import contextlib
import functools
import sys
from collections.abc import Callable

from ._native import Board, Hub

Player = str | Callable[[Board], str]
"""A name such as "material,depth=6", or a function from a board to one of its moves."""

Given = str | tuple[Callable[[Board], str], str]


def given(player: Player) -> Given:
    """A name as it is, or a function with its name."""
    if isinstance(player, str):
        return player
    if not callable(player):
        raise TypeError(f"a player is a name or a function from a board to a move, not {type(player).__name__}")
    return player, _name(player)


def _name(function: object) -> str:
    named = function.func if isinstance(function, functools.partial) else function
    return str(getattr(named, "__name__", type(named).__name__))


def serve_hub(function: Callable[[Board], str], variant: str | None = None) -> None:
    """Makes this script an engine that speaks the Hub protocol, until it is told to quit.

        blondie match 'hub:python3 mine.py' material

    It plays on both boards, unless `variant` names one. What the function prints goes to standard error. An exception
    ends the script, which forfeits that game.
    """
    hub, output = Hub(_name(function), variant), sys.stdout
    with contextlib.redirect_stdout(sys.stderr):
        for order in sys.stdin:
            answer = hub.answer(order, function)
            if answer is None:
                return
            if answer:
                print(answer, file=output, flush=True)
