"""Many games at once, as an environment for reinforcement learning."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arguments, _native
from ._native import Board


class Games:
    """`count` games that go on at once, a ply at a time. One that ends starts again, and no call holds the GIL for long.

    Boards and actions are seen from the side to move. Games are drawn by tournament rules. Each begins with `random_plies`
    plies that the `seed` draws, and the seed also drives `sample`. A copy or a pickle goes on exactly as its original would.

    Attributes:
        squares: The length of a board.
        actions: How many actions there are. `board(i).actions()` tells which move each legal one is.
    """

    def __init__(self, count: int, variant: _arguments.PathLike = "english", seed: int = 1, *, random_plies: int = 0) -> None:
        _arguments.count("count", count, 1_000_000)
        _arguments.count("seed", seed, 2**64 - 1, least=0)
        _arguments.count("random_plies", random_plies, 40, least=0)
        self.variant = Board(variant=variant).variant
        self._made_with = (count, self.variant, seed, random_plies)
        self._games = _native.ManyGames(*self._made_with)
        self.count, self.squares, self.actions = self._games.shape

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_games": self._games.state()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._games = _native.ManyGames(*self._made_with)
        self._games.restore(state["_games"])

    def __len__(self) -> int:
        return self.count

    def observe(self) -> tuple[NDArray[np.int8], NDArray[np.bool_]]:
        """The boards, of the shape [count, squares], and which actions are legal, of the shape [count, actions]."""
        boards, legal = self._games.observe()
        return np.frombuffer(boards, np.int8).reshape(self.count, -1), np.frombuffer(legal, bool).reshape(
            self.count, -1
        )

    def step(self, actions: ArrayLike) -> tuple[NDArray[np.float32], NDArray[np.bool_]]:
        """Plays an action in each game. It gives each mover's reward, and whether the game has ended.

        A reward is 1 for a win. In a game of give-away it is -1 for a move that leaves the opponent without one.

        An illegal action is a ValueError, and no game has moved then.
        """
        chosen = np.asarray(actions)
        if chosen.shape != (self.count,) or chosen.dtype.kind not in "iu":
            raise ValueError(
                f"the actions are {chosen.dtype} of the shape {chosen.shape}; give {self.count} whole numbers"
            )
        rewards, done = self._games.step(chosen.astype("<i8", copy=False).tobytes())
        return np.frombuffer(rewards, "<f4"), np.frombuffer(done, bool)

    def sample(self) -> NDArray[np.int64]:
        """A legal action for each game, drawn at random."""
        return np.frombuffer(self._games.sample(), "<i8")

    def board(self, game: int) -> Board:
        """One game as a `Board`."""
        return self._games.board(range(self.count)[game])

    def finished(self) -> dict[int, Board]:
        """The games that the latest `step` has ended, by their places. Each `Board` has its last `cells()`, `ending` and `result`."""
        return dict(self._games.finished())

    def reset(
        self, positions: Sequence[Board | str] | NDArray[np.int8] | None = None, games: ArrayLike | None = None
    ) -> None:
        """Has the games go on from these `positions`, or else begin again. `games` picks some of them, by places or by a mask.

        The positions are a list of boards or FENs, or an array as `observe` gives it, with one for each game. A `Board` brings its
        earlier moves, which count towards a draw. A game that ends later starts again from the usual start.
        """
        places = np.arange(self.count)
        if games is not None:
            chosen = np.atleast_1d(games)
            places = places[chosen] if chosen.size else places[:0]
        starts: bytes | list[Board] | None = None
        if isinstance(positions, (Board, str)):
            raise TypeError("positions is a list, with a position for each game")
        if isinstance(positions, np.ndarray) and positions.dtype.kind in "iuf":
            cells = _arguments.boards(positions)
            if cells.shape[1] != self.squares:
                raise ValueError(f"the boards have {cells.shape[1]} squares, and those of these games have {self.squares}")
            starts = cells.tobytes()
        elif positions is not None:
            starts = [own if isinstance(own, Board) else Board(own, self.variant) for own in positions]
        if positions is not None and len(positions) != len(places):
            raise ValueError(f"there are {len(positions)} positions for {len(places)} games")
        self._games.reset(places.tolist(), starts)
