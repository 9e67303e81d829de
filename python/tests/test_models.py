import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import blondie

WORTH = np.array([-1.5, -1, 0, 1, 1.5])
SHALLOW = {"search.depth": 2, "curve.games": 0}
WORKER = """
import sys, blondie
def linear(weights, boards):
    return boards @ weights * {factor}
blondie.work("127.0.0.1:{port}", models=[linear], name="{name}")
"""


def count(boards):
    return WORTH[boards + 2].sum(axis=1)


def linear(weights, boards):
    return boards @ weights


def some_boards(variant):
    games = blondie.Games(12, variant, seed=2, random_plies=40)
    return [games.board(game) for game in range(len(games))]


def test_a_piece_count_finds_what_material_finds():
    for board in [*some_boards("english"), blondie.Board("B:WK1,18:BK6,10,11")]:
        for depth, captures in [(4, True), (3, False)]:
            own = blondie.analyse(board, blondie.Searcher(count, depth, captures=captures))
            assert own == blondie.analyse(board, f"material,depth={depth},captures={captures}")
            assert sorted(row["move"] for row in own) == sorted(board.moves())
            assert blondie.move(board, blondie.Searcher(count, depth, captures=captures)) == own[0]["move"]


def test_analyse_and_move_give_what_the_command_gives(site):
    board = blondie.Board().after("11-15")
    facts = site.json("analyse", "master", "--fen", board.fen)
    assert blondie.analyse(board, "master") == facts["moves"] and facts["moves"][0]["line"] == facts["line"]
    assert blondie.move(board, "champion,depth=3") == blondie.analyse(board, "champion,depth=3")[0]["move"]
    assert len({blondie.move(board, "random", seed=seed) for seed in range(20)}) > 3
    assert blondie.analyse(blondie.Board("B:WK1:B")) == []
    with pytest.raises(ValueError, match="scores no moves"):
        blondie.analyse(board, "random")


def test_a_searcher_plays_the_games_of_the_same_network_in_few_calls():
    weights = np.round(np.random.default_rng(1).normal(1, 0.2, 32) * 64) / 64
    sizes = []

    def judge(boards):
        sizes.append(len(boards))
        return boards @ weights

    network = blondie.Network([*weights, 0], "linear", king=2)
    for player, file in [(blondie.Searcher(judge, name="network"), "own.pdn"), (network, "native.pdn")]:
        blondie.match(player, "material,depth=2", 60, pdn=file)
    own, native = (blondie.positions(file) for file in ["own.pdn", "native.pdn"])
    assert all(np.array_equal(own[column], native[column]) for column in ["boards", "move"]) and np.mean(sizes) > 10
    on_10x10 = blondie.match(blondie.Searcher(count, 2), "random", 10, variant="international")
    assert on_10x10["score"] > 0.7 and on_10x10["cpu_per_move"][0] > 0
    assert blondie.match(blondie.Searcher(count, 2), lambda board: board.moves()[0], 4)["score"] > 0.6


def test_a_vector_is_a_player_and_a_weight_file():
    network = blondie.Network(blondie.load("champion"), "strong", network="champion")
    network.save("mine.safetensors")
    board = blondie.Board()
    assert blondie.analyse(board, network) == blondie.analyse(board, "file:mine.safetensors")
    assert blondie.analyse(board, network) == blondie.analyse(board, "champion")
    with blondie.Run("mine", "strong", network="champion", settings={"rating.every": 0}) as run:
        assert bytes(run.player(blondie.load("champion"))) == bytes(network)
        assert run.evaluate([blondie.load("champion")], against=network).tolist() == [0]
    with pytest.raises(ValueError, match="there are 3 weights, and these layers take 33"):
        blondie.Network([1, 2, 3], "linear")


@pytest.mark.parametrize(
    ("judge", "error", "text"),
    [
        (lambda boards: boards, ValueError, "give one number for each board"),
        (lambda boards: None, ValueError, "give one number for each board"),
        (lambda boards: np.full(len(boards), np.nan), ValueError, "gave NaN for the board"),
        (lambda boards: np.full(len(boards), 1e9), ValueError, "within ±7000"),
        (lambda boards: 1 / 0, ZeroDivisionError, "division"),
    ],
)
def test_a_wrong_judge_gives_a_clear_error_and_loses_nothing(site, judge, error, text):
    with pytest.raises(error, match=text):
        blondie.match(blondie.Searcher(judge), "random", 10)
    with pytest.raises(error, match=text):
        blondie.analyse(blondie.Board(), blondie.Searcher(judge))
    is_broken = False

    def model(weights, boards):
        return judge(boards) if is_broken else boards @ weights

    candidates = site.candidates(4, 32)
    with blondie.Run("mine", model=model, size=32, settings=SHALLOW) as run:
        run.evaluate(candidates)
        is_broken = True
        with pytest.raises(error, match=text):
            run.evaluate(candidates + 1)
        is_broken = False
        run.evaluate(candidates + 1)
        assert run.generation == 2


