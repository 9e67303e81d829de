"""Evolve checkers players with your own optimiser, and play them with your own functions.

    with blondie.Run("mine", preset="strong", seed=1) as run:
        payoffs = run.evaluate(candidates, against="material", games=4)

The database is the command line's: DATABASE_URL, or else blondie.db. The manual's page is docs/python.md.
"""

import atexit
import importlib
from types import ModuleType
from typing import TYPE_CHECKING

import blondie_command

from . import _native
from ._curves import ciao, measure, plot
from ._games import Games
from ._matches import match, tournament
from ._models import Model, Searcher, work
from ._native import Board
from ._network import Network
from ._players import Player, analyse, move, serve_hub, values
from ._positions import positions, positions_in_pieces
from ._run import Run
from ._sql import sql
from ._stored import evolve, king_value, load
from ._study import study_runs

if TYPE_CHECKING:
    from . import pettingzoo as pettingzoo
else:

    def __getattr__(name: str) -> ModuleType:
        """PettingZoo is an extra, so it is imported only for those who ask."""
        if name != "pettingzoo":
            raise AttributeError(f"module 'blondie' has no attribute {name!r}")
        return importlib.import_module(".pettingzoo", __name__)


__all__ = [
    "Board",
    "Games",
    "Model",
    "Network",
    "Player",
    "Run",
    "Searcher",
    "analyse",
    "ciao",
    "evolve",
    "king_value",
    "load",
    "match",
    "measure",
    "move",
    "plot",
    "positions",
    "positions_in_pieces",
    "serve_hub",
    "sql",
    "study_runs",
    "tournament",
    "values",
    "work",
]
__version__ = _native.VERSION

_native.set_own_command(blondie_command.COMMAND)
atexit.register(_native.leave_python)
