"""Trains a value and a policy in PyTorch on the positions of a run of self-play, and plays with both.

python with_pytorch.py [GENERATIONS] [STEPS] [GAMES]
"""

import sys

import numpy as np
import torch
from numpy.typing import NDArray

import blondie

generations, steps, games = [int(word) for word in sys.argv[1:]] or [60, 3000, 200]
blondie.evolve("self-play", "teacher", settings={"learn.generations": generations})
data = blondie.positions("run:teacher", generations=range(generations // 2, generations + 1))
searched = ~np.isnan(data["score"])  # A forced move has no score.
boards, scores, moves = (torch.from_numpy(data[name][searched]) for name in ["boards", "score", "move"])

torch.manual_seed(1)
trunk = torch.nn.Sequential(torch.nn.Linear(160, 256), torch.nn.ReLU(), torch.nn.Linear(256, 64), torch.nn.ReLU())
value, policy = torch.nn.Linear(64, 1), torch.nn.Linear(64, blondie.Games(1).actions)
optimiser = torch.optim.Adam([*trunk.parameters(), *value.parameters(), *policy.parameters()], 0.003)


def features(cells: torch.Tensor | NDArray[np.int8]) -> torch.Tensor:
    return trunk(torch.eye(5)[torch.as_tensor(cells).long() + 2].flatten(-2))


for batch in torch.randint(len(boards), (steps, 512)):
    hidden = features(boards[batch])
    loss = (value(hidden)[:, 0].tanh() - scores[batch]).square().mean()
    loss += 0.02 * torch.nn.functional.cross_entropy(policy(hidden), moves[batch].long())
    optimiser.zero_grad()
    loss.backward()
    optimiser.step()


def likeliest(board: blondie.Board) -> str:
    logits, legal = policy(features(board.cells())), board.actions()
    return legal[max(legal, key=lambda action: logits[action].item())]


torch.set_num_threads(1)  # Its batches are small from here on.
searcher = blondie.Searcher(torch.no_grad()(lambda cells: value(features(cells))), depth=4, captures=True)
print(f"{len(boards)} positions")
print("value against material:", blondie.match(searcher, "material", games)["score"])
print("policy against random:", blondie.match(likeliest, "random", games)["score"])
