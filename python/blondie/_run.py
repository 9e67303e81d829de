"""A stored run whose candidates come from your own optimiser."""

import functools
import itertools
import json
import numbers
import os
import weakref
from collections.abc import Iterable, Mapping, Sequence, Sized
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arguments, _native
from ._arguments import PathLike, Settings
from ._models import OPEN_RUNS, Model, Searcher, named
from ._network import Network
from ._players import Given, given
from ._progress import Progress

_MOST_GAMES = 2_000_000

Opponent = str | Network | ArrayLike


class Run:
    """A stored run, in which each call of `evaluate` is one generation.

    `preset` names the network and its search, or is the path of a TOML file, and `settings` changes any of its keys.
    `network` takes the layers and the king value from a player, for a start from `blondie.load(network)`.

    With a `model`, the candidates are vectors of `size` weights for that function, which judges boards for the exact search.
    The run stores the function's name and its values for some fixed boards, and refuses a model that has changed. On a
    coordinator, its games are played by scripts that call `blondie.work`.

    The games are played here by `workers` threads, one for each core by default. A model then has two, which call it in turn. With `coordinator`, a URL or several, they
    are played by its workers, the run lives in its database, and `run:NAME` means a run in that database. `token` and
    `tls_ca` default to BLONDIE_TOKEN and BLONDIE_TLS_CA.

    A run of that name that is already stored starts again from its first generation, and answers the same calls without
    playing. With `append=True` the calls come after the stored ones instead.

    Attributes:
        size: The number of weights in a candidate.
        king: The king value of a candidate, unless `evaluate` is given one.
        config: Every setting, by section.
        url: Where a browser can watch the run.
        generation: The number of the latest call.
        games: That call's games, a row each: the places of the first and second player among the candidates, with -1 for the
            first of `against`, -2 for the next and so on, and then the first one's 1, 0 or -1.
        figures: More about those games: the `plies` of each, and for its first and second player the pieces that they took,
            in `captures`, and the `kings` that they got.
        individuals: The numbers of that call's candidates in `individual_history`, by which a later call names its `parents`.
    """

    def __init__(
        self,
        name: str,
        preset: PathLike | None = None,
        *,
        seed: int | None = None,
        settings: Settings | None = None,
        network: str | None = None,
        model: Model | None = None,
        size: int | None = None,
        append: bool = False,
        workers: int | None = None,
        coordinator: str | Sequence[str] | None = None,
        token: str | None = None,
        tls_ca: PathLike | None = None,
        database: PathLike | None = None,
        progress: bool = True,
    ) -> None:
        if (model is None) != (size is None):
            raise ValueError("give model= and size= together")
        judge = None if model is None else named(model)
        own = {"seed": seed, "network.model": judge and judge[0], "network.size": size}
        texts = _arguments.settings(settings) + _arguments.settings(own)
        opening = {
            "name": name,
            "layout": _arguments.layout(preset, texts, network, database),
            "model": judge,
            "append": append,
            "workers": _arguments.count("workers", workers, 1024, least=0),
            "coordinators": _arguments.addresses(coordinator),
            "token": token,
            "tls_ca": _arguments.path(tls_ca),
        }
        with Progress(progress) as shown:
            self._run = _native.OutsideRun(shown, opening)
        self._model = model
        self._progress = progress
        self._process = os.getpid()
        self._release = weakref.finalize(self, _release, self._run, self._process)
        if model is not None:
            OPEN_RUNS[self] = (self._run.name, model)
        self.name = name
        self.size = self._run.size
        self.king = self._run.king
        self.config: dict[str, Any] = json.loads(self._run.config)
        self.url = self._run.url
        self.generation = self._run.first_generation - 1
        self.games: NDArray[np.int32] = np.empty((0, 3), np.int32)
        self.figures = _figures([])
        self.individuals: NDArray[np.int64] = np.empty(0, np.int64)

    def evaluate(
        self,
        candidates: Iterable[ArrayLike],
        against: Opponent | Iterable[Opponent] | None = None,
        games: int = 2,
        *,
        pairings: ArrayLike | None = None,
        champion: ArrayLike | None = None,
        king: ArrayLike | None = None,
        parents: ArrayLike | None = None,
        metrics: Mapping[str, float] | None = None,
    ) -> NDArray[np.float64]:
        """Plays one generation, and gives each candidate's payoff: the mean of 1, 0 and -1 over its games.

        `candidates` has the shape [n, size], with weights from -8 to 8. `king` is one value for all, or one for each.

        `against` is a player, a vector of the run's own size, or a list of those. Each candidate plays each of them `games` times. With `pairings` such as [(0, 1), (0, 2)], each of those is
        played `games` times, and a candidate that is in none gets NaN. With neither, each moves first in `games` games
        against the others, and second in as many. All get the same random openings, with both colours.

        `champion` is the vector that stands for this generation in curves, matches and `run:NAME`, such as the optimiser's mean. It plays
        no game here. Without it the best candidate is the champion, and that is mostly the luckiest. The champion and the vectors of
        `against` have the mean of the candidates' king values.

        `parents` has one or two of the earlier `individuals` for each candidate, with 0 for none. `metrics` are figures of
        your own for `metric_history`. Both are stored with the generation, and change no game.
        """
        if not self._release.alive:
            raise ValueError("the run is closed")
        if os.getpid() != self._process:
            raise RuntimeError("a Run works only in the process that made it; its games use all cores already")
        weights = _rows(candidates, self.size, self._run.most_candidates)
        kings = np.asarray(self.king if king is None else king, np.float64)
        if kings.shape not in [(), (len(weights),)]:
            raise ValueError(f"king has the shape {kings.shape}; give one number, or one for each candidate")
        opponents = None if against is None else _opponents(against, self.size, self._run.most_candidates)
        asked = {
            "weights": b"".join(weights),
            "kings": np.broadcast_to(kings, len(weights)).tolist(),
            "usual_king": kings.mean() if kings.size else self.king,
            "against": opponents,
            "champion": None if champion is None else _vector("the champion", champion, self.size),
            "pairings": None if pairings is None else _pairs(pairings),
            "games": _arguments.count("games", games, 2**32 - 1),
            "parents": [] if parents is None else _parents(parents, len(weights)),
            "metrics": [(name, float(value)) for name, value in (metrics or {}).items()],
        }
        with Progress(self._progress) as shown:
            done = self._run.evaluate(shown, asked)
        self.generation = done["generation"]
        self.games = np.array(done["games"], np.int32).reshape(-1, 3)
        if opponents:
            players = self.games[:, :2]
            players -= (players < 0) * (np.arange(len(players), dtype=np.int32) // games % len(opponents))[:, None]
        self.figures = _figures(done["figures"])
        self.individuals = done["first_individual"] + np.arange(len(weights), dtype=np.int64)
        return np.array(done["payoffs"])

    def player(self, weights: ArrayLike, *, king: float | None = None) -> Network | Searcher:
        """A candidate as a player for `match` and `analyse`, with the run's variant, layers and search."""
        if self._model is None:
            layers = {
                section: self.config[section] for section in ["variant", "network", "search"] if section in self.config
            }
            return Network(weights, self.config["preset"], settings=layers, king=self.king if king is None else king)
        vector = np.frombuffer(_vector("the vector", weights, self.size), "<f4")
        # The run has rounded its candidates in this way.
        judge = functools.partial(self._model, np.round(vector * 4096) / 4096)
        search = self.config["search"]
        return Searcher(judge, search["depth"], captures=search["captures"], variant=self.config["variant"])

    def close(self) -> None:
        """Marks the run as done, and stops the workers here. A later `Run` of that name can still take it further."""
        if self._release.alive and os.getpid() == self._process:
            try:
                with Progress(self._progress) as shown:
                    self._run.close(shown)
            finally:
                self._leave()

    def __enter__(self) -> "Run":  # noqa: PYI034
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        """After an exception, the run is left waiting for its next candidates."""
        if error is None:
            self.close()
        self._leave()

    def _leave(self) -> None:
        OPEN_RUNS.pop(self, None)
        self._release()

    def __repr__(self) -> str:
        return f"<blondie.Run {self.name!r} at generation {self.generation}, with {self.size} weights a candidate>"


def _release(run: _native.OutsideRun, process: int) -> None:
    # A forked process has none of the threads.
    if os.getpid() == process:
        run.release(Progress(False))


def _within(items: Any, most: int, refusal: str) -> Any:
    """An array or a list of some items, of which none is copied if they are too many."""
    if not isinstance(items, Sized):
        items = np.asarray(items) if hasattr(items, "__array__") else list(itertools.islice(items, most + 1))
    if len(items) > most:
        raise ValueError(refusal)
    return np.asarray(items) if hasattr(items, "__array__") else list(items)


def _vector(what: str, given: object, size: int, wanted: str = "a vector of the length {}") -> bytes:
    """Some weights as little-endian floats."""
    try:
        row = np.asarray(given)
        if row.shape != (size,):
            raise ValueError(f"its shape is {row.shape}; give {wanted.format(size)}")
        with np.errstate(over="ignore"):
            return row.astype("<f4", casting="unsafe" if row.dtype == object else "same_kind").tobytes()
    except (TypeError, ValueError) as error:
        raise ValueError(f"{what}: {error}") from None


def _rows(candidates: Iterable[ArrayLike], size: int, most: int) -> list[bytes]:
    refusal = f"a call takes at most {most} candidates of this size; give these in several calls"
    wanted = "a list or an array of the shape [n, {}]"
    listed = enumerate(_within(candidates, most, refusal))
    return [_vector(f"candidate {place}", candidate, size, wanted) for place, candidate in listed]


def _opponents(against: Any, size: int, most: int) -> list[Given | bytes]:
    """Each opponent as a player, or as the bytes of its vector."""
    is_list = isinstance(against, Iterable) and not isinstance(against, str)
    listed = _within(against, max(most, size), f"a call takes at most {most} opponents of this size") if is_list else [against]
    if len(listed) == 0:
        raise ValueError("against is empty; give an opponent, or None for games among the candidates")
    if isinstance(listed[0], numbers.Real):
        listed = [listed]
    if any(callable(own) or isinstance(own, Searcher) for own in listed):
        raise TypeError("a function cannot play on workers; give a name, a Network, or a vector for the run's own model")
    return [
        given(own) if isinstance(own, (str, Network)) else _vector(f"opponent {place}", own, size)
        for place, own in enumerate(listed)
    ]


def _pairs(pairings: ArrayLike) -> list[list[int]]:
    pairs = np.asarray(_within(pairings, _MOST_GAMES, f"a call takes at most {_MOST_GAMES} games"))
    if pairs.size and (
        pairs.shape[1:] != (2,) or pairs.dtype.kind not in "iu" or not 0 <= pairs.min() <= pairs.max() < 2**32
    ):
        raise ValueError("pairings are pairs of places among the candidates, from 0, such as [(0, 1), (0, 2)]")
    return list(pairs.tolist())


def _parents(parents: ArrayLike, count: int) -> list[list[int]]:
    ids = np.asarray(parents)
    if ids.shape not in [(count,), (count, 1), (count, 2)] or ids.dtype.kind not in "iu" or (ids < 0).any():
        raise ValueError(
            "parents has one or two numbers from an earlier run.individuals for each candidate, or 0 for none"
        )
    return [[*own, 0][:2] for own in ids.reshape(count, -1).tolist()]


def _figures(counts: list[int]) -> dict[str, NDArray[np.int32]]:
    table = np.array(counts, np.int32).reshape(-1, 5)
    return {"plies": table[:, 0], "captures": table[:, 1:3], "kings": table[:, 3:5]}
