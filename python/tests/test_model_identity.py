"""A model belongs to its run, a changed one is noticed, and its error fails one call."""

import contextlib
import functools
import signal
import sqlite3
import subprocess
from pathlib import Path

import numpy as np
import pytest

import blondie

SHALLOW = {"search.depth": 2, "curve.games": 0}
ONES = np.ones((3, 1))
WORKER = """
import functools, numpy, blondie
def signed(weights, boards, sign):
    if weights[0] == 7:
        raise KeyError("seven")
    return sign * boards.sum(axis=1)
blondie.work("{address}", models=[functools.partial(signed, sign=sign) for sign in {signs}])
"""


def signed(weights, boards, sign):
    if weights[0] == 7:
        raise KeyError("seven")
    return sign * boards.sum(axis=1)


def opened(name, sign, **options):
    return blondie.Run(name, model=functools.partial(signed, sign=sign), size=1, **{"settings": SHALLOW, **options})


def payoffs(run):
    return run.evaluate(ONES, against="random", games=10).tolist()


def alone(sign):
    with opened("alone", sign, database=f"{sign}.db") as run:
        return payoffs(run)


@pytest.fixture
def address(site):
    address = f"127.0.0.1:{site.free_port()}"
    site.spawn("coordinator", "--listen", address, "--database", "cluster.db")
    return address


def test_two_open_runs_with_models_of_one_name_each_get_their_own_payoffs():
    with opened("greedy", 1) as greedy, opened("giving", -1) as giving:
        assert payoffs(giving) == alone(-1) and payoffs(greedy) == alone(1) and min(alone(1)) > max(alone(-1))


def test_a_run_never_calls_the_model_of_another_even_if_their_values_agree():
    calls = {"one": 0, "other": 0}

    def counting(name):
        def model(weights, boards):
            calls[name] += 1
            return boards.sum(axis=1)

        return blondie.Run(name, model=model, size=1, settings=SHALLOW)

    with counting("one") as run, counting("other"):
        for _ in range(3):
            payoffs(run)
    assert calls["one"] > 100 and calls["other"] == 0


@pytest.mark.parametrize("append", [False, True])
def test_an_edited_model_is_refused_and_the_same_one_goes_on(append):
    with opened("mine", 1) as run:
        first = payoffs(run)
    with opened("mine", 1.001, append=append) as run, pytest.raises(ValueError, match="the model has changed"):
        payoffs(run)
    with opened("mine", 1.0000001) as run:
        assert payoffs(run) == first


def test_an_error_fails_one_call_and_other_candidates_take_that_generation(site):
    with opened("mine", 1) as run:
        for generation in [1, 2]:
            with pytest.raises(KeyError, match="seven") as caught:
                run.evaluate([[1], [7]], against="random")
            assert caught.traceback[-1].name == "signed"
            assert len(payoffs(run)) == 3 and run.generation == generation
        with pytest.raises(KeyError):
            run.evaluate([[7]], against="random")
    assert site.json("run", "show", "mine")["state"] == "done"
    assert blondie.sql("SELECT COUNT(*) AS games FROM game_history") == [{"games": 60}]
    site.run("run", "verify", "mine")


def test_a_run_that_died_of_its_model_troubles_no_other_and_takes_the_mended_model():
    def model(weights, boards):
        return boards @ weights

    with pytest.raises(ValueError, match="matmul"), blondie.Run("dead", model=model, size=30, settings=SHALLOW) as run:
        run.evaluate(np.ones((2, 30)))
    with blondie.Run("next", model=model, size=32, settings=SHALLOW) as run:
        assert run.evaluate(np.ones((2, 32)), against="random", games=10).min() > 0

    def model(weights, boards):
        return boards[:, :30] @ weights

    with blondie.Run("dead", model=model, size=30, settings=SHALLOW) as run:
        assert run.evaluate(np.ones((2, 30)), against="random", games=10).min() > 0 and run.generation == 1


def test_an_error_in_a_curves_game_costs_only_that_point(site, capfd):
    is_measuring = False

    def model(weights, boards):
        if is_measuring and weights[0] == 5:
            raise KeyError("five")
        return boards.sum(axis=1)

    with blondie.Run("mine", model=model, size=1, settings={"search.depth": 1}) as run:
        run.evaluate([[5]], against="random")
        # A generation's curve measures the best candidate of the generation before.
        is_measuring = True
        for _ in range(2):
            run.evaluate([[1]], against="random")
    assert site.json("run", "show", "mine")["state"] == "done"
    assert blondie.sql("SELECT DISTINCT generation FROM performance_curve") == [{"generation": 3}]
    assert "KeyError: 'five'" in capfd.readouterr().err
    site.run("run", "verify", "mine")

    with contextlib.closing(sqlite3.connect("blondie.db")) as database, database:
        database.execute("DELETE FROM games WHERE generation = 3 AND purpose = 'curve'")
    with pytest.raises(subprocess.CalledProcessError) as caught:
        site.run("run", "verify", "mine")
    assert "is missing" in caught.value.stderr


