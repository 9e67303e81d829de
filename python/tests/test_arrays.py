import gzip
from pathlib import Path

import numpy as np
import pytest

import blondie


def test_the_positions_of_a_file_are_seen_by_the_side_to_move():
    text = (
        '[FEN "B:W14,32:B1,K9"]\n1. 9x18 32-27 1-0\n\n1. 11-15 24-20 *\n\n1. 11-18 *\n\n[GameType "20"]\n1. 32-28 *\n'
    )
    Path("games.pdn.gz").write_bytes(gzip.compress(b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode()))
    with pytest.warns(UserWarning, match="2 games of games.pdn.gz are left out; the first: game 3, line 6: illegal"):
        data = blondie.positions(Path("games.pdn.gz"))
    assert data["boards"].dtype == np.int8 and data["boards"].shape == (4, 32)
    assert {33 - 1 - place: cell for place, cell in enumerate(data["boards"][0]) if cell} == {
        14: -1,
        32: -1,
        1: 1,
        9: 2,
    }
    assert data["move"].tolist()[:2] == [(32 - 9) * 32 + 32 - 18, 31 * 32 + 26]
    assert np.array_equal(data["result"], [1, -1, np.nan, np.nan], equal_nan=True) and np.isnan(data["score"]).all()
    assert (data["game"].tolist(), data["ply"].tolist()) == ([1, 1, 2, 2], [0, 1, 0, 1])
    Path("empty.pdn").write_text("")
    for source, error in [("empty.pdn", ValueError), ("missing.pdn", OSError), ("run:missing", ValueError)]:
        with pytest.raises(error):
            blondie.positions(source)


def test_the_positions_of_a_run_have_its_scores_and_come_in_pieces():
    blondie.evolve("self-play", generations=3, settings={"rating.games": 0})
    data = blondie.positions("run:self-play")
    games = blondie.sql("SELECT plies FROM game_history ORDER BY generation, game")
    assert np.bincount(data["game"])[1:].tolist() == [game["plies"] for game in games]
    assert 0.5 < np.isfinite(data["score"]).mean() < 1 and 0 < np.nanmax(np.abs(data["score"])) <= 1
    pieces = list(blondie.positions_in_pieces("run:self-play", 500))
    assert len(pieces) > 5 and all(500 <= len(piece["ply"]) < 560 for piece in pieces[:-1])
    for name, column in data.items():
        assert np.array_equal(column, np.concatenate([piece[name] for piece in pieces]), equal_nan=True)
    last = blondie.positions("run:self-play@3")["boards"]
    assert np.array_equal(last, blondie.positions("run:self-play", generations=range(3, 9))["boards"])
    assert 0 < len(last) < len(data["boards"]) and np.array_equal(last, data["boards"][-len(last) :])


def test_a_wrong_step_moves_no_game():
    games = blondie.Games(3, seed=5, random_plies=6)
    before, _ = games.observe()
    assert (
        np.array_equal(before, blondie.Games(3, seed=5, random_plies=6).observe()[0]) and (before[0] != before[1]).any()
    )
    for actions, text in [
        ([*games.sample()[:2], -1], "-1 is illegal in game 2"),
        ([1, 2], "3 whole"),
        ([0.5] * 3, "whole"),
    ]:
        with pytest.raises(ValueError, match=text):
            games.step(actions)
    assert np.array_equal(games.observe()[0], before)
    assert list(blondie.Board("W:W26:B14,15,22,23").actions()) == [25 * 32 + 9, 1024]


def test_the_positions_of_a_run_leave_its_curve_out():
    for name, games in [("plain", 0), ("rated", 4)]:
        blondie.evolve("linear", name, generations=2, settings={"search.depth": 1, "curve.games": games})
    assert blondie.sql("SELECT DISTINCT run FROM game_history WHERE purpose = 'curve'") == [{"run": "rated"}]
    plain, rated = blondie.positions("run:plain"), blondie.positions("run:rated")
    assert all(np.array_equal(column, rated[name], equal_nan=True) for name, column in plain.items())


def test_an_episode_that_a_wrapper_truncates_ends():
    env = blondie.pettingzoo.env()
    env.reset()
    env.unwrapped.truncations.update(dict.fromkeys(env.agents, True))
    for _ in env.agent_iter(2):
        env.step(None)
    assert env.agents == []


def test_an_episode_that_the_rules_never_end_is_truncated_after_a_thousand_moves_each():
    env = blondie.pettingzoo.env("frisian")
    env.reset()
    env.unwrapped.board = blondie.Board("W:WK46,K49:BK5,K4", "frisian")
    for ply, _ in enumerate(env.agent_iter(3000)):
        seen, reward, terminated, truncated, _ = env.last()
        if terminated or truncated:
            break
        move = ["49-44", "4-9", "44-49", "9-4"][ply % 4]
        env.step({text: action for action, text in env.unwrapped.board.actions().items()}[move])
    assert (ply, reward, terminated, truncated, seen["action_mask"].any()) == (2000, 0, False, True, False)
