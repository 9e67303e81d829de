"""Runs of a user's own model or optimiser, in curves, matches and pictures."""

import statistics
from pathlib import Path

import numpy as np
import pytest

import blondie

SHALLOW = {"search.depth": 2, "curve.games": 0}


def linear(weights, boards):
    return boards @ weights


def edited():
    def linear(weights, boards):
        return -(boards @ weights)

    return linear


def evolved(site, name, model=linear, generations=3):
    run = blondie.Run(name, model=model, size=32, settings=SHALLOW)
    for generation in range(generations):
        run.evaluate(1 + site.candidates(4, 32, generation), games=2)
    return run


def test_a_models_run_is_measured_while_it_is_open_and_later_with_its_model(site):
    with evolved(site, "mine") as run:
        curve = blondie.measure("mine", "random", every=1, games=10)
        by_vector = blondie.match(run.player(blondie.load("run:mine@2")), "heuristic", 10)
        assert blondie.match("run:mine@2", "heuristic", 10)["pairs"] == by_vector["pairs"]
    assert len(curve["points"]) == 3 and curve["points"][-1]["score"] > 0.7
    with pytest.raises(ValueError, match=r"models=\[linear\]"):
        blondie.measure("mine", "heuristic")
    with pytest.raises(ValueError, match="gives other values"):
        blondie.measure("mine", "heuristic", models=[edited()])
    assert blondie.measure("mine", "random", every=1, games=10, replace=True, models=[edited(), linear]) == curve

    assert blondie.ciao("mine", "ciao.png", games=4, models=[linear])["generations"] == [1, 2, 3]
    assert blondie.plot("mine", "curves.svg") == Path("curves.svg")
    assert Path("ciao.png").read_bytes()[1:4] == b"PNG" and "against random" in Path("curves.svg").read_text()
    board = blondie.Board()
    assert blondie.move(board, "run:mine#2", models=[linear]) in board.moves()
    boards, _ = blondie.Games(5, random_plies=20).observe()
    expected = boards @ blondie.load("run:mine")
    assert np.allclose(blondie.values("run:mine", boards, models=[linear]), expected, atol=1e-4)
    with pytest.raises(ValueError, match="fixed depth"):
        blondie.match("run:mine,nodes=100", "random", models=[linear])


def test_two_models_of_one_name_with_equal_weights_each_play_for_their_own_run(site):
    with evolved(site, "sound", generations=1), evolved(site, "perverse", edited(), generations=1):
        assert np.array_equal(blondie.load("run:sound#1"), blondie.load("run:perverse#1"))
        assert blondie.match("run:sound#1", "run:perverse#1", 20)["score"] > 0.8
        assert blondie.measure("sound", "run:perverse#1", games=20)["points"][0]["score"] > 0.8


def test_an_archive_is_a_list_of_players_and_vectors(site):
    with evolved(site, "other"), evolved(site, "mine") as run:
        candidates, older = 1 + site.candidates(3, 32, 9), blondie.load("run:mine@3")
        payoffs = run.evaluate(candidates, against=["random", older, "run:mine@3", -older], games=2)
        assert len(run.games) == 3 * 4 * 2
        assert list(run.games[:8, :2].min(axis=1)) == [-1, -1, -2, -2, -3, -3, -4, -4]
        for_candidate = run.games[:, 2] * np.where(run.games[:, 0] >= 0, 1, -1)
        assert np.allclose(payoffs, for_candidate.reshape(3, -1).mean(axis=1))
        assert for_candidate.reshape(3, 4, 2)[:, 3].mean() > 0.5
        assert len(run.evaluate(candidates, against=list(older))) == 3 and len(run.games) == 6
        for wrong, message in [("run:other", "another run"), ([], "empty"), ([older[:5]], "opponent 0: its shape")]:
            with pytest.raises(ValueError, match=message):
                run.evaluate(candidates, against=wrong)
    assert site.json("run", "verify", "mine")


def test_a_given_champion_stands_for_its_generation_and_gets_no_payoff(site):
    settings = SHALLOW | {"rating.every": 1, "rating.games": 2}
    means = np.round(site.candidates(2, 33, 5) * 4096) / 4096
    for _ in range(2):
        with blondie.Run("mine", "linear", settings=settings) as run:
            for mean in means:
                payoffs = run.evaluate(site.candidates(3, 33), pairings=[(0, 1)], champion=mean)
                assert np.isnan(payoffs).tolist() == [False, False, True]
            assert list(run.individuals) == [5, 6, 7]
    assert np.array_equal([blondie.load("run:mine@1"), blondie.load("run:mine#8")], means)
    players = blondie.sql("SELECT DISTINCT first_player FROM game_history WHERE purpose = 'curve' ORDER BY 1")
    assert [row["first_player"] for row in players][:2] == ["4", "8"]
    assert site.json("run", "verify", "mine")


def test_a_model_gets_many_boards_a_call_even_in_few_games(site):
    sizes = []

    def counting(weights, boards):
        sizes.append(len(boards))
        return boards @ weights

    with blondie.Run("mine", model=counting, size=32, settings={"curve.games": 0}) as run:
        run.evaluate(1 + site.candidates(6, 32), against="material", games=4)
        assert statistics.median(sizes) >= 64
        sizes.clear()
        deep = run.player(1 + site.candidates(1, 32)[0])
        deep.depth = 7
        blondie.match(deep, "material", 2, threads=1)
        assert statistics.median(sizes) >= 64


def test_a_tournament_rates_any_players_as_the_command_does(site):
    names = ["heuristic", "material,depth=2"]
    assert blondie.tournament(names, 10)["ratings"] == site.json("tournament", *names, "--games", "10")["ratings"]
    networks = [blondie.Network(own, "linear") for own in site.candidates(2, 33)]
    ratings = blondie.tournament([*networks, lambda board: board.moves()[0]], 4)["ratings"]
    assert {row["player"] for row in ratings} == {"network", "network (player 2)", "<lambda>", "material,depth=4"}


def test_a_match_on_the_cluster_has_the_games_of_one_here(site):
    port = site.free_port()
    site.spawn("coordinator", "--listen", f"127.0.0.1:{port}")
    site.spawn("worker", "--coordinator", f"127.0.0.1:{port}")
    site.until(lambda: site.spawn("run", "list").wait() == 0)
    network = blondie.Network(site.candidates(1, 33)[0], "linear")
    stored = blondie.match(network, "heuristic", 10, cluster=True, name="trial", pdn="games.pdn")
    assert (stored["run"], stored["pairs"]) == ("trial", blondie.match(network, "heuristic", 10)["pairs"])
    assert Path("games.pdn").read_text().count("[Event") == 10
    with pytest.raises(ValueError, match="leave out cluster=True"):
        blondie.match(blondie.Searcher(lambda boards: boards.sum(axis=1)), "random", cluster=True)
