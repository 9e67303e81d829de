"""Evaluates positions with a network that `blondie export` wrote.

    pip install numpy safetensors
    echo 'B:W21,K30:B1,2' | python evaluate.py champion.safetensors

For each FEN, as Blondie writes them, it prints the value to the side to move, before the output's tanh.
"""

import sys

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open
from safetensors.numpy import load_file

Array = NDArray[np.float64]


def pieces(fen: str, squares: int) -> Array:
    """A row for each square, with a 1 for an own man, an own king, the opponent's man or the opponent's king."""
    turn, *sides = fen.strip().split(":")
    board = np.zeros((squares, 4))
    for side in sides:
        for piece in filter(None, side[1:].split(",")):
            square = int(piece.lstrip("K"))
            # The network sits where White does, so Black turns the board.
            row = square - 1 if turn == "W" else squares - square
            board[row, 2 * (side[0] != turn) + piece.startswith("K")] = 1
    return board


def value(tensors: dict[str, Array], metadata: dict[str, str], board: Array) -> float:
    king = float(metadata["king_value"])
    signed = board @ np.array([1, king, -1, -king])
    activations = signed if metadata["inputs"] == "signed" else board.ravel()
    for layer in range(len(tensors) // 2):
        # A linear agent has one layer, with no bias.
        sums = tensors[f"layers.{layer}.weight"] @ activations + tensors.get(f"layers.{layer}.bias", 0)
        activations = np.tanh(sums)
    return float(sums[0] + tensors["piece_difference"][0] * signed.sum())


def main(path: str) -> None:
    with safe_open(path, framework="numpy") as file:
        metadata = file.metadata()
    tensors = {name: tensor.astype(np.float64) for name, tensor in load_file(path).items()}
    for fen in filter(str.strip, sys.stdin):
        print(value(tensors, metadata, pieces(fen, 32 if metadata["variant"] == "english" else 50)))


if __name__ == "__main__":
    main(sys.argv[1])
