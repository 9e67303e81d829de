"""Write a player of your own, and see how many generations evolution needs to pass it.

python my_heuristic.py [GENERATIONS]
"""

import sys

import pandas as pd

import blondie

WORTH = {"b": 1.0, "B": 1.5, "w": -1.0, "W": -1.5}


def worth(board: blondie.Board) -> float:
    """How good a position is for Black. This is the part to change."""
    return sum(WORTH[piece] for piece in board.pieces.values())


def mine(board: blondie.Board) -> str:
    """The move that leaves the most after the opponent's best reply."""
    sign = 1 if board.turn == "black" else -1

    def least(move: str) -> float:
        reached = board.after(move)
        return min((sign * worth(reached.after(reply)) for reply in reached.moves()), default=1000)

    return max(board.moves(), key=least)


generations = int(sys.argv[1]) if len(sys.argv) > 1 else 50
blondie.evolve("blondie-1999", "class", generations=generations)
curve = blondie.measure("class", against=mine, name="mine", subject="parents", every=5, games=60, replace=True)
print(pd.DataFrame(curve["points"]).set_index("generation").round(2))
print("The first generation that is clearly stronger:", curve["passed_at"])