def test_a_models_run_is_stored_by_name_and_says_what_cannot_be_done_without_it(site):
    candidates = (1 + site.candidates(4, 32) / 10) * [[1], [1], [-1], [-1]]
    with blondie.Run("mine", model=linear, size=32, settings={"search.depth": 2}) as run:
        payoffs = run.evaluate(candidates, against="random", games=10)
        assert payoffs[:2].min() > payoffs[2:].max() and run.config["network"]["model"] == "linear"
        run.evaluate(candidates)
    best = blondie.load("run:mine@1")
    assert np.allclose(best, candidates[np.argmax(payoffs)], atol=1e-3) or payoffs[0] == payoffs[1]
    assert blondie.match(run.player(best), "random", 20)["score"] > 0.7
    verified = site.json("run", "verify", "mine")
    assert (verified["replayed"], verified["legality_only"]) == (0, 2)
    site.run("export", "mine", "-o", "mine.safetensors")
    for player in ["run:mine", "file:mine.safetensors"]:
        with pytest.raises(ValueError, match='the model "linear", so it plays only in a Python program'):
            blondie.match(player, "random")
    with pytest.raises(ValueError, match="plays only in a Python program"):
        blondie.measure("mine", "random")
    with pytest.raises(ValueError, match="network.model"):
        blondie.Run("mine", model=count, size=32)
    with pytest.raises(ValueError, match="search.nodes"):
        blondie.Run("other", model=linear, size=32, settings={"search.nodes": 100})


def test_python_workers_play_a_model_through_a_kill_and_are_not_shut_out_for_their_arithmetic(site):
    port = site.free_port()
    site.spawn("coordinator", "--listen", f"127.0.0.1:{port}", "--audit-share", "1")
    site.spawn("worker", "--coordinator", f"127.0.0.1:{port}", "--name", "native")
    keys = ["network.model=linear", "network.size=32", "search.depth=2", "stop.generations=12"]
    site.run("run", "start", "blondie-1999", "--name", "mine", *[f"--set={key}" for key in keys])

    def facts():
        return site.json("run", "show", "mine")

    site.until(lambda: "no connected worker has its model" in (facts()["waiting"] or ""))
    first = site.script(WORKER.format(port=port, factor=1, name="first"))
    site.until(lambda: facts()["generations"] > 0)
    first.kill()
    others = [site.script(WORKER.format(port=port, factor=own, name=own)) for own in [1, -1]]
    site.until(lambda: facts()["state"] == "done")
    workers = blondie.sql("SELECT worker, shut_out FROM worker_activity WHERE games > 0")
    assert "native" not in [row["worker"] for row in workers] and not any(row["shut_out"] for row in workers)
    site.run("run", "verify", "mine")
    for worker in others:
        worker.send_signal(signal.SIGINT)
        assert "KeyboardInterrupt" in worker.communicate(timeout=20)[1]

    site.run("run", "extend", "mine", "--generations", "13")
    broken = site.script(WORKER.format(port=port, factor="1 / sys.missing", name="broken"))
    site.until(lambda: facts()["state"] == "failed")
    assert "has no attribute 'missing'" in facts()["reason"] and broken.poll() is None


def test_ctrl_c_stops_a_searcher(site):
    script = site.script(
        "import blondie\n"
        "def judge(boards): print('judging'); return boards.sum(axis=1)\n"
        "blondie.analyse(blondie.Board(), blondie.Searcher(judge, 20))"
    )
    script.stdout.readline()
    script.send_signal(signal.SIGINT)
    assert "KeyboardInterrupt" in script.communicate(timeout=20)[1] and script.returncode == -signal.SIGINT


def test_the_example_of_an_own_model_runs_on_two_workers(site, monkeypatch):
    address = f"127.0.0.1:{site.free_port()}"
    monkeypatch.setenv("BLONDIE_COORDINATOR", address)
    example = [sys.executable, str(site.root / "python/examples/my_model.py")]
    site.spawn("coordinator", "--listen", address)
    for _ in range(2):
        site.start(*example, "work")
    printed = subprocess.run([*example, "2", "4"], check=True, capture_output=True, text=True, timeout=120).stdout
    assert "against material: 0." in printed


def test_the_example_in_pytorch_runs(site, tmp_path):
    python = os.environ.get("BLONDIE_TORCH_PYTHON")
    if not python:
        assert not os.environ.get("CI")
        pytest.skip("BLONDIE_TORCH_PYTHON names no interpreter with PyTorch")
    for package in ["blondie", "blondie_command"]:
        (tmp_path / package).symlink_to(Path(blondie.__file__).parents[1] / package)
    command = [python, str(site.root / "python/examples/with_pytorch.py"), "10", "60", "4"]
    printed = subprocess.check_output(command, env=os.environ | {"PYTHONPATH": str(tmp_path)}, text=True, timeout=300)
    assert "value against material: 0." in printed and "policy against random" in printed
