"""A checkers player of your own, which speaks Hub on the 8x8 board. Change `worth`, and see how long it holds out:

blondie measure blondie-1999 --against 'hub:python3 heuristic.py' --as mine
"""

import re
import sys
from collections.abc import Iterator

# The pieces by square, from 1 to 32: b and w are men, and B and W are kings. Black starts on 1 to 12.
Board = dict[int, str]
# A move's start, its end, and the squares of its victims.
Move = tuple[int, int, frozenset[int]]

PLACES = {n + 1: (n // 4, 2 * (n % 4) + 1 - n // 4 % 2) for n in range(32)}
SQUARES = {place: square for square, place in PLACES.items()}
OTHER = {"b": "w", "w": "b"}


def worth(board: Board, side: str) -> float:
    """How good a position is for one side. This is the part to change."""
    return sum((1.5 if piece.isupper() else 1) * (1 if piece.lower() == side else -1) for piece in board.values())


def lines(square: int, piece: str) -> Iterator[tuple[int, int]]:
    """The next two squares in each direction that a piece moves in. 0 is off the board."""
    row, column = PLACES[square]
    for down in {"b": [1], "w": [-1]}.get(piece, [1, -1]):
        for right in (1, -1):
            yield SQUARES.get((row + down, column + right), 0), SQUARES.get((row + 2 * down, column + 2 * right), 0)


def captures(board: Board, start: int, square: int, taken: frozenset[int]) -> list[Move]:
    found: list[Move] = []
    for victim, landing in lines(square, board[start]):
        is_free = landing == start or (landing > 0 and landing not in board)
        if is_free and victim not in taken and board.get(victim, "").lower() == OTHER[board[start].lower()]:
            found += captures(board, start, landing, taken | {victim})
    return found or ([(start, square, taken)] if taken else [])


def moves(board: Board, side: str) -> list[Move]:
    own = [square for square in sorted(board) if board[square].lower() == side]
    jumps = [move for square in own for move in captures(board, square, square, frozenset())]
    return jumps or [(at, to, frozenset()) for at in own for to, _ in lines(at, board[at]) if to and to not in board]


def after(board: Board, move: Move) -> Board:
    start, end, taken = move
    is_crowned = PLACES[end][0] == {"b": 7, "w": 0}.get(board[start])
    rest = {square: piece for square, piece in board.items() if square != start and square not in taken}
    return {**rest, end: board[start].upper() if is_crowned else board[start]}


def choose(board: Board, side: str) -> Move:
    """The move that leaves the most after the opponent's best reply."""

    def least(move: Move) -> float:
        reached = after(board, move)
        return min((worth(after(reached, reply), side) for reply in moves(reached, OTHER[side])), default=1000)

    return max(moves(board, side), key=least)


def read(line: str) -> tuple[Board, str]:
    """The position of a line such as: pos pos=Bbbbbbbbbbbbbeeeeeeeewwwwwwwwwwww moves="11-15 22-18"."""
    fields = {name: value.strip('"') for name, value in re.findall(r'(\w+)=("[^"]*"|\S+)', line)}
    side = fields["pos"][0].lower()
    board = {square: piece for square, piece in enumerate(fields["pos"][1:], 1) if piece != "e"}
    for played in fields.get("moves", "").split():
        start, end, *taken = map(int, re.split("[-x]", played))
        board, side = after(board, (start, end, frozenset(taken))), OTHER[side]
    return board, side


def main() -> None:
    position: tuple[Board, str] = ({}, "b")
    for line in sys.stdin:
        match line.split()[:1]:
            case ["hub"]:
                print("id name=heuristic\nwait", flush=True)
            case ["init"]:
                print("ready", flush=True)
            case ["ping"]:
                print("pong", flush=True)
            case ["pos"]:
                position = read(line)
            case ["go"]:
                start, end, taken = choose(*position)
                print("done move=" + ("x" if taken else "-").join(map(str, [start, end, *taken])), flush=True)
            case ["quit"]:
                return


main()
