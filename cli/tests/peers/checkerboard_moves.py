"""Plays a library against random moves as CheckerBoard does, which knows no rules but those of English checkers.

The legal moves come from `get movelist`. The engine's move must be one of them, and must fit its own description.
"""

import ctypes
import random
import sys

WHITE, BLACK, KING = 1, 2, 8
library = ctypes.CDLL(sys.argv[1])


def command(text):
    reply = ctypes.create_string_buffer(1024)
    assert library.enginecommand(text.encode(), reply), text
    return reply.value.decode()


def place(number):
    y, column = divmod(number - 1, 4)
    return (2 * column + y % 2 if is_italian else 2 * (3 - column) + y % 2), y


def fen(pieces, colour):
    def side(owner):
        return ",".join("K" * bool(piece & KING) + str(number) for number, piece in pieces.items() if piece & owner)

    return f"{'B' if colour == BLACK else 'W'}:W{side(WHITE)}:B{side(BLACK)}"


def legal_moves(pieces, colour):
    count, _, entries = command(f"get movelist {fen(pieces, colour)}").removeprefix("movelist ").partition(",")
    moves = [[int(number) for number in entry.split(",")] for entry in entries.split(";") if entry]
    assert len(moves) == int(count) <= 28 and all(len(move) == 5 + 3 * move[0] for move in moves)
    return moves


def after(pieces, move):
    _, old, new, start, end, *jumps = move
    victims = dict(zip(jumps[1::3], jumps[2::3]))
    assert pieces[start] == old and all(pieces[number] == piece for number, piece in victims.items())
    return {number: piece for number, piece in pieces.items() if number != start and number not in victims} | {end: new}


def engines_move(pieces, colour):
    board, described = (ctypes.c_int * 8 * 8)(), (ctypes.c_int * 67)()
    for number, piece in pieces.items():
        x, y = place(number)
        board[x][y] = piece
    before = (ctypes.c_int * 8 * 8).from_buffer_copy(board)
    command(f"set gamehist {fen(pieces, colour)}")
    status, play_now = ctypes.create_string_buffer(1024), ctypes.c_int(0)
    library.getmove(board, colour, ctypes.c_double(60), status, ctypes.byref(play_now), 0, 0, described)
    numbers = {place(number): number for number in range(1, 33)}
    squares = [numbers.get((described[index], described[index + 1])) for index in range(3, 55, 2)]
    jumps = [part for jump in range(described[0]) for part in (squares[3 + jump], squares[14 + jump], described[55 + jump])]
    move = [described[0], described[2], described[1], *squares[:2], *jumps]
    assert after(pieces, move) == {number: board[x][y] for (x, y), number in numbers.items() if board[x][y]}
    assert library.islegal(before, colour, *squares[:2], described) and not library.islegal(before, colour, 1, 33, described)
    return move


random.seed(1)
command("set player master,nodes=2000")
for variant in ["italian", "russian", "brazilian"]:
    command(f"set variant {variant}")
    is_italian = command("get gametype") == "22"
    assert command("get movelist B:W1:B") == "movelist 0"
    pieces, colour = dict.fromkeys(range(1, 13), 6) | dict.fromkeys(range(21, 33), 5), WHITE
    for _ in range(300):
        if not (moves := legal_moves(pieces, colour)):
            break
        move = engines_move(pieces, colour) if colour == WHITE else random.choice(moves)
        assert move in moves or len(moves) == 28, (fen(pieces, colour), move)
        pieces, colour = after(pieces, move), WHITE + BLACK - colour
    print(variant, "won" if colour == BLACK and not moves else "not won")
