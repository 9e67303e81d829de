"""Your own judges of boards: as players, and on workers."""

import weakref
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from . import _arguments, _native
from ._arguments import PathLike
from ._native import Board
from ._progress import Progress

Model = Callable[[NDArray[np.float32], NDArray[np.int8]], Any]
"""A function from one candidate's weights and boards of the shape [n, squares] to n values, each for the side to move."""


OPEN_RUNS: "weakref.WeakKeyDictionary[object, tuple[str, Model]]" = weakref.WeakKeyDictionary()
"""The name and the model of each open `Run` that has one."""


class Judge:
    """A model as the compiled part calls it: with the bytes of some boards, for the bytes of their values."""

    def __init__(self, model: Model, name: str) -> None:
        self.model = model
        self.name = name

    @staticmethod
    def weights(raw: bytes) -> NDArray[np.float32]:
        return np.frombuffer(raw, "<f4")

    def judge_quietly(self, weights: NDArray[np.float32], cells: bytearray, squares: int) -> bytes:
        """For the weights of a fingerprint, which the user has not chosen and should get no warnings about."""
        with np.errstate(all="ignore"):
            return self.judge(weights, cells, squares)

    def judge(self, weights: NDArray[np.float32], cells: bytearray, squares: int) -> bytes:
        boards = np.frombuffer(cells, np.int8).reshape(-1, squares)
        answer = self.model(weights, boards)
        # A tensor of PyTorch may carry a gradient, or live on a GPU.
        values = np.asarray(answer.detach().cpu() if hasattr(answer, "detach") else answer)
        if values.shape not in [(len(boards),), (len(boards), 1)] or values.dtype.kind not in "biuf":
            raise ValueError(
                f"{self.name} gave {values.dtype} of the shape {values.shape} for boards of the shape {boards.shape}; "
                "give one number for each board"
            )
        return values.astype("<f4", copy=False).tobytes()


class Searcher:
    """A player that runs the exact search, with your `judge` at the leaves.

    `judge` takes int8 boards of the shape [n, squares], as `positions()` has them, and gives what each is worth to its side
    to move: n numbers within ±7000. It has to give a board the same value each time. It gets whole subtrees, or the leaves of many
    games, at once, on a thread of Blondie's. With `captures`, the search goes on past its `depth` while a capture is pending.
    With a `variant`, it plays only that one, and a match needs no `variant=`.

    With `view="searcher"`, each board is seen from the side of the player who searches, whoever is to move in it, and its value is for
    that player. The layered and linear networks judge in that way.
    """

    def __init__(
        self,
        judge: Callable[[NDArray[np.int8]], Any],
        depth: int = 4,
        *,
        captures: bool = False,
        view: Literal["mover", "searcher"] = "mover",
        name: str | None = None,
        variant: PathLike | None = None,
    ) -> None:
        if not callable(judge):
            raise TypeError(f"a judge is a function from boards to their values, not {type(judge).__name__}")
        _arguments.count("depth", depth, 20)
        if view not in ("mover", "searcher"):
            raise ValueError(f"view is 'mover' or 'searcher', not {view!r}")
        self.view = view
        self.judge = judge
        self.depth = depth
        self.captures = captures
        self.variant = None if variant is None else Board(variant=variant).variant
        self.name = name or _arguments.name_of(judge)

    def __repr__(self) -> str:
        return f"Searcher({self.name}, depth={self.depth}, captures={self.captures})"


def named(model: Model) -> tuple[str, Judge]:
    """A model with the name that a run stores for it."""
    if not callable(model):
        raise TypeError(f"a model is a function from weights and boards to values, not {type(model).__name__}")
    name = _arguments.name_of(model)
    return name, Judge(model, name)


def known(models: Iterable[Model]) -> list[tuple[str, Judge, str | None]]:
    """The models of the open runs, each with its run, and then these `models`."""
    if callable(models):
        raise TypeError("models is a list of functions, such as models=[model]")
    of_runs = dict(OPEN_RUNS.values())
    handed = {id(model): model for model in models}.values()
    return [(*named(model), run) for run, model in of_runs.items()] + [(*named(model), None) for model in handed]


def work(
    coordinator: str | Sequence[str],
    models: Iterable[Model] = (),
    *,
    threads: int = 1,
    name: str | None = None,
    token: str | None = None,
    tls_ca: PathLike | None = None,
) -> None:
    """Makes this script a worker, which also plays the runs of these `models`.

    A model plays the runs that have its function's name and its values. A model's exception goes to the script that waits
    for that run, and this worker goes on. It works until Ctrl-C, and waits for a coordinator that is away. `token` and
    `tls_ca` default to BLONDIE_TOKEN and BLONDIE_TLS_CA.
    """
    terms = {
        "coordinators": _arguments.addresses(coordinator),
        "models": [named(model) for model in models],
        "threads": _arguments.count("threads", threads, 1024),
        "name": name,
        "token": token,
        "tls_ca": _arguments.path(tls_ca),
    }
    _native.work(Progress(False), terms)
