"""Evolve checkers players with your own optimiser, and play them with your own functions.

    with blondie.Run("mine", preset="strong", seed=1) as run:
        payoffs = run.evaluate(candidates, against="material", games=4)

The database is the command line's: DATABASE_URL, or else blondie.db. The manual's page is docs/python.md.
"""

import sys
from pathlib import Path

from . import _native
from ._matches import match, measure
from ._native import Board
from ._players import Player, serve_hub
from ._run import Run
from ._stored import evolve, king_value, load, sql

__all__ = ["Board", "Player", "Run", "evolve", "king_value", "load", "match", "measure", "serve_hub", "sql"]
__version__ = _native.VERSION

_native.host_libraries_with([sys.executable, "-I", str(Path(__file__).with_name("_library_host.py")), _native.__file__])
