"""Prints the final position of each game in a PDN file, as pydraughts reads it."""

import sys

from draughts import Board, Move
from draughts.PDN import PDNReader

for game in PDNReader(filename=sys.argv[1]).games:
    board = Board(game.variant)
    for move in game.moves:
        board.push(Move(board, pdn_move=move))
    turn, *sides = board.fen.split(":")
    lists = [side[0] + ",".join(sorted(side[1:].split(","), key=lambda s: int(s.lstrip("K") or 0))) for side in sides]
    print(":".join([turn, *lists]))
