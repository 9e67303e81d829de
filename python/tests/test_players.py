import subprocess
from pathlib import Path

import pytest

import blondie


def greedy(board):
    return max(board.moves(), key=lambda move: move.count("x"))


def failing_after(calls):
    left = [calls]

    def failing(board):
        left[0] -= 1
        return greedy(board) if left[0] >= 0 else {}["nothing"]

    return failing


def test_an_error_names_a_file_as_it_was_typed():
    with pytest.raises(OSError, match="net--fen"):
        blondie.match("file:net--fen.safetensors", "random")
    with pytest.raises(ValueError, match=r'^fen=: .*add variant="international"$'):
        blondie.match("random", "random", fen="W:W50:B1")


def test_an_exception_comes_with_its_traceback_and_the_finished_games_stay():
    with pytest.raises(KeyError) as caught:
        blondie.match(failing_after(200), "random", games=100, pdn="games.pdn")
    assert caught.traceback[-1].name == "failing"
    kept = caught.value.blondie_results
    assert kept["interrupted"] and 2 <= kept["games"] <= Path("games.pdn").read_text().count("[Event") < 100
    assert kept["forfeits"] == [0, 0]


@pytest.mark.parametrize(("move", "cause"), [("1-32", '"1-32" is illegal in B:W14'), (None, "gave None in B:W14")])
def test_an_illegal_move_names_the_position(move, cause):
    with pytest.raises(ValueError, match=cause):
        blondie.match(lambda board: move, "random", fen="B:W14,32:B1,2")


def test_a_library_plays(site):
    subprocess.run(["cc", "-shared", "-fPIC", "-o", "first.so", site.root / "cli/tests/peers/first_move.c"], check=True)
    assert blondie.match("cb:first.so", greedy, games=2)["forfeits"] == [0, 0]


def test_a_function_does_not_change_the_rules_of_a_match():
    assert blondie.match(greedy, "material", games=2)["rules"] == blondie.match("random", "material", games=2)["rules"]


def test_a_curve_keeps_its_points_and_a_function_is_always_played_anew():
    blondie.evolve("blondie-1999", "old", generations=4, settings={"search": {"depth": 1}})
    curve = {"name": "mine", "every": 1, "games": 4}
    with pytest.raises(KeyError):
        blondie.measure("old", failing_after(300), **curve)
    stored = "SELECT generation, score FROM performance_curve WHERE opponent = 'mine' ORDER BY generation"
    assert 1 <= len(blondie.sql(stored)) < 4

    def chosen(board):
        return board.moves()[place]

    curves = []
    for place in [0, -1]:
        points = blondie.measure("old", chosen, **curve)["points"]
        assert blondie.sql(stored) == [{"generation": n + 1, "score": points[n]["score"]} for n in range(4)]
        curves.append((place, points))
    assert curves[0][1] != curves[1][1]


def test_games_are_not_written_over_an_input():
    Path("book.pdn").write_text("1. 11-15 *")
    with pytest.raises(ValueError, match="name another file"):
        blondie.match(greedy, "random", openings="book.pdn", pdn="./book.pdn")
    assert Path("book.pdn").read_text() == "1. 11-15 *"