def test_a_worker_picks_the_model_by_its_values_and_outlives_its_error(site, address):
    worker = site.script(WORKER.format(address=address, signs=[1, -1]))
    for sign in [1, -1]:
        with opened(str(sign), sign, coordinator=address) as run:
            with pytest.raises(RuntimeError, match=r"(?s)Traceback.*in signed\n.*KeyError: 'seven'"):
                run.evaluate([[7]], against="random")
            assert payoffs(run) == alone(sign)
    assert worker.poll() is None


def test_a_worker_with_an_outdated_model_plays_none_of_the_runs_games(site, address):
    site.script(WORKER.format(address=address, signs=[-1]))
    with opened("mine", 1, coordinator=address) as run:
        with pytest.raises(RuntimeError, match="its signed gives other values than the run's"):
            payoffs(run)
        site.script(WORKER.format(address=address, signs=[1]))
        site.until(lambda: len(blondie.sql("SELECT * FROM worker_activity", database="cluster.db")) == 2)
        assert payoffs(run) == alone(1)


def test_a_candidate_plays_its_runs_variant():
    with opened("mine", 1, settings=SHALLOW | {"variant": "russian"}) as run:
        player = run.player([1])
    blondie.match(player, "champion,depth=1", 2, pdn="games.pdn")
    assert '[GameType "25' in Path("games.pdn").read_text()
    with pytest.raises(ValueError, match="its variant is russian"):
        blondie.match(player, "random", 2, variant="italian")
    with pytest.raises(ValueError, match="its variant is russian"):
        blondie.move(blondie.Board(), player)


def test_with_a_coordinator_a_runs_name_means_that_coordinators_run(site, address):
    site.spawn("worker", "--coordinator", address)
    for database, hidden in [("cluster.db", 3), ("blondie.db", 2)]:
        settings = {"search.depth": 1, "curve.games": 0, "network.hidden": [hidden]}
        blondie.evolve("blondie-1999", "rival", generations=1, seed=hidden, settings=settings, database=database)
    blondie.evolve("linear", "local", generations=1, settings=SHALLOW)
    candidates = [blondie.load("run:rival", database="cluster.db")]
    moves = "SELECT moves FROM games JOIN runs ON id = run_id WHERE name = '{}' ORDER BY generation, game"
    for name, place in [("remote", {"coordinator": address}), ("direct", {"database": "cluster.db"})]:
        with blondie.Run(name, network="run:rival", settings=SHALLOW, **place) as run:
            for against in ["run:rival@1,depth=2", "mcts,simulations=2,value=run:rival"]:
                run.evaluate(candidates, against=against)
            with pytest.raises(ValueError, match='no run named "local"'):
                run.evaluate(candidates, against="run:local")
    remote, direct = (blondie.sql(moves.format(name), database="cluster.db") for name in ["remote", "direct"])
    assert len(remote) == 4 and remote == direct


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (lambda weights, count: count + np.random.normal(0, 0.01, len(count)), lambda weights, count: -count),
        (lambda weights, count: count * weights[0], lambda weights, count: count * np.clip(weights[0], -1, 1)),
    ],
)
def test_a_change_shows_through_noise_and_in_large_weights(before, after):
    body = before
    with blondie.Run("mine", model=lambda weights, boards: body(weights, boards.sum(axis=1)), size=1) as run:
        for _ in range(3):
            run.evaluate([[1]], against="random")
        body = after
        with pytest.raises(ValueError, match="the model has changed"):
            run.evaluate([[1]], against="random")


def test_ctrl_c_in_a_slow_model_ends_the_script_as_usual(site):
    script = site.script("""
import signal, time, blondie
signal.signal(signal.SIGINT, signal.default_int_handler)
def model(weights, boards):
    if weights[0] == 3:
        print("playing")
    time.sleep(0.02)
    return boards.sum(axis=1)
with blondie.Run("mine", model=model, size=1, workers=2) as run:
    run.evaluate([[3]] * 8, games=100)
""")
    script.stdout.readline()
    script.send_signal(signal.SIGINT)
    assert script.communicate(timeout=60)[1].rstrip().endswith("KeyboardInterrupt")
    assert script.returncode == -signal.SIGINT
