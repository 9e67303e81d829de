"""A vector of weights as a player and as a weight file."""

import os

import numpy as np
from numpy.typing import ArrayLike

from . import _arguments, _native
from ._arguments import PathLike, Settings
from ._progress import Progress


class Network:
    """A player whose `weights` are a vector, as `Run.evaluate` takes them.

    `preset`, `settings` and `network` give its layers and its search, as they do for a `Run`. So
    `Network(load("champion"), "strong", network="champion")` plays as `champion` does.
    """

    def __init__(
        self,
        weights: ArrayLike,
        preset: PathLike | None = None,
        *,
        settings: Settings | None = None,
        network: str | None = None,
        king: float | None = None,
        name: str = "network",
        database: PathLike | None = None,
    ) -> None:
        vector = np.asarray(weights, "<f4")
        if vector.ndim != 1:
            raise ValueError(f"the weights have the shape {vector.shape}; give one vector")
        layout = _arguments.layout(preset, _arguments.settings(settings), network, database)
        self.name = name
        self._file = _native.weight_file(Progress(False), layout, vector.tobytes(), king)

    def __bytes__(self) -> bytes:
        """The network's weight file."""
        return self._file

    def save(self, path: PathLike) -> None:
        """Writes the network's weight file, which is then the player `file:PATH` anywhere."""
        _native.save(os.fspath(path), self._file)

    def __repr__(self) -> str:
        return f"<blondie.Network {self.name!r}>"
