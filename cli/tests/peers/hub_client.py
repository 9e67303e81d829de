"""Plays a game between two `blondie hub` processes through pydraughts, under each kind of limit in turn."""

import itertools
import os

from draughts import Board
from draughts.engine import HubEngine, Limit

engines = [HubEngine([os.environ["BLONDIE"], "hub", player]) for player in ["champion", "random"]]
limits = itertools.cycle([Limit(depth=3), Limit(movetime=0.05), Limit(time=2, inc=0.01)])
board = Board("standard")
try:
    for engine in engines:
        engine.init()
        assert engine.id["name"] == "Blondie", engine.id
    for ply in range(400):
        if board.is_over():
            break
        move = engines[ply % 2].play(board, next(limits), ponder=False).move
        assert move.board_move in [legal.board_move for legal in board.legal_moves()], (board.fen, move.hub_move)
        board.push(move)
finally:
    for engine in engines:
        engine.quit()
print("white" if board.winner() == 2 else "not white")
