"""Plays each variant of lidraughts against random moves, with the calls and the pydraughts of lidraughts-bot."""

import logging
import os
import random
import sys

import draughts
import draughts.engine

# What lidraughts calls each game, and what the bot then tells its engine.
VARIANTS = {
    "standard": "normal",
    "breakthrough": "bt",
    "antidraughts": "losing",
    "frisian": "frisian",
    "frysk!": "frisian",
    "russian": "russian",
    "brazilian": "brazilian",
}

logging.basicConfig(level=logging.WARNING, stream=sys.stdout)
random.seed(1)
for variant, told in VARIANTS.items():
    engine = draughts.engine.HubEngine([os.environ["BLONDIE"], "hub"])
    try:
        engine.configure({"book-ply": 20, "tt-size": 23, "bb-size": 0, "variant": told, "initial-time": 60})
        engine.init()
        board = draughts.Game(variant, "startpos")
        for ply in range(300):
            if board.is_over():
                break
            if ply % 2 == 0:
                limit = draughts.engine.Limit(time=2, inc=0.01) if ply == 2 else draughts.engine.Limit(nodes=3000)
                board.push(engine.play(board, limit, ponder=False).move.board_move)
            else:
                board.push(random.choice(board.legal_moves()[0]))
        print(variant, "won" if board.get_winner() == draughts.WHITE else "not won")
    finally:
        engine.quit()
