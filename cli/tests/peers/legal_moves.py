"""Prints, for each 10x10 FEN in a file, the moves that py-draughts finds: each as start, end and victims."""

import fileinput

from draughts import StandardBoard

for fen in fileinput.input():
    moves = {
        (move.square_list[0], move.square_list[-1], *sorted(move.captured_list))
        for move in StandardBoard.from_fen(fen.strip()).legal_moves
    }
    print([[square + 1 for square in move] for move in sorted(moves)])
