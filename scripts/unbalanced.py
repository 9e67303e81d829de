"""Prints English positions in which one side is clearly better but no piece ahead, as a file for `--openings`.

python unbalanced.py [COUNT]

Each comes after eight random plies. The first edition of `master` judges it, so the list never changes.
"""

import random
import sys

import blondie

wanted = int(sys.argv[1]) if sys.argv[1:] else 40
draws = random.Random(1)
found: set[str] = set()
while len(found) < wanted:
    board = blondie.Board()
    for _ in range(8):
        board = board.after(draws.choice(board.moves()))
    is_level = board.cells().sum() == 0 and "x" not in board.moves()[0]
    if board.fen in found or not is_level:
        continue
    if 0.3 <= abs(blondie.analyse(board, "master:1,nodes=10000")[0]["score"]) <= 0.6:
        found.add(board.fen)
        print(board.fen)
