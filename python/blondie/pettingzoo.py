"""One game as an environment of PettingZoo. It needs the extra: `pip install 'blondie[pettingzoo]'`."""

from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from pettingzoo import AECEnv
from pettingzoo.utils import wrappers

from ._arguments import PathLike
from ._games import Games
from ._native import Board

Observation = dict[str, NDArray[np.int8]]

# The limit of a match, and of `Games`. The rules of some variants let a game go on for ever.
_MOST_PLIES = 2000


class raw_env(AECEnv):  # type: ignore[misc]
    """`player_0` opens the game. An observation has the board from that player's side, and the mask of its legal actions.

    The winner gets 1 and the loser -1, and a game is truncated after 1,000 moves each. An illegal action is a ValueError,
    and leaves the game as it was.
    """

    metadata: ClassVar[dict[str, Any]] = {
        "name": "blondie_v0",
        "render_modes": ["ansi", "human"],
        "is_parallelizable": False,
        "render_fps": 2,
    }

    def __init__(self, variant: PathLike = "english", render_mode: str | None = None) -> None:
        super().__init__()
        if render_mode not in [None, *self.metadata["render_modes"]]:
            raise ValueError(f'render_mode is "ansi" or "human", not {render_mode!r}')
        shape = Games(1, variant)
        self.render_mode = render_mode
        self.board = self._start = Board(variant=variant)
        self._squares = shape.squares
        self.possible_agents = ["player_0", "player_1"]
        self.action_spaces = {agent: spaces.Discrete(shape.actions) for agent in self.possible_agents}
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=spaces.Box(-2, 2, (shape.squares,), np.int8),
                action_mask=spaces.Box(0, 1, (shape.actions,), np.int8),
            )
            for agent in self.possible_agents
        }

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """The game has no chance in it, so the seed changes nothing."""
        self.board = self._start
        self._plies = 0
        self.agents = self.possible_agents[:]
        self.agent_selection = self._mover = self.agents[0]
        self.rewards = dict.fromkeys(self.agents, 0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}

    def observe(self, agent: str) -> Observation:
        both = np.frombuffer(self.board._observe(), np.int8)
        cells, mask = both[: self._squares], both[self._squares :]
        if agent != self._mover or self.board.result is not None or self._plies >= _MOST_PLIES:
            mask.fill(0)
        return {"observation": cells if agent == self._mover else -cells[::-1], "action_mask": mask}

    def step(self, action: int | None) -> None:
        if self.terminations[self.agent_selection] or self.truncations[self.agent_selection]:
            self._was_dead_step(action)
            return
        after = self.board._after_action(None if action is None else int(action))
        if after is None:
            legal = list(self.board.actions())
            raise ValueError(f"the action {action} is illegal in {self.board.fen}; the legal ones are {legal}")
        mover, side = self._mover, self.board.turn
        self.board = after
        self._plies += 1
        self.agent_selection = self._mover = self.possible_agents[mover == self.possible_agents[0]]
        if self.board.result is not None:
            reward = 0 if self.board.result == "draw" else 1 if self.board.result == side else -1
            self.rewards = {mover: reward, self._mover: -reward}
            self.terminations = dict.fromkeys(self.agents, True)
            self._accumulate_rewards()
        elif self._plies == _MOST_PLIES:
            self.truncations = dict.fromkeys(self.agents, True)
        if self.render_mode == "human":
            self.render()

    def render(self) -> str | None:
        if self.render_mode == "human":
            print(self.board, end="\n\n")
        return str(self.board) if self.render_mode == "ansi" else None

    def close(self) -> None:
        """The environment holds nothing that has to be given back."""


def env(variant: PathLike = "english", render_mode: str | None = None) -> AECEnv:
    """`raw_env`, with PettingZoo's check that it is reset before it is used."""
    return wrappers.OrderEnforcingWrapper(raw_env(variant, render_mode))
