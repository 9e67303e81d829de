"""Every variant through Python, held against the command, which cli/tests/e2e/every_variant.rs holds against the rest."""

import copy
import json
import pickle
import re
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest
from pettingzoo.test import api_test, seed_test

import blondie

SHIPPED = json.loads(subprocess.check_output([sys.executable, "-m", "blondie", "variants", "--json"]))
WITH_MASTER = [variant["name"] for variant in SHIPPED if variant["has_master"]]
WITH_CHAMPION = ["english", "international", "russian", "brazilian", "italian", "frisian"]
FILES = [str(Path(__file__).parents[2] / "cli/tests/data" / name) for name in ["small.toml", "wide.toml"]]
VARIANTS = [variant["name"] for variant in SHIPPED] + FILES
pytestmark = pytest.mark.parametrize("variant", VARIANTS, ids=lambda variant: Path(variant).name)


def leaves(board, depth):
    return 1 if depth == 0 else sum(leaves(board.after(move), depth - 1) for move in board.moves())


def movetext(file):
    return re.sub(r"^\[.*|\{.*?\}", " ", Path(file).read_text(), flags=re.MULTILINE).split()


def test_a_board_has_the_commands_moves(site, variant):
    assert leaves(blondie.Board(variant=variant), 5) == int(site.run("perft", "5", "--variant", variant))
    games = blondie.Games(12, variant, seed=2, random_plies=40)
    for board in map(games.board, range(len(games))):
        assert board.moves() == site.run("moves", "--variant", variant, "--fen", board.fen).split(), board.fen
        assert blondie.Board(board.fen, variant) == board


@pytest.mark.parametrize("player", ["material,depth=2", "champion,depth=3", "master,nodes=500"])
def test_a_player_has_the_commands_move_and_scores(site, variant, player):
    board = blondie.Board(variant=variant)
    board = board.after(board.moves()[0])
    if variant not in {"champion": WITH_CHAMPION, "master": WITH_MASTER}.get(player.split(",")[0], VARIANTS):
        with pytest.raises(ValueError, match="evolve self-play"):
            blondie.move(board, player)
        return
    facts = site.json("analyse", player, "--variant", variant, "--fen", board.fen)
    assert blondie.analyse(board, player) == facts["moves"] and facts["moves"][0]["line"] == facts["line"]
    # `material` breaks ties by chance.
    best = [row["move"] for row in facts["moves"] if row["score"] == facts["score"]]
    assert blondie.move(board, player) in (best if player.startswith("material") else [facts["move"]])


def test_a_match_is_the_commands_and_its_games_are_read_as_arrays(site, variant):
    players = ["champion,depth=2" if variant in WITH_CHAMPION else "material,depth=3", "material,depth=2"]
    own = blondie.match(*players, games=6, variant=variant, openings="random", seed=5, pdn="own.pdn")
    flags = ["--games=6", f"--variant={variant}", "--openings=random", "--seed=5", "--pdn=theirs.pdn"]
    theirs = site.json("match", *players, *flags)
    assert {**own, "cpu_per_move": 0} == {**theirs, "cpu_per_move": 0}
    assert movetext("own.pdn") == movetext("theirs.pdn")

    data = blondie.positions("theirs.pdn")
    board = blondie.Board(variant=variant)
    for cells, action in zip(data["boards"][data["game"] == 1], data["move"], strict=False):
        assert np.array_equal(cells, board.cells())
        board = board.after(board.actions()[action])
    assert site.run("pdn", "check", "own.pdn").startswith(f"1\tok\t{board.fen}\n")


def test_games_follow_the_boards_rules_and_start_again(variant):
    games = blondie.Games(8, variant, seed=3)
    boards = [blondie.Board(variant=variant)] * len(games)
    ended = 0
    for _ in range(300):
        cells, legal = games.observe()
        actions = games.sample()
        rewards, done = games.step(actions)
        for place, board in enumerate(boards):
            assert np.array_equal(cells[place], board.cells())
            assert np.flatnonzero(legal[place]).tolist() == list(board.actions())
            assert sorted(board.actions().values()) == sorted(board.moves())
            after = board.after(board.actions()[actions[place]])
            reward = {None: 0, "draw": 0, board.turn: 1}.get(after.result, -1)
            assert (rewards[place], done[place]) == (reward, after.result is not None)
            boards[place] = blondie.Board(variant=variant) if done[place] else after
        ended += done.sum()
    assert ended >= len(games) and games.board(-1) == boards[-1]


# PettingZoo's test excuses only its own environments for having a mask in their observations.
@pytest.mark.filterwarnings("ignore:Observation")
def test_the_environment_passes_pettingzoos_tests(variant):
    api_test(blondie.pettingzoo.env(variant=variant), num_cycles=300)
    seed_test(lambda: blondie.pettingzoo.env(variant=variant), num_cycles=100)


@pytest.mark.parametrize("copied", [copy.copy, copy.deepcopy, lambda games: pickle.loads(pickle.dumps(games))])
def test_a_copy_of_games_goes_on_as_its_original_does(variant, copied):
    def play(games, plies):
        for _ in range(plies):
            games.step(games.sample())
        return [games.board(game).fen for game in range(len(games))]

    games = blondie.Games(8, variant, seed=3, random_plies=3)
    before = play(games, 70)
    later = play(copied(games), 200)
    assert play(games, 0) == before != later == play(games, 200)


def test_a_function_plays_the_same_games_here_and_as_an_engine(site, variant):
    threads = set()

    def noting(board):
        threads.add(threading.get_ident())
        return max(board.moves(), key=lambda move: move.count("x"))

    has_own_draws = site.json("variants", variant)["rules"]["draws.repetitions"] is not None
    rules = None if has_own_draws else "tournament"
    own = blondie.match(
        noting, "random", games=10, variant=variant, rules=rules, move_limit=1000, threads=2, pdn="own.pdn"
    )
    assert (own["player"], own["games"], threads) == ("noting", 10, {threading.get_ident()})
    player = "lambda b: print('done') or max(b.moves(), key=lambda m: m.count('x'))"
    script = f"import blondie\nblondie.serve_hub({player}, variant={variant if variant in FILES else None!r})"
    Path("mine.py").write_text(script)
    site.run("match", f"hub:{sys.executable} mine.py", "random", "--games=10", f"--variant={variant}", "--pdn=hub.pdn")
    assert movetext("own.pdn") == movetext("hub.pdn")
