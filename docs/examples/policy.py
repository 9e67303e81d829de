"""The inception policy network in PyTorch, with the weights of a file that Blondie wrote.

    pip install torch safetensors
    blondie export policy:1 -o policy.safetensors
    python policy.py policy.safetensors              # the chances of the first moves, as `blondie analyse policy:1` has them
    python policy.py policy.safetensors THREADS      # training steps a second, on random batches of 128
"""

import sys
import time

import torch
from safetensors import safe_open
from torch import Tensor, nn
from torch.nn import functional


def load(path: str) -> tuple[dict[str, str], dict[str, Tensor]]:
    """The metadata, and each tensor as a parameter. A kernel gets PyTorch's shape."""
    with safe_open(path, framework="pt") as file:
        sizes, names = file.metadata(), file.keys()
        tensors = {name: file.get_tensor(name) / 4096 for name in names}
    kernels, filters = int(sizes["kernels"]), int(sizes["filters"])
    cells = [(k, row, column) for k in range(1, kernels + 1) for row in range(k) for column in range(k)]
    cells.sort(key=lambda cell: cell[1:] != ((cell[0] - 1) // 2,) * 2)
    for layer in range(int(sizes["inceptions"])):
        matrix, biases = tensors.pop(f"inceptions.{layer}.weight"), tensors.pop(f"inceptions.{layer}.bias")
        for k in range(1, kernels + 1):
            tensors[f"{layer}.{k}.weight"] = torch.zeros(filters, len(matrix), k, k)
            tensors[f"{layer}.{k}.bias"] = biases[(k - 1) * filters : k * filters]
        for (k, row, column), part in zip(cells, matrix.split(filters, dim=1), strict=True):
            tensors[f"{layer}.{k}.weight"][:, :, row, column] = part.T
    return sizes, {name: nn.Parameter(tensor.clone()) for name, tensor in tensors.items()}


def logits(sizes: dict[str, str], weights: dict[str, Tensor], boards: Tensor, dropout: float) -> Tensor:
    """`boards` has the shape [batch, channels, 8, 4]."""
    for layer in range(int(sizes["inceptions"])):
        names = [f"{layer}.{k}" for k in range(1, int(sizes["kernels"]) + 1)]
        parts = [functional.conv2d(boards, weights[f"{n}.weight"], weights[f"{n}.bias"], padding="same") for n in names]
        boards = torch.cat(parts, dim=1).relu()
    features = values = boards.flatten(1)
    for layer in range(int(sizes["highways"])):
        sums = torch.addmm(weights[f"highways.{layer}.bias"], values, weights[f"highways.{layer}.weight"])
        change, gate = sums.chunk(2, dim=1)
        values = torch.lerp(values, change.relu(), gate.sigmoid())
    joined = torch.cat([features, values], dim=1) if int(sizes["highways"]) else features
    return torch.addmm(weights["output.bias"], functional.dropout(joined, dropout), weights["output.weight"])


def first_moves(sizes: dict[str, str], weights: dict[str, Tensor]) -> None:
    own, other = (torch.arange(32) >= 20).float(), (torch.arange(32) < 12).float()
    planes = [own - other] if sizes["inputs"] == "signed" else [own, 0 * own, other, 0 * own]
    scores = logits(sizes, weights, torch.stack(planes).view(1, -1, 8, 4), 0)[0]
    # Black sees square s as 33 - s. From its side a hop is 4 * (square - 1), plus 1 if it goes to the right.
    moves = {"12-16": 81, "11-16": 84, "11-15": 85, "10-15": 88, "10-14": 89, "9-14": 92, "9-13": 93}
    for move, chance in zip(moves, scores[list(moves.values())].softmax(0).tolist(), strict=True):
        print(f"{move} {chance:.4f}")


def steps_a_second(sizes: dict[str, str], weights: dict[str, Tensor], seconds: float) -> float:
    adam = torch.optim.Adam(weights.values(), lr=1e-4, weight_decay=1e-7, fused=True)
    boards = torch.randint(2, (128, 1 if sizes["inputs"] == "signed" else 4, 8, 4)).float()
    began, steps = time.perf_counter(), 0
    while time.perf_counter() - began < seconds:
        adam.zero_grad()
        functional.cross_entropy(logits(sizes, weights, boards, 0.1), torch.randint(128, (128,))).backward()
        adam.step()
        steps += 1
    return steps / (time.perf_counter() - began)


if __name__ == "__main__":
    network = load(sys.argv[1])
    if len(sys.argv) == 2:
        first_moves(*network)
    else:
        torch.set_num_threads(int(sys.argv[2]))
        torch.set_flush_denormal(True)
        steps_a_second(*network, seconds=2)
        print(f"{steps_a_second(*network, seconds=15):.1f}")
