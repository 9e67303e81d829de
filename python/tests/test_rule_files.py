"""Python's objects keep the rules of a file that is gone."""

import pickle
from pathlib import Path

import numpy as np
import pytest

import blondie

GIVE_AWAY = 'name = "mine"\n[board]\nsize = 6\n[game]\ngoal = "give-away"\n'


@pytest.fixture
def file(site):
    path = Path("mine.toml")
    path.write_text(GIVE_AWAY)
    return path


def test_a_board_and_its_variant_outlast_the_file(file):
    board = blondie.Board(variant=file)
    games = pickle.dumps(blondie.Games(2, file))
    file.unlink()
    assert board.variant == "mine"
    assert pickle.loads(pickle.dumps(board)) == board == pickle.loads(games).board(0)
    assert blondie.Board(variant=pickle.loads(pickle.dumps(board.variant))) == board
    assert eval(repr(board), vars(blondie)) == board


def test_the_side_without_a_move_wins_give_away(file):
    board = blondie.Board("B:W11:B8", variant=file)
    assert board.after(board.moves()[0]).result == "white"


def test_a_run_keeps_its_rules_when_the_file_changes(file):
    with blondie.Run("mine", "linear", settings={"variant": file}) as run:
        vector = np.ones(run.size)
        assert run.evaluate([vector], against="random", games=2).shape == (1,)
        player = run.player(vector)
    board = blondie.Board(variant=file)
    file.write_text(GIVE_AWAY.replace("give-away", "first-king"))
    assert blondie.move(board, player) in board.moves()
    with pytest.raises(ValueError, match="game.goal"):
        blondie.move(blondie.Board(variant=file), player)


def test_a_wrong_file_is_refused_with_its_line(file):
    file.write_text(GIVE_AWAY + "gaol = 1\n")
    with pytest.raises(ValueError, match="mine.toml: line 6: unknown key `game.gaol`"):
        blondie.Board(variant=file)


def test_a_trained_run_stands_in_for_master_and_keeps_the_name_of_its_rules(site, file):
    board = blondie.Board(variant=file)
    assert blondie.move(board) in board.moves()
    blondie.evolve("self-play", "mine", generations=3, settings={"variant": file, "rating.every": 0}, progress=False)
    assert blondie.analyse(board) == site.json("analyse", "--variant", str(file))["moves"]
    assert len(blondie.analyse(board)) == len(board.moves())

    Path("other.toml").write_text(GIVE_AWAY.replace("mine", "other"))
    assert blondie.Board(variant="other.toml") == board
    blondie.match("run:mine", "random", 2, pdn="games.pdn", progress=False)
    assert '[Variant "mine"]' in Path("games.pdn").read_text()
