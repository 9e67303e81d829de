"""The positions of a stored run or a PDN file, as arrays."""

import os
import sys
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _arguments, _native
from ._arguments import PathLike
from ._progress import Progress

Columns = dict[str, NDArray[Any]]

_TYPES = {
    "boards": "i1",
    "move": "<i2",
    "score": "<f4",
    "result": "<f4",
    "game": "<i8",
    "ply": "<i4",
    "generation": "<i4",
    "game_in_generation": "<i4",
}


def positions(
    source: PathLike, *, generations: range | None = None, variant: PathLike | None = None, database: PathLike | None = None
) -> Columns:
    """Every position in which a move was made, from "run:NAME", "run:NAME@GENERATION" or the path of a PDN file.

    Each array has a row for each position, as its side to move sees it:

    - `boards`, int8 [n, squares]: 1 for an own man, 2 for an own king, and -1 and -2 for the opponent's.
    - `move`: the action that was played, as `Games` numbers them.
    - `score`: the tanh of the search's score, or NaN. Self-play stores scores, and other runs do with `game.scores`.
    - `result`: 1, 0 or -1, or NaN for a game that was not finished.
    - `game`, from 1 in the order of the file or the run, and `ply`, from 0.
    - `generation` and `game_in_generation`: the game's `generation` and `game` in `game_history`. All of a file is generation 0.

    The games of a run's curves are left out, and `generations` limits the others. A file's game that cannot be replayed, or
    that is of another variant than the first or than `variant`, is left out with a warning. `positions_in_pieces` reads a
    source that is too large for memory.
    """
    with Progress(False) as shown:
        return _columns(*_open(shown, source, generations, variant, database).read(shown, sys.maxsize))


def positions_in_pieces(
    source: PathLike,
    size: int = 1_000_000,
    *,
    generations: range | None = None,
    variant: PathLike | None = None,
    database: PathLike | None = None,
) -> Iterator[Columns]:
    """What `positions` gives, a piece at a time. A piece ends with the game that brings it to `size` positions."""
    _arguments.count("size", size, sys.maxsize)
    reader = _open(Progress(False), source, generations, variant, database)

    def pieces() -> Iterator[Columns]:
        while True:
            with Progress(False) as shown:
                piece = _columns(*reader.read(shown, size))
            if len(piece["move"]) == 0:
                return
            yield piece

    return pieces()


def _open(
    shown: Progress, source: PathLike, generations: range | None, variant: PathLike | None, database: PathLike | None
) -> _native.PositionReader:
    if generations is not None and (generations.step != 1 or not 0 <= generations.start < generations.stop):
        raise ValueError("generations is a range of a run's generations, such as range(1, 101)")
    wanted = {
        "text": source if isinstance(source, str) else None,
        "file": os.fspath(source),
        "generations": generations and [min(end, 2**32 - 1) for end in (generations.start, generations.stop - 1)],
        "variant": variant,
        "database": _arguments.path(database),
    }
    return _native.PositionReader(shown, wanted)


def _columns(squares: int, raw: list[bytearray]) -> Columns:
    columns: Columns = {name: np.frombuffer(own, kind) for (name, kind), own in zip(_TYPES.items(), raw, strict=True)}
    return columns | {"boards": columns["boards"].reshape(-1, squares)}
