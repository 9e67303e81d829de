"""Plays its first legal move against a DXP engine through pydraughts, until the game is over."""

import os
import sys

import draughts
import draughts.engine

board = draughts.Board() if hasattr(draughts, "Board") else draughts.Game()
engine = draughts.engine.DXPEngine(None, {"ip": sys.argv[1], "port": sys.argv[2]}, initial_time=600)
for ply in range(300):
    if board.is_over():
        break
    if ply % 2 == 0:
        move = engine.play(board).move
        board.push(move if hasattr(draughts, "Board") else move.board_move)
    else:
        board.push(board.legal_moves()[0] if hasattr(draughts, "Board") else board.legal_moves()[0][0])
print(engine.id["name"].split()[0], "wins" if board.is_over() and ply % 2 == 1 else "does not win", flush=True)
# Its receiving thread never ends.
os._exit(0)
