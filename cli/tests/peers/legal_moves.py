"""Prints, for each 10x10 FEN in a file, the moves that py-draughts finds: each as start, end and victims."""

import sys
from pathlib import Path

from draughts import StandardBoard

for fen in Path(sys.argv[1]).read_text().splitlines():
    moves = {
        (move.square_list[0], move.square_list[-1], *sorted(move.captured_list))
        for move in StandardBoard.from_fen(fen).legal_moves
    }
    print([[square + 1 for square in move] for move in sorted(moves)])
